#include "ops/float_product.hpp"

#include <algorithm>

#include "base/context_state.hpp"
#include "ops/formula.hpp"

namespace zeropoint::ops {
namespace {

/// Columns beyond `columns` repeat the last.
void pack_float_panel(const FloatProducts& products, const float* weights, const float* biases,
                      std::size_t columns, std::size_t width, double* panel) {
  const std::size_t step = products.column_step;
  for (const std::size_t offset : products.weight_offsets) {
    if (step == 1 && columns == width) {
      panel = std::copy_n(weights + offset, width, panel);
      continue;
    }
    for (std::size_t column = 0; column < width; ++column) {
      *panel++ = weights[offset + std::min(column, columns - 1) * step];
    }
  }
  for (std::size_t column = 0; column < width; ++column) {
    panel[column] = biases != nullptr && column < columns ? biases[column] : 0;
  }
}

}  // namespace

bool multiplies_floats(const Setup& setup) {
  return setup.vectors() != nullptr && setup.input().type == ValueType::float32 &&
         setup.input(1).type == ValueType::float32 && setup.output.size() > 0;
}

Run float_product_run(const Setup& setup, const FloatProducts& products) {
  // Each block packs the weights anew, so it must not be small.
  const std::size_t most_rows =
      std::clamp<std::size_t>((1U << 20) / products.weight_offsets.size(), 6, 144);
  const std::size_t blocks = divide_up(products.rows, most_rows);
  return [=, vectors = setup.vectors(), bounds = bounds_of(setup), has_bias = setup.has(2),
          block_rows = divide_up(products.rows, blocks)](Context& context, Inputs inputs,
                                                         Buffer output) {
    const std::size_t depth = products.weight_offsets.size();
    const std::size_t width = vectors->float_columns;
    const double cycles =
        static_cast<double>(block_rows * depth) * static_cast<double>(products.columns) / 8;
    share_out(context, products.count * blocks, cycles,
              [&](std::size_t begin, std::size_t end, Scratch& scratch) {
                auto* const rows = scratch.packed_input.reserve<double>(block_rows * depth);
                auto* const panel = scratch.packed_weights.reserve<double>((depth + 1) * width);
                for (std::size_t task = begin; task < end; ++task) {
                  const FloatProducts::Place place = products.place(task / blocks);
                  const std::size_t first = task % blocks * block_rows;
                  const std::size_t count = std::min(block_rows, products.rows - first);
                  for (std::size_t row = 0; row < count; ++row) {
                    products.gather(inputs[0].as<float>(), task / blocks, first + row,
                                    rows + row * depth);
                  }
                  for (std::size_t column = 0; column < products.columns; column += width) {
                    const std::size_t columns = std::min(width, products.columns - column);
                    pack_float_panel(
                        products,
                        inputs[1].as<float>() + place.weights + column * products.column_step,
                        has_bias ? inputs[2].as<float>() + place.bias + column : nullptr, columns,
                        width, panel);
                    vectors->multiply_floats({rows,
                                              count,
                                              depth,
                                              panel,
                                              columns,
                                              {bounds[0], bounds[1]},
                                              output.as<float>() + place.output +
                                                  first * products.output_stride + column,
                                              products.output_stride});
                  }
                }
              });
  };
}

}  // namespace zeropoint::ops
