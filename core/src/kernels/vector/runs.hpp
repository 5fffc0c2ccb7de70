#pragma once

#include "kernels/vector/lanes.hpp"
#include "kernels/vector/prefetch.hpp"

// The loops that take a kernel over a run of any length.

namespace zeropoint::kernels::vector {

/// Calls step(offset) for whole vectors that cover `count` elements, at least one vector's worth.
/// The last overlaps the one before it, so a tail runs the body's code and stays within bounds.
template <class Isa, class Step>
ZEROPOINT_INLINE void for_each_vector(std::size_t count, const Step& step) {
  const std::size_t last = count - Isa::kLanes;
  for (std::size_t offset = 0; offset < last; offset += Isa::kLanes) {
    step(offset);
  }
  step(last);
}

/// A run shorter than one vector, filled up with copies of its first element.
template <class Isa, class T>
struct Padded {
  Padded(const T* source, std::size_t count) {
    for (std::size_t i = 0; i < Isa::kLanes; ++i) {
      data[i] = source[i < count ? i : 0];
    }
  }

  T data[Isa::kLanes];
};

/// Calls run(input, count, params, output) with at least one vector's worth, through padded copies
/// where `count` is less.
template <class Isa, class In, class Param, class Out, class Run>
ZEROPOINT_INLINE void with_whole_vector(const In* input, std::size_t count,
                                        const RunParams<Param>& params, Out* output, Run run) {
  if (count >= Isa::kLanes) {
    run(input, count, params, output);
  } else if (count > 0) {
    const std::size_t param_count = params.per_element ? count : 1;
    const Padded<Isa, In> padded(input, count);
    const Padded<Isa, Param> scales(params.scales, param_count);
    const Padded<Isa, Param> zero_points(params.zero_points, param_count);
    Out results[Isa::kLanes];
    run(padded.data, Isa::kLanes, RunParams<Param>{scales.data, zero_points.data, true}, results);
    std::memcpy(output, results, count * sizeof(Out));
  }
}

/// The elements whose bytes fill one cache line.
constexpr std::size_t kLineElements = 64;
constexpr std::size_t kLeastStreamedRun = 4096;

/// Writes around the caches, which saves reading each line first. It walks several stretches at
/// once, because the CPU's prefetcher cannot fill the memory bus from one. Element `first` of the
/// output starts a cache line. Returns where it stopped, a little short of `count`.
template <class Isa, class In, class Out, class Compute>
ZEROPOINT_INLINE std::size_t stream_run(std::size_t first, std::size_t count, const In* input,
                                        Out* output, const Compute& compute) {
  constexpr std::size_t kStreams = 8;
  constexpr std::size_t kAhead = 4 * kLineElements;
  const std::size_t stretch =
      (count - first - Isa::kLanes) / (kStreams * kLineElements) * kLineElements;
  for (std::size_t line = first; line < first + stretch; line += kLineElements) {
    for (std::size_t start = line; start < line + kStreams * stretch; start += stretch) {
      constexpr std::size_t kVectors = kLineElements / Isa::kLanes;
      I32<Isa> results[kVectors];
      prefetch_lines<Isa, kLineElements * sizeof(In)>(input + start, kAhead * sizeof(In));
      ZEROPOINT_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        results[v] = compute(start + v * Isa::kLanes);
      }
      // A half-written line holds a buffer that reads could use, so the stores go together.
      asm volatile("" ::: "memory");
      ZEROPOINT_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        Isa::template stream<sizeof(Out)>(output + start + v * Isa::kLanes, results[v]);
      }
    }
  }
  Isa::finish_streaming();
  return first + kStreams * stretch;
}

/// Stores the low bytes of compute(offset) for each vector of a run of at least one.
template <class Isa, bool MayStream, class In, class Out, class Compute>
ZEROPOINT_INLINE void fill_run(std::size_t count, bool streams, const In* input, Out* output,
                               const Compute& compute) {
  const auto fill = [&](std::size_t first, std::size_t length) ZEROPOINT_INLINE_LAMBDA {
    for_each_vector<Isa>(length, [&](std::size_t offset) ZEROPOINT_INLINE_LAMBDA {
      store_low<Isa, sizeof(Out)>(output + first + offset, compute(first + offset));
    });
  };
  std::size_t done = 0;
  if constexpr (MayStream && Isa::kCanStream) {
    if (streams && count >= kLeastStreamedRun) {
      const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(output) % 64 / sizeof(Out);
      fill(0, kLineElements);
      done = stream_run<Isa>(unaligned, count, input, output, compute);
    }
  }
  if constexpr (sizeof(Out) == 1 && Isa::kLanes == 4) {
    // Four bytes make a poor store. Whole vectors of them go first, leaving at least one for
    // `fill`.
    const I32<Isa> low_byte = Isa::constant(0xFF);
    for (const std::size_t end = (count - Isa::kLanes) / 16 * 16; done < end; done += 16) {
      store<Isa>(output + done,
                 Isa::join_bytes(compute(done) & low_byte, compute(done + 4) & low_byte,
                                 compute(done + 8) & low_byte, compute(done + 12) & low_byte));
    }
  }
  fill(done, count - done);
}

/// The same for compute(offset, scales, zero_points).
template <class Isa, bool MayStream, class In, class Out, class Compute>
ZEROPOINT_INLINE void map_run(std::size_t count, RunParams<float> params, const In* input,
                              Out* output, Compute compute) {
  if (params.per_element) {
    fill_run<Isa, MayStream>(count, params.streams, input, output,
                             [&](std::size_t offset) ZEROPOINT_INLINE_LAMBDA {
                               return compute(offset, load<Isa>(params.scales + offset),
                                              load<Isa>(params.zero_points + offset));
                             });
  } else {
    const F32<Isa> scale = splat<Isa>(*params.scales);
    const F32<Isa> zero_point = splat<Isa>(*params.zero_points);
    fill_run<Isa, MayStream>(count, params.streams, input, output,
                             [&](std::size_t offset) ZEROPOINT_INLINE_LAMBDA {
                               return compute(offset, scale, zero_point);
                             });
  }
}

}  // namespace zeropoint::kernels::vector
