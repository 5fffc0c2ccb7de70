#include <mutex>
#include <zeropoint/caveats.hpp>
#include <zeropoint/model_run.hpp>

#include "affine/choose_params.hpp"
#include "base/message.hpp"
#include "explain/search.hpp"
#include "model/run/operand_types.hpp"
#include "model/run/recipe.hpp"

namespace zeropoint {
using namespace model::run;

namespace {

Tensor<float> image_of(const Tensor<float>& batch, std::size_t image) {
  const std::size_t size = batch.values.size() / batch.shape[0];
  const auto pixels = std::span(batch.values).subspan(image * size, size);
  return {{1, batch.shape[1], batch.shape[2], batch.shape[3]}, {pixels.begin(), pixels.end()}};
}

}  // namespace

/// One recipe, run under one rule.
struct LayerRun::State {
  /// `computes_all` may be false for a layer that requantizes, whose outputs can then be traced
  /// alone.
  State(Context& context, std::shared_ptr<const Recipe> given, const Rule& chosen,
        bool saturate_pairs, bool computes_all = true, std::optional<std::size_t> only_image = {});

  /// Says where the framework's other engines would give other codes.
  void note_other_engines() const;
  void run_dynamic_linear(Context& context);
  void run_dynamic_convolution(Context& context, const Tensor<float>& given);
  void run_image_by_image(Context& context);
  void run_on_codes(Context& context, const QuantizedTensor& given);

  /// TFLite's hybrid convolution gives each image of a batch parameters of its own.
  bool goes_image_by_image() const;
  State on_image(Context& context, std::size_t image) const;

  /// The position of an output in this library's order of axes.
  std::size_t own_position(std::size_t flat) const;

  Trace explain(Context& context, std::size_t flat) const;
  /// The same for a layer that ran on codes.
  Trace explain_sum(std::size_t flat) const;
  void copy_outputs(std::vector<double>& numbers) const;

