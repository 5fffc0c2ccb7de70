#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>
#include <zeropoint/requantize.hpp>

#include "kernels/kernel.hpp"

namespace zeropoint::ops {

/// Some frameworks prepare the scales of a convolution apart from those of a Linear.
enum class LayerOp : std::uint8_t { linear, convolution };

/// One of the two is empty, or both.
struct BiasView {
  std::span<const float> real = {};
  std::span<const std::int32_t> integer = {};
};

/// The scales and the bias of one layer, as it was given them.
struct LayerConstants {
  double weight_scale(std::size_t column) const {
    return weight_scales[weight_scales.size() == 1 ? 0 : column];
  }

  MultiplierFormula multiplier_formula(const Rule& rule) const {
    const bool is_per_tensor_linear = op == LayerOp::linear && !per_channel;
    return is_per_tensor_linear ? rule.layer.per_tensor_linear_multiplier : rule.layer.multiplier;
  }

  double input_scale;
  std::span<const double> weight_scales;
  bool per_channel;
  BiasView bias;
  std::size_t columns;
  LayerOp op;
  std::optional<FixedPoint> fixed_point = {};
};

/// Throws for a bad scale or bias, or a rule without integer layers.
void check_constants(const LayerConstants& layer, const Rule& rule);

/// A rule's own constants for each column, in the form that kernels and the reference take.
class RescalePlan {
 public:
  /// For output codes.
  RescalePlan(const LayerConstants& layer, const Params& output, bool relu, const Rule& rule);
  /// For the float outputs of a dynamic Linear.
  RescalePlan(const LayerConstants& layer, bool relu, const Rule& rule);

  // Moving a vector keeps its address, which the view holds. Copying would not.
  RescalePlan(RescalePlan&&) = default;
  RescalePlan& operator=(RescalePlan&&) = default;

  const kernels::Rescale& view() const { return view_; }

  /// Throws if a column's integer bias and a sum of this size could overflow together.
  void check_headroom(std::size_t column, std::int64_t lowest_sum, std::int64_t highest_sum) const;

 private:
  void allocate(const LayerConstants& layer);
  void plan_column(const LayerConstants& layer, std::size_t column, double output_scale,
                   const Rule& rule);

  std::vector<std::int32_t> biases_;
  std::vector<float> multipliers_;
  std::vector<float> addends_;
  std::vector<double> wide_multipliers_;
  std::vector<std::int32_t> fixed_multipliers_;
  std::vector<std::int32_t> shifts_;
  kernels::Rescale view_{};
};

/// Takes a row-major matrix of final sums to outputs.
void rescale_sums(Context& context, std::span<const std::int32_t> sums, std::size_t columns,
                  const kernels::Rescale& rescale, void* output);

/// Checks the options, and the accumulators against them.
RescalePlan plan_requantize(const Tensor<std::int32_t>& accumulators,
                            const RequantizeOptions& options);

/// The constants that `options` describe, for a last axis of this length.
LayerConstants constants_of(const RequantizeOptions& options, std::size_t columns);

/// The length of the last axis; 1 for a single value.
inline std::size_t last_length(const Shape& shape) { return shape.empty() ? 1 : shape.back(); }

}  // namespace zeropoint::ops
