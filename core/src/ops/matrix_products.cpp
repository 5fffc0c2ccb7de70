// linear, whose weight is [outputs, inputs], and matmul, which is NumPy's.

#include <algorithm>

#include "base/message.hpp"
#include "ops/direct_sum.hpp"
#include "ops/float_product.hpp"
#include "ops/memory_layout.hpp"
#include "ops/packed_layers.hpp"
#include "ops/port_parts.hpp"
#include "ops/shapes.hpp"
#include "ops/through_reals.hpp"

namespace zeropoint::ops {
namespace {

/// `left` and `right` say which matrix of each operand a product of the batch takes.
Run multiply_matrices_of_floats(const Setup& setup, const DirectSum& sum, const Strides& left,
                                const Strides& right) {
  const std::size_t count = element_count(left.shape);
  const std::size_t depth = sum.depth;
  const std::size_t columns = sum.channels;
  const std::size_t rows = setup.output.size() / count / columns;
  std::vector<std::size_t> offsets(depth);
  for (std::size_t k = 0; k < depth; ++k) {
    offsets[k] = sum.channel_step == depth && sum.weight_axis == 0 ? k : k * columns;
  }
  return float_product_run(
      setup, {.count = count,
              .place =
                  [=](std::size_t product) {
                    return FloatProducts::Place{.weights = right(product) * depth * columns,
                                                .output = product * rows * columns};
                  },
              .rows = rows,
              .columns = columns,
              .gather =
                  [=](const float* input, std::size_t product, std::size_t row, double* terms) {
                    std::copy_n(input + (left(product) * rows + row) * depth, depth, terms);
                  },
              .weight_offsets = std::move(offsets),
              .column_step = sum.channel_step,
              .output_stride = columns});
}

/// `weight_order` makes the weight of a packed layer [outputs, inputs].
Computation multiply_rows(const Setup& setup, const DirectSum& sum, const AxisOrder& weight_order,
                          const Strides& left, const Strides& right) {
  const Operand& input = setup.input();
  const Operand rows{input.type, {input.size() / sum.depth, sum.depth}, input.params};
  const bool has_one_matrix = setup.input(1).shape.size() == 2;
  if (has_one_matrix && fits_packed_layer(setup)) {
    Computation computation = by_packed_layer(setup, {rows}, weight_order);
    if (setup.rules.delegates_linear && !is_row_major(input) && prefers_channels_last(input)) {
      computation.doubt = kLayoutDoubt;
    }
    return computation;
  }
  if (has_one_matrix && fits_dynamic_linear(setup)) {
    return by_dynamic_linear(setup, rows, weight_order);
  }
  Computation computation = by_direct_sum(setup, sum);
  if (multiplies_floats(setup)) {
    computation.run = has_one_matrix
                          ? multiply_matrices_of_floats(setup, sum, Strides({}), Strides({}))
                          : multiply_matrices_of_floats(setup, sum, left, right);
  } else if (const Run run = has_one_matrix ? packed_sums_run(setup, rows, weight_order) : Run()) {
    computation.run = run;
  }
  return computation;
}

Computation with_linear_port(Computation computation, bool has_inputs_first) {
  extend_port(computation, [has_inputs_first](const Setup& setup, Port& port) {
    const Shape& weight = setup.input(1).shape;
    if (weight.size() != 2) {
      fail("its weight is not one matrix");
    }
    const std::size_t inputs = weight[has_inputs_first ? 0 : 1];
    port.kind = "linear";
    port.add("rows", setup.input().size() / inputs);
    port.add("inputs", inputs);
    port.add("outputs", weight[has_inputs_first ? 1 : 0]);
    port.add("weight_output_step", has_inputs_first ? 1 : inputs);
    port.add("weight_input_step", has_inputs_first ? weight[1] : 1);
  });
  return computation;
}

Shape infer_linear(const Setup& setup) {
  const Shape& weight = setup.input(1).shape;
  if (weight.size() != 2 || element_count(weight) == 0) {
    fail("its weight has the shape ", weight, ", but it needs 2 axes, and none empty");
  }
  const Operand& input = setup.input();
  if (setup.flag("keep_dims") || input.size() % weight[1] != 0) {
    return linear_output_shape(input.shape, weight);
  }
  // Any input is cut into rows as long as the weight's.
  return {input.size() / weight[1], weight[0]};
}

Computation prepare_linear(const Setup& setup) {
  if (setup.qdq() == QdqFate::unfused && setup.output.params) {
    return through_reals(setup, prepare_linear);
  }
  const std::size_t depth = setup.input(1).shape[1];
  const auto list_products = [=](std::size_t row, std::size_t /*group*/,
                                 std::vector<Factors>& products) {
    for (std::size_t k = 0; k < depth; ++k) {
      products.push_back({row * depth + k, k});
    }
  };
  return with_linear_port(
      multiply_rows(setup,
                    {list_products, depth, setup.input(1).shape[0], depth, 0, LayerOp::linear}, {},
                    Strides({}), Strides({})),
      false);
}

/// [..., rows, depth] × [..., depth, columns]. A vector counts as one row, or as one column.
struct MatrixProduct {
  explicit MatrixProduct(const Setup& setup)
      : left(setup.input().shape), right(setup.input(1).shape) {
    if (left.empty() || right.empty() || element_count(right) == 0 ||
        left.back() != right[right.size() - std::min<std::size_t>(right.size(), 2)]) {
      fail("the shapes ", left, " and ", right, " cannot be multiplied");
    }
    depth = left.back();
    const bool has_rows = left.size() > 1;
    const bool has_columns = right.size() > 1;
    rows = has_rows ? left.end()[-2] : 1;
    columns = has_columns ? right.back() : 1;
    left.resize(left.size() - (has_rows ? 2 : 1));
    right.resize(right.size() - (has_columns ? 2 : 1));
    output = batch = broadcast_shape(left, right);
    if (has_rows) {
      output.push_back(rows);
    }
    if (has_columns) {
      output.push_back(columns);
    }
  }

