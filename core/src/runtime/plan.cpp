#include "runtime/plan.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <zeropoint/interruption.hpp>

#include "base/word_list.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint::runtime {
namespace {

constexpr std::size_t kMostAxes = 32;

/// Whether a tensor is small and plain enough to be a shape, an axis or the bounds of a slice. Such
/// numbers may pass through floats on their way.
bool could_be_sizes(const ops::Operand& operand) {
  return !operand.params && size_of(operand.type) >= 4 && operand.size() <= 2 * kMostAxes;
}

/// Calls `action`, and puts the node's name in front of the message of an Error that it throws.
template <class Action>
void in_node(const GraphNode& node, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail("the layer ", node.name, ": ", error.what());
  }
}

/// The type of codes that decides which of an engine's rules apply: the input's if it has codes. A
/// model's uint8 input that is at once made int8 is the exception, since int8 kernels take it.
ValueType deciding_type(const ops::Operand* input, const ops::Operand& output) {
  return input != nullptr && input->params && input->type != ValueType::uint8 ? input->type
         : output.params || input == nullptr                                  ? output.type
                                                                              : input->type;
}

void check_bytes(double bytes, double limit) {
  if (bytes > limit) {
    fail("the run needs ", bytes, " bytes of memory, and the limit is ", limit);
  }
}

}  // namespace

Plan::Plan(Context& context, std::shared_ptr<const Program> given, const Engine& chosen,
           std::span<const AnyTensor> inputs, const SessionOptions& options)
    : program(std::move(given)),
      engine(chosen),
      operands(program->graph.values.size()),
      saturates_pairs(options.saturate_pairs),
      max_bytes_(std::min(options.max_bytes, static_cast<double>(PTRDIFF_MAX))) {
  for (std::size_t value = 0; value < operands.size(); ++value) {
    if (const std::optional<AnyTensor>& constant = program->constants[value]) {
      operands[value] = {buffer_of(*constant).type, constant->shape, constant->params, &*constant};
    }
  }
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    ops::Operand& operand = operands[program->wiring.inputs[input]];
    operand = {buffer_of(inputs[input]).type, inputs[input].shape, inputs[input].params};
    operand.constant = could_be_sizes(operand) && !is_float(operand.type)
                           ? &sizes_.emplace_back(inputs[input])
                           : nullptr;
  }
  infer_shapes(context, max_bytes_);
  prepare_tasks(context, options.max_operations);
  reusing_ = Schedule(*program, operands, tasks, false);
  keeping_ = Schedule(*program, operands, tasks, true);
}

ops::Setup Plan::setup_of(Context& context, const Task& task, const Engine& under,
                          std::span<const ops::Operand> all) const {
  const graph::Wiring::Edges& edges = program->wiring.edges[task.node];
  std::vector<const ops::Operand*> inputs;
  inputs.reserve(edges.inputs.size());
  for (const std::optional<std::size_t>& value : edges.inputs) {
    inputs.push_back(value ? &all[*value] : nullptr);
  }
  const ops::Operand& output = all[task.value];
  const ValueType type = deciding_type(inputs.empty() ? nullptr : inputs.front(), output);
  const auto position = std::find(edges.outputs.begin(), edges.outputs.end(), task.value);
  return {.attributes = program->graph.nodes[task.node].attributes,
          .rules = under.on(type).rules,
          .context = context,
          .inputs = std::move(inputs),
          .output = output,
          .output_position = static_cast<std::size_t>(position - edges.outputs.begin()),
          .output_count = edges.outputs.size(),
          .saturate_pairs = saturates_pairs};
}

ops::Computation Plan::prepare(Context& context, const Task& task, const Engine& other,
                               bool saturate_pairs) const {
  ops::Setup setup = setup_of(context, task, other);
  setup.saturate_pairs = saturate_pairs;
  ops::Computation computation =
      ops::find_operator(program->graph.nodes[task.node].op)->prepare(setup);
  if (setup.qdq() == ops::QdqFate::unknown) {
    computation.doubt = "the engine's optimizer may move or merge the conversions around it";
  }
  return computation;
}

ops::Computation Plan::prepare_for(Context& context, const Task& task,
                                   std::span<const ops::Operand> others) const {
  const GraphNode& node = program->graph.nodes[task.node];
  ops::Computation computation;
  in_node(node, [&] {
    computation = ops::find_operator(node.op)->prepare(setup_of(context, task, engine, others));
  });
  return computation;
}

