#pragma once

#include "kernels/vector/wide_tiles.hpp"

// Winograd's F(2 × 2, 3 × 3) makes a patch of four outputs from 16 products for each channel, where
// the plain sum takes 36. The 4 × 4 inputs and the 3 × 3 weights are each *transformed* into 16
// sums and differences, these are multiplied as 16 matrices, and the results are transformed back.
//
// It is exact in integers. The weights' transform is doubled along both axes to avoid halves, so
// the result is four times the sum. Inputs stay within ±1,020 and weights within ±2,295. Products
// may wrap, as long as four times the sum fits int32.
//
// Weights are transformed a panel at a time as they are needed, and so are stored as bytes.

namespace zeropoint::kernels::vector {

constexpr std::size_t kWinogradMatrices = 16;

template <class Isa>
ZEROPOINT_INLINE std::size_t patches_along(std::size_t outputs) {
  return (outputs + 1) / 2;
}

template <class Isa>
void transform_inputs(const WinogradBlock& given) {
  const WinogradBlock block = given;
  const StagedImage image = block.image;
  const std::size_t down = patches_along<Isa>(block.height);
  const std::size_t across = patches_along<Isa>(block.width);
  const std::size_t matrix = down * across * block.input_stride;
  for (std::size_t y = 0; y < down; ++y) {
    for (std::size_t x = 0; x < across; ++x) {
      const std::int16_t* source = image.data + 2 * (y * image.row_step + x * image.channels);
      std::int16_t* target = block.inputs + (y * across + x) * block.input_stride;
      for (std::size_t channel = 0; channel < image.channels; channel += 2 * Isa::kLanes) {
        I16<Isa> d[4][4];
        ZEROPOINT_UNROLL
        for (std::size_t row = 0; row < 4; ++row) {
          const auto at = [&](std::size_t column) ZEROPOINT_INLINE_LAMBDA {
            return (I16<Isa>)load_bits<Isa>(source + row * image.row_step +
                                            column * image.channels + channel);
          };
          d[row][0] = at(0) - at(2);
          d[row][1] = at(1) + at(2);
          d[row][2] = at(2) - at(1);
          d[row][3] = at(1) - at(3);
        }
        std::int16_t* next = target + channel;
        ZEROPOINT_UNROLL
        for (std::size_t column = 0; column < 4; ++column) {
          for (const I16<Isa> each : {d[0][column] - d[2][column], d[1][column] + d[2][column],
                                      d[2][column] - d[1][column], d[1][column] - d[3][column]}) {
            store<Isa>(next, each);
            next += matrix;
          }
        }
      }
    }
  }
}

/// The matrices go by column and then by row, as those of the inputs do. `matrix` is the step
/// between them.
template <class Isa, std::size_t Vectors>
ZEROPOINT_INLINE void transform_weights(const Panel& panel, const std::int32_t* zero_points,
                                        std::int16_t* target, std::size_t matrix) {
  constexpr std::size_t kCount = 2 * Isa::kLanes;
  const std::size_t tap_bytes = panel.groups / 9 * Vectors * kCount;
  I16<Isa> zero_point_pairs[Vectors] = {};
  for (std::size_t v = 0; zero_points != nullptr && v < Vectors; ++v) {
    const U32<Isa> each = (U32<Isa>)load_bits<Isa>(zero_points + v * Isa::kLanes);
    zero_point_pairs[v] = (I16<Isa>)((each & 0xFFFF) | each << 16);
  }
  for (std::size_t at = 0; at < tap_bytes; at += kCount) {
    const I16<Isa> zero_point = zero_point_pairs[at / kCount % Vectors];
    I16<Isa> g[3][4];
    ZEROPOINT_UNROLL
    for (std::size_t row = 0; row < 3; ++row) {
      const auto tap = [&](std::size_t column) ZEROPOINT_INLINE_LAMBDA {
        return Isa::widen_bytes(panel.weights + (3 * row + column) * tap_bytes + at) - zero_point;
      };
      const I16<Isa> left = tap(0);
      const I16<Isa> middle = tap(1);
      const I16<Isa> right = tap(2);
      g[row][0] = left + left;
      g[row][1] = left + right + middle;
      g[row][2] = left + right - middle;
      g[row][3] = right + right;
    }
    std::int16_t* next = target + at;
    ZEROPOINT_UNROLL
    for (std::size_t column = 0; column < 4; ++column) {
      const I16<Isa> ends = g[0][column] + g[2][column];
      for (const I16<Isa> each : {g[0][column] + g[0][column], ends + g[1][column],
                                  ends - g[1][column], g[2][column] + g[2][column]}) {
        store<Isa>(next, each);
        next += matrix;
      }
    }
  }
}

/// Outputs that hang over an odd height or width are left out.
template <class Isa, std::size_t Columns>
ZEROPOINT_INLINE void transform_products(const WinogradBlock block, std::size_t columns,
                                         std::int32_t* sums) {
  const std::int32_t* products = block.products;
  for (std::size_t y = 0; y < block.height; y += 2) {
    for (std::size_t x = 0; x < block.width; x += 2, products += kWinogradMatrices * Columns) {
      for (std::size_t first = 0; first < columns; first += Isa::kLanes) {
        U32<Isa> m[2][4];
        ZEROPOINT_UNROLL
        for (std::size_t column = 0; column < 4; ++column) {
          const auto at = [&](std::size_t row) ZEROPOINT_INLINE_LAMBDA {
            return (U32<Isa>)load_bits<Isa>(products + (4 * column + row) * Columns + first);
          };
          m[0][column] = at(0) + at(1) + at(2);
          m[1][column] = at(1) - at(2) - at(3);
        }
        ZEROPOINT_UNROLL
        for (std::size_t row = 0; row < 2; ++row) {
          if (y + row < block.height) {
            std::int32_t* const target = sums + ((y + row) * block.width + x) * Columns + first;
            store<Isa>(target, (I32<Isa>)(m[row][0] + m[row][1] + m[row][2]) >> 2);
            if (x + 1 < block.width) {
              store<Isa>(target + Columns, (I32<Isa>)(m[row][1] - m[row][2] - m[row][3]) >> 2);
            }
          }
        }
      }
    }
  }
}

template <class Dot, std::size_t Vectors = Dot::kVectors>
void multiply_transformed(const WinogradBlock& block, const Panel& panel, std::size_t columns,
                          const std::int32_t* zero_points, std::int32_t* sums) {
  using Isa = typename Dot::Isa;
  constexpr std::size_t kColumns = Dot::kVectors * Isa::kLanes;
  if constexpr (Vectors > 1) {
    if (columns <= (Vectors - 1) * Isa::kLanes) {
      return multiply_transformed<Dot, Vectors - 1>(block, panel, columns, zero_points, sums);
    }
  }
  const std::size_t channels = block.image.channels;
  const std::size_t stride = block.input_stride;
  const std::size_t patches = patches_along<Isa>(block.height) * patches_along<Isa>(block.width);
  // Two channels more keep the matrices from falling on the same sets of the cache.
  const std::size_t weight_matrix = (channels + 2) * kColumns;
  transform_weights<Isa, Vectors>(panel, zero_points, block.weights, weight_matrix);
  BurstLookahead<Isa> lookahead(panel, kWinogradMatrices * (patches / Dot::kRows + 1));
  for (std::size_t matrix = 0; matrix < kWinogradMatrices; ++matrix) {
    for_each_tile<Isa, Dot::kRows>(0, patches, [&]<std::size_t Height>(std::size_t patch) {
      lookahead.advance();
      multiply_wide_tile<Dot, Height, Vectors>(
          block.inputs + (matrix * patches + patch) * stride, stride,
          block.weights + matrix * weight_matrix, channels,
          block.products + (patch * kWinogradMatrices + matrix) * kColumns,
          kWinogradMatrices * kColumns);
    });
  }
  transform_products<Isa, kColumns>(block, columns, sums);
}

template <class Dot>
constexpr WinogradKernels kWinograd = {transform_inputs<typename Dot::Isa>,
                                       multiply_transformed<Dot>};

/// For a Dot that multiplies pairs of int16.
template <class Dot>
constexpr GemmMethod widening_method() {
  GemmMethod method = column_method<Dot>();
  method.path.multiply = multiply_widening<Dot>;
  method.winograd = &kWinograd<Dot>;
  return method;
}

}  // namespace zeropoint::kernels::vector
