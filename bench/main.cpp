#include <cstdio>
#include <exception>

#include "workload.hpp"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  zeropoint::bench::add_gemm_benchmarks();
  zeropoint::bench::add_elementwise_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "zeropoint_bench: %s\n", error.what());
  return 2;
}
