#include "runtime/engines.hpp"

#include <algorithm>
#include <utility>
#include <vector>
#include <zeropoint/session.hpp>

#include "base/message.hpp"

// docs/operators.md says what was measured.

namespace zeropoint {
namespace runtime {
namespace {

using namespace ops;

Engine litert_reference() {
  const OperatorRules rules{.rule = like("tflite"),
                            .linear = like("tflite-float64"),
                            .has_double_tables = true,
                            .has_dynamic_linear = true};
  Engine engine{
      "litert-reference", "LiteRT's reference kernels", "", "litert", {rules}, {rules}, {rules}};
  engine.uint8.rules.bilinear = BilinearFormula::float32;
  return engine;
}

Engine tflite_micro() {
  const OperatorRules rules{.rule = like("tflite"),
                            .linear = like("tflite"),
                            .has_double_ratios = true,
                            .relu6_keeps_codes = true,
                            .sigmoid = CurveFormula::fixed_point};
  Engine engine{"tflite", "TFLite Micro", "", "litert", litert_reference().uint8, {rules}, {rules}};
  engine.uint8.doubt =
      "the codes are uint8, which Micro has no kernels for, so LiteRT's reference kernels stood in";
  return engine;
}

Engine litert_default() {
  Rule rule = like("tflite-xnnpack");
  rule.quantize = {.scaling = Scaling::reciprocal, .ties = Ties::to_even};
  const OperatorRules delegated{
      .rule = rule,
      .linear = rule,
      .bounds = {Scaling::divide, Ties::to_even, ZeroPointOrder::before_rounding},
      .requantizes_in_vectors = true,
      .misplaces_sparse_windows = true,
      .add = AddFormula::one_shift,
      .mul = ScaleFormula::float32,
      .mean = ScaleFormula::float32,
      .requantize = ScaleFormula::in_256ths,
      .softmax = CurveFormula::float32,
      .sigmoid = CurveFormula::shifted_floats,
      .bilinear = BilinearFormula::in_2048ths};
  // XNNPACK takes no int16, and some of the kernels that do are not the reference's.
  TypeRules int16 = litert_reference().int16;
  int16.unmodelled = "add sub quantize sigmoid tanh";
  return {"litert", "LiteRT's default interpreter", "", "", {delegated}, {delegated}, int16};
}

/// An engine with another rule for its 8-bit layers.
Engine with_layers_of(std::string_view rule_name, Engine engine) {
  const Rule& rule = like(rule_name);
  engine.variation_of = std::exchange(engine.name, rule.name);
  engine.title = rule.title;
  for (TypeRules* type : {&engine.uint8, &engine.int8}) {
    type->rules.rule.layer = type->rules.linear.layer = rule.layer;
    type->unmodelled = "conv_transpose2d";
    type->remark =
        "This rule is that of 8-bit Linear and Conv2d alone; the other operators ran as in "
        "TFLite's reference kernels.";
  }
  return engine;
}

Engine also_named(std::string_view name, Engine engine) {
  engine.variation_of = std::exchange(engine.name, name);
  return engine;
}

}  // namespace

std::span<const Engine> all_engines() {
  static const std::vector<Engine> presets = {
      tflite_micro(),
      litert_reference(),
      litert_default(),
      with_layers_of("tflite-single", tflite_micro()),
      with_layers_of("tflite-float32-product", tflite_micro()),
      with_layers_of("tflite-float64", litert_reference()),
      with_layers_of("tflite-ruy", litert_reference()),
      also_named("tflite-xnnpack", litert_default()),
  };
  return presets;
}

const Engine& default_engine(const Graph& graph) {
  const auto has_constant = [&](std::string_view dtype) {
    return std::any_of(graph.values.begin(), graph.values.end(), [&](const GraphValue& value) {
      return value.tensor && value.dtype == dtype;
    });
  };
  const bool computes_codes =
      std::any_of(graph.values.begin(), graph.values.end(),
                  [](const GraphValue& value) { return !value.tensor && value.scale; });
  // Micro takes neither uint8 weights, nor int8 weights beside real activations.
  const bool is_beyond_micro = has_constant("uint8") || (has_constant("int8") && !computes_codes);
  return engine_named(is_beyond_micro ? "litert-reference" : "tflite");
}

const Engine& engine_named(std::string_view name) {
  for (const Engine& engine : all_engines()) {
    if (engine.name == name) {
      return engine;
    }
  }
  for (const Rule& rule : rules()) {
    if (rule.name == name) {
      fail(rule.title, " runs single layers only; the engines for whole graphs are ",
           join(engines(), [](std::string_view each) { return each; }));
    }
  }
  return find_named(all_engines(), name, "engine");
}

}  // namespace runtime

std::vector<std::string_view> engines() {
  std::vector<std::string_view> names;
  for (const runtime::Engine& engine : runtime::all_engines()) {
    names.push_back(engine.name);
  }
  return names;
}

}  // namespace zeropoint
