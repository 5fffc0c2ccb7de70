#include <limits>
#include <zeropoint/codes.hpp>

#include "kernels/dispatch.hpp"
#include "kernels/scalar/reference.hpp"

namespace zeropoint::kernels {
namespace {

constexpr std::size_t kPanelColumns = 16;

void quantize(const float* values, std::size_t count, const RunParams<float>& params,
              const QuantizeMode& mode, void* codes) {
  CodeSpan(codes, count, mode.storage).visit([&]<class T>(T* typed) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = params.per_element ? i : 0;
      typed[i] = static_cast<T>(
          reference::quantize(values[i], params.scales[at], params.zero_points[at], mode).code);
    }
  });
}

template <class T>
void dequantize_as(const void* codes, DType storage, std::size_t count, const RunParams<T>& params,
                   Dequantizing kind, float* values) {
  ConstCodeSpan(codes, count, storage).visit([&](const auto* typed) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = params.per_element ? i : 0;
      values[i] =
          reference::dequantize(typed[i], params.scales[at], params.zero_points[at], kind).value;
    }
  });
}

void dequantize(const void* codes, DType storage, std::size_t count, const RunParams<float>& params,
                float* values) {
  dequantize_as(codes, storage, count, params, Dequantizing::float32, values);
}

Extremes extremes(const float* values, std::size_t count) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  Extremes result{kInfinity, -kInfinity, true};
  for (std::size_t i = 0; i < count; ++i) {
    result.min = std::min(result.min, values[i]);
    result.max = std::max(result.max, values[i]);
    result.all_finite = result.all_finite && std::isfinite(values[i]);
  }
  return result;
}

bool extremes_each(const float* values, std::size_t count, float* mins, float* maxs) {
  bool all_finite = true;
  for (std::size_t i = 0; i < count; ++i) {
    mins[i] = std::min(mins[i], values[i]);
    maxs[i] = std::max(maxs[i], values[i]);
    all_finite = all_finite && std::isfinite(values[i]);
  }
  return all_finite;
}

std::int32_t apply_zero_points(std::int32_t raw, const ZeroPointTerms& terms, std::size_t row,
                               std::size_t column) {
  std::int64_t sum = raw;
  if (terms.column_sums != nullptr) {
    sum -= std::int64_t{terms.input_zero_point} * terms.column_sums[column];
  }
  if (terms.weight_zero_points != nullptr) {
    sum -= std::int64_t{terms.weight_zero_points[column]} * terms.row_sums[row];
  }
  return static_cast<std::int32_t>(sum);
}

void store_output(std::int32_t sum, const Rescale& rescale, std::size_t column,
                  std::uint8_t* output) {
  const auto store = [output](auto value) { std::memcpy(output, &value, sizeof(value)); };
  if (rescale.kind == RescaleKind::accumulators) {
    store(sum);
    return;
  }
  const reference::Rescaled rescaled = reference::rescale(sum, rescale, column);
  if (rescale.output_bytes == 1) {
    store(static_cast<std::uint8_t>(rescaled.code));
  } else if (rescale.output_bytes == 2) {
    store(static_cast<std::uint16_t>(rescaled.code));
  } else {
    store(rescaled.real);
  }
}

void store_tile(const Tile& tile, const Destination& destination) {
  const Rescale& rescale = *destination.rescale;
  for (std::size_t tile_row = 0; tile_row < tile.rows; ++tile_row) {
    const std::size_t row = tile.first_row + tile_row;
    for (std::size_t column = 0; column < destination.columns; ++column) {
      const std::int32_t raw = tile.sums[tile_row * tile.stride + column];
      store_output(apply_zero_points(raw, destination.terms, row, column), rescale,
                   destination.first_column + column,
                   destination.data + row * destination.stride + column * rescale.output_bytes);
    }
  }
}

void transpose(const Transposition& matrix) {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      std::memcpy(matrix.target + column * matrix.target_stride + row * matrix.element_bytes,
                  matrix.source + row * matrix.source_stride + column * matrix.element_bytes,
                  matrix.element_bytes);
    }
  }
}

void pack(const Pieces& pieces, std::uint8_t flip, std::size_t stride, std::uint8_t* packed) {
  for (std::size_t piece = 0; piece < pieces.rows * pieces.per_row; ++piece) {
    std::uint8_t* const target =
        packed + piece / pieces.per_row * stride + piece % pieces.per_row * pieces.length;
    for (std::size_t k = 0; k < pieces.length; ++k) {
      target[k] = pieces.starts[piece][k] ^ flip;
    }
  }
}

void multiply(const Rows& rows, const Panel& panel, const Destination& destination) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    const std::uint8_t* input = rows.data + row * rows.stride;
    // Unsigned, because a raw sum may wrap before the zero points bring it back.
    std::uint32_t sums[kPanelColumns] = {};
    for (std::size_t k = 0; k < panel.groups; ++k) {
      for (std::size_t column = 0; column < kPanelColumns; ++column) {
        sums[column] += input[k] * panel.weights[k * kPanelColumns + column];
      }
    }
    store_tile({reinterpret_cast<std::int32_t*>(sums), kPanelColumns, row, 1}, destination);
  }
}

constexpr ElementwiseKernels kElementwise = {
    quantize, dequantize, dequantize_as<double>, extremes, extremes_each, store_tile, transpose,
};

constexpr GemmMethod kGemm = {
    .group = 1,
    .lanes = kPanelColumns,
    .panel_columns = kPanelColumns,
    .signed_input = false,
    .unsplit = nullptr,
    .path = {.tile_rows = 1,
             .input_bytes = 1,
             .reads_in_place = true,
             .pack = pack,
             .multiply = multiply},
    .many_rows_path = nullptr,
    .many_rows = 0,
    .winograd = nullptr,
};

}  // namespace

const Kernel kScalarKernel = {"scalar", &kElementwise, &kGemm, nullptr};

}  // namespace zeropoint::kernels
