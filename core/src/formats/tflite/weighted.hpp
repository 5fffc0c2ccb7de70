#pragma once

#include <string>

#include "formats/model/reader.hpp"
#include "formats/tflite/flat_table.hpp"
#include "formats/tflite/tensors.hpp"

namespace zeropoint::formats::tflite {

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

}  // namespace zeropoint::formats::tflite
