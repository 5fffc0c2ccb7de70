#pragma once

// How PyTorch's operators treat a tensor that is quantized per tensor. Names have no namespace, and
// no underscore for "in place".

#include <cstddef>
#include <optional>
#include <string_view>
#include <zeropoint/model_description.hpp>

#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {

/// They move codes, or nothing, and are no layers.
inline bool only_rearranges(std::string_view op) {
  return is_one_of(op, {"alias",     "channel_shuffle", "clone",           "contiguous",
                        "detach",    "expand",          "flatten",         "narrow",
                        "permute",   "pixel_shuffle",   "pixel_unshuffle", "reshape",
                        "select",    "slice",           "squeeze",         "t",
                        "transpose", "unflatten",       "unsqueeze",       "view"});
}

inline bool splits(std::string_view op) {
  return is_one_of(op, {"chunk", "split", "split_with_sizes", "unbind"});
}

/// They compute, and give the result the parameters of their first operand.
inline bool keeps_parameters(std::string_view op) {
  return is_one_of(op, {"adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d",
                        "avg_pool1d", "avg_pool2d", "avg_pool3d", "cat", "clamp", "hardtanh",
                        "max_pool1d", "max_pool2d", "max_pool3d", "mean", "pad", "relu", "relu6",
                        "upsample_bilinear2d", "upsample_nearest2d", "upsample_nearest3d"});
}

/// Operators that return no tensor, such as size(), and so are no layer of the model.
inline bool only_asks(std::string_view op) {
  return op.starts_with("is_") || op.starts_with("q_") || op.starts_with("__is") ||
         is_one_of(op, {"append", "dim", "format", "len", "numel", "size", "stride"});
}

inline bool changes_list(std::string_view op) {
  return is_one_of(op, {"_set_item", "append", "clear", "Delete", "extend", "insert", "pop",
                        "remove", "reverse", "sort"});
}

/// The output parameters of an operator whose range is known beforehand.
inline std::optional<ActivationRecord> fixed_output(std::string_view op,
                                                    std::optional<DType> dtype) {
  if (dtype != DType::uint8 && dtype != DType::int8) {
    return std::nullopt;
  }
  const double lowest = dtype == DType::uint8 ? 0 : -128;
  if (op == "sigmoid" || op == "hardsigmoid") {
    return ActivationRecord{dtype, 1.0 / 256, lowest, true};
  }
  if (op == "tanh") {
    return ActivationRecord{dtype, 2.0 / 256, lowest + 128, true};
  }
  return std::nullopt;
}

/// Where an operator of ops.quantized that has no packed weight takes its output's scale.
inline std::optional<std::size_t> position_of_scale(std::string_view op) {
  if (is_one_of(op, {"celu", "elu", "hardswish"})) {
    return 1;
  }
  if (is_one_of(op, {"add", "add_relu", "cat", "cat_relu", "matmul", "mul", "mul_relu", "prelu",
                     "softmax"})) {
    return 2;
  }
  if (op == "leaky_relu") {
    return 3;
  }
  if (op == "instance_norm") {
    return 4;
  }
  if (op == "layer_norm" || op == "group_norm") {
    return 5;
  }
  return op.starts_with("batch_norm") ? std::optional<std::size_t>(6) : std::nullopt;
}

/// The code writes a dtype as its number in c10::ScalarType.
inline std::optional<DType> quantized_dtype(std::optional<double> number) {
  if (number == 12.0) {
    return DType::int8;
  }
  if (number == 13.0) {
    return DType::uint8;
  }
  return number == 14.0 ? std::optional(DType::int32) : std::nullopt;
}

}  // namespace zeropoint::io::pytorch::script
