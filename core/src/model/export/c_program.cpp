// A whole model as one C99 file: constants, a function for each formula, and a static arena.

#include <algorithm>
#include <map>

#include "model/export/c_functions.hpp"
#include "model/export/c_text.hpp"
#include "model/export/names.hpp"
#include "model/export/ports.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

/// A larger tensor of the self-test has a checksum in place of its elements, which keeps the file
/// to a size that compilers take. An output may be larger.
constexpr std::size_t kMostSpelt = 1U << 14U;
constexpr std::size_t kMostSpeltOutputs = 1U << 20U;

constexpr std::string_view kForFloats = R"(#include <math.h>

/* A multiply and an add that the compiler fuses round once, not twice, and change the codes. */
#if defined(__clang__) || !defined(__GNUC__)
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif
)";

constexpr std::string_view kChecks = R"(
static int zp_failures;

/* FNV-1a over the bytes of a little-endian machine. */
static uint32_t zp_checksum(const void *data, size_t bytes) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < bytes; ++i) hash = (hash ^ ((const uint8_t *)data)[i]) * 16777619u;
  return hash;
}

/* A layer without golden elements has their checksum. */
static void zp_check(const char *layer, const void *data, const void *golden, uint32_t checksum,
                     size_t count, size_t width) {
  size_t at = 0;
  while (golden && at < count && !memcmp((const char *)data + at * width, (const char *)golden + at * width, width)) ++at;
  if (golden ? at < count : zp_checksum(data, count * width) != checksum) {
    printf(golden ? "%s differs, first at element %lu\n" : "%s differs\n", layer, (unsigned long)at);
    ++zp_failures;
  }
}
#define ZP_CHECK(layer, data, golden, checksum, count) \
  zp_check(layer, data, golden, checksum, count, sizeof *(data))
#else
#define ZP_CHECK(layer, data, golden, checksum, count) ((void)0)
#endif
)";

std::string c_type_of(ValueType type) { return c_type(element_type_of(type_name(type))); }

void replace_all(std::string& text, std::string_view old, const std::string& given) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + given.size())) {
    text.replace(at, old.size(), given);
  }
}

std::uint32_t checksum_of(Buffer buffer, std::size_t count) {
  std::uint32_t hash = 2166136261U;
  for (std::size_t i = 0; i < count * size_of(buffer.type); ++i) {
    hash = (hash ^ buffer.as<std::uint8_t>()[i]) * 16777619U;
  }
  return hash;
}

class CProgram {
 public:
  CProgram(Context& context, const ChainRun& chain, const ExportOptions& options, const Sink& sink)
      : chain_(chain),
        plan_(*chain.plan),
        inputs_(chain.program().wiring.inputs),
        outputs_(chain.program().results),
        places_(plan_.operands.size()),
        output_(sink) {
    const Rescaling rescaling = plan_.engine.int8.rules.rule.layer.rescaling;
    if (options.multiplier_bits || rescaling >= Rescaling::fixed_twice) {
      leave_out_conversions();
    }
    for_all_tasks(plan_, "written in C", [&](const runtime::Task& task) {
      const bool is_left_out = std::count(inputs_.begin(), inputs_.end(), task.value) > 0 ||
                               dropped_outputs_.contains(task.value);
      if (plan_.operands[task.value].constant == nullptr && !is_left_out) {
        layers_.push_back({&task, ports_of(context, chain, task, options.multiplier_bits)});
      }
    });
    // An input that is left unread is one that only gives sizes.
    std::erase_if(inputs_,
                  [&](std::size_t value) { return plan_.operands[value].constant != nullptr; });
    for (const char* const taken :
         {"zp_run", "zp_arena", "zp_check", "zp_checksum", "zp_failures", "zp_clamp", "zp_shift_up",
          "zp_shift_away", "zp_high", "zp_fixed", "zp_inverse", "zp_code_of_sum", "zp_whole",
          "zp_even"}) {
      names_.claim(taken, {""});
    }
  }

  void write(std::vector<std::string>& notes) {
    std::string functions;
    for (PortedLayer& layer : layers_) {
      for (const ops::Port& port : layer.ports) {
        layer.functions.push_back(function_for(layer, port, functions));
      }
    }
    const std::string arena = place_tensors();
    functions = c_helpers(functions) + functions;
    const bool has_floats = (functions + arena + signature()).find("float") != std::string::npos ||
                            functions.find("double") != std::string::npos;
    write_introduction(has_floats);
    output_.write(functions);
    for (PortedLayer& layer : layers_) {
      write_constants(layer);
    }
    write_golden_vectors();
    output_.write(arena);
    write_run();
    write_main();
    output_.flush();
    if (!converted_.empty()) {
      notes.emplace_back(
          "zp_run works on codes, so the model's first quantize and last dequantize are left to "
          "its "
          "caller; the file's first comment has their scales");
    }
  }

