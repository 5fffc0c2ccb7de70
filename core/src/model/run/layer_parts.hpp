#pragma once

// The parts of a model's layer, from the file and the caller's options, in this library's terms.

#include <string>
#include <vector>
#include <zeropoint/model_run.hpp>

#include "ops/axes.hpp"

namespace zeropoint::model::run {

inline bool is_convolution(const ModelLayer& layer) { return layer.op == "conv2d"; }

/// Whether it is a Linear or Conv2d with integer weights.
inline bool is_runnable(const ModelLayer& layer) {
  return layer.form != LayerForm::listed && layer.form != LayerForm::floating;
}

/// The layer of this name, or an error that says why it cannot run.
const ModelLayer& runnable_layer(const Model& model, std::string_view name);

/// The weight's shape in the file.
const Shape& stored_weight_shape(const Model& model, const ModelLayer& layer);

/// What makes a weight [N, K], or [out, in / groups, height, width].
ops::AxisOrder order_of(WeightAxes axes);

/// With its outputs first.
QuantizedTensor weight_of(const Model& model, const ModelLayer& layer);

/// A bias as a file holds it: real values or codes, or neither.
struct Bias {
  std::vector<float> real = {};
  std::vector<std::int32_t> integer = {};
};

Bias bias_of(const Model& model, const ModelLayer& layer);

DType input_dtype_of(const Model& model, const ModelLayer& layer, const RunOptions& options);

// These take options that miss no parameter, and add to `notes` what they assume.

Params input_params_of(const Model& model, const ModelLayer& layer, const RunOptions& options);

/// With the range of a fused activation other than ReLU, if `options` leave it in place.
Params output_params_of(const Model& model, const ModelLayer& layer, const RunOptions& options,
                        std::vector<std::string>& notes);

bool has_relu(const ModelLayer& layer, const RunOptions& options);

/// Both shapes have their channels first.
ConvGeometry geometry_of(const ModelLayer& layer, const RunOptions& options, const Shape& weight,
                         const Shape& input, std::vector<std::string>& notes);

}  // namespace zeropoint::model::run
