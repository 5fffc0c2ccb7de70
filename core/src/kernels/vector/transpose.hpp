#pragma once

#include <utility>

#include "kernels/vector/lanes.hpp"

// Transposes a matrix in squares of 16 bytes a side, which every instruction set shuffles well.

namespace zeropoint::kernels::vector {

/// Elements of `a` and `b` by turns, from `First` on.
template <class Isa, std::size_t First, class Row, std::size_t... Lane>
ZEROPOINT_INLINE Row interleaved(Row a, Row b, std::index_sequence<Lane...> /*lanes*/) {
  return shuffled<Isa, (First + Lane / 2 + Lane % 2 * sizeof...(Lane))...>(a, b);
}

/// Each perfect shuffle of the rows moves one bit of an element's row into its column.
template <class Isa, class Element, std::size_t Rows>
ZEROPOINT_INLINE void transpose_strip(const std::uint8_t* source, std::size_t source_stride,
                                      std::size_t present_rows, std::uint8_t* transposed,
                                      std::size_t stride) {
  constexpr std::size_t kSide = 16 / sizeof(Element);
  typedef Element Row __attribute__((vector_size(16)));
  Row rows[Rows];
  ZEROPOINT_UNROLL
  for (std::size_t i = 0; i < Rows; ++i) {
    std::memcpy(&rows[i], source + smaller<Isa>(i, present_rows - 1) * source_stride, sizeof(Row));
  }
  ZEROPOINT_UNROLL
  for (std::size_t left = Rows; left > 1; left /= 2) {
    Row mixed[Rows];
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < Rows / 2; ++i) {
      constexpr auto kEach = std::make_index_sequence<kSide>();
      mixed[2 * i] = interleaved<Isa, 0>(rows[i], rows[i + Rows / 2], kEach);
      mixed[2 * i + 1] = interleaved<Isa, kSide / 2>(rows[i], rows[i + Rows / 2], kEach);
    }
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      rows[i] = mixed[i];
    }
  }
  ZEROPOINT_UNROLL
  for (std::size_t i = 0; i < Rows; ++i) {
    store<Isa>(transposed + i * stride, rows[i]);
  }
}

/// The last square of each side overlaps the one before it.
template <class Isa, class Element>
void transpose_squares(const Transposition matrix) {
  constexpr std::size_t kSide = 16 / sizeof(Element);
  // Four squares down fill the target's cache lines, before the next four columns' turn.
  for (std::size_t band = 0; band < matrix.rows; band += 4 * kSide) {
    for (std::size_t next_column = 0; next_column < matrix.columns; next_column += kSide) {
      const std::size_t column = smaller<Isa>(next_column, matrix.columns - kSide);
      for (std::size_t next = band; next < smaller<Isa>(band + 4 * kSide, matrix.rows);
           next += kSide) {
        const std::size_t row = smaller<Isa>(next, matrix.rows - kSide);
        transpose_strip<Isa, Element, kSide>(
            matrix.source + row * matrix.source_stride + column * sizeof(Element),
            matrix.source_stride, kSide,
            matrix.target + column * matrix.target_stride + row * sizeof(Element),
            matrix.target_stride);
      }
    }
  }
}

/// Up to four planes of bytes become dense pixels, as a colour image does before its first layer.
/// Returns the columns that it has done.
template <class Isa>
std::size_t interleave_planes(const Transposition matrix) {
  std::size_t column = 0;
  // Each pixel is written as four bytes, and the next overwrites what is too much.
  for (; column + 16 + 4 <= matrix.columns; column += 16) {
    std::uint8_t pixels[64];
    transpose_strip<Isa, std::uint8_t, 4>(matrix.source + column, matrix.source_stride, matrix.rows,
                                          pixels, 16);
    ZEROPOINT_UNROLL
    for (std::size_t i = 0; i < 16; ++i) {
      std::memcpy(matrix.target + (column + i) * matrix.rows, pixels + 4 * i, 4);
    }
  }
  return column;
}

/// Dense rows of fewer than 16 bytes, such as a filter's taps. A square reads on into the next
/// rows.
template <class Isa>
void transpose_narrow_rows(const Transposition matrix) {
  std::uint8_t last_rows[16 * 16] = {};
  for (std::size_t next = 0; next < matrix.rows; next += 16) {
    const std::size_t row = smaller<Isa>(next, matrix.rows - 16);
    const std::uint8_t* source = matrix.source + row * matrix.columns;
    if ((matrix.rows - row - 15) * matrix.columns < 16) {
      source = static_cast<std::uint8_t*>(std::memcpy(last_rows, source, 16 * matrix.columns));
    }
    std::uint8_t square[16 * 16];
    transpose_strip<Isa, std::uint8_t, 16>(source, matrix.columns, 16, square, 16);
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      std::memcpy(matrix.target + column * matrix.target_stride + row, square + 16 * column, 16);
    }
  }
}

template <class Isa, class Element>
void transpose_elements(const Transposition matrix, std::size_t first_column) {
  for (std::size_t column = first_column; column < matrix.columns; ++column) {
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      std::memcpy(matrix.target + column * matrix.target_stride + row * sizeof(Element),
                  matrix.source + row * matrix.source_stride + column * sizeof(Element),
                  sizeof(Element));
    }
  }
}

template <class Isa>
void transpose(const Transposition& matrix) {
  const bool has_squares = smaller<Isa>(matrix.rows, matrix.columns) * matrix.element_bytes >= 16;
  if (matrix.element_bytes == 2) {
    has_squares ? transpose_squares<Isa, std::uint16_t>(matrix)
                : transpose_elements<Isa, std::uint16_t>(matrix, 0);
  } else if (matrix.element_bytes == 4) {
    has_squares ? transpose_squares<Isa, std::uint32_t>(matrix)
                : transpose_elements<Isa, std::uint32_t>(matrix, 0);
  } else if (has_squares) {
    transpose_squares<Isa, std::uint8_t>(matrix);
  } else if (matrix.rows >= 16 && matrix.source_stride == matrix.columns && matrix.columns > 0) {
    transpose_narrow_rows<Isa>(matrix);
  } else {
    const bool is_few_planes =
        matrix.rows > 0 && matrix.rows <= 4 && matrix.target_stride == matrix.rows;
    transpose_elements<Isa, std::uint8_t>(matrix,
                                          is_few_planes ? interleave_planes<Isa>(matrix) : 0);
  }
}

}  // namespace zeropoint::kernels::vector