void Plan::infer_shapes(Context& context, double max_bytes) {
  // Each layer packs a copy of its weights, however many layers share them.
  double weight_bytes = 0;
  for (const std::size_t position : program->order) {
    const GraphNode& node = program->graph.nodes[position];
    const ops::Operator& op = *ops::find_operator(node.op);
    in_node(node, [&] {
      for (const std::size_t value : program->wiring.edges[position].outputs) {
        const Task& task = tasks.emplace_back(Task{position, value, {}});
        ops::Operand& output = operands[value] = operand_of(program->graph.values[value]);
        output.shape = op.infer(setup_of(context, task, engine));
        // An empty tensor's other lengths count too, since strides are made of them.
        auto bytes = static_cast<double>(size_of(output.type));
        for (const std::size_t length : output.shape) {
          bytes *= static_cast<double>(std::max<std::size_t>(length, 1));
        }
        check_bytes(bytes, max_bytes);
        if (output.shape.size() > kMostAxes) {
          fail("its output has more axes than the limit of ", kMostAxes);
        }
        if (op.lay_out != nullptr) {
          output.memory_steps = op.lay_out(setup_of(context, task, engine));
        }
        work_out_sizes(context, task, op);
      }
      for (const std::optional<std::size_t>& value : program->wiring.edges[position].inputs) {
        weight_bytes += value && operands[*value].constant != nullptr
                            ? static_cast<double>(operands[*value].size())
                            : 0;
      }
      check_bytes(weight_bytes, max_bytes);
    });
  }
}

void Plan::work_out_sizes(Context& context, const Task& task, const ops::Operator& op) {
  ops::Operand& output = operands[task.value];
  if (!could_be_sizes(output)) {
    return;
  }
  std::vector<Buffer> known;
  for (const std::optional<std::size_t>& value : program->wiring.edges[task.node].inputs) {
    const AnyTensor* const constant = value ? operands[*value].constant : nullptr;
    if (value && !op.reads_only_shapes &&
        (constant == nullptr || !could_be_sizes(operands[*value]))) {
      return;
    }
    known.push_back(constant != nullptr ? buffer_of(*constant) : Buffer{});
  }
  AnyTensor& sizes = sizes_.emplace_back(zeros_of(output.type, output.shape));
  prepare(context, task, engine, false).run(context, known, buffer_of(sizes));
  output.constant = &sizes;
}

void Plan::prepare_tasks(Context& context, double max_operations) {
  double operations = 0;
  std::map<std::string_view, std::vector<std::string_view>> doubts;
  for (Task& task : tasks) {
    const GraphNode& node = program->graph.nodes[task.node];
    in_node(node, [&] {
      task.computation = prepare(context, task, engine, saturates_pairs);
      operations += task.computation.cost * static_cast<double>(operands[task.value].size());
      if (operations > max_operations) {
        fail("by here the run needs ", operations, " operations, and the limit is ",
             max_operations);
      }
    });
    const ops::Setup setup = setup_of(context, task, engine);
    const TypeRules& type = engine.on(deciding_type(&setup.input(), setup.output));
    const bool is_unmodelled = setup.output.params && is_listed(node.op, type.unmodelled);
    if (const std::string_view doubt =
            !type.doubt.empty() ? type.doubt
            : is_unmodelled     ? "no formula is known that gives this engine's every code"
                                : task.computation.doubt;
        !doubt.empty()) {
      doubts[doubt].push_back(node.name);
      if (inexact_layers.empty() || inexact_layers.back() != node.name) {
        inexact_layers.push_back(node.name);
      }
    }
    for (const std::string_view remark : {type.remark, task.computation.remark}) {
      if (!remark.empty() && std::find(notes.begin(), notes.end(), remark) == notes.end()) {
        notes.emplace_back(remark);
      }
    }
  }
  is_exact = doubts.empty() && !program->graph.is_guess;
  notes.insert(notes.begin(), program->graph.notes.begin(), program->graph.notes.end());
  for (const auto& [reason, layers] : doubts) {
    notes.push_back(concat("The result may not be that of ", engine.title, " to the bit, since in ",
                           join_some(layers, 12), " ", reason, "."));
  }
}

