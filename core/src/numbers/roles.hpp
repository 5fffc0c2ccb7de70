#pragma once

#include <string_view>

namespace zeropoint::numbers {

/// What a term is, in the words of its step.
struct Role {
  std::string_view id;
  std::string_view symbol;
  std::string_view title;
  std::string_view sentence;
};

// clang-format off
inline constexpr Role kCode = {"code", "q", "Read the code", "These are the value's own bits."};
inline constexpr Role kZeroPoint = {"zero_point", "z", "The zero point", "This code stands for zero."};
inline constexpr Role kCentred = {"unshift", "c", "Take the zero point away", "This counts the steps from zero."};
inline constexpr Role kScale = {"scale", "s", "The scale", "All values of the group share it."};
inline constexpr Role kBlockScale = {"block_scale", "d", "The block's scale", "All values of the block share it."};
inline constexpr Role kTensorScale = {"tensor_scale", "t", "The tensor's scale", "It applies to every block."};
inline constexpr Role kScaled = {"product", "p", "Scale it", "The offset is still to come."};
inline constexpr Role kOffset = {"offset", "m", "The offset", "It moves the group's whole grid."};
inline constexpr Role kValue = {"dequantize", "y", "Dequantize", "This is the real value that the code stands for."};
/// A number that is the same in every tensor, and has no step.
inline constexpr Role kFixed = {"fixed", "", "", ""};
// clang-format on

}  // namespace zeropoint::numbers
