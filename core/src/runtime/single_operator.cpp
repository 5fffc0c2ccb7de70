// One operator as a graph of one node, whose operands are all constants.

#include <algorithm>
#include <zeropoint/operators.hpp>

#include "ops/formula.hpp"
#include "runtime/engines.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint {
namespace {

/// Such as "input" or "weight".
std::string_view role_of(const ops::Operator& op, std::size_t operand) {
  std::string_view rest = op.operands;
  for (std::size_t skipped = 0; skipped < operand && rest != "..."; ++skipped) {
    const std::size_t comma = rest.find(", ");
    if (comma == std::string_view::npos) {
      fail(op.name, " takes no more operands than these: ", op.operands);
    }
    rest.remove_prefix(comma + 2);
  }
  return rest.substr(0, rest.find(','));
}

void check_attributes(const ops::Operator& op, const Attributes& attributes) {
  for (const auto& attribute : attributes) {
    if (std::none_of(op.attributes.begin(), op.attributes.end(),
                     [&](const AttributeInfo& known) { return known.name == attribute.first; })) {
      fail(op.name, " has no attribute ", attribute.first,
           op.attributes.empty() ? ", nor any other" : ": it has ",
           join(op.attributes, [](const AttributeInfo& known) { return known.name; }));
    }
  }
}

/// The parameters of the operands that have any, which take them in turn.
class OperandGrids {
 public:
  explicit OperandGrids(const OperatorOptions& options) : options_(options) {}

  void give_next_to(GraphValue& value) {
    const auto next_of = [&](const std::vector<double>& list) {
      return list.size() == 1 || taken_ >= list.size() ? list.at(0) : list[taken_];
    };
    value.scale = static_cast<float>(next_of(options_.input_scale.values));
    value.zero_point = next_of(options_.input_zero_point.values);
    ++taken_;
  }

  void check_all_are_taken() const {
    if (taken_ == 0 && (options_.input_scale.values != std::vector{1.0} ||
                        options_.input_zero_point.values != std::vector{0.0})) {
      fail(
          "the input is not codes here, so it has no scale or zero point; quantize takes codes "
          "when it is given an output dtype");
    }
    for (const std::size_t count :
         {options_.input_scale.values.size(), options_.input_zero_point.values.size()}) {
      if (count != 1 && count != taken_) {
        fail("got ", count, " input scales or zero points for ", count_of(taken_, "operand"),
             " of codes");
      }
    }
  }

 private:
  const OperatorOptions& options_;
  std::size_t taken_ = 0;
};

std::string dtype_for(std::string_view role, std::string_view op, const OperatorOptions& options,
                      const runtime::Engine::Habits& habits) {
  const bool is_real = options.dtype == "float32";
  if (role == "indices") {
    return "int32";
  }
  if (op == "dynamic_quantize" || (op.ends_with("_norm") && role != "input") ||
      (role == "bias" && habits.has_real_bias)) {
    return "float32";
  }
  if (role == "bias" && !is_real) {
    return options.dtype == "int16" ? "int64" : "int32";
  }
  if (role == "weight" && !is_real && (options.dtype == "int16" || !habits.weight_dtype.empty())) {
    return "int8";
  }
  // With no second type to go to, the input of quantize is real.
  return op == "quantize" && !options.output_dtype ? "float32" : options.dtype;
}

GraphValue output_of(const ops::Operator& op, std::size_t position, const GraphValue& input,
                     const OperatorOptions& options) {
  if (op.gives == ops::Gives::codes_scale_and_zero_point) {
    if (options.output_dtype || options.output_scale || options.output_zero_point) {
      fail(op.name, " chooses the parameters of its output itself");
    }
    return {.name = "output", .dtype = position == 1 ? "float32" : "uint8"};
  }
  const bool is_bounded =
      op.gives == ops::Gives::probabilities || op.gives == ops::Gives::minus_one_to_one;
  GraphValue output{
      .name = "output",
      .dtype = options.output_dtype.value_or(op.gives == ops::Gives::reals      ? "float32"
                                             : op.gives == ops::Gives::integers ? "int64"
                                                                                : options.dtype)};
  const std::optional<ValueType> type = value_type_named(output.dtype);
  if (!type || size_of(*type) > 2) {
    if (options.output_scale || options.output_zero_point) {
      fail("the output of ", op.name, " is ", output.dtype,
           " here, and has no scale or zero point");
    }
    return output;
  }
  const Params dictated = ops::dictated_params(op.gives, parse_dtype(output.dtype));
  output.scale = static_cast<float>(
      options.output_scale.value_or(is_bounded ? dictated.scale() : input.scale.value_or(1)));
  output.zero_point = options.output_zero_point.value_or(is_bounded ? dictated.zero_point()
                                                                    : input.zero_point.value_or(0));
  return output;
}

std::size_t output_count_of(const ops::Operator& op, const Attributes& attributes) {
  const auto sizes = attributes.find("sizes");
  const auto* const list =
      sizes == attributes.end() ? nullptr : std::get_if<ops::Integers>(&sizes->second);
  return op.gives == ops::Gives::codes_scale_and_zero_point ? 3
         : op.has_many_outputs && list != nullptr           ? list->size()
                                                            : 1;
}

}  // namespace