  std::shared_ptr<const Recipe> recipe;
  Rule rule;
  bool saturates;
  bool is_whole;
  /// The note on other engines takes a run under each, so it waits until the notes are read.
  mutable std::vector<std::string> notes;
  mutable std::once_flag compares_engines;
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
                       bool saturate_pairs, bool computes_all,
                       std::optional<std::size_t> only_image)
    : recipe(std::move(given)),
      rule(chosen),
      saturates(saturate_pairs),
      is_whole(computes_all),
      notes(recipe->notes) {
  if (recipe->form != LayerForm::dynamic) {
    run_on_codes(context, recipe->input_codes);
  } else if (!recipe->geometry) {
    run_dynamic_linear(context);
  } else if (only_image) {
    run_dynamic_convolution(context, image_of(recipe->real_input, *only_image));
  } else if (goes_image_by_image()) {
    run_image_by_image(context);
  } else {
    run_dynamic_convolution(context, recipe->real_input);
  }
}

bool LayerRun::State::goes_image_by_image() const {
  return recipe->form == LayerForm::dynamic && recipe->geometry && rule.dynamic.per_row &&
         recipe->real_input.shape[0] > 1;
}

LayerRun::State LayerRun::State::on_image(Context& context, std::size_t image) const {
  return {context, recipe, rule, saturates, true, image};
}

void LayerRun::State::run_image_by_image(Context& context) {
  const Shape& batch = recipe->real_input.shape;
  ParamsOptions params{.dtype = dynamic_dtype(rule),
                       .scale = std::vector<double>(),
                       .zero_point = std::vector<double>(),
                       .axis = 0};
  std::vector<std::int32_t> all_codes;
  std::vector<std::int32_t> sums;
  for (std::size_t image = 0; image < batch[0]; ++image) {
    const State one = on_image(context, image);
    if (image == 0) {
      notes = one.notes;
      shape = one.shape;
      own_shape = one.own_shape;
      shape[0] = own_shape[0] = batch[0];
      sums.reserve(element_count(checked_result(shape)));
    }
    if (one.input && one.accumulators) {
      params.scale.values.push_back(one.input->params().scale());
      params.zero_point.values.push_back(one.input->params().zero_point());
      const std::vector<std::int32_t> its_codes = one.input->to_vector();
      all_codes.insert(all_codes.end(), its_codes.begin(), its_codes.end());
      sums.insert(sums.end(), one.accumulators->values.begin(), one.accumulators->values.end());
    }
  }
  notes.emplace_back("Each image has an input scale and zero point of its own, as in LiteRT.");
  input.emplace(Params(std::move(params)), batch, all_codes);
  accumulators = {shape, std::move(sums)};
}

void LayerRun::State::run_dynamic_convolution(Context& context, const Tensor<float>& given) {
  const DynamicOptions options{dynamic_dtype(rule), recipe->reduce_range, rule};
  first_steps = explain_dynamic_params(context, given, options);
  QuantizedTensor quantized = dynamic_quantize(context, given, options);
  if (rule.dynamic.per_row) {
    // TFLite quantizes an image as it does a row of a Linear's input.
    const QuantizedTensor row = affine::quantize_dynamic_input(
        context, given.values, {1, given.values.size()}, quantized.params(), rule);
    quantized = {row.params(), given.shape, row.codes()};
  }
  run_on_codes(context, quantized);
}

void LayerRun::State::run_dynamic_linear(Context& context) {
  DynamicLinearOptions options{.weight = recipe->layer.weight,
                               .bias = recipe->layer.bias,
                               .relu = recipe->layer.relu,
                               .reduce_range = recipe->reduce_range,
                               .rule = rule,
                               .saturate_pairs = saturates};
  fit_types_to_rule(options, notes);
  values = dynamic.emplace(context, std::move(options)).run(context, recipe->real_input);
  shape = own_shape = values->shape;
}

void LayerRun::State::run_on_codes(Context& context, const QuantizedTensor& given) {
  input = given;
  const bool requantizes = recipe->form == LayerForm::requantized;
  LayerOptions options = recipe->layer;
  options.input = given.params();
  options.rule = rule;
  options.saturate_pairs = saturates;
  if (!requantizes) {
    // Only the sums are wanted, so an output that no rule can refuse stands in.
    options.bias.clear();
    options.integer_bias.clear();
    options.output = options.input;
  }
  if (recipe->framework == "pytorch" && options.input.dtype() == DType::int8) {
    options.rule.layer = rule.qint8_layer.value_or(rule.layer);
  }
  fit_types_to_rule(options, notes);
  own_input = in_dtype(ops::permuted(given, recipe->input_order), options.input.dtype());

  const Layer made = recipe->geometry ? conv2d(context, std::move(options), *recipe->geometry)
                                      : linear(context, std::move(options));
  layer = made;
  own_shape = made.output_shape(own_input.shape());
  shape = ops::permuted(own_shape, recipe->output_order);
  if (const std::string_view caveat =
          layer_caveat(made.options(), recipe->geometry, own_input.shape());
      !caveat.empty()) {
    notes.emplace_back(caveat);
  }
  if (!is_whole) {
    return;
  }
  accumulators = ops::permuted(made.accumulate(context, own_input), recipe->output_order);
  if (requantizes) {
    codes = ops::permuted(in_dtype(made.run(context, own_input), recipe->layer.output.dtype()),
                          recipe->output_order);
  }
}

void LayerRun::State::note_other_engines() const {
  if (!codes || saturates || rule.name != recipe->framework || rule.name == "onnxruntime") {
    return;
  }
  Context context;
  using Names = std::vector<std::string_view>;
  const Names others =
      rule.name == "pytorch" ? Names{"x86-vnni", "qnnpack", "onednn"} : Names{"tflite-xnnpack"};
  Names differing;
  for (const std::string_view other : others) {
    try {
      const State theirs(context, recipe, like(other), false);
      if (theirs.codes && theirs.codes->to_vector() != codes->to_vector()) {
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
  if (goes_image_by_image()) {
    const std::size_t outputs = element_count(shape) / shape[0];
    const std::size_t image = flat / outputs;
    Trace trace = on_image(context, image).explain_sum(flat % outputs);
    for (std::optional<std::size_t>& at : trace.input_positions) {
      if (at) {
        *at += image * (recipe->real_input.values.size() / shape[0]);
      }
    }
    return trace;
  }
  return explain_sum(flat);
}

Trace LayerRun::State::explain_sum(std::size_t flat) const {
  Trace trace = layer ? explain_layer(*layer, own_input, own_position(flat)) : Trace{};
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

void LayerRun::State::copy_outputs(std::vector<double>& numbers) const {
  if (codes) {
    explain::widen(codes->codes(), numbers);
  } else if (values) {
    numbers.assign(values->values.begin(), values->values.end());
  } else if (accumulators) {
    explain::widen(accumulators->values, numbers);
  }
}

LayerRun::LayerRun(Context& context, const Model& model, std::string_view layer,
                   const Tensor<double>& input, const RunOptions& options)
    : state_(
          std::make_shared<State>(context, std::make_shared<Recipe>(model, layer, input, options),
                                  options.rule.value_or(rule_of(model)), options.saturate_pairs)) {}

const Rule& LayerRun::rule() const { return state_->rule; }
const Shape& LayerRun::shape() const { return state_->shape; }
const std::optional<QuantizedTensor>& LayerRun::input() const { return state_->input; }
const std::optional<QuantizedTensor>& LayerRun::codes() const { return state_->codes; }
const std::optional<Tensor<float>>& LayerRun::values() const { return state_->values; }
const std::optional<Layer>& LayerRun::layer() const { return state_->layer; }
const std::optional<ConvGeometry>& LayerRun::geometry() const { return state_->recipe->geometry; }

const std::optional<Tensor<std::int32_t>>& LayerRun::accumulators() const {
  return state_->accumulators;
}

const std::vector<std::string>& LayerRun::notes() const {
  std::call_once(state_->compares_engines, [&] { state_->note_other_engines(); });
  return state_->notes;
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
  const auto attempt = [&](const Rule& rule, bool saturate_pairs, std::vector<double>& values) {
    const bool requantizes = state_->recipe->form == LayerForm::requantized;
    const auto run = std::make_shared<State>(context, state_->recipe, rule, saturate_pairs,
                                             !(requantizes && flat));
    run->copy_outputs(values);
    explain::Outcome outcome{run->shape, [run, &context](std::size_t each) {
                               return run->explain(context, each).steps;
                             }};
    if (requantizes && run->layer) {
      const Layer layer = *run->layer;
      outcome.step_offset =
          run->recipe->layer.output.zero_point() - layer.options().output.zero_point();
      if (flat) {
        values = {explain::code_in(outcome.explain(*flat)) + outcome.step_offset};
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
