#pragma once

#include <memory>
#include <vector>

#include "runtime/plan.hpp"

namespace zeropoint {

struct Recording::State {
  /// The task that computed a value. Null for an input, a constant, or one that was not computed.
  const runtime::Task* task_of(std::size_t value) const { return tasks_by_value[value]; }

  /// Throws for a key that no layer of the run computed.
  const runtime::Task& task_named(std::string_view key) const {
    const runtime::Task* const task = task_of(plan->program->value_of(key));
    if (task == nullptr) {
      fail("\"", key, "\" has no steps, since no layer of this run computed it");
    }
    return *task;
  }

  /// Whether the run has the value's elements.
  bool has(std::size_t value) const { return is_kept[value]; }

  std::shared_ptr<Context> context;
  std::shared_ptr<const runtime::Plan> plan;
  runtime::Memory memory = {};
  RunResult result = {};
  std::vector<const runtime::Task*> tasks_by_value = {};
  std::vector<bool> is_kept = {};
};

}  // namespace zeropoint
