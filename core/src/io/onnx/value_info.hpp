#pragma once

// ValueInfoProto: the type and shape that a file states for a value.

#include <string_view>

#include "io/onnx/graph.hpp"

namespace zeropoint::io::onnx {

std::string_view value_info_name(std::string_view message);

/// A shape that no tensor could have is left unknown, since nothing depends on it.
void read_value_info(std::string_view message, Value& value);

}  // namespace zeropoint::io::onnx
