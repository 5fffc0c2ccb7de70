#pragma once

// The *chain* is one run through the whole graph, with every tensor kept: golden vectors in which
// each layer's input is what the layers before it gave.

#include <zeropoint/model_export.hpp>

#include "runtime/plan.hpp"

namespace zeropoint::model::exports {

class ChainRun {
 public:
  /// Without `given` inputs, they are drawn from `seed`.
  ChainRun(Context& context, const std::shared_ptr<const runtime::Program>& program,
           const SessionOptions& options, std::span<const AnyTensor> given, std::uint32_t seed);

  const runtime::Program& program() const { return *plan->program; }
  const GraphNode& node_of(const runtime::Task& task) const {
    return program().graph.nodes[task.node];
  }
  Buffer buffer(std::size_t value) const { return memory.buffers[value]; }
  AnyTensor tensor(std::size_t value) const { return plan->tensor_of(value, memory, ""); }

  /// Runs again with the layers rescaling in integers, which the chain then holds, and says what
  /// that changes.
  std::vector<PortCost> narrow(Context& context, int multiplier_bits);

  std::vector<std::string> notes;
  std::shared_ptr<const runtime::Plan> plan;
  runtime::Memory memory;
};

/// The session that an export's options describe.
SessionOptions session_of(const Model& model, const ExportOptions& options);

/// The inputs that they give for the whole model, if any.
std::vector<AnyTensor> inputs_of(const ExportOptions& options);

/// Calls `attempt` for each task, and throws for all that fail together. `work` is such as
/// "written in C".
void for_all_tasks(const runtime::Plan& plan, std::string_view work,
                   const std::function<void(const runtime::Task&)>& attempt);

}  // namespace zeropoint::model::exports
