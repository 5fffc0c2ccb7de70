#pragma once

#include <string>

#include "io/reader.hpp"
#include "io/tflite/flat_table.hpp"
#include "io/tflite/tensors.hpp"

namespace zeropoint::io::tflite {

/// A FULLY_CONNECTED, CONV_2D or DEPTHWISE_CONV_2D.
struct Weighted {
  const Value& input;
  const Value& weight;
  const Value* bias;
  const Value& output;
  FlatTable options;
  int activation_field;
};

/// Fills in the layer's window and form. Returns why it cannot be run, if it cannot.
std::string read_weighted(const Weighted& op, const Contents& contents, ModelLayer& layer);

}  // namespace zeropoint::io::tflite
