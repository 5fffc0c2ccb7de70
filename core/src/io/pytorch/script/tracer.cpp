#include "io/pytorch/script/tracer.hpp"

#include <cmath>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

/// Calls that lead nowhere count too, such as the checks in PyTorch's own modules.
constexpr std::size_t max_traced_values = 200'000;

constexpr const char* kNotFollowed =
    "it takes a value that depends on a condition or a loop, or that the code does not show";

bool works_in_place(std::string_view name, const Arguments& arguments) {
  return (name.ends_with('_') && !name.ends_with("__")) ||
         (name == "ops.quantized.relu6" && arguments.get(1, "inplace").as_number() == 1.0);
}

/// The functions of PyTorch's that are taken whole, since their code is full of conditions.
bool is_taken_whole(std::string_view name) {
  return name.starts_with("__torch__.torch.nn.functional.") && name.ends_with(".interpolate");
}

}  // namespace

Value Tracer::input(std::string_view name) {
  GraphValue value = plain_value("float32");
  value.name = name;
  return {.edge = built.inputs.emplace_back(built.add_value(std::move(value)))};
}

Edge Tracer::latest(Edge edge) const {
  for (auto next = successors_.find(edge); next != successors_.end();
       next = successors_.find(edge)) {
    edge = next->second;
  }
  return edge;
}

Edge Tracer::memory_of(Edge edge) const {
  const auto base = bases_.find(edge);
  return base == bases_.end() ? edge : base->second;
}

void Tracer::share_memory(Edge view, Edge base) { bases_[view] = memory_of(base); }

Edge Tracer::tensor(const Value& value) {
  const std::optional<std::size_t> saved = operators.tensor_of(value);
  if (!saved && (!value.edge || sequences_.contains(*value.edge))) {
    fail(kNotFollowed);
  }
  const Edge edge =
      latest(saved ? built.constant(*saved, description.tensors[*saved]) : value.edge.value_or(0));
  if (const auto change = last_changes_.find(memory_of(edge));
      change != last_changes_.end() && edge < change->second) {
    fail("it takes a tensor that was changed in place through a view");
  }
  return edge;
}

Edge Tracer::operand(const Value& value, const std::string& dtype) {
  const std::optional<std::size_t> saved = operators.tensor_of(value);
  if (!saved || description.tensors[*saved].shape.empty()) {
    if (const std::optional<double> number = operators.scalar(value)) {
      return built.literal(dtype, {}, {dtype == "float32" ? static_cast<float>(*number) : *number});
    }
  }
  const Edge edge = tensor(value);
  return built.values[edge].dtype == dtype ? edge : built.add({"cast", {edge}}, plain_value(dtype));
}

Edge Tracer::sizes(const Value& list) {
  if (const auto whole = sequences_.find(list.edge.value_or(SIZE_MAX));
      whole != sequences_.end() && whole->second.kind == Sequence::Kind::shape) {
    return whole->second.edges.front();
  }
  const std::size_t count = heap.length(list).value_or(SIZE_MAX);
  if (count > max_rank) {
    fail(kNotFollowed);
  }
  if (std::vector<double> numbers = heap.numbers(list); numbers.size() == count) {
    return built.literal("int64", {count}, std::move(numbers));
  }
  GraphBuilder::Node stack{"stack"};
  for (std::size_t index = 0; index < count; ++index) {
    stack.inputs.emplace_back(operand(heap.item(list, static_cast<double>(index)), "int64"));
  }
  return built.add(std::move(stack), plain_value("int64"));
}

Edge Tracer::add_sequence(Sequence sequence) {
  return sequences_.emplace(built.add_value({}), std::move(sequence)).first->first;
}

Value Tracer::item(const Value& list, std::optional<double> index) {
  Value result = heap.item(list, index);
  const auto found = sequences_.find(list.edge.value_or(SIZE_MAX));
  if (found == sequences_.end() || !index || built.values.size() > max_traced_values) {
    return result;
  }
  const auto& [kind, edges, axis, length] = found->second;
  const auto number = [&](double value, Shape shape) {
    return built.literal("int64", std::move(shape), {value});
  };
  if (kind == Sequence::Kind::shape) {
    result.edge = built.add({"gather", {edges[0], number(*index, {})}, {{"counts_from_end", true}}},
                            plain_value("int64"));
  } else if (kind == Sequence::Kind::slices && *index >= 0) {
    result.edge = built.add({"strided_slice",
                             {edges[0], number(*index * length, {1}),
                              number((*index + 1) * length, {1}), std::nullopt, number(axis, {1})}},
                            value_like(built.values[edges[0]]));
    share_memory(result.edge.value_or(0), edges[0]);
  } else if (const auto count = static_cast<double>(edges.size());
             kind == Sequence::Kind::outputs && *index >= -count && *index < count) {
    result.edge = edges[static_cast<std::size_t>(*index < 0 ? *index + count : *index)];
  }
  return result;
}