Recording run_operator(std::string_view name, const std::vector<Tensor<double>>& operands,
                       const OperatorOptions& given) {
  const ops::Operator& op = ops::operator_named(name);
  check_attributes(op, given.attributes);
  const auto habits =
      given.like.empty() ? runtime::Engine::Habits{} : runtime::engine_named(given.like).habits;
  OperatorOptions options = given;
  options.dtype = given.dtype.empty() ? habits.dtype : given.dtype;
  options.attributes.emplace("layout", std::string(habits.layout));
  if (operands.empty() || options.input_scale.values.empty() ||
      options.input_zero_point.values.empty()) {
    fail(name, " needs its operands (", op.operands, "), with a scale and a zero point");
  }
  Graph graph;
  GraphNode node{
      .name = std::string(name), .op = std::string(name), .attributes = options.attributes};
  std::vector<AnyTensor> constants;
  OperandGrids grids(options);
  for (const Tensor<double>& operand : operands) {
    const std::string_view role = role_of(op, constants.size());
    GraphValue value{.name = concat("operand_", constants.size()),
                     .dtype = dtype_for(role, op.name, options, habits),
                     .shape = operand.shape,
                     .tensor = constants.size()};
    const ValueType type = runtime::operand_of(value).type;
    if (size_of(type) <= 2 && role != "filling") {
      grids.give_next_to(value);
    }
    check_size(operand.values.size(), operand.shape, value.name);
    AnyTensor& constant = constants.emplace_back(zeros_of(type, operand.shape));
    for (std::size_t flat = 0; flat < operand.values.size(); ++flat) {
      if (!holds(type, operand.values[flat])) {
        fail("operand ", constants.size() - 1, " has ", operand.values[flat], ", which is no ",
             value.dtype);
      }
      buffer_of(constant).set(flat, operand.values[flat]);
    }
    constant.params = runtime::operand_of(value).params;
    node.inputs.push_back(value.name);
    graph.values.push_back(std::move(value));
  }
  grids.check_all_are_taken();
  for (std::size_t position = 0; position < output_count_of(op, options.attributes); ++position) {
    GraphValue output = output_of(op, position, graph.values.front(), options);
    output.name += position == 0 ? "" : concat("_", position);
    node.outputs.push_back(output.name);
    graph.values.push_back(std::move(output));
  }
  graph.outputs = node.outputs;
  graph.nodes = {std::move(node)};
  const auto constant = [&](std::size_t position) { return constants[position]; };
  return Session(std::move(graph), constant,
                 {.like = options.like, .saturate_pairs = options.saturate_pairs})
      .record(std::span<const AnyTensor>());
}

}  // namespace zeropoint
