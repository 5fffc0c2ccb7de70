#pragma once

// The operators that graphs are made of, and a way to run one alone.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/session.hpp>

namespace zeropoint {

/// What an attribute holds: in turn, each alternative of Attribute.
enum class AttributeKind : std::uint8_t { flag, number, text, integers };

struct AttributeInfo {
  std::string_view name;
  AttributeKind kind;
  std::string_view help;
};

struct OperatorInfo {
  std::string_view name;
  /// Its operands, such as "input, weight, bias".
  std::string_view operands;
  std::vector<AttributeInfo> attributes;
};

/// Every operator that runs.
std::vector<OperatorInfo> operators();

/// The parameters of one operator's operands and output.
struct OperatorOptions {
  /// As in SessionOptions.
  std::string like = {};
  /// Of the input's codes: "int8", "uint8" or "int16". Or "float32". Empty means the engine's usual
  /// one, as does an image's `layout` that is left out of the attributes.
  std::string dtype = {};
  /// As in SessionOptions.
  bool saturate_pairs = false;
  /// One for each operand but a bias, or one for all.
  OneOrMany input_scale = 1.0;
  OneOrMany input_zero_point = 0.0;
  /// Unset means what the operator dictates, as a softmax does, or else the first input's.
  std::optional<std::string> output_dtype = {};
  std::optional<double> output_scale = {};
  std::optional<double> output_zero_point = {};
  Attributes attributes = {};
};

/// Runs one operator on codes. Its layer, and so its key, is named after it.
Recording run_operator(std::string_view name, const std::vector<Tensor<double>>& operands,
                       const OperatorOptions& options = {});

}  // namespace zeropoint
