// Writes an interface for each table of fields, with the C++ headers' own comments, and the names
// that each struct of options takes. Its arguments are the file to write and those headers.

#include <cstdio>
#include <set>

#include "camel_case.hpp"
#include "fields/comments.hpp"
#include "types.hpp"

namespace zeropoint::typescript {
namespace {

/// Each custom field's declaration, and those whose released type is not the table's.
constexpr std::pair<std::string_view, std::string_view> kOverrides[] = {
    {"Params::scales",
     "/** One number per tensor; a list per channel or block. */ scale: number | number[]"},
    {"Params::zero_points", "zeroPoint: number | number[]"},
    {"QuantizedTensor::to_vector",
     "/** One code to an element, however narrow the dtype. */ codes: Codes"},
    {"ParsedTensor::params", "params?: Params"},
    {"ParsedTensor::dtype", "dtype?: DType"},
    {"ModelTensor::params",
     "/** How many scales it has: 0 unless it is quantized. */ scales: number"},
    {"EncodedTensor::packed", "packed: Uint8Array"},
    {"ModelLayer::weight", "/** The name of a tensor. */ weight: string | null"},
    {"ModelLayer::bias", "bias: string | null"},
    {"ModelDescription::evidence", ""},
    {"AnyTensor::elements", ""},
    {"AnyTensor::params", ""},
    {"ParsedTensor::is_float", "isFloat?: boolean"},
    {"GraphNode::attributes", "attributes: Record<string, boolean | number | string | number[]>"},
    {"RunResult::outputs", "outputs: ModelOutput[]"},
    {"ParamsOptions::axis", "axis?: number | null"},
    {"CalibrationOptions::axis", "axis?: number | null"},
    {"DynamicOptions::dtype", R"(dtype?: "uint8" | "int8")"},
    {"ReadOptions::dtype", "dtype?: DType | undefined"},
    {"LabelledInputs::labels", "labels: ArrayLike<number>"},
    {"CampaignOptions::on_progress", "onProgress?: (fraction: number) => void"},
    {"ExportOptions::inputs", ""},
    {"LayerRun::geometry", "geometry: Geometry | null"},
};

class Module {
 public:
  explicit Module(fields::Comments comments) : comments_(std::move(comments)) {}

  /// Gives an enum's union a name, which the fields of that type then use.
  template <class Enum>
  void alias(const std::string& name) {
    text_ += comment(name, "") + "export type " + name + " = " + union_of<Enum>() + ";\n\n";
    aliases_[union_of<Enum>()] = name;
  }

  template <class... Structs>
  void results() {
    (interface<Structs, false>(fields::Table<Structs>::name), ...);
  }

  template <class Struct>
  void result_as(const std::string& name) {
    interface<Struct, false>(name);
  }

  /// Each also gets a constant of the same name, which lists its options.
  template <class... Structs>
  void options() {
    ((interface<Structs, true>(fields::Table<Structs>::name), list_options<Structs>()), ...);
  }

  template <class Struct, bool IsOptions>
  void interface(const std::string& name) {
    std::string bases;
    std::string body;
    fields::for_each_row<Struct>([&](auto row) {
      using Row = decltype(row);
      const std::string member = fields::Table<Struct>::name + std::string("::") + row.about.member;
      if constexpr (row.role == fields::Role::merged) {
        bases += (bases.empty() ? " extends " : ", ") + type_of<Row, IsOptions>();
      } else if (const std::string line = declaration<Row, IsOptions>(member); !line.empty()) {
        std::string fallback;
        if constexpr (IsOptions) {
          fallback = fields::default_of<Row>(Struct());
        }
        body +=
            (line.starts_with('/') ? "" : comment(member, "  ", fallback)) + "  " + line + ";\n";
      }
    });
    text_ += comment(fields::Table<Struct>::name, "") + "export interface " + name + bases +
             " {\n" + body + "}\n\n";
  }

  std::string text() const {
    std::string lists;
    for (const std::string& name : number_lists_) {
      lists += '"' + name + "\", ";
    }
    return "// Written by wasm/typescript from the tables of core/fields. Do not edit.\n\n"
           "import { RULE } from \"./primitives.js\";\n"
           "import type { Codes, OneOrMany, RuleOptions, Sides, Tensor, TensorLike } from "
           "\"./primitives.js\";\n\n" +
           text_ +
           "/** Codes with their parameters, or else values. int64 comes as a Float64Array. */\n"
           "export type ModelOutput = AnyTensor & (QuantizedTensor | Tensor<Codes | Float32Array | "
           "Float64Array>);\n\n" +
           "/** The options that may be lists of numbers. */\n" + "export const NUMBER_LISTS = [" +
           lists + "];\n";
  }

 private:
  template <class Row, bool IsOptions>
  std::string type_of() const {
    std::string type;
    if constexpr (Row::about.choices != nullptr) {
      type = fields::quoted_choices(Row::about.choices, " | ");
    } else if constexpr (IsOptions) {
      type = option_type<typename Row::Type>();
    } else {
      type = result_type<typename Row::Type>();
    }
    for (const auto& [members, name] : aliases_) {
      if (type == members || type == members + " | null") {
        return name + type.substr(members.size());
      }
    }
    return type;
  }

  template <class Row, bool IsOptions>
  std::string declaration(const std::string& member) const {
    for (const auto& [name, line] : kOverrides) {
      if (name == member) {
        return std::string(line);
      }
    }
    if constexpr (Row::role == fields::Role::custom) {
      throw Error("the custom field " + member + " needs an entry in kOverrides");
    } else {
      const bool is_optional = IsOptions && !Row::about.is_required;
      return js::camel_case(Row::name) + (is_optional ? "?: " : ": ") + type_of<Row, IsOptions>();
    }
  }

  template <class Struct>
  void list_options() {
    std::string list;
    fields::for_each_row<Struct>([&](auto row) {
      using Row = decltype(row);
      if constexpr (row.role == fields::Role::merged) {
        const std::string base = type_of<Row, true>();
        list += "..." + (base == "RuleOptions" ? "RULE" : base) + ", ";
      } else {
        list += '"' + js::camel_case(row.name) + "\", ";
      }
      if constexpr (row.role == fields::Role::plain && fields::is_number_list<typename Row::Type>) {
        number_lists_.insert(js::camel_case(row.name));
      }
    });
    text_ += "export const " + std::string(fields::Table<Struct>::name) + " = [" + list + "];\n\n";
  }

  std::string comment(const std::string& name, const std::string& indent,
                      const std::string& fallback = "") const {
    const auto found = comments_.find(name);
    const std::string text = (found == comments_.end() ? "" : found->second + " ") +
                             (fallback.empty() ? "" : "@defaultValue " + fallback + " ");
    return text.empty() ? "" : indent + "/** " + text + "*/\n";
  }

  fields::Comments comments_;
  std::map<std::string, std::string> aliases_;
  std::set<std::string> number_lists_;
  std::string text_;
};

}  // namespace
}  // namespace zeropoint::typescript

int main(int count, char** words) try {
  zeropoint::typescript::Module module(
      zeropoint::fields::read_comments({words + 2, words + count}));
  zeropoint::fields::write_catalogue(module);
  zeropoint::write_file(words[1], module.text());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
