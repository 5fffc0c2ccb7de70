#include <zeropoint/model_run.hpp>

#include "base/message.hpp"
#include "explain/search.hpp"
#include "model/run/operand_types.hpp"
#include "model/run/recipe.hpp"
#include "runtime/engines.hpp"

namespace zeropoint {
using namespace model::run;

/// One recipe, run under one rule.
struct LayerRun::State {
  /// `computes_all` may be false for a layer that requantizes, whose outputs can then be traced
  /// alone.
  State(Context& context, std::shared_ptr<const Recipe> given, const Rule& chosen,
        bool saturate_pairs, bool computes_all = true);

  /// Says where the framework's other engines would give other codes.
  void note_other_engines(Context& context);
  void run_dynamic_linear(Context& context, bool saturate_pairs);
  void run_on_codes(Context& context, const QuantizedTensor& given, bool saturate_pairs);

  /// The position of an output in this library's order of axes.
  std::size_t own_position(std::size_t flat) const;

  Trace explain(Context& context, std::size_t flat) const;
  std::vector<double> outputs() const;

  std::shared_ptr<const Recipe> recipe;
  Rule rule;
  bool is_whole;
  std::vector<std::string> notes;
  Shape shape;
  Shape own_shape;

  std::optional<QuantizedTensor> input;
  std::optional<Tensor<std::int32_t>> accumulators;
  std::optional<QuantizedTensor> codes;
  std::optional<Tensor<float>> values;