  /// The axes before those of the matrices.
  Shape left;
  Shape right;
  Shape batch;
  Shape output;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
};

Shape infer_matmul(const Setup& setup) { return MatrixProduct(setup).output; }

Computation prepare_matmul(const Setup& setup) {
  if (setup.qdq() == QdqFate::unfused && setup.output.params) {
    return through_reals(setup, prepare_matmul);
  }
  const MatrixProduct shapes(setup);
  const Strides left = Strides(shapes.left).broadcast_to(shapes.batch);
  const Strides right = Strides(shapes.right).broadcast_to(shapes.batch);
  const auto list_products = [=](std::size_t place, std::size_t /*group*/,
                                 std::vector<Factors>& products) {
    const std::size_t row = left(place / shapes.rows) * shapes.rows + place % shapes.rows;
    const std::size_t first = right(place / shapes.rows) * shapes.depth;
    for (std::size_t k = 0; k < shapes.depth; ++k) {
      products.push_back({row * shapes.depth + k, (first + k) * shapes.columns});
    }
  };
  return with_linear_port(multiply_rows(setup,
                                        {list_products, shapes.depth, shapes.columns, 1,
                                         setup.input(1).shape.size() - 1, LayerOp::linear},
                                        {1, 0}, left, right),
                          true);
}

constexpr AttributeInfo kLinearAttributes[] = {
    kActivation,
    kKeepDims,
    {"asymmetric_inputs", AttributeKind::flag,
     "Give a real input a zero point as it is quantized"}};
constexpr AttributeInfo kMatmulAttributes[] = {kActivation};

}  // namespace

const Operator kLinear = {.name = "linear",
                          .operands = "input, weight, bias",
                          .attributes = kLinearAttributes,
                          .infer = infer_linear,
                          .prepare = prepare_linear};
const Operator kMatmul = {.name = "matmul",
                          .operands = "input, weight, bias",
                          .attributes = kMatmulAttributes,
                          .infer = infer_matmul,
                          .prepare = prepare_matmul};

}  // namespace zeropoint::ops
