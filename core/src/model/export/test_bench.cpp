#include "model/export/test_bench.hpp"

#include <zeropoint/constants.hpp>

#include "base/message.hpp"
#include "model/export/formula.hpp"
#include "model/export/golden_run.hpp"
#include "model/export/stored_arrays.hpp"

namespace zeropoint::model::exports {
namespace {

using enum io::ElementType;

void take_params(ActivationRecord& record, const Params& params) {
  record.dtype = params.dtype();
  record.zero_point = params.zero_point();
}

/// Fills in what the run settled, such as the padding that "same" comes to.
void take_from_run(ModelLayer& layer, const LayerRun& run) {
  if (const auto& input = run.input()) {
    take_params(layer.input, input->params());
  }
  if (const auto& codes = run.codes()) {
    take_params(layer.output, codes->params());
  }
  if (const auto& geometry = run.geometry()) {
    layer.window.stride = geometry->stride;
    layer.window.padding = geometry->padding;
    layer.window.dilation = geometry->dilation;
    layer.window.groups = geometry->groups;
  }
}

Array codes_array(std::string suffix, const QuantizedTensor& codes, std::string about) {
  return array_of(std::move(suffix), element_type_of(name_of(codes.params().dtype())),
                  codes.shape(), codes.to_vector(), std::move(about));
}

void add_constants(Group& group, const RescaleConstants& constants, std::int32_t offset,
                   const std::string& prefix, const std::string& about) {
  const auto add_list = [&](const char* name, io::ElementType type, const auto& numbers) {
    if (!numbers.empty()) {
      group.arrays.push_back(list_of("." + prefix + name, type, numbers, about));
    }
  };
  const auto add_factor = [&](const char* suffix, std::optional<float> factor) {
    if (factor) {
      group.arrays.push_back(scalar_of(suffix, float32, *factor, about));
    }
  };
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
  for (const FixedPoint& fixed : constants.fixed_points) {
    multipliers.push_back(fixed.multiplier);
    shifts.push_back(fixed.shift);
  }
  add_list("integer_bias", int32, constants.integer_bias);
  add_list("multiplier", int32, multipliers);
  add_list("shift", int32, shifts);
  add_list("float_bias", float32, constants.float_bias);
  add_list("float_multiplier", constants.form == RescaleForm::float64 ? float64 : float32,
           constants.multipliers);
  add_factor(".bias_factor", constants.bias_factor);
  add_factor(".input_factor", constants.input_factor);
  add_factor(".output_factor", constants.output_factor);
  for (std::string& line : formula_of(constants, offset, prefix)) {
    group.comments.push_back(std::move(line));
  }
}

/// Returns the sentence that says how good it is.
std::string add_approximation(Group& group, Approximation approximation,
                              const std::string& at_length, std::int32_t offset, DType dtype) {
  std::vector<std::int32_t>& outputs = approximation.outputs.values;
  for (std::int32_t& code : outputs) {
    code -= offset;
  }
  const std::string cost = concat("differs in ", approximation.differing, " of ",
                                  count_of(outputs.size(), "golden output"), at_length);
  group.comments.push_back("An APPROXIMATION in integers alone, which " + cost + ":");
  add_constants(group, approximation.constants, offset, "approximate_",
                "an approximation, not the rule's own");
  group.arrays.push_back(array_of(".approximate_output", element_type_of(name_of(dtype)),
                                  approximation.outputs.shape, outputs,
                                  "what the approximation makes of golden_accumulators"));
  group.arrays.push_back(scalar_of(".approximate_differences", int32,
                                   static_cast<double>(approximation.differing),
                                   "how many of those differ from golden_output"));
  return "the approximation in integers " + cost;
}

/// A rule that does not take the file's dtype runs on codes that are moved by 128.
std::int32_t offset_of(const RescaleConstants& constants, const QuantizedTensor& codes) {
  return constants.zero_point - static_cast<std::int32_t>(codes.params().zero_point());
}

void add_own_constants(Group& group, const RescaleConstants& constants, std::int32_t offset,
                       const std::string& rule) {
  group.arrays.push_back(
      scalar_of(".output_min", int32, constants.clamp.min - offset, "the lowest output code"));
  group.arrays.push_back(
      scalar_of(".output_max", int32, constants.clamp.max - offset, "the highest output code"));
  group.macros.push_back({concat("rescaling_", name_of(constants.form)), 1});
  group.comments.push_back("Under the rule " + rule + ", in output channel c:");
  add_constants(group, constants, offset, "", "as " + rule + " computes it");
}

void add_rescaling(Group& group, const Layer& layer, const Tensor<std::int32_t>& sums,
                   std::size_t channel_axis, const QuantizedTensor& codes, bool is_alone,
                   const std::function<LayerRun(std::size_t outputs)>& draw_more,
                   std::vector<std::string>& notes) {
  const RescaleConstants constants = rescale_constants(layer);
  const std::string rule(layer.options().rule.name);
  const std::int32_t offset = offset_of(constants, codes);
  group.arrays.push_back(codes_array(".golden_output", codes, "exactly as " + rule + " gives it"));
  add_own_constants(group, constants, offset, rule);
  if (constants.multipliers.empty()) {
    return;
  }
  try {
    // It errs once in some thousands, which a few rows would not show.
    constexpr std::size_t kTellingOutputs = 16384;
    std::string at_length;
    if (const std::size_t count = sums.values.size(); count > 0 && count < kTellingOutputs) {
      const Tensor<std::int32_t> more = draw_more(kTellingOutputs).accumulators().value_or(sums);
      at_length =
          concat(", and in ",
                 approximate_in_fixed_point(layer, more, more.shape.size() == 2 ? 1 : channel_axis)
                     .differing,
                 " of ", more.values.size(), " on random inputs");
    }
    const std::string cost =
        add_approximation(group, approximate_in_fixed_point(layer, sums, channel_axis), at_length,
                          offset, codes.params().dtype());
    if (is_alone) {
      notes.push_back(concat(rule, " rescales in floating point; ", cost));
    }
  } catch (const Error& error) {
    notes.push_back(concat(group.name, " has no approximation in integers: ", error.what()));
  }
}

}  // namespace

Group group_with_constants(Context& context, const Model& model, const ModelLayer& layer,
                           ExportOptions options) {
  // The constants depend on none of these, so any value that lets the layer run will do.
  options.run.input_zero_point = layer.input.zero_point.value_or(0);
  if (layer.op == "conv2d") {
    options.run.stride = layer.window.stride.value_or(std::array<std::size_t, 2>{1, 1});
    options.run.padding = layer.window.padding.value_or(std::array<std::size_t, 4>{});
  }
  // An empty batch builds the layer, and computes nothing.
  Shape no_input = example_input_shape(model, layer.name, options.run);
  no_input = layer.op == "conv2d" ? Shape{0, no_input[1], no_input[2], no_input[3]}
                                  : Shape{0, no_input.back()};
  const LayerRun run(context, model, layer.name, {no_input, {}}, options.run);
  Group group = layer_group(model, layer, false);
  const auto& built = run.layer();
  const auto& codes = run.codes();
  if (built && codes) {
    const RescaleConstants constants = rescale_constants(*built);
    add_own_constants(group, constants, offset_of(constants, *codes), std::string(run.rule().name));
  }
  return group;
}

Group group_with_test_bench(Context& context, const Model& model, ModelLayer layer,
                            const ExportOptions& options, bool is_alone,
                            std::vector<std::string>& notes) {
  const LayerRun run = golden_run(context, model, layer, options, is_alone);
  take_from_run(layer, run);
  Group group = layer_group(model, layer, false);
  const auto& input = run.input();
  const auto& sums = run.accumulators();
  const auto& built = run.layer();
  if (!input || !sums || !built) {
    return group;
  }
  for (const std::string& note : run.notes()) {
    group.comments.push_back("Note: " + note);
    notes.push_back(note);
  }

  group.arrays.push_back(codes_array(
      ".golden_input", *input,
      options.input ? "as it was given" : concat("drawn from the seed ", options.seed)));
  group.arrays.push_back(array_of(".golden_accumulators", int32, sums->shape, sums->values,
                                  "the sums, before the bias"));
  group.comments.emplace_back(
      "accumulator = sum of (input - input_zero_point) * (weight - weight_zero_point)");
  if (run.geometry()) {
    group.comments.emplace_back("Padding holds input_zero_point, so it adds nothing.");
  }
  if (options.run.saturate_pairs) {
    group.comments.emplace_back("Here, pairs of products saturate at 16 bits, as without VNNI.");
    group.macros.push_back({"saturates_pairs", 1});
    notes.emplace_back("in the golden vectors, pairs of products saturate, as on x86 without VNNI");
  }
  if (const auto& codes = run.codes()) {
    const bool channels_first = run.geometry() && !layer.window.channels_last;
    const auto draw_more = [&](std::size_t outputs) {
      ExportOptions drawn = options;
      drawn.input.reset();
      return golden_run(context, model, layer, drawn, false, outputs);
    };
    add_rescaling(group, *built, *sums, channels_first ? 1 : sums->shape.size() - 1, *codes,
                  is_alone, draw_more, notes);
  }
  return group;
}

}  // namespace zeropoint::model::exports
