#include <map>
#include <zeropoint/operators.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/any_tensors.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"

namespace zeropoint::cli {
namespace {

/// Each attribute once, though several operators have it.
std::map<std::string_view, AttributeInfo> all_attributes() {
  std::map<std::string_view, AttributeInfo> all;
  for (const OperatorInfo& op : operators()) {
    for (const AttributeInfo& attribute : op.attributes) {
      all.emplace(attribute.name, attribute);
    }
  }
  return all;
}

Attribute read_attribute(Arguments& arguments, std::string_view flag, AttributeKind kind) {
  switch (kind) {
    case AttributeKind::flag: return true;
    case AttributeKind::number: return read_flag<double>(arguments, flag);
    case AttributeKind::text: return arguments.text(flag);
    default: {
      const std::vector<double> given = arguments.tensor(flag).values;
      const std::vector<std::int32_t> integers = naming(flag, [&] { return as_int32(given); });
      return std::vector<std::int64_t>(integers.begin(), integers.end());
    }
  }
}

void run_op(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  const std::string& name = arguments.text("NAME");
  auto options = read_flags<OperatorOptions>(arguments);
  for (const auto& [key, attribute] : all_attributes()) {
    if (arguments.has(flag_for(key))) {
      options.attributes.emplace(key, read_attribute(arguments, flag_for(key), attribute.kind));
    }
  }
  std::vector<Tensor<double>> operands;
  for (const std::string& word : arguments.words("TENSOR")) {
    const bool is_signed = options.dtype == "int8" || options.dtype == "int16";
    operands.push_back(
        arguments
            .parse("TENSOR", word,
                   {.dtype = is_signed ? std::optional(parse_dtype(options.dtype)) : std::nullopt})
            .tensor);
  }

  const Recording recording = run_operator(name, operands, options);
  const AnyTensor& output = recording.result().outputs.front();
  invocation.result(recording.result());
  invocation.report().sole_output(output);
  StepSelection(invocation, output.shape).report_traces(invocation.report(), [&](std::size_t flat) {
    return recording.explain(name, flat);
  });
  if (arguments.has("--expect")) {
    const AnyTensor expected =
        read_any_tensors(arguments, "--expect", arguments.text("--expect"), output.dtype()).at(0);
    invocation.conclude(recording.diagnose(name, expected));
  }
}

std::string operator_lines() {
  std::string text =
      "The operators, with their operands and attributes. Images have the axes of the engine's "
      "framework.";
  for (const OperatorInfo& op : operators()) {
    text.append("\n  ").append(op.name).append(" (").append(op.operands).append(")");
    for (const AttributeInfo& attribute : op.attributes) {
      text.append(" ").append(flag_for(attribute.name));
    }
  }
  return text;
}

}  // namespace

Command op_command() {
  static const std::string details = operator_lines();
  OptionGroup attributes = {"Attributes", {}};
  for (const auto& [name, attribute] : all_attributes()) {
    constexpr std::array<std::string_view, 4> kValues = {"", "N", "NAME", "T"};
    attributes.options.push_back(
        {flag_for(name), kValues.at(static_cast<std::size_t>(attribute.kind)), attribute.help});
  }
  return {.name = "op",
          .summary = "Run one operator of a model on codes, such as add, softmax or average_pool",
          .positionals = {{"NAME", "", "The operator"}, {"TENSOR", "", "Its operands", {}, true}},
          .groups = {{"Parameters", flags_of<OperatorOptions>()},
                     attributes,
                     explanation_options(),
                     output_options()},
          .details = details,
          .examples = {"op add 10,20,30 1,2,3 --input-scale 0.5,0.25 --output-scale 1 --steps",
                       "op softmax 1,2,3 --input-scale 0.5 --like litert"},
          .run = run_op};
}

}  // namespace zeropoint::cli
