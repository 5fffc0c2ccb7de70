#include "model/qdq/qdq_builder.hpp"

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "model/export/json_text.hpp"

namespace zeropoint::model::qdq {
namespace {

using io::onnx::NewEdge;
using io::onnx::NewModel;

NewEdge edge_of(const std::string& name, const ops::Operand& operand) {
  return {name, std::string(type_name(operand.type)), {operand.shape.begin(), operand.shape.end()}};
}

NewModel build(Context& context, const exports::ChainRun& chain, bool keeps_biases_real) {
  Builder builder(chain, keeps_biases_real);
  const runtime::Plan& plan = *chain.plan;
  exports::for_all_tasks(plan, "written as ONNX", [&](const runtime::Task& task) {
    if (plan.operands[task.value].constant == nullptr) {
      add_task(context, builder, task);
    }
  });
  for (const std::size_t value : chain.program().wiring.inputs) {
    builder.model.inputs.push_back(edge_of(builder.stored(value), plan.operands[value]));
  }
  for (const std::size_t value : chain.program().results) {
    builder.model.outputs.push_back(edge_of(builder.stored(value), plan.operands[value]));
  }
  return std::move(builder.model);
}

/// Frees one axis of every input that has it free, if longer ones give the same nodes.
bool free_axis(Context& context, const exports::ChainRun& chain, const SessionOptions& options,
               bool keeps_biases_real, std::size_t axis, NewModel& model) {
  const runtime::Program& program = chain.program();
  const std::string body = model.body();
  NewModel freed = {.inputs = model.inputs, .outputs = model.outputs};
  // One more would miss what depends on a stride's remainder, and twice as many what does not.
  for (const bool doubles : {false, true}) {
    std::vector<AnyTensor> inputs;
    for (std::size_t input = 0; input < freed.inputs.size(); ++input) {
      const GraphValue& value = program.graph.values[program.wiring.inputs[input]];
      Shape shape = chain.memory.inputs[input].shape;
      if (axis < shape.size() &&
          (value.has_any_shape ||
           std::count(value.free_axes.begin(), value.free_axes.end(), axis) > 0)) {
        shape[axis] += doubles ? shape[axis] + 2 : 1;
        freed.inputs[input].shape[axis] = axis == 0 ? "batch" : concat("length", axis);
      }
      inputs.push_back(zeros_of(buffer_of(chain.memory.inputs[input]).type, shape));
    }
    try {
      const exports::ChainRun other(context, chain.plan->program, options, inputs, 0);
      const NewModel longer = build(context, other, keeps_biases_real);
      if (longer.body() != body) {
        return false;
      }
      for (std::size_t output = 0; output < freed.outputs.size(); ++output) {
        const Shape& before = chain.plan->operands[program.results[output]].shape;
        const Shape& after = other.plan->operands[program.results[output]].shape;
        for (std::size_t each = 0; each < before.size(); ++each) {
          if (before[each] != after.at(each)) {
            const bool is_batch = axis == 0 && after[each] == inputs[0].shape.at(0);
            freed.outputs[output].shape[each] =
                is_batch ? "batch" : concat("output", output, "_length", each);
          }
        }
      }
    } catch (const Error&) {
      return false;
    }
  }
  model.inputs = std::move(freed.inputs);
  model.outputs = std::move(freed.outputs);
  return true;
}

}  // namespace

Builder::Builder(const exports::ChainRun& run, bool keeps_biases_real)
    : chain(run), keeps_biases_real_(keeps_biases_real) {
  const Graph& graph = chain.program().graph;
  for (const GraphValue& value : graph.values) {
    // A constant takes its name when it is written, perhaps with its axes in another order.
    own_names_.push_back(value.tensor ? value.name : tensor_name(value.name));
  }
  for (const GraphNode& node : graph.nodes) {
    layer_names_.push_back(node_names_.claim(exports::valid_utf8(node.name), {""}));
  }
  for (const std::size_t value : chain.program().wiring.inputs) {
    stored_[{value, false}] = own_names_[value];
  }
}

std::string Builder::tensor_name(const std::string& wanted) {
  return tensor_names_.claim(wanted.empty() ? "tensor" : exports::valid_utf8(wanted), {""});
}

void Builder::begin(const runtime::Task& task, bool moves_channels) {
  task_ = &task;
  moves_channels_ = moves_channels;
  stem_ = layer_names_[task.node];
  // A node's later outputs are nodes of their own here.
  has_main_ = chain.program().wiring.edges[task.node].outputs[0] != task.value;
}

std::size_t Builder::value_of(std::size_t operand) const {
  return chain.program().wiring.edges[task_->node].inputs.at(operand).value_or(0);
}

std::string Builder::constant(AnyTensor tensor) {
  tensor.name = tensor_name(tensor.name.empty() ? stem_ + "/constant" : tensor.name);
  return model.constants.emplace_back(std::move(tensor)).name;
}

std::string Builder::add(const std::string& op, std::vector<std::string> inputs,
                         Attributes attributes) {
  const std::string name = node_names_.claim(stem_ + "/" + op, {""});
  while (inputs.back().empty()) {
    inputs.pop_back();
  }
  model.nodes.push_back({op, name, std::move(inputs), tensor_name(name), std::move(attributes)});
  return model.nodes.back().output;
}

void Builder::mark_main() {
  if (!std::exchange(has_main_, true)) {
    model.nodes.back().name = stem_;
  }
}

std::string Builder::convert(const char* op, const std::string& input, const Params& params) {
  const ValueType type =
      value_type_named(name_of(storage_of(params.dtype()))).value_or(ValueType::int16);
  if (type == ValueType::int16 || params.block_size() > 0 || params.has_float_zero_point()) {
    fail("only 8-bit codes with a whole zero point for each tensor or channel are written");
  }
  const Shape shape = params.axis() ? Shape{params.scales().size()} : Shape{};
  AnyTensor zero_points = zeros_of(type, shape);
  zero_points.name = input + "_zero_point";
  for (std::size_t group = 0; group < zero_points.size(); ++group) {
    buffer_of(zero_points).set(group, params.zero_points()[group]);
  }
  const std::string scales =
      constant({shape,
                std::vector<float>(params.scales().begin(), params.scales().end()),
                {},
                input + "_scale"});
  return add(
      op, {input, scales, constant(std::move(zero_points))},
      params.axis() ? Attributes{{"axis", std::int64_t{params.axis().value_or(0)}}} : Attributes{});
}

std::string Builder::keep_params(const std::string& input, const ops::Operand& operand) {
  return operand.params
             ? convert("DequantizeLinear", convert("QuantizeLinear", input, *operand.params),
                       *operand.params)
             : input;
}

// NOLINTNEXTLINE(misc-no-recursion): it asks for the other order once
std::string Builder::stored(std::size_t value, bool is_moved) {
  const ops::Operand& operand = chain.plan->operands[value];
  if (const auto found = stored_.find({value, is_moved}); found != stored_.end()) {
    return found->second;
  }
  std::string name;
  if (!is_moved && operand.constant != nullptr) {
    AnyTensor tensor = *operand.constant;
    tensor.name = own_names_[value];
    const bool is_named = !chain.program().graph.values[value].tensor;
    name = is_named ? model.constants.emplace_back(std::move(tensor)).name
                    : constant(std::move(tensor));
  } else if (is_moved || stored_.contains({value, true})) {
    name = add("Transpose", {stored(value, !is_moved)},
               {{"perm", is_moved ? ops::Integers{0, 3, 1, 2} : ops::Integers{0, 2, 3, 1}}});
    name = is_moved ? name : model.nodes.back().output = own_names_[value];
  }
  // A layer that was refused has no result, and the error will name it.
  return stored_[{value, is_moved}] = name.empty() ? own_names_[value] : name;
}

std::string Builder::real(std::size_t operand) {
  const std::size_t value = value_of(operand);
  const ops::Operand& given = chain.plan->operands[value];
  const bool is_moved = moves_channels_ && given.shape.size() == 4;
  std::string& name = real_[{value, is_moved}];
  if (name.empty()) {
    name = given.params ? convert("DequantizeLinear", stored(value, is_moved), *given.params)
                        : stored(value, is_moved);
  }
  return name;
}

std::string Builder::layer_input(const AnyTensor& weight) {
  const auto dequantizes = [](const auto& node) { return node.op == "DequantizeLinear"; };
  const std::string input = real(0);
  // ONNX Runtime quantizes a float layer by itself if it lies between a DequantizeLinear and a
  // QuantizeLinear. A Clip without bounds changes nothing, and breaks that pattern.
  return !weight.params && std::any_of(model.nodes.begin(), model.nodes.end(), dequantizes)
             ? add("Clip", {input})
             : input;
}

std::string Builder::real(const AnyTensor& tensor) {
  const std::string name = constant(
      {tensor.shape, tensor.elements, {}, stem_ + (tensor.shape.size() > 1 ? ".weight" : ".bias")});
  return tensor.params ? convert("DequantizeLinear", name, *tensor.params) : name;
}

std::string Builder::bias(const AnyTensor& weight) {
  const auto& inputs = chain.program().wiring.edges[task_->node].inputs;
  if (inputs.size() < 3 || !inputs[2]) {
    return {};
  }
  const ops::Operand& input = chain.plan->operands[value_of(0)];
  const ops::Operand& given = chain.plan->operands[value_of(2)];
  if (given.constant == nullptr || !input.params || !weight.params) {
    return real(2);
  }
  // An integer kernel adds the bias to its sums, and so needs it in their steps.
  const std::span<const double> weight_scales = weight.params->scales();
  std::vector<double> scales(weight.params->axis() ? given.size() : 1);
  for (std::size_t channel = 0; channel < scales.size(); ++channel) {
    scales[channel] =
        input.scale() * static_cast<float>(weight_scales[channel % weight_scales.size()]);
  }
  std::vector<std::int32_t> codes;
  std::vector<float> values;
  for (std::size_t channel = 0; channel < given.size(); ++channel) {
    const auto scale = static_cast<float>(scales[channel % scales.size()]);
    const double number = (*given.constant)[channel];
    const double code = is_float(given.type) ? std::nearbyint(number / scale) : number;
    values.push_back(static_cast<float>(is_float(given.type) ? number : number * scale));
    if (scale >= 0x1p-126F && holds(ValueType::int32, code)) {
      codes.push_back(static_cast<std::int32_t>(code));
    }
  }
  if (keeps_biases_real_ || codes.size() < values.size()) {
    return real({{values.size()}, values});
  }
  return real({{codes.size()},
               codes,
               Params({.dtype = DType::int32,
                       .scale = scales,
                       .axis = weight.params->axis() ? std::optional(0) : std::nullopt})});
}

void Builder::end(const std::string& result) {
  const ops::Operand& output = chain.plan->operands[task_->value];
  const bool is_last = !model.nodes.empty() && model.nodes.back().output == result;
  // A dequantize's result is its operand as floats, which later layers must then get anew.
  std::erase_if(
      real_, [&](const auto& each) { return !output.params && is_last && each.second == result; });
  const bool is_shared = std::any_of(stored_.begin(), stored_.end(),
                                     [&](const auto& each) { return each.second == result; });
  if (output.params) {
    convert("QuantizeLinear", result, *output.params);
  } else if (!is_last || is_shared) {
    add("Identity", {result});
  }
  mark_main();
  if (!moves_channels_) {
    model.nodes.back().output = own_names_[task_->value];
  }
  stored_[{task_->value, moves_channels_}] = model.nodes.back().output;
}

std::string write_qdq(Context& context, const exports::ChainRun& chain,
                      const SessionOptions& options, bool keeps_biases_real,
                      std::vector<std::string>& notes, bool frees_axes) {
  NewModel model = build(context, chain, keeps_biases_real);
  std::set<std::size_t> axes;
  for (std::size_t input = 0; frees_axes && input < model.inputs.size(); ++input) {
    const GraphValue& value = chain.program().graph.values[chain.program().wiring.inputs[input]];
    axes.insert(value.free_axes.begin(), value.free_axes.end());
    // The second axis is the channels, or the features.
    for (std::size_t axis = 0; value.has_any_shape && axis < model.inputs[input].shape.size();
         ++axis) {
      axes.insert(axis == 1 ? 0 : axis);
    }
  }
  std::vector<std::string> fixed;
  for (const std::size_t axis : axes) {
    if (!free_axis(context, chain, options, keeps_biases_real, axis, model)) {
      fixed.push_back(concat(axis));
    }
  }
  if (!fixed.empty()) {
    notes.push_back(concat("The file takes its input of shape ", chain.memory.inputs[0].shape,
                           " with no other length along ",
                           fixed.size() == 1 ? "axis " : "the axes ", join_some(fixed),
                           ", since its nodes depend on that."));
  }
  return model.file();
}

}  // namespace zeropoint::model::qdq