 private:
  struct PortedLayer {
    const runtime::Task* task;
    std::vector<ops::Port> ports;
    /// For each port, the identifiers of its function and of its constants.
    std::vector<std::string> functions = {};
    std::vector<std::string> constants = {};
  };

  const std::vector<std::optional<std::size_t>>& inputs_of(const runtime::Task& task) const {
    return chain_.program().wiring.edges[task.node].inputs;
  }

  std::size_t value_of(const PortedLayer& layer, std::size_t operand) const {
    return inputs_of(*layer.task).at(operand).value_or(0);
  }

  std::size_t users_of(std::size_t value) const {
    return static_cast<std::size_t>(
        std::count_if(plan_.tasks.begin(), plan_.tasks.end(), [&](const runtime::Task& task) {
          return std::count(inputs_of(task).begin(), inputs_of(task).end(), value) > 0;
        }));
  }

  /// An integer engine's port then needs no floats at all.
  void leave_out_conversions() {
    for (const runtime::Task& task : plan_.tasks) {
      const std::string& op = chain_.node_of(task).op;
      const std::size_t source = inputs_of(task).empty() ? 0 : inputs_of(task)[0].value_or(0);
      const auto input = std::find(inputs_.begin(), inputs_.end(), source);
      if (op == "quantize" && input != inputs_.end() && is_float(plan_.operands[source].type) &&
          users_of(source) == 1) {
        converted_.insert(*input = task.value);
      } else if (op == "dequantize" && plan_.operands[source].params && users_of(task.value) == 0) {
        std::replace(outputs_.begin(), outputs_.end(), task.value, source);
        converted_.insert(source);
        dropped_outputs_.insert(task.value);
      }
    }
  }

  std::string identifier_for(const std::string& name, const std::vector<std::string>& endings) {
    const std::string part = identifier_part(name);
    return names_.claim("zp_" + (part.empty() ? "unnamed" : part), endings);
  }

  /// Defines the function and the struct of its constants, unless an earlier layer has.
  std::string function_for(const PortedLayer& layer, const ops::Port& port,
                           std::string& functions) {
    const ValueType in = plan_.operands[value_of(layer, port.operands[0])].type;
    const ValueType out = plan_.operands[layer.task->value].type;
    std::string text = "struct $name {\n";
    for (const AnyTensor& constant : port.constants) {
      const std::string type = c_type_of(buffer_of(constant).type);
      text += constant.shape.empty() ? concat("  ", type, " ", constant.name, ";\n")
                                     : concat("  const ", type, " *", constant.name, ";\n");
    }
    text += concat("};\n\nstatic void $name(const struct $name *op, const $in *in, ",
                   port.operands.size() > 1 ? "const $in *other, " : "", "$out *out) {\n",
                   c_body(port.kind, port.switches), "}\n");
    replace_all(text, "$in", c_type_of(in));
    replace_all(text, "$out", c_type_of(out));
    replace_all(text, "$sum", is_float(in) ? "double" : is_byte(in) ? "int32_t" : "int64_t");
    const auto [entry, is_new] = functions_.try_emplace(text);
    if (is_new) {
      entry->second = identifier_for(port.kind, {""});
      replace_all(text, "$name", entry->second);
      functions +=
          concat("\n/* ", port.kind, port.switches.empty() ? "" : ": ",
                 join(port.switches, [](const std::string& name) { return name; }), " */\n", text);
    }
    return entry->second;
  }

