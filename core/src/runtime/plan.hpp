#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/aligned_buffer.hpp"
#include "ops/operator.hpp"
#include "runtime/arena.hpp"
#include "runtime/engines.hpp"
#include "runtime/program.hpp"

namespace zeropoint::runtime {

struct Task {
  std::size_t node;
  /// The value that it computes.
  std::size_t value;
  ops::Computation computation;
};

/// Where each value of a run lies.
struct Memory {
  AlignedBuffer arena;
  std::vector<AnyTensor> inputs;
  /// One for each value.
  std::vector<Buffer> buffers;
};

/// It never changes once it is made.
class Plan {
 public:
  /// Throws, naming the node, for operands that do not fit. Nothing large is allocated until the
  /// limits of `options` are known to hold.
  Plan(Context& context, std::shared_ptr<const Program> given, const Engine& chosen,
       std::span<const AnyTensor> inputs, const SessionOptions& options);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Whether it was made for inputs like these.
  bool serves(std::span<const AnyTensor> inputs) const;

  /// Runs every task on `memory.inputs`. Unless it keeps all values, only the results last.
  void run(Context& context, Memory& memory, bool keeps_all) const;

  /// A task's operands, among the buffers of a run.
  std::vector<Buffer> operands_of(const Task& task, std::span<const Buffer> buffers) const;

  /// What a task computes under another engine.
  ops::Computation prepare(Context& context, const Task& task, const Engine& other,
                           bool saturate_pairs) const;

  /// A copy of a value, with its parameters.
  AnyTensor tensor_of(std::size_t value, const Memory& memory, std::string name) const;

  std::shared_ptr<const Program> program;
  const Engine& engine;
  /// One for each value. Those of a value that is not computed say nothing.
  std::vector<ops::Operand> operands;
  std::vector<Task> tasks;
  bool saturates_pairs;
  bool is_exact = true;
  std::vector<std::string> inexact_layers;
  std::vector<std::string> notes;

 private:
  ops::Setup setup_of(Context& context, const Task& task, const Engine& under) const;
  void infer_shapes(Context& context, double max_bytes);
  void work_out_sizes(Context& context, const Task& task, const ops::Operator& op);
  void prepare_tasks(Context& context, double max_operations);
  ArenaLayout lay_out_values(bool keeps_all) const;

  /// Short lists of integers that are known before the run, since shapes may depend on them.
  std::deque<AnyTensor> sizes_;
  ArenaLayout reusing_;
  ArenaLayout keeping_;
  double max_bytes_;
};

}  // namespace zeropoint::runtime
