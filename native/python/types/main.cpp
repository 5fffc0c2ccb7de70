// Writes _fields.py: a dataclass for each table of results and a TypedDict for each table of
// options, with the C++ headers' own comments. Its arguments are the file to write and the headers.

#include <cstdio>

#include "annotations.hpp"
#include "fields/comments.hpp"

namespace zeropoint::python {
namespace {

/// What the bindings make of each custom field.
constexpr std::pair<std::string_view, std::string_view> kCustomFields[] = {
    {"ParsedTensor::params", "params: Params | None"},
    {"ParsedTensor::dtype", "dtype: DType | None"},
    {"ModelTensor::params", "scales: int\n    params: Params | None"},
    {"EncodedTensor::packed", "packed: NDArray[numpy.uint8]"},
    {"ModelLayer::weight", "weight: str | None"},
    {"ModelLayer::bias", "bias: str | None"},
    {"ModelDescription::evidence", ""},
    {"AnyTensor::elements", "values: NDArray[Any] | None\n    codes: NDArray[Any] | None"},
    {"AnyTensor::params", "params: Params | None"},
    {"GraphNode::attributes", "attributes: dict[str, bool | float | str | tuple[int, ...]]"},
    {"LabelledInputs::labels", "labels: Required[TensorLike]"},
    {"ExportOptions::inputs", "inputs: Tensors | None"},
    {"CampaignOptions::on_progress", "on_progress: Progress | None"},
};

/// These say what the Python field holds, where the C++ comment does not.
constexpr std::pair<const char*, const char*> kOwnComments[] = {
    {"ModelLayer::weight", "The name of a tensor."},
    {"AnyTensor::elements", "`codes` is set where there are `params`, and else `values`."},
};

constexpr const char* kPreamble =
    R"("""Written by native/python/types from the tables of core/fields. Do not edit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Required, TypedDict

from ._layout import Record

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy
    from numpy.typing import NDArray

    from ._native import Params, QuantizedTensor
    from ._records import Steps
    from ._types import DTypeLike, ParamsLike, Progress, QuantizedLike, TensorLike, Tensors


class RuleOptions(TypedDict, total=False):
    like: str | None
    """The name of a rule, one of `zeropoint.rules`. By default "pytorch"."""
    unfused: bool | None
    """Follows a build of that framework without fused multiply-add."""
)";

template <class T>
inline constexpr bool is_native_class =
    std::is_same_v<T, Params> || std::is_same_v<T, QuantizedTensor> || std::is_same_v<T, LayerRun>;

class Module {
 public:
  explicit Module(fields::Comments comments) : comments_(std::move(comments)) {
    for (const auto& [member, comment] : kOwnComments) {
      comments_[member] = comment;
    }
  }

  template <class Enum>
  void alias(const std::string& name) {
    text_ += "\n" + name + " = " + result_type<Enum>() + "\n";
    names_ += "    \"" + name + "\",\n";
  }

  template <class... Structs>
  void results() {
    (result_as<Structs>(fields::Table<Structs>::name), ...);
  }

  template <class Struct>
  void result_as(const std::string& name) {
    if constexpr (!is_native_class<Struct>) {
      text_ += "\n\n@dataclass(frozen=True, repr=False)\nclass " + name + "(Record):\n" +
               docstring(fields::Table<Struct>::name) + result_fields<Struct>();
      if constexpr (std::is_same_v<Struct, ExportReport> ||
                    std::is_same_v<Struct, QuantizeModelReport>) {
        text_ += "    bytes: bytes | None\n";
      }
      names_ += "    \"" + name + "\",\n";
    }
  }

  template <class... Structs>
  void options() {
    (typed_dict<Structs>(), ...);
  }

  std::string text() const { return kPreamble + text_ + "\n\n__all__ = [\n" + names_ + "]\n"; }

 private:
  template <class Struct, class Row>
  static std::string member_of(Row row) {
    return fields::Table<Struct>::name + std::string("::") + row.about.member;
  }

  template <class Struct>
  std::string result_fields() const {
    std::string body;
    if constexpr (!fields::HasTable<Struct>) {
      body = "    values: " + result_type<Struct>() + "\n";
    } else {
      fields::for_each_row<Struct>([&](auto row) {
        using Row = decltype(row);
        const std::string member = member_of<Struct>(row);
        if constexpr (row.role == fields::Role::merged) {
          body += result_fields<typename Row::Type>();
        } else if constexpr (row.role == fields::Role::custom) {
          body += custom(member);
        } else {
          body +=
              "    " + (row.name + (": " + result_annotation<Row>())) + "\n" + docstring(member);
        }
      });
    }
    return body;
  }

  template <class Struct>
  void typed_dict() {
    const std::string name = fields::Table<Struct>::name;
    std::string bases;
    std::string body;
    fields::for_each_row<Struct>([&](auto row) {
      using Row = decltype(row);
      using Type = typename Row::Type;
      const std::string member = member_of<Struct>(row);
      if constexpr (row.role == fields::Role::merged) {
        const std::string base = option_type<Type>();
        bases += (base == "Rule"       ? "RuleOptions"
                  : base == "Geometry" ? "ConvGeometry"
                                       : base) +
                 ", ";
      } else if constexpr (row.role == fields::Role::custom) {
        body += custom(member);
      } else {
        // An array brings its own shape.
        const bool is_required = row.about.is_required && !std::is_same_v<Type, Shape>;
        const std::string type = option_type<Type>();
        body += "    " + std::string(row.name) + ": " +
                (is_required ? "Required[" + type + "]" : type + " | None") + "\n" +
                docstring(member, fields::default_of<Row>(Struct()));
      }
    });
    text_ += "\n\nclass " + name + "(" + (bases.empty() ? "TypedDict, " : bases) +
             "total=False):\n" + docstring(name) + body;
    names_ += "    \"" + name + "\",\n";
  }

  std::string custom(const std::string& member) const {
    for (const auto& [name, lines] : kCustomFields) {
      if (name == member) {
        return lines.empty() ? "" : "    " + std::string(lines) + "\n" + docstring(member);
      }
    }
    throw Error("the custom field " + member + " needs an entry in kCustomFields");
  }

  std::string docstring(const std::string& name, const std::string& fallback = "") const {
    const auto found = comments_.find(name);
    // The space at the end keeps a quotation mark apart from the closing ones.
    const std::string text = (found == comments_.end() ? "" : found->second + " ") +
                             (fallback.empty() ? "" : "By default " + fallback + ". ");
    return text.empty() ? "" : R"(    r""")" + text + "\"\"\"\n";
  }

  fields::Comments comments_;
  std::string text_;
  std::string names_ = "    \"RuleOptions\",\n";
};

}  // namespace
}  // namespace zeropoint::python

int main(int count, char** words) try {
  zeropoint::python::Module module(zeropoint::fields::read_comments({words + 2, words + count}));
  zeropoint::fields::write_catalogue(module);
  zeropoint::write_file(words[1], module.text());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
