#pragma once

// A *schedule* says in which order of axes each task runs, and where its tensors lie. A value has
// two *slots*: one in its own order, and one with its channels last. A *move* fills one from the
// other.

#include <cstddef>
#include <span>
#include <vector>

#include "ops/axes.hpp"
#include "ops/operator.hpp"
#include "runtime/arena.hpp"
#include "runtime/program.hpp"

namespace zeropoint::runtime {

struct Task {
  std::size_t node;
  /// The value that it computes.
  std::size_t value;
  ops::Computation computation;
};

struct Schedule {
  static constexpr std::size_t kNoSlot = SIZE_MAX;

  struct Step {
    /// The task that it runs, or for a move the one that it serves.
    const Task* task;
    /// Null for a move.
    const ops::Run* run;
    std::vector<std::size_t> inputs;
    std::size_t output;
    ValueType type;
    ops::Planes planes;
  };

  /// Where it keeps all values, each is in its own order, and the first slots are the values.
  Schedule(const Program& program, std::span<const ops::Operand> operands,
           std::span<const Task> tasks, bool keeps_all);
  Schedule() = default;

  std::vector<Step> steps;
  /// One offset for each step.
  ArenaLayout layout;
};

}  // namespace zeropoint::runtime
