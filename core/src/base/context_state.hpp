#pragma once

// A *context* owns what a call needs beside its data: the chosen kernel, a pool of threads, and
// *scratch* memory, which is kept between calls so that a warm one does not allocate.

#include <cstddef>
#include <vector>
#include <zeropoint/context.hpp>

#include "base/aligned_buffer.hpp"
#include "base/thread_pool.hpp"
#include "kernels/kernel.hpp"

namespace zeropoint {
inline namespace base {

/// One worker's memory. Each buffer has a single use at a time.
struct Scratch {
  AlignedBuffer packed_input;
  AlignedBuffer row_sums;
  AlignedBuffer group_table;
};

}  // namespace base

struct Context::State {
  static State& of(const Context& context) { return *context.state_; }

  State(const kernels::Kernel& chosen, std::size_t workers)
      : kernel(chosen), pool(workers), scratch(workers) {}

  const kernels::Kernel& kernel;
  ThreadPool pool;
  std::vector<Scratch> scratch;
  // What a layer hands to the GEMM driver, and gets back.
  AlignedBuffer patches;
  AlignedBuffer layer_output;
};

inline Context::State& state_of(const Context& context) { return Context::State::of(context); }

}  // namespace zeropoint
