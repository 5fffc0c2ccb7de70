#pragma once

// zeropoint::formats: runs one Linear or Conv2d of a model file.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/explain.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/model.hpp>

namespace zeropoint {

/// Each field overrides what the file records, or supplies what it lacks.
struct RunOptions {
  /// Unset means the rule of the file's framework.
  std::optional<Rule> rule = {};
  bool saturate_pairs = false;
  std::optional<DType> input_dtype = {};
  std::optional<double> input_scale = {};
  std::optional<double> input_zero_point = {};
  std::optional<double> output_scale = {};
  std::optional<double> output_zero_point = {};
  std::optional<std::array<std::size_t, 2>> stride = {};
  /// Top, left, bottom, right.
  std::optional<std::array<std::size_t, 4>> padding = {};
  std::optional<std::array<std::size_t, 2>> dilation = {};
  std::optional<bool> relu = {};
  /// For a dynamic layer.
  std::optional<bool> reduce_range = {};
};

/// The rule of the model's framework, or PyTorch's where it has none.
const Rule& rule_of(const Model& model);

/// The fields of `options` that a layer needs and its file lacks, such as "input_scale".
std::vector<std::string> missing_parameters(const ModelLayer& layer,
                                            const RunOptions& options = {});

/// The shape of a small input that the layer takes: the one in the file, where it has one.
Shape example_input_shape(const Model& model, std::string_view layer,
                          const RunOptions& options = {});

/// A seeded input of this shape, spread over all that the layer takes. Every platform draws alike.
Tensor<double> example_input(const Model& model, std::string_view layer, const Shape& shape,
                             std::uint32_t seed = 0, const RunOptions& options = {});

/// One layer of a model, run on one input. Tensors and positions have the framework's order of axes
/// and the file's dtypes, under any rule.
class LayerRun {
 public:
  /// `input` holds codes; for a dynamic layer, real values. Throws, naming them, if parameters are
  /// missing.
  LayerRun(Context& context, const Model& model, std::string_view layer,
           const Tensor<double>& input, const RunOptions& options = {});

  /// The rule that it ran under.
  const Rule& rule() const;
  /// What was assumed or converted, one sentence each.
  const std::vector<std::string>& notes() const;

  /// Of the output.
  const Shape& shape() const;

  /// The input's codes. Unset for a dynamic Linear. Under TFLite's rules, a dynamic convolution
  /// gives each image of a batch its own parameters, along axis 0.
  const std::optional<QuantizedTensor>& input() const;
  /// The int32 sums before bias and rescaling. Unset for a dynamic Linear.
  const std::optional<Tensor<std::int32_t>>& accumulators() const;
  /// The output of a layer that requantizes.
  const std::optional<QuantizedTensor>& codes() const;
  /// The output of a dynamic Linear.
  const std::optional<Tensor<float>>& values() const;

  /// The layer that ran, in this library's order of axes and in dtypes that the rule takes. Unset
  /// for a dynamic Linear, and for such a batch.
  const std::optional<Layer>& layer() const;
  /// Its window, if it is a convolution.
  const std::optional<ConvGeometry>& geometry() const;

  /// The output at a row-major position, traced to the bit.
  Trace explain(Context& context, std::size_t flat) const;

  /// For each term of that trace, the row-major position of its weight in the file's tensor.
  std::vector<std::size_t> weight_positions(std::size_t flat) const;

  /// Tries every rule. With `flat`, `expected` is the one output at that row-major position.
  Diagnosis diagnose(Context& context, const Tensor<double>& expected,
                     std::optional<std::size_t> flat = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace zeropoint
