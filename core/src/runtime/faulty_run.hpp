#pragma once

// A *clean run* keeps every tensor of a run without faults. A faulty run then computes only what
// its *damage* reaches: a step runs if its constants changed or an operand differs, and the fault
// dies out where a step's result is the clean one again.

#include <map>
#include <memory>
#include <vector>

#include "base/aligned_buffer.hpp"
#include "runtime/plan.hpp"

namespace zeropoint::runtime {

/// What happens to one bit of a little-endian element.
struct BitFault {
  /// Returns whether the bit changed.
  bool apply(Buffer elements, std::size_t flat) const;

  int bit = 0;
  /// Unset inverts it.
  std::optional<int> stuck_at = {};
};

/// All that one trial changes, by value.
struct Damage {
  /// It hits this element of each sample of a batch.
  struct Hit {
    std::size_t flat;
    std::size_t sample_size;
    BitFault fault;
  };

  std::map<std::size_t, AnyTensor> constants;
  std::map<std::size_t, Params> params;
  std::multimap<std::size_t, Hit> activations;
};

class CleanRuns {
 public:
  /// Each entry of `runs` has the fitted inputs of one run.
  CleanRuns(Context& context, const std::shared_ptr<const Program>& program, const Engine& engine,
            std::vector<std::vector<AnyTensor>> runs, const SessionOptions& options);

  std::size_t size() const { return runs_.size(); }
  const Plan& plan(std::size_t run = 0) const { return *runs_[run].plan; }
  Buffer result(std::size_t run, std::size_t value) const { return runs_[run].slots[value]; }

  /// Is given a run's values, with the operands that describe them.
  using Visit =
      std::function<void(std::size_t run, std::span<const Buffer>, std::span<const ops::Operand>)>;

  /// Runs each with the damage. Returns false if that makes a layer inexact, and throws if it
  /// makes one impossible.
  bool run_damaged(Context& context, const Damage& damage, const Visit& visit);

 private:
  struct Run {
    std::shared_ptr<const Plan> plan;
    std::vector<AnyTensor> inputs;
    std::vector<AlignedBuffer> memory;
    std::vector<Buffer> slots;
  };

  std::vector<Run> runs_;
  AlignedBuffer arena_;
};

}  // namespace zeropoint::runtime
