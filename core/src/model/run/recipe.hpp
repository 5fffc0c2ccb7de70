#pragma once

// A *recipe* is one layer of a file with one input, in this library's order of axes. It holds no
// rule, so that a diagnosis can run it under each.

#include <optional>
#include <string>
#include <vector>
#include <zeropoint/model_run.hpp>

#include "ops/axes.hpp"

namespace zeropoint::model::run {

/// A model's layer and its input, copied out of the file and ready to run under any rule.
struct Recipe {
  /// Throws, naming them, if parameters are missing.
  Recipe(const Model& model, std::string_view name, const Tensor<double>& input,
         const RunOptions& options);

  LayerForm form = LayerForm::requantized;
  /// As in ModelDescription.
  std::string framework;
  /// In this library's order of axes and the file's dtypes. Its rule plays no part.
  LayerOptions layer;
  std::optional<ConvGeometry> geometry;
  bool reduce_range = false;

  /// The input in the framework's order of axes: real values for a dynamic layer, else codes.
  Tensor<float> real_input;
  QuantizedTensor input_codes;

  Shape stored_weight_shape;
  ops::AxisOrder weight_order;
  ops::AxisOrder input_order;
  ops::AxisOrder output_order;

  std::vector<std::string> notes;
};

}  // namespace zeropoint::model::run
