#pragma once

// What a model file holds, in the same terms for every format. An empty optional means that the
// file does not record it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/dtype.hpp>
#include <zeropoint/graph.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// A tensor of the file, without its data.
struct ModelTensor {
  /// Unique in the model.
  std::string name = {};
  /// "int8", "uint4", "float32", "bfloat16", "int64", "bool" and so on.
  std::string dtype = {};
  Shape shape = {};
  /// Set for a quantized tensor.
  std::optional<Params> params = {};
  /// Some of its blocks have them, which `params` cannot hold. Model::values() still applies them.
  bool has_negative_scales = false;
};

/// The parameters of a layer's input or output.
struct ActivationRecord {
  std::optional<DType> dtype = {};
  std::optional<double> scale = {};
  std::optional<double> zero_point = {};
  /// The operator dictates them, as a sigmoid does; calibration had no say.
  bool is_fixed = false;
  /// In the framework's order of axes. An axis of free length counts as 1.
  std::optional<Shape> shape = {};
};

/// What a layer takes and gives.
enum class LayerForm : std::uint8_t {
  listed,       ///< an operator that this library does not run
  floating,     ///< a Linear or Conv2d whose weights are not quantized
  requantized,  ///< codes to codes
  dynamic,      ///< real values, quantized as they come
  accumulated,  ///< codes to int32 sums, as ONNX's MatMulInteger and ConvInteger
};

/// "listed", "requantized" and so on.
std::string_view name_of(LayerForm form);

/// The order of a weight's axes in the file.
enum class WeightAxes : std::uint8_t {
  outputs_first,  ///< [N, K], or [out, in / groups, height, width]
  inputs_first,   ///< [K, N]
  channels_last,  ///< [out, height, width, in / groups]
  depthwise,      ///< [1, height, width, out]
};

/// The enumerator's own name.
std::string_view name_of(WeightAxes axes);

/// Padding that follows from the size of the input, and where its odd row or column goes.
enum class SamePadding : std::uint8_t { none, extra_last, extra_first };

/// How a convolution's window moves; see ConvGeometry.
struct WindowRecord {
  std::optional<std::array<std::size_t, 2>> stride = {};
  std::optional<std::array<std::size_t, 4>> padding = {};
  SamePadding same_padding = SamePadding::none;
  std::optional<std::array<std::size_t, 2>> dilation = {};
  std::optional<std::size_t> groups = {};
  /// Input and output are [batch, height, width, channels].
  bool channels_last = false;
};

/// The real values that a fused activation clamps the output to: ReLU has a `min` of 0.
struct OutputClamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

/// One operator of the model.
struct ModelLayer {
  /// Unique in the model: the module's path in PyTorch, the node's name in ONNX, and the operator's
  /// index and kind in TFLite.
  std::string name = {};
  /// "linear" or "conv2d" for those two; for the rest, the operator in lower case, such as "add".
  std::string op = {};
  /// What the file calls the operator, such as "QLinearConv", if it says.
  std::string source_op = {};
  LayerForm form = LayerForm::listed;
  /// Why a layer with weights is only listed, such as "it is a transposed convolution".
  std::string obstacle = {};

  /// Positions among the model's tensors.
  std::optional<std::size_t> weight = {};
  std::optional<std::size_t> bias = {};
  WeightAxes weight_axes = WeightAxes::outputs_first;

  ActivationRecord input = {};
  ActivationRecord output = {};
  std::optional<OutputClamp> clamp = {};
  WindowRecord window = {};
  /// Of a dynamic layer's input.
  std::optional<bool> reduce_range = {};
  /// It is quantized, but in a form that is not read: by fake quantization, or with PT2E.
  bool is_unconverted = false;
};

/// One fact about how a model was made.
struct Evidence {
  /// A proof leaves no other explanation. Anything else is a hint.
  bool is_proof = false;
  /// "engine" or "reduce_range".
  std::string subject = {};
  /// The finding, and what follows from it.
  std::string text = {};
  /// The engines that it speaks for, as names of rules.
  std::vector<std::string> engines = {};
};

/// All that a reader found.
struct ModelDescription {
  /// "pytorch", "pytorch-legacy", "torchscript", "onnx", "tflite", "safetensors", "npy" or "npz".
  std::string format = {};
  /// The rule of the format's framework: "pytorch", "onnxruntime" or "tflite". Empty for a format
  /// that has none.
  std::string framework = {};
  std::vector<ModelTensor> tensors = {};
  /// In the order in which they run, where the file records that.
  std::vector<ModelLayer> layers = {};
  /// What the way that the file was written gives away. audit() adds what its numbers do.
  std::vector<Evidence> evidence = {};
  /// The other files that hold its data, relative to its own folder.
  std::vector<std::string> external_files = {};
  /// What the reader skipped or assumed, one sentence each.
  std::vector<std::string> notes = {};
  /// Set for TFLite, ONNX and TorchScript.
  std::optional<Graph> graph = {};
};

}  // namespace zeropoint
