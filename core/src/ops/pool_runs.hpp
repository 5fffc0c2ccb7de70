#pragma once

// The pools on bytes, with their channels last.

#include "ops/averages.hpp"
#include "ops/pool_windows.hpp"

namespace zeropoint::ops {

/// Whether there are kernels for the runs below.
bool pools_in_vectors(const Setup& setup, double most_taps);

Run max_pool_run(const Setup& setup, const PoolWindows& windows, Range range);

Run average_pool_run(const Setup& setup, const PoolWindows& windows, const AverageOf& average,
                     bool counts_padding);

/// ONNX Runtime's, which sums real values in float32. A divisor of 0 stands for each window's
/// count.
Run real_average_pool_run(const Setup& setup, const PoolWindows& windows, std::int64_t divisor);

/// For [images, count, channels]: an average over the middle axis.
Run mean_run(const Setup& setup, std::size_t count, std::size_t channels, const AverageOf& average);

}  // namespace zeropoint::ops
