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

/// How a tensor's codes and scales lie in the file, where Params cannot say.
struct TensorPacking {
  /// "gguf", "gptq", "awq", "compressed-tensors", "bitsandbytes", "torchao", "matmulnbits", "onnx",
  /// "fp8", "modelopt" or "gpt-oss"; or "plain", for a small float with no scale.
  std::string name = {};
  int code_bits = 0;
  /// The codes that can be stored.
  Range codes = {};
  /// How many scales it has, and the lengths of what shares one. Those of bitsandbytes' 4-bit
  /// blocks count in the flattened tensor.
  std::size_t scales = 0;
  Shape block = {};
  /// The file's other tensors that it is made of.
  std::vector<std::string> parts = {};
};

/// A tensor of the file, without its data.
struct ModelTensor {
  /// Unique in the model.
  std::string name = {};
  /// "int8", "uint4", "float32", "bfloat16", "int64", "bool" and so on, or a number format.
  std::string dtype = {};
  Shape shape = {};
  /// Set for a quantized tensor.
  std::optional<Params> params = {};
  /// Some of its blocks have them, which `params` cannot hold. Model::values() still applies them.
  bool has_negative_scales = false;
  /// Set in place of `params` for a low-bit tensor. Its shape is then the logical one.
  std::optional<TensorPacking> packing = {};
  /// Why it is listed but cannot be read, such as "it is sparse".
  std::string obstacle = {};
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
  /// Its quant_min and quant_max, which only PT2E records.
  std::optional<Range> range = {};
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
  /// It is quantized, but in a form that is not read: by fake quantization, or with no graph.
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
  /// "pytorch", "pytorch-legacy", "torchscript", "pt2", "onnx", "tflite", "gguf", "safetensors",
  /// "npy" or "npz".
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
  /// Set for TFLite, ONNX, TorchScript and .pt2.
  std::optional<Graph> graph = {};
};

}  // namespace zeropoint
