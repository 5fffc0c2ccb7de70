#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/aligned_buffer.hpp"
#include "ops/operator.hpp"
#include "runtime/engines.hpp"
#include "runtime/program.hpp"
#include "runtime/schedule.hpp"

namespace zeropoint::runtime {

/// Where each value of a run lies.
struct Memory {
  AlignedBuffer arena;
  /// Those that had to be converted, or kept.
  std::vector<AnyTensor> inputs;
  /// One for each slot.
  std::vector<Buffer> buffers;
  /// Those of the task that is running.
  std::vector<Buffer> operands;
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

  /// Whether they also need no converting or sorting.
  bool takes_as_they_are(std::span<const AnyTensor> inputs) const;

  /// Runs every task. Unless it keeps all values, only the results last. `seconds` is empty, or has
  /// an entry for each node to add its time to.
  void run(Context& context, std::span<const AnyTensor> inputs, Memory& memory, bool keeps_all,
           std::span<double> seconds, const std::function<void(double)>& on_progress) const;

  /// For a run that does not keep all values.
  const Schedule& schedule() const { return reusing_; }

  /// Empties the slots of a run, but for those of the constants and the inputs.
  void place_given(std::span<const AnyTensor> inputs, std::vector<Buffer>& slots) const;

  /// A task's operands, among the buffers of a run.
  std::vector<Buffer> operands_of(const Task& task, std::span<const Buffer> buffers) const;

  /// What a task computes under another engine.
  ops::Computation prepare(Context& context, const Task& task, const Engine& other,
                           bool saturate_pairs) const;

  /// What it computes from other operands, of the same shapes.
  ops::Computation prepare_for(Context& context, const Task& task,
                               std::span<const ops::Operand> others) const;

  /// What an operator is given to prepare a task.
  ops::Setup setup_of(Context& context, const Task& task, const Engine& under) const {
    return setup_of(context, task, under, operands);
  }

  /// A copy of a value, with its parameters.
  AnyTensor tensor_of(std::size_t value, const Memory& memory, std::string_view name) const;
  /// The same into a tensor, whose memory is used again.
  void copy_value(std::size_t value, const Memory& memory, std::string_view name,
                  AnyTensor& tensor) const;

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
  ops::Setup setup_of(Context& context, const Task& task, const Engine& under,
                      std::span<const ops::Operand> all) const;
  void infer_shapes(Context& context, double max_bytes);
  void work_out_sizes(Context& context, const Task& task, const ops::Operator& op);
  void prepare_tasks(Context& context, double max_operations);

  /// Short lists of integers that are known before the run, since shapes may depend on them.
  std::deque<AnyTensor> sizes_;
  Schedule reusing_;
  Schedule keeping_;
  double max_bytes_;
};

}  // namespace zeropoint::runtime