  std::optional<Layer> layer;
  QuantizedTensor own_input;
  /// How a dynamic convolution chose the parameters of its input.
  Steps first_steps;
  std::optional<DynamicLinear> dynamic;
};

LayerRun::State::State(Context& context, std::shared_ptr<const Recipe> given, const Rule& chosen,
                       bool saturate_pairs, bool computes_all)
    : recipe(std::move(given)), rule(chosen), is_whole(computes_all), notes(recipe->notes) {
  if (recipe->form != LayerForm::dynamic) {
    run_on_codes(context, recipe->input_codes, saturate_pairs);
  } else if (recipe->geometry) {
    if (rule.dynamic.per_row && recipe->real_input.shape[0] > 1) {
      fail("LiteRT takes a scale for each image of a batch: give one image at a time");
    }
    const DynamicOptions options{rule.dynamic.signed_input ? DType::int8 : DType::uint8,
                                 recipe->reduce_range, rule};
    first_steps = explain_dynamic_params(context, recipe->real_input, options);
    run_on_codes(context, dynamic_quantize(context, recipe->real_input, options), saturate_pairs);
  } else {
    run_dynamic_linear(context, saturate_pairs);
  }
}

void LayerRun::State::run_dynamic_linear(Context& context, bool saturate_pairs) {
  DynamicLinearOptions options{.weight = recipe->layer.weight,
                               .bias = recipe->layer.bias,
                               .relu = recipe->layer.relu,
                               .reduce_range = recipe->reduce_range,
                               .rule = rule,
                               .saturate_pairs = saturate_pairs};
  fit_types_to_rule(options, notes);
  values = dynamic.emplace(context, std::move(options)).run(context, recipe->real_input);
  shape = own_shape = values->shape;
}

void LayerRun::State::run_on_codes(Context& context, const QuantizedTensor& given,
                                   bool saturate_pairs) {
  input = given;
  const bool requantizes = recipe->form == LayerForm::requantized;
  LayerOptions options = recipe->layer;
  options.input = given.params();
  options.rule = rule;
  options.saturate_pairs = saturate_pairs;
  if (!requantizes) {
    // Only the sums are wanted, so an output that no rule can refuse stands in.
    options.bias.clear();
    options.integer_bias.clear();
    options.output = options.input;
  }
  // PyTorch hands qint8 to other kernels than quint8.
  for (const runtime::Engine& engine : runtime::all_engines()) {
    if (engine.name == rule.name && engine.int8.rules.delegates_linear &&
        recipe->framework == "pytorch" && options.input.dtype() == DType::int8) {
      options.rule.layer = engine.int8.rules.rule.layer;
    }
  }
  fit_types_to_rule(options, notes);
  own_input = in_dtype(ops::permuted(given, recipe->input_order), options.input.dtype());

  const Layer made = recipe->geometry ? conv2d(context, std::move(options), *recipe->geometry)
                                      : linear(context, std::move(options));
  layer = made;
  own_shape = made.output_shape(own_input.shape());
  shape = ops::permuted(own_shape, recipe->output_order);
  if (!is_whole) {
    return;
  }
  accumulators = ops::permuted(made.accumulate(context, own_input), recipe->output_order);
  if (requantizes) {
    codes = ops::permuted(in_dtype(made.run(context, own_input), recipe->layer.output.dtype()),
                          recipe->output_order);
  }
}

void LayerRun::State::note_other_engines(Context& context) {
  using Names = std::vector<std::string_view>;
  const Names others =
      rule.name == "pytorch" ? Names{"x86-vnni", "qnnpack", "onednn"} : Names{"tflite-xnnpack"};
  Names differing;
  for (const std::string_view other : others) {
    try {
      if (State(context, recipe, like(other), false).outputs() != outputs()) {
        differing.push_back(other);
      }
    } catch (const Error&) {
      continue;  // the layer was not made for an engine that refuses it
    }
  }
  if (!differing.empty()) {
    notes.push_back(
        concat(rule.name == "pytorch"
                   ? "The file does not name its engine, so this is fbgemm's result"
                   : "This is TFLite Micro's result, not that of LiteRT's default interpreter",
               ". Some outputs differ under the rule ",
               join(differing, [](std::string_view name) { return name; }, " or "), "."));
  }
}

std::size_t LayerRun::State::own_position(std::size_t flat) const {
  check_position(flat, shape);
  return ops::source_position(own_shape, recipe->output_order, flat);
}

Trace LayerRun::State::explain(Context& context, std::size_t flat) const {
  const std::size_t position = own_position(flat);
  if (dynamic) {
    return explain_layer(context, *dynamic, recipe->real_input, position);
  }
  Trace trace = layer ? explain_layer(*layer, own_input, position) : Trace{};
  while (recipe->form != LayerForm::requantized && !trace.steps.empty() &&
         trace.steps.back().id != "accumulator") {
    trace.steps.pop_back();
  }
  for (std::optional<std::size_t>& at : trace.input_positions) {
    if (at && input) {
      at = ops::source_position(input->shape(), recipe->input_order, *at);
    }
  }
  trace.steps.insert(trace.steps.begin(), first_steps.begin(), first_steps.end());
  return trace;
}

std::vector<double> LayerRun::State::outputs() const {
  if (codes) {
    return explain::widened(codes->to_vector());
  }
  if (values) {
    return explain::widened(values->values);
  }
  return accumulators ? explain::widened(accumulators->values) : std::vector<double>();
}

LayerRun::LayerRun(Context& context, const Model& model, std::string_view layer,
                   const Tensor<double>& input, const RunOptions& options) {
  const auto state =
      std::make_shared<State>(context, std::make_shared<Recipe>(model, layer, input, options),
                              options.rule.value_or(rule_of(model)), options.saturate_pairs);
  const std::string& framework = state->recipe->framework;
  if (state->codes && !options.saturate_pairs && state->rule.name == framework &&
      framework != "onnxruntime") {
    state->note_other_engines(context);
  }
  state_ = state;
}

const Rule& LayerRun::rule() const { return state_->rule; }
const std::vector<std::string>& LayerRun::notes() const { return state_->notes; }
const Shape& LayerRun::shape() const { return state_->shape; }
const std::optional<QuantizedTensor>& LayerRun::input() const { return state_->input; }
const std::optional<QuantizedTensor>& LayerRun::codes() const { return state_->codes; }
const std::optional<Tensor<float>>& LayerRun::values() const { return state_->values; }
const std::optional<Layer>& LayerRun::layer() const { return state_->layer; }
const std::optional<ConvGeometry>& LayerRun::geometry() const { return state_->recipe->geometry; }

const std::optional<Tensor<std::int32_t>>& LayerRun::accumulators() const {
  return state_->accumulators;
}

Trace LayerRun::explain(Context& context, std::size_t flat) const {
  return state_->explain(context, flat);
}

std::vector<std::size_t> LayerRun::weight_positions(std::size_t flat) const {
  const Recipe& recipe = *state_->recipe;
  const Shape& weight = recipe.layer.weight.shape();
  const std::size_t area = recipe.geometry ? state_->own_shape[2] * state_->own_shape[3] : 1;
  const std::size_t channel = state_->own_position(flat) / area % weight[0];
  const std::size_t taps = recipe.geometry ? weight[2] * weight[3] : 1;
  std::vector<std::size_t> positions;
  // Terms come tap by tap, and within a tap by input channel.
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for (std::size_t input = 0; input < weight[1]; ++input) {
      const std::size_t own = (channel * weight[1] + input) * taps + tap;
      positions.push_back(
          ops::source_position(recipe.stored_weight_shape, recipe.weight_order, own));
    }
  }
  return positions;
}

Diagnosis LayerRun::diagnose(Context& context, const Tensor<double>& expected,
                             std::optional<std::size_t> flat) const {
  const auto attempt = [&](const Rule& rule, bool saturate_pairs) {
    const bool requantizes = state_->recipe->form == LayerForm::requantized;
    const auto run = std::make_shared<State>(context, state_->recipe, rule, saturate_pairs,
                                             !(requantizes && flat));
    explain::Outcome outcome{run->shape, run->outputs(), [run, &context](std::size_t each) {
                               return run->explain(context, each).steps;
                             }};
    if (requantizes && run->layer) {
      const Layer layer = *run->layer;
      outcome.step_offset =
          run->recipe->layer.output.zero_point() - layer.options().output.zero_point();
      if (flat) {
        outcome.values = {explain::code_in(outcome.explain(*flat)) + outcome.step_offset};
      }
      if (outcome.step_offset == 0) {
        outcome.slip = [run, layer](explain::SlipKind kind, std::size_t each) {
          return explain::slip_in_layer(kind, layer, run->own_input, run->own_position(each));
        };
      }
    }
    return outcome;
  };
  return explain::search_rules({.attempt = attempt,
                                .has_sums = true,
                                .is_real = state_->values.has_value(),
                                .only = flat,
                                .preferred = state_->rule.name},
                               expected);
}

}  // namespace zeropoint
