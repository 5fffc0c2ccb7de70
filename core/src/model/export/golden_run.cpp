#include "model/export/golden_run.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/constants.hpp>

#include "model/export/layout.hpp"

namespace zeropoint::model::exports {
namespace {

/// A larger image is cut down even for one layer alone.
constexpr std::size_t max_image_elements = std::size_t{1} << 22U;
constexpr std::size_t rows_alone = 16;
constexpr std::size_t rows_among_many = 2;

/// One image with room for two positions of the window each way.
Shape small_image(Shape shape, const ModelLayer& layer, const Shape& weight) {
  const WeightLayout layout = layout_of(layer.weight_axes);
  const WindowRecord& window = layer.window;
  shape[0] = 1;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t stride = std::max<std::size_t>(window.stride ? (*window.stride)[side] : 1, 1);
    const std::size_t dilation = window.dilation ? (*window.dilation)[side] : 1;
    const std::size_t taps = weight[side == 0 ? layout.row : layout.column];
    const std::size_t enough = (taps - 1) * dilation + 1 + stride;
    std::size_t& length = shape[(window.channels_last ? 1 : 2) + side];
    if (length > enough) {
      // Whole strides go, which leaves "same" padding as it is at full size.
      length = enough + (length - enough) % stride;
    }
  }
  return shape;
}

/// How many outputs an input of this shape gives. It is a double, since padding can make it vast.
double output_count(const Shape& shape, const ModelLayer& layer, const Shape& weight) {
  const WindowRecord& window = layer.window;
  const WeightLayout layout = layout_of(layer.weight_axes);
  double count = static_cast<double>(shape[0]) * static_cast<double>(weight[layout.output]);
  for (std::size_t side = 0; side < 2 && layer.op == "conv2d"; ++side) {
    auto length = static_cast<double>(shape[(window.channels_last ? 1 : 2) + side]);
    if (window.padding) {
      const double gaps = static_cast<double>(weight[side == 0 ? layout.row : layout.column]) - 1;
      length += static_cast<double>((*window.padding)[side]) +
                static_cast<double>((*window.padding)[2 + side]) -
                gaps * static_cast<double>(window.dilation ? (*window.dilation)[side] : 1);
    }
    count *= std::ceil(std::max(length, 1.0) / static_cast<double>(std::max<std::size_t>(
                                                   window.stride ? (*window.stride)[side] : 1, 1)));
  }
  return count;
}

Shape input_shape(const Model& model, const ModelLayer& layer, const RunOptions& options,
                  bool is_alone) {
  Shape shape = example_input_shape(model, layer.name, options);
  if (layer.op != "conv2d") {
    return {is_alone ? rows_alone : rows_among_many, shape.back()};
  }
  const Shape& weight = model.description().tensors[layer.weight.value_or(0)].shape;
  const bool is_modest = element_count(shape) <= max_image_elements &&
                         output_count(shape, layer, weight) <= max_image_elements;
  return is_alone && is_modest ? shape : small_image(shape, layer, weight);
}

/// The share of the outputs that the clamp leaves alone. Only those test the rescaling.
double unclamped_share(const LayerRun& run) {
  const auto& codes = run.codes();
  const auto& layer = run.layer();
  if (!codes || !layer || codes->size() == 0) {
    return 1;
  }
  const RescaleConstants constants = rescale_constants(*layer);
  const double offset = constants.zero_point - codes->params().zero_point();
  const std::vector<std::int32_t> outputs = codes->to_vector();
  const auto inside = std::count_if(outputs.begin(), outputs.end(), [&](std::int32_t code) {
    return code + offset > constants.clamp.min && code + offset < constants.clamp.max;
  });
  return static_cast<double>(inside) / static_cast<double>(outputs.size());
}

}  // namespace

bool has_room_for_golden_run(const Model& model, const ModelLayer& layer,
                             const RunOptions& options) {
  return layer.op != "conv2d" ||
         output_count(input_shape(model, layer, options, false), layer,
                      model.description().tensors[layer.weight.value_or(0)].shape) <=
             max_image_elements;
}

LayerRun golden_run(Context& context, const Model& model, const ModelLayer& layer,
                    const ExportOptions& options, bool is_alone, std::size_t least_outputs) {
  if (options.input) {
    return {context, model, layer.name, *options.input, options.run};
  }
  Shape shape = input_shape(model, layer, options.run, is_alone);
  const Shape& weight = model.description().tensors[layer.weight.value_or(0)].shape;
  const auto batches =
      1 + static_cast<std::size_t>(static_cast<double>(least_outputs) /
                                   std::max(output_count(shape, layer, weight), 1.0));
  shape[0] *= std::clamp<std::size_t>(
      max_image_elements / std::max<std::size_t>(element_count(shape), 1), 1, batches);
  Tensor<double> input = example_input(model, layer.name, shape, options.seed, options.run);
  LayerRun best(context, model, layer.name, input, options.run);

  // Real inputs stay near the zero point, and the output's scale was calibrated on those.
  constexpr double enough_unclamped = 1.0 / 3;
  constexpr int most_narrowings = 2;
  const double zero_point = layer.input.zero_point.value_or(0);
  for (int step = 0; step < most_narrowings && unclamped_share(best) < enough_unclamped; ++step) {
    for (double& code : input.values) {
      code = zero_point + std::round((code - zero_point) / 4);
    }
    const LayerRun narrower(context, model, layer.name, input, options.run);
    if (unclamped_share(narrower) > unclamped_share(best)) {
      best = narrower;
    }
  }
  return best;
}

}  // namespace zeropoint::model::exports