  /// Gives each tensor its place, and returns the arena's definition.
  std::string place_tensors() {
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      places_[inputs_[input]] = concat("input_", input);
    }
    std::vector<runtime::Lifetime> lifetimes;
    std::map<std::size_t, std::size_t> by_value;
    for (const PortedLayer& layer : layers_) {
      for (const std::optional<std::size_t>& value : inputs_of(*layer.task)) {
        if (value && by_value.contains(*value)) {
          lifetimes[by_value[*value]].last = lifetimes.size();
        }
      }
      const std::size_t value = layer.task->value;
      const ops::Operand& operand = plan_.operands[value];
      const bool is_output = std::count(outputs_.begin(), outputs_.end(), value) > 0;
      by_value[value] = lifetimes.size();
      lifetimes.push_back({is_output ? 0 : operand.size() * size_of(operand.type), lifetimes.size(),
                           lifetimes.size()});
    }
    const runtime::ArenaLayout layout = runtime::lay_out(lifetimes);
    std::set<ValueType> types;
    for (const auto& [value, position] : by_value) {
      const ValueType type = plan_.operands[value].type;
      const auto output = std::find(outputs_.begin(), outputs_.end(), value);
      places_[value] = output != outputs_.end()
                           ? concat("output_", output - outputs_.begin())
                           : concat("zp_arena.as_", type_name(*types.insert(type).first), " + ",
                                    layout.offsets[position] / size_of(type));
    }
    std::string text;
    for (const ValueType type : types) {
      text += concat("  ", c_type_of(type), " as_", type_name(type), "[",
                     (layout.bytes + size_of(type) - 1) / size_of(type), "];\n");
    }
    arena_bytes_ = types.empty() ? 0 : layout.bytes;
    return types.empty() ? ""
                         : "\n/* The tensors between layers take turns here. */\nstatic union {\n" +
                               text + "} zp_arena;\n";
  }

  std::string signature() const {
    std::vector<std::string> arguments;
    for (std::size_t each = 0; each < inputs_.size() + outputs_.size(); ++each) {
      const bool is_input = each < inputs_.size();
      const std::size_t position = is_input ? each : each - inputs_.size();
      const ValueType type = plan_.operands[(is_input ? inputs_ : outputs_)[position]].type;
      arguments.push_back(concat(is_input ? "const " : "", c_type_of(type),
                                 is_input ? " *input_" : " *output_", position));
    }
    return "void zp_run(" + join(arguments, [](const std::string& each) { return each; }) + ")";
  }

  void write_introduction(bool has_floats) {
    output_.write("/* Written by zeropoint: a whole model in C99, as ",
                  comment_text(plan_.engine.title), " runs it.\n *\n *   ", signature(), ";\n *\n");
    for (const auto& [role, values] :
         {std::pair("input_", inputs_), std::pair("output_", outputs_)}) {
      for (std::size_t position = 0; position < values.size(); ++position) {
        const ops::Operand& operand = plan_.operands[values[position]];
        output_.write(" * ", role, position, " is ", operand.shape, ", row-major",
                      operand.params ? concat(", with the scale ", operand.scale(),
                                              " and the zero point ", operand.zero_point())
                                     : "",
                      ".\n");
      }
    }
    output_.write(
        " *\n * It needs no heap. Its arena of ", arena_bytes_,
        " bytes is static, so one call may run at a time.\n"
        " * With -DZP_SELF_TEST it has a main that checks every layer's golden vectors.\n",
        has_floats ? " * Link it with -lm, and never compile it with -ffast-math.\n" : "");
    for (const std::string& note : chain_.notes) {
      output_.write(" * Note: ", comment_text(note), "\n");
    }
    output_.write(" */\n\n#include <stdint.h>\n", has_floats ? kForFloats : "");
  }

  void write_array(const std::string& identifier, const AnyTensor& tensor) {
    const Array array = array_of("", tensor, "");
    output_.write("static const ", c_type(array.type), " ", identifier, "[", tensor.size(), "] = ");
    write_initializer(output_, array, Elements(array));
  }

  /// A constant that is read as a tensor is written where it is first needed.
  const std::string& place_of(std::size_t value) {
    if (places_[value].empty()) {
      places_[value] = identifier_for(chain_.program().graph.values[value].name, {""});
      write_array(places_[value], chain_.tensor(value));
    }
    return places_[value];
  }

  void write_constants(PortedLayer& layer) {
    const GraphNode& node = chain_.node_of(*layer.task);
    output_.write("\n/* ", comment_text(node.name), ": ", node.op, ", giving ",
                  plan_.operands[layer.task->value].shape, " */\n");
    for (std::size_t position = 0; position < layer.ports.size(); ++position) {
      const ops::Port& port = layer.ports[position];
      std::vector<std::string> endings = {""};
      for (const AnyTensor& constant : port.constants) {
        endings.push_back("_" + constant.name);
      }
      const std::string& name = layer.constants.emplace_back(identifier_for(node.name, endings));
      std::string fields;
      for (const AnyTensor& constant : port.constants) {
        std::string value = concat(name, "_", constant.name);
        if (constant.shape.empty()) {
          const Array array = array_of("", constant, "");
          value = literal_of(array, Elements(array), 0);
        } else {
          write_array(value, constant);
        }
        fields += concat("  .", constant.name, " = ", value, ",\n");
      }
      output_.write("static const struct ", layer.functions[position], " ", name, " = {\n", fields,
                    "};\n");
      for (const std::size_t operand : port.operands) {
        place_of(value_of(layer, operand));
      }
    }
  }

  void write_golden_vectors() {
    std::for_each(outputs_.begin(), outputs_.end(), [&](std::size_t value) { place_of(value); });
    output_.write("\n#ifdef ZP_SELF_TEST\n#include <stdio.h>\n#include <string.h>\n\n");
    std::vector<std::size_t> values = inputs_;
    for (const PortedLayer& layer : layers_) {
      const std::size_t value = layer.task->value;
      const bool is_output = std::count(outputs_.begin(), outputs_.end(), value) > 0;
      if (plan_.operands[value].size() <= (is_output ? kMostSpeltOutputs : kMostSpelt)) {
        values.push_back(value);
      }
    }
    for (const std::size_t value : values) {
      golden_[value] = identifier_for("golden_" + chain_.program().key_of(value), {""});
      write_array(golden_[value], chain_.tensor(value));
    }
    output_.write(kChecks);
  }

  void write_run() {
    output_.write("\n", signature(), ";\n\n", signature(), " {\n");
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      output_.write(users_of(inputs_[input]) == 0 ? concat("  (void)input_", input, ";\n") : "");
    }
    for (const PortedLayer& layer : layers_) {
      const std::size_t value = layer.task->value;
      for (std::size_t position = 0; position < layer.ports.size(); ++position) {
        output_.write("  ", layer.functions[position], "(&", layer.constants[position]);
        for (const std::size_t operand : layer.ports[position].operands) {
          output_.write(", ", places_[value_of(layer, operand)]);
        }
        output_.write(", ", places_[value], ");\n");
      }
      const std::size_t count = plan_.operands[value].size();
      output_.write("  ZP_CHECK(\"", layer.constants[0], "\", ", places_[value], ", ",
                    golden_.contains(value)
                        ? golden_[value] + ", 0"
                        : concat("NULL, ", checksum_of(chain_.buffer(value), count), "u"),
                    ", ", count, ");\n");
    }
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      const std::size_t value = outputs_[position];
      if (places_[value] != concat("output_", position)) {
        output_.write("  for (int32_t i = 0; i < ", plan_.operands[value].size(), "; ++i) output_",
                      position, "[i] = ", places_[value], "[i];\n");
      }
    }
    output_.write("}\n");
  }

  void write_main() {
    output_.write("\n#ifdef ZP_SELF_TEST\nint main(void) {\n");
    std::vector<std::string> arguments;
    arguments.reserve(inputs_.size() + outputs_.size());
    for (const std::size_t value : inputs_) {
      arguments.push_back(golden_[value]);
    }
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      const ops::Operand& operand = plan_.operands[outputs_[position]];
      output_.write("  static ", c_type_of(operand.type), " ",
                    arguments.emplace_back(concat("output_", position)), "[", operand.size(),
                    "];\n");
    }
    output_.write("  zp_run(", join(arguments, [](const std::string& each) { return each; }),
                  ");\n  printf(\"%d of ", layers_.size(), " layers match\\n\", ", layers_.size(),
                  " - zp_failures);\n  return zp_failures == 0 ? 0 : 1;\n}\n#endif\n");
  }

  const ChainRun& chain_;
  const runtime::Plan& plan_;
  /// The values that zp_run takes and gives.
  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> outputs_;
  /// Those among them that stand for a float of the model's, and the floats that are not computed.
  std::set<std::size_t> converted_;
  std::set<std::size_t> dropped_outputs_;
  std::vector<PortedLayer> layers_;
  /// For each value, an expression for its first element.
  std::vector<std::string> places_;
  std::map<std::size_t, std::string> golden_;
  /// The name of each function, by its text.
  std::map<std::string, std::string> functions_;
  UniqueNames names_{'_'};
  std::uint64_t arena_bytes_ = 0;
  TextOutput output_;
};

}  // namespace

void write_c_program(Context& context, const ChainRun& chain, const ExportOptions& options,
                     std::vector<std::string>& notes, const Sink& sink) {
  CProgram(context, chain, options, sink).write(notes);
}

}  // namespace zeropoint::model::exports