Edge Tracer::refuse(std::string_view name, const Arguments& arguments, std::string obstacle) {
  GraphBuilder::Node node{.op = to_lower(name.substr(name.rfind('.') + 1, 100)),
                          .obstacle = std::move(obstacle)};
  const auto take = [&](const Value& value) {
    if (value.edge && !sequences_.contains(*value.edge)) {
      node.inputs.emplace_back(latest(*value.edge));
    }
  };
  for (const Value& argument : arguments.positional) {
    take(argument);
    const std::size_t count =
        argument.kind == Value::Kind::list ? heap.length(argument).value_or(0) : 0;
    for (std::size_t index = 0; index < std::min<std::size_t>(count, 64); ++index) {
      take(heap.item(argument, static_cast<double>(index)));
    }
  }
  // The nodes after it are judged as if it kept its operand's type.
  const GraphValue kind = node.inputs.empty()
                              ? plain_value("float32")
                              : value_like(built.values[node.inputs[0].value_or(0)]);
  return built.add(std::move(node), kind);
}

void Tracer::change_in_place(const Value& target, Edge result) {
  const std::optional<std::size_t> saved = operators.tensor_of(target);
  if (!saved && !target.edge) {
    return;
  }
  const Edge before =
      latest(saved ? built.constant(*saved, description.tensors[*saved]) : target.edge.value_or(0));
  if (before != result) {
    successors_[before] = result;
    share_memory(result, before);
    last_changes_[memory_of(before)] = result;
  }
}

Value Tracer::call(std::string_view name, const Arguments& arguments, const CallSite& site,
                   std::optional<std::size_t> layer, Value result) {
  if (name.starts_with("__torch__.") && !is_taken_whole(name)) {
    // A named tuple is a class with no code.
    const std::string_view initial = name.substr(name.rfind('.') + 1, 1);
    return result == Value{} && initial != to_lower(initial) ? heap.make_list(arguments.positional)
                                                             : result;
  }
  const Value first = arguments.get(0);
  if (name == "torch.list_with_default") {
    return first;
  }
  if (is_one_of(name, {"int", "ops.prim.NumToTensor", "torch.Int"}) && first.edge &&
      built.values[*first.edge].dtype == "int64") {
    return first;
  }
  if (result.kind == Value::Kind::number ||
      (!is_taken_whole(name) && !name.starts_with("torch.") && !name.starts_with("ops."))) {
    return result;
  }
  result.edge.reset();
  if (built.values.size() > max_traced_values) {
    return result;
  }
  const std::size_t before = built.nodes.size();
  const bool is_in_place = works_in_place(name, arguments);
  Edge edge = 0;
  try {
    if (is_in_place && site.is_conditional) {
      fail("it changes a tensor in place, depending on a condition or a loop");
    }
    edge = import_call(name, arguments, *this);
  } catch (const Error& error) {
    built.nodes.resize(before);
    edge = refuse(name, arguments, error.what());
  }
  if (built.nodes.size() > before) {
    GraphBuilder::Node& node = built.nodes.back();
    node.layer = layer;
    node.name = join_path(site.module ? modules.list[*site.module].path : "", node.op);
    if (is_in_place) {
      node.attributes["in_place"] = true;
      node.attributes.erase("makes_new_tensor");
    }
  }
  if (is_in_place) {
    change_in_place(first, edge);
  }
  if (arguments.named.contains("out") || name.ends_with("_out")) {
    const Value target =
        arguments.get(name.ends_with("_out") ? arguments.positional.size() - 1 : SIZE_MAX, "out");
    change_in_place(target, refuse(name, {}, "it writes into one of its arguments"));
  }
  result.edge = edge;
  return result;
}

void Tracer::finish(const Value& result) {
  std::vector<Value> open = {result};
  for (std::size_t step = 0; !open.empty() && step < max_traced_values; ++step) {
    const Value value = open.back();
    open.pop_back();
    if (const std::optional<std::size_t> count = heap.length(value);
        count && *count + open.size() < max_traced_values) {
      for (std::size_t index = *count; index-- > 0;) {
        open.push_back(heap.item(value, static_cast<double>(index)));
      }
    } else if (value.kind != Value::Kind::none) {
      try {
        built.outputs.push_back(tensor(value));
      } catch (const Error& error) {
        built.outputs.push_back(refuse("return", {}, error.what()));
      }
    }
  }
}

GraphBuilder Tracer::graph(const std::string& problem) && {
  if (!problem.empty()) {
    built.outputs = {refuse("forward", {}, concat("its code was not followed: ", problem))};
  }
  built.drop_unused_nodes();
  built.infer_input_shapes();
  return std::move(built);
}

}  // namespace zeropoint::io::pytorch::script
