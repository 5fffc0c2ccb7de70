#include <zeropoint/matmul.hpp>

#include "affine/checks.hpp"
#include "gemm/driver.hpp"
#include "gemm/packing.hpp"
#include "gemm/reference_sum.hpp"

namespace zeropoint {
using namespace gemm;

namespace {

void check_shapes(const Shape& a, const Shape& b) {
  if (a.size() != 2 || b.size() != 2) {
    fail("cannot multiply shape ", a, " by shape ", b, ": both must be matrices, M×K and K×N");
  }
  if (a[1] != b[0]) {
    fail("cannot multiply shape ", a, " by shape ", b, ": the first has ", count_of(a[1], "column"),
         " but the second has ", count_of(b[0], "row"), ", and these must be equal");
  }
}

}  // namespace

void gemm::check_matmul(const QuantizedTensor& a, const QuantizedTensor& b,
                        const MatmulOptions& options) {
  check_shapes(a.shape(), b.shape());
  check_byte_codes(a.params().dtype(), "the first matrix");
  check_byte_codes(b.params().dtype(), "the second matrix");
  affine::check_per_tensor(a.params(), "the first matrix");
  if (b.params().axis().value_or(1) != 1 || b.params().block_size() > 0) {
    fail(
        "the second matrix has parameters that change along K: it may have one set, or one per "
        "column (axis 1)");
  }
  affine::check_integer_zero_point(a.params(), "the first matrix");
  affine::check_integer_zero_point(b.params(), "the second matrix");
  if (options.saturate_pairs) {
    check_saturating_types(a.params().dtype(), b.params().dtype());
  }
}

void gemm::gather_operands(const QuantizedTensor& a, const QuantizedTensor& b, std::size_t row,
                           std::size_t column, const MatmulOptions& options,
                           SumOperands& operands) {
  const std::size_t depth = a.shape()[1];
  const ConstCodeSpan inputs = a.codes();
  const ConstCodeSpan weights = b.codes();
  operands.inputs.resize(depth);
  operands.weights.resize(depth);
  for (std::size_t k = 0; k < depth; ++k) {
    operands.inputs[k] = inputs[row * depth + k];
    operands.weights[k] = weights[k * b.shape()[1] + column];
  }
  const std::size_t group = b.params().is_per_tensor() ? 0 : column;
  operands.input_zero_point = static_cast<std::int32_t>(a.params().zero_point());
  operands.weight_zero_point = static_cast<std::int32_t>(b.params().zero_points()[group]);
  operands.paired_runs.assign(options.saturate_pairs ? 1 : 0, {0, depth});
}

void matmul(Context& context, ConstCodeSpan input, const InputOptions& options,
            const PackedWeights& weights, std::span<std::int32_t> accumulators) {
  if (options.shape.size() != 2 || options.shape[1] != weights.depth()) {
    check_shapes(options.shape, {weights.depth(), weights.columns()});
  }
  check_size(input.size(), options.shape, "the input");
  check_byte_codes(input.storage(), "the input");
  check_byte_zero_point(options.zero_point, input.storage());
  const std::size_t rows = options.shape[0];
  const std::size_t columns = weights.columns();
  if (columns == 0 ? !accumulators.empty()
                   : accumulators.size() / columns != rows || accumulators.size() % columns != 0) {
    check_size(accumulators.size(), {rows, columns}, "the buffer of accumulators");
  }
  run_gemm(context, {input, rows, static_cast<std::int32_t>(options.zero_point)}, state_of(weights),
           {accumulators.data(), columns, keep_accumulators()});
}

Tensor<std::int32_t> matmul(Context& context, const QuantizedTensor& a, const QuantizedTensor& b,
                            const MatmulOptions& options) {
  check_matmul(a, b, options);
  const std::size_t columns = b.shape()[1];
  Tensor<std::int32_t> result{checked_result({a.shape()[0], columns})};
  result.values.resize(element_count(result.shape));
  const kernels::Kernel& kernel = state_of(context).kernel;
  const kernels::GemmMethod* const method =
      options.saturate_pairs ? saturating_method(context, b.shape()[0]) : kernel.gemm;
  if (method == nullptr) {
    SumOperands operands;
    for (std::size_t i = 0; i < result.values.size(); ++i) {
      gather_operands(a, b, i / columns, i % columns, options, operands);
      result.values[i] = checked_accumulator(reference_sum(operands));
    }
    return result;
  }
  run_gemm(context, {a.codes(), a.shape()[0], static_cast<std::int32_t>(a.params().zero_point())},
           pack_weights(kernel, *method, b.codes(),
                        {.shape = b.shape(), .zero_point = b.params().zero_points()}),
           {result.values.data(), columns, keep_accumulators()});
  return result;
}

}  // namespace zeropoint
