#pragma once

// Linear and Conv2d sum products of codes, mostly in the GEMM. *Requantization*
// then takes each accumulator to an output code. A *static* layer knows its input's scale
// beforehand, and a *dynamic* one chooses it from each input.

#include <optional>
#include <zeropoint/layers.hpp>

#include "affine/choose_params.hpp"
#include "ops/layer_weights.hpp"
#include "ops/refusals.hpp"
#include "ops/rescale_plan.hpp"
#include "ops/shapes.hpp"

namespace zeropoint {

struct Layer::State {
  static const State& of(const Layer& layer) { return *layer.state_; }

  State(const Context& context, LayerOptions given, std::optional<ConvGeometry> window);

  ops::LayerConstants constants() const;

  /// The output channel of the output at a row-major position.
  std::size_t channel_of(const Shape& output_shape, std::size_t flat) const;

  /// The terms of that output's sum.
  void gather(ConstCodeSpan input, const Shape& input_shape, const Shape& output_shape,
              std::size_t flat, gemm::SumOperands& operands) const;

  LayerOptions options;
  /// Set for a convolution.
  std::optional<ConvGeometry> geometry;
  ops::RescalePlan plan;
  ops::LayerWeights weights;
};

inline const Layer::State& state_of(const Layer& layer) { return Layer::State::of(layer); }

struct DynamicLinear::State {
  static const State& of(const DynamicLinear& layer) { return *layer.state_; }

  /// Rows that are quantized together, and what follows from their range.
  struct Batch {
    std::size_t first_row;
    affine::DynamicChoice choice;
    QuantizedTensor codes;
    ops::RescalePlan plan;
  };

  /// The batch that holds this row of the input.
  Batch prepare(Context& context, const Tensor<float>& input, std::size_t row) const;

  ops::LayerConstants constants(double input_scale) const;

  /// The terms of the output at a row-major position within the batch.
  void gather(const Batch& batch, std::size_t flat, gemm::SumOperands& operands) const;

  DynamicLinearOptions options;
  ops::LayerWeights weights;
};

inline const DynamicLinear::State& state_of(const DynamicLinear& layer) {
  return DynamicLinear::State::of(layer);
}

namespace ops {

/// Throws unless the tensor's codes mean what the layer expects.
void check_layer_input(const Layer& layer, const QuantizedTensor& input);

/// A layer's input and output. `window` is null for a Linear.
struct LayerCall {
  const Window* window;
  bool is_channels_last;
  ConstCodeSpan input;
  CodeSpan output;
};

/// Checks nothing of the call, and allocates nothing once the context is warm.
void run_layer(Context& context, const Layer::State& layer, const LayerCall& call,
               const kernels::Rescale& rescale);

/// Whether that reads `options.weight`.
bool needs_unpacked_weights(const Layer::State& layer);

/// Fills in the input of one output of a convolution, and pairs its terms up if they saturate.
void gather_patch(const Layer::State& layer, const ConvGeometry& geometry, ConstCodeSpan input,
                  const Shape& input_shape, std::size_t flat, gemm::SumOperands& operands);

/// Where each of those terms has its input; see Trace::input_positions.
std::vector<std::optional<std::size_t>> patch_positions(const Layer::State& layer,
                                                        const ConvGeometry& geometry,
                                                        const Shape& input_shape, std::size_t flat);

}  // namespace ops
}  // namespace zeropoint
