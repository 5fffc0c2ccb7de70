// A checkpoint of quantization-aware training keeps its weights in floats, beside the scales of
// their fake quantizers. The codes are those that a forward pass makes.

#include <cmath>
#include <zeropoint/quantize.hpp>

#include "io/limits.hpp"
#include "io/packings/packer.hpp"

namespace zeropoint::io::packings {
namespace {

/// What a batch norm that is fused with the layer multiplies each channel by.
std::vector<float> folded_factors(const Contents& contents, const Weight& weight,
                                  std::size_t channels) {
  constexpr float kUsualEpsilon = 1e-5F;
  if (!weight.find("bn.running_var")) {
    return {};
  }
  const std::vector<double> variances = contents.numbers(weight.require("bn.running_var"));
  const std::vector<double> gains = contents.numbers(weight.require("bn.weight"));
  if (variances.size() != channels || gains.size() != channels) {
    fail("its batch norm does not have ", count_of(channels, "channel"));
  }
  std::vector<float> factors(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    factors[channel] = static_cast<float>(gains[channel]) /
                       std::sqrt(static_cast<float>(variances[channel]) + kUsualEpsilon);
  }
  return factors;
}

void add_codes(Contents& contents, const PackingOptions& options, const Weight& weight,
               std::size_t real) {
  const ModelTensor stored = contents.description.tensors[real];
  const Shape& shape = stored.shape;
  if (stored.dtype != "float32" || shape.size() < 2 || element_count(shape) == 0 ||
      element_count(shape) > max_tensor_bytes / sizeof(double)) {
    fail("it is ", stored.dtype, " ", shape);
  }
  if (weight.siblings.number(weight.prefix + "weight_fake_quant.fake_quant_enabled") == 0) {
    fail("its fake quantizer is switched off");
  }
  if (const auto least = weight.find("weight_fake_quant.activation_post_process.min_val")) {
    if (const std::vector<double> seen = contents.numbers(*least);
        seen.empty() || std::isinf(seen[0])) {
      fail("its observer has not run yet");
    }
  }
  const bool is_unsigned = options.quant_max.value_or(0) > INT8_MAX;
  ParamsOptions stated{
      .dtype = is_unsigned ? DType::uint8 : DType::int8,
      .scale = contents.numbers(weight.require("weight_fake_quant.scale")),
      .zero_point = contents.numbers(weight.require("weight_fake_quant.zero_point")),
      .quant_min = options.quant_min,
      .quant_max = options.quant_max};
  if (const std::size_t count = stated.scale.values.size(); count > 1) {
    stated.axis = count == shape[0] ? 0 : 1;
    if (shape[0] == shape[1]) {
      contents.note_once("A square weight's scales are taken to run along its first axis.");
    }
  }
  const Params params(stated);
  params.check_fits(shape);
  const std::vector<float> factors = folded_factors(contents, weight, shape[0]);

  const Placement placement = contents.placements[real];
  const auto derive = [=](Container& file) {
    Tensor<float> values =
        to_float32({shape, gather_numbers(file.storage(placement.storage), placement, shape, 0,
                                          element_count(shape))});
    for (std::size_t flat = 0; !factors.empty() && flat < values.values.size(); ++flat) {
      values.values[flat] *= factors[flat / (values.values.size() / shape[0])];
    }
    Context context;
    const QuantizedTensor codes = quantize(context, values, params, like("pytorch-decomposed"));
    return std::string(static_cast<const char*>(codes.codes().data()), codes.size());
  };
  const std::size_t codes =
      contents.add_tensor({.name = stored.name, .shape = shape},
                          {.type = is_unsigned ? ElementType::uint8 : ElementType::int8,
                           .storage = contents.derive_storage(element_count(shape), derive)});
  contents.set_params(codes, std::move(stated));
  contents.description.tensors[real].name += "_float";
  contents.described_storages.insert(placement.storage);
  for (ModelLayer& layer : contents.description.layers) {
    layer.weight = layer.weight == real ? codes : layer.weight;
  }
  contents.note_once(concat(
      "The model is still in training, so its weights are floats, each now called weight_float. "
      "The codes are those that its fake quantizers make, and convert() observes once more. The "
      "file does not record their range, which is taken to be ",
      params.clamp_range(), "; the options quant_min and quant_max set it."));
  if (!factors.empty()) {
    contents.note_once(
        "A fused batch norm's weight / sqrt(running_var + 1e-5) is multiplied into those codes. "
        "The layer's bias and its bn tensors are as stored, with nothing folded.");
  }
}

}  // namespace

void read_fake_quantized(Contents& contents, const PackingOptions& options) {
  constexpr std::string_view kEnding = "weight_fake_quant.scale";
  // A graph refers to the floats.
  if (contents.graph) {
    return;
  }
  const Siblings siblings(contents);
  for (std::size_t position = 0, count = contents.placements.size(); position < count; ++position) {
    const std::string& name = contents.description.tensors[position].name;
    if (!name.ends_with(kEnding) || siblings.find(name) != position) {
      continue;
    }
    const Weight weight{siblings, name.substr(0, name.size() - kEnding.size())};
    const std::optional<std::size_t> real = siblings.find(weight.prefix + "weight");
    if (!real || siblings.find(weight.prefix + "weight_float")) {
      continue;
    }
    try {
      add_codes(contents, options, weight, *real);
    } catch (const Error& error) {
      contents.note_once(concat("The codes of ", quote(weight.prefix + "weight"),
                                " were left out: ", error.what(), "."));
    }
  }
}

}  // namespace zeropoint::io::packings
