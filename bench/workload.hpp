#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <string>
#include <zeropoint/zeropoint.hpp>

namespace zeropoint::bench {

void add_gemm_benchmarks();
void add_elementwise_benchmarks();

inline Tensor<float> gaussian(const Shape& shape) {
  std::mt19937 engine(1);
  std::normal_distribution<float> distribution;
  Tensor<float> tensor{shape, std::vector<float>(element_count(shape))};
  std::generate(tensor.values.begin(), tensor.values.end(), [&] { return distribution(engine); });
  return tensor;
}

template <class... Arguments>
void add_benchmark(const std::string& name, const Arguments&... arguments) {
  // Debian's release of the library takes no std::string.
  const char* const text = name.c_str();
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
  benchmark::RegisterBenchmark(text, arguments...)->Unit(benchmark::kMicrosecond);
}

/// Times `body`, and reports `work` units a second under this name.
template <class Body>
void measure(benchmark::State& state, const Context& context, const char* unit, double work,
             Body body) {
  for ([[maybe_unused]] auto iteration : state) {
    body();
    benchmark::ClobberMemory();
  }
  state.counters[unit] = benchmark::Counter(work, benchmark::Counter::kIsIterationInvariantRate);
  state.SetLabel(std::string(context.kernel()));
}

}  // namespace zeropoint::bench
