#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>
#include <zeropoint/codes.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/requantize.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// What a static Linear or Conv2d is made from.
struct LayerOptions {
  /// [N, K] for Linear; [out, in / groups, height, width] for Conv2d. Per tensor, or per channel
  /// on axis 0.
  QuantizedTensor weight = {};
  /// One form or the other, or neither; see RequantizeOptions.
  std::vector<float> bias = {};
  std::vector<std::int32_t> integer_bias = {};
  /// Per-tensor parameters of the input and of the output.
  Params input = {};
  Params output = {};
  bool relu = false;
  Rule rule = default_rule();
  /// Emulates x86 without VNNI, in the pairing of `rule`. See MatmulOptions.
  bool saturate_pairs = false;
};

/// How a convolution's window moves. Pairs are {height, width}.
struct ConvGeometry {
  std::array<std::size_t, 2> stride = {1, 1};
  /// Top, left, bottom, right. Padding holds the input zero point, which stands for 0.
  std::array<std::size_t, 4> padding = {0, 0, 0, 0};
  std::array<std::size_t, 2> dilation = {1, 1};
  std::size_t groups = 1;
};

/// A static quantized layer, with its weights packed. Threads and copies can share it.
class Layer {
 public:
  /// What it was made from.
  const LayerOptions& options() const;

  /// Throws unless the layer takes an input of this shape.
  Shape output_shape(const Shape& input_shape) const;

  /// Runs on codes under options().input, into the caller's buffer.
  void run(Context& context, ConstCodeSpan input, const Shape& input_shape, CodeSpan output) const;

  /// The same for a convolution on [batch, height, width, channels], which it also gives. This is
  /// the order that it works in, and so saves two transpositions.
  void run_channels_last(Context& context, ConstCodeSpan input, const Shape& input_shape,
                         CodeSpan output) const;

  /// Runs on a tensor, whose parameters must be options().input.
  QuantizedTensor run(Context& context, const QuantizedTensor& input) const;

  /// The int32 sums before bias and rescaling, as ONNX's MatMulInteger and ConvInteger give them.
  Tensor<std::int32_t> accumulate(Context& context, const QuantizedTensor& input) const;

  /// Opaque outside the library.
  struct State;

 private:
  friend Layer linear(const Context&, LayerOptions);
  friend Layer conv2d(const Context&, LayerOptions, const ConvGeometry&);
  explicit Layer(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

/// Maps [..., K] to [..., N].
Layer linear(const Context& context, LayerOptions options);

/// Maps [batch, in, height, width] to [batch, out, height', width'].
Layer conv2d(const Context& context, LayerOptions options, const ConvGeometry& geometry = {});

/// What a DynamicLinear is made from. The other fields are as in LayerOptions.
struct DynamicLinearOptions {
  /// [N, K], per tensor or per channel on axis 0.
  QuantizedTensor weight = {};
  std::vector<float> bias = {};
  bool relu = false;
  /// PyTorch's module turns this on. Only fbgemm, x86 and onednn heed it.
  bool reduce_range = false;
  Rule rule = default_rule();
  bool saturate_pairs = false;
};

/// A Linear from floats to floats that quantizes each input as it comes.
class DynamicLinear {
 public:
  /// Packs the weights for the kernel of `context`.
  DynamicLinear(const Context& context, DynamicLinearOptions options);

  /// What it was made from.
  const DynamicLinearOptions& options() const;

  /// Throws unless the layer takes an input of this shape.
  Shape output_shape(const Shape& input_shape) const;

  /// Maps [..., K] to [..., N].
  Tensor<float> run(Context& context, const Tensor<float>& input) const;

  /// Opaque outside the library.
  struct State;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace zeropoint
