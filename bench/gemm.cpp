#include <array>
#include <chrono>
#include <map>
#include <string>

#include "plain_loop.hpp"
#include "workload.hpp"

// Set ZEROPOINT_KERNEL to time another kernel.

namespace zeropoint::bench {
namespace {

using Size = std::array<std::size_t, 3>;

/// Uniform bytes times Gaussian weights, quantized per channel to ±127.
struct Problem {
  explicit Problem(const Size& size)
      : rows(size[0]),
        depth(size[1]),
        columns(size[2]),
        input(rows * depth),
        expected(rows * columns) {
    Context context;
    const Tensor<float> real = gaussian({depth, columns});
    const CalibrationOptions options{
        .dtype = DType::int8, .axis = 1, .symmetric = true, .quant_min = -127};
    weights = quantize(context, real, calibrate(context, real, options));
    std::mt19937 engine(2);
    std::generate(input.begin(), input.end(), [&] { return static_cast<std::uint8_t>(engine()); });
    run_plain_loop(expected);
  }

  void run_plain_loop(std::vector<std::int32_t>& sums) const {
    plain_loop(input.data(), static_cast<const std::int8_t*>(weights.codes().data()), sums.data(),
               rows, depth, columns);
  }

  double operations() const { return 2.0 * static_cast<double>(rows * depth * columns); }

  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  std::vector<std::uint8_t> input;
  std::vector<std::int32_t> expected;
  QuantizedTensor weights;
};

/// Each benchmark is called several times while its iteration count is found.
const Problem& problem_of(const Size& size) {
  static std::map<Size, Problem> problems;
  return problems.try_emplace(size, size).first->second;
}

void gemm(benchmark::State& state, const Size& size) {
  const Problem& problem = problem_of(size);
  Context context;
  const PackedWeights weights(context, problem.weights.codes(), {problem.weights.shape()});
  const InputOptions options{{problem.rows, problem.depth}};
  std::vector<std::int32_t> sums(problem.expected.size());
  const auto multiply = [&] { matmul(context, problem.input, options, weights, sums); };
  multiply();
  if (sums != problem.expected) {
    state.SkipWithError("the result is not exact");
    return;
  }
  measure(state, context, "ops", problem.operations(), multiply);
}

/// Times the two in turns, and reports how many times faster the kernel is.
void against_plain_loop(benchmark::State& state, const Size& size) {
  const Problem& problem = problem_of(size);
  Context context;
  const PackedWeights weights(context, problem.weights.codes(), {problem.weights.shape()});
  std::vector<std::int32_t> sums(problem.expected.size());
  const auto seconds_of = [](const auto& body) {
    const auto start = std::chrono::steady_clock::now();
    body();
    benchmark::ClobberMemory();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  double plain = 0;
  double ours = 0;
  for ([[maybe_unused]] auto iteration : state) {
    plain += seconds_of([&] { problem.run_plain_loop(sums); });
    ours += seconds_of(
        [&] { matmul(context, problem.input, {{problem.rows, problem.depth}}, weights, sums); });
  }
  state.counters["speedup"] = plain / ours;
  state.SetLabel(std::string(context.kernel()));
}

void linear(benchmark::State& state, const Size& size, const Rule& rule) {
  const Problem& problem = problem_of(size);
  Context context;
  const Tensor<float> real = gaussian({problem.columns, problem.depth});
  const CalibrationOptions options{
      .dtype = DType::int8, .axis = 0, .symmetric = true, .quant_min = -127};
  LayerOptions layer_options{.weight = quantize(context, real, calibrate(context, real, options)),
                             .bias = {gaussian({problem.columns}).values},
                             .input = Params({.scale = 0.02, .zero_point = 128}),
                             .output = Params({.scale = 1.5, .zero_point = 128}),
                             .rule = rule};
  // The same input for every rule, though TFLite itself would want it signed.
  layer_options.rule.layer.types = {};
  const Layer layer = linear(context, layer_options);
  const Shape shape = {problem.rows, problem.depth};
  std::vector<std::uint8_t> output(problem.expected.size());
  measure(state, context, "ops", problem.operations(),
          [&] { layer.run(context, problem.input, shape, output); });
}

template <class Function, class... Arguments>
void add(const std::string& name, Function function, const Size& size,
         const Arguments&... arguments) {
  const std::string full_name = name + "/" + std::to_string(size[0]) + "x" +
                                std::to_string(size[1]) + "x" + std::to_string(size[2]);
  add_benchmark(full_name, function, size, arguments...);
}

}  // namespace

void add_gemm_benchmarks() {
  const std::array<Size, 5> shapes = {
      {{1, 4096, 4096}, {128, 768, 3072}, {1024, 1024, 1024}, {3136, 576, 64}, {64, 504, 512}}};
  for (const Size& size : shapes) {
    add("gemm", gemm, size);
  }
  add("gemm", gemm, {512, 512, 512});
  add("against_plain_loop", against_plain_loop, {512, 512, 512});
  for (const std::size_t rows : {2, 4, 6, 8, 16}) {
    add("few_rows", gemm, {rows, 768, 768});
  }
  for (const char* rule : {"fbgemm", "tflite"}) {
    for (const Size& size : shapes) {
      add(std::string("linear_") + rule, linear, size, like(rule));
    }
  }
}

}  // namespace zeropoint::bench