bool Plan::serves(std::span<const AnyTensor> inputs) const {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const ops::Operand& planned = operands[program->wiring.inputs[input]];
    if (planned.shape != inputs[input].shape ||
        (planned.constant != nullptr && planned.constant->elements != inputs[input].elements)) {
      return false;
    }
  }
  return true;
}

bool Plan::takes_as_they_are(std::span<const AnyTensor> inputs) const {
  const std::vector<std::size_t>& values = program->wiring.inputs;
  if (inputs.size() != values.size()) {
    return false;
  }
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const AnyTensor& given = inputs[input];
    const ops::Operand& planned = operands[values[input]];
    const bool is_in_place = inputs[0].name.empty()
                                 ? given.name.empty()
                                 : program->wiring.find(given.name) == values[input];
    if (!is_in_place || buffer_of(given).type != planned.type || given.size() != planned.size() ||
        (given.params && given.params != planned.params)) {
      return false;
    }
  }
  return serves(inputs);
}

std::vector<Buffer> Plan::operands_of(const Task& task, std::span<const Buffer> buffers) const {
  std::vector<Buffer> own;
  for (const std::optional<std::size_t>& value : program->wiring.edges[task.node].inputs) {
    own.push_back(value ? buffers[*value] : Buffer{});
  }
  return own;
}

void Plan::place_given(std::span<const AnyTensor> inputs, std::vector<Buffer>& slots) const {
  slots.assign(2 * operands.size(), {});
  for (std::size_t value = 0; value < operands.size(); ++value) {
    if (const std::optional<AnyTensor>& constant = program->constants[value]) {
      slots[value] = buffer_of(*constant);
    }
  }
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    slots[program->wiring.inputs[input]] = buffer_of(inputs[input]);
  }
}

void Plan::run(Context& context, std::span<const AnyTensor> inputs, Memory& memory, bool keeps_all,
               std::span<double> seconds, const std::function<void(double)>& on_progress) const {
  const Schedule& schedule = keeps_all ? keeping_ : reusing_;
  check_bytes(static_cast<double>(schedule.layout.bytes), max_bytes_);
  auto* const arena =
      memory.arena.reserve<std::byte>(static_cast<std::size_t>(schedule.layout.bytes));
  place_given(inputs, memory.buffers);

  using Clock = std::chrono::steady_clock;
  for (std::size_t position = 0; position < schedule.steps.size(); ++position) {
    Interruption::poll();
    const Schedule::Step& step = schedule.steps[position];
    const Clock::time_point start = seconds.empty() ? Clock::time_point() : Clock::now();
    const Buffer output =
        memory.buffers[step.output] = {step.type, arena + schedule.layout.offsets[position]};
    memory.operands.clear();
    for (const std::size_t slot : step.inputs) {
      memory.operands.push_back(slot != Schedule::kNoSlot ? memory.buffers[slot] : Buffer{});
    }
    if (step.run != nullptr) {
      in_node(program->graph.nodes[step.task->node],
              [&] { (*step.run)(context, memory.operands, output); });
    } else {
      ops::move_channels(context, step.planes, step.output >= operands.size(),
                         memory.operands[0].data, output.data);
    }
    if (!seconds.empty()) {
      seconds[step.task->node] += std::chrono::duration<double>(Clock::now() - start).count();
    }
    if (on_progress) {
      on_progress(static_cast<double>(position + 1) / static_cast<double>(schedule.steps.size()));
    }
  }
}

void Plan::copy_value(std::size_t value, const Memory& memory, std::string_view name,
                      AnyTensor& tensor) const {
  const ops::Operand& operand = operands[value];
  memory.buffers[value].visit([&]<class T>(T* first) {
    if (!std::holds_alternative<std::vector<T>>(tensor.elements)) {
      tensor.elements = std::vector<T>();
    }
    std::get<std::vector<T>>(tensor.elements).assign(first, first + operand.size());
  });
  tensor.shape = operand.shape;
  tensor.params = operand.params;
  tensor.name = name;
}

AnyTensor Plan::tensor_of(std::size_t value, const Memory& memory, std::string_view name) const {
  AnyTensor tensor;
  copy_value(value, memory, name, tensor);
  return tensor;
}

}  // namespace zeropoint::runtime
