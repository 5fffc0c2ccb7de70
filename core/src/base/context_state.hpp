#pragma once

// A *context* owns what a call needs beside its data: the chosen kernel, a pool of threads, and
// *scratch* memory, which is kept between calls so that a warm one does not allocate.

#include <algorithm>
#include <cstddef>
#include <vector>
#include <zeropoint/context.hpp>

#include "base/aligned_buffer.hpp"
#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "kernels/kernel.hpp"

namespace zeropoint {
inline namespace base {

/// One worker's memory. Each buffer has a single use at a time.
struct Scratch {
  /// A block of input in the form that a kernel takes, and the same for weights.
  AlignedBuffer packed_input;
  AlignedBuffer packed_weights;
  /// Where each row or tap is.
  AlignedBuffer places;
  /// Copies of input with their padding.
  AlignedBuffer staged;
  AlignedBuffer sums;
  AlignedBuffer products;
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
  // A layer's input and output in the other order of axes.
  AlignedBuffer layer_input;
  AlignedBuffer layer_output;
  /// What an operator hands to a layer or to another operator, or gets back.
  AlignedBuffer handed;
};

inline Context::State& state_of(const Context& context) { return Context::State::of(context); }

/// Cuts `count` items, each worth `cost` cycles or so, into one stretch for each thread that they
/// can keep busy. Calls `work(begin, end, Scratch&)` for each.
template <class Work>
void share_out(Context& context, std::size_t count, double cost, const Work& work) {
  constexpr double kLeastCyclesPerThread = 16384;
  Context::State& state = state_of(context);
  const auto parts =
      static_cast<std::size_t>(std::clamp(static_cast<double>(count) * cost / kLeastCyclesPerThread,
                                          1.0, static_cast<double>(state.pool.workers())));
  const std::size_t each = divide_up(count, parts);
  state.pool.run(count == 0 ? 0 : divide_up(count, each),
                 [&](std::size_t part, std::size_t worker) {
                   work(part * each, std::min(count, (part + 1) * each), state.scratch[worker]);
                 });
}

}  // namespace zeropoint
