#include <utility>
#include <zeropoint/zeropoint.hpp>

#include "contender.hpp"

namespace {

using namespace zeropoint;

class Gemm : public Contender {
 public:
  Gemm(const Problem& problem, int threads)
      : context_({.threads = threads}),
        weights_(context_, std::span(problem.weights, problem.depth * problem.columns),
                 {{problem.depth, problem.columns}}),
        options_{{problem.rows, problem.depth}},
        input_(problem.input, problem.rows * problem.depth),
        sums_(problem.sums, problem.rows * problem.columns) {}

  void run() override { matmul(context_, input_, options_, weights_, sums_); }

  const Context& context() const { return context_; }
  const PackedWeights& weights() const { return weights_; }

 private:
  Context context_;
  PackedWeights weights_;
  InputOptions options_;
  std::span<const std::uint8_t> input_;
  std::span<std::int32_t> sums_;
};

/// Owns a context, and runs a function on it.
template <class Function>
class Call : public Contender {
 public:
  explicit Call(Function function) : function_(std::move(function)) {}

  void run() override { function_(context_); }

 private:
  Context context_;
  Function function_;
};

/// A scale for each row, or one for all.
Params params_of(const double* scales, std::size_t count, int zero_point) {
  return Params({.scale = std::span(scales, count),
                 .zero_point = zero_point,
                 .axis = count > 1 ? std::optional(0) : std::nullopt});
}

}  // namespace

extern "C" {

Contender* make_gemm(const Problem* problem) { return new Gemm(*problem, 1); }

Contender* make_threaded_gemm(const Problem* problem) { return new Gemm(*problem, 2); }

std::size_t packed_bytes(const Contender* gemm) {
  return static_cast<const Gemm*>(gemm)->weights().size_bytes();
}

std::size_t scratch_bytes(const Contender* gemm) {
  return static_cast<const Gemm*>(gemm)->context().scratch_bytes();
}

const char* kernel_name() {
  static const std::string name(Context().kernel());
  return name.c_str();
}

/// A per-channel Linear as fbgemm runs it. `weights` is N×K. Input and output have the scale 1 and
/// the zero point 128.
Contender* make_linear(const Problem* problem, const std::int8_t* weights, const double* scales,
                       const float* bias, std::uint8_t* output) {
  const std::size_t columns = problem->columns;
  const Params activations({.zero_point = 128});
  const Layer layer = zeropoint::linear(
      Context(),
      {.weight = {Params({.dtype = DType::int8, .scale = std::span(scales, columns), .axis = 0}),
                  {columns, problem->depth},
                  std::span(weights, columns * problem->depth)},
       .bias = {bias, bias + columns},
       .input = activations,
       .output = activations});
  const Shape shape = {problem->rows, problem->depth};
  const std::span input(problem->input, element_count(shape));
  const std::span codes(output, problem->rows * columns);
  return new Call([=](Context& context) { layer.run(context, input, shape, codes); });
}

Contender* make_quantize(float* values, std::uint8_t* codes, std::size_t side, const double* scales,
                         std::size_t scale_count, int zero_point, bool is_inverse) {
  const Params params = params_of(scales, scale_count, zero_point);
  const Shape shape = {side, side};
  const std::span value_span(values, side * side);
  const std::span code_span(codes, side * side);
  return new Call([=](Context& context) {
    if (is_inverse) {
      dequantize(context, code_span, shape, params, value_span);
    } else {
      quantize(context, value_span, shape, params, code_span);
    }
  });
}
}
