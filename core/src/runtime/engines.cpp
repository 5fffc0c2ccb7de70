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

constexpr const char* kBeyondTflite =
    "matmul div pow add_scalar mul_scalar hard_sigmoid gelu erf exp log sqrt";

Engine litert_reference() {
  const OperatorRules rules{.rule = like("tflite"),
                            .linear = like("tflite-float64"),
                            .has_double_tables = true,
                            .has_dynamic_linear = true};
  Engine engine{
      "litert-reference",     "LiteRT's reference kernels", "", "litert", {rules, kBeyondTflite},
      {rules, kBeyondTflite}, {rules, kBeyondTflite}};
  engine.uint8.rules.bilinear = BilinearFormula::float32;
  return engine;
}

Engine tflite_micro() {
  const OperatorRules rules{.rule = like("tflite"),
                            .linear = like("tflite"),
                            .has_double_ratios = true,
                            .relu6_keeps_codes = true,
                            .sigmoid = CurveFormula::fixed_point};
  Engine engine{"tflite",
                "TFLite Micro",
                "",
                "litert",
                litert_reference().uint8,
                {rules, kBeyondTflite},
                {rules, kBeyondTflite}};
  engine.uint8.doubt =
      "the codes are uint8, which Micro has no kernels for, so LiteRT's reference kernels stood in";
  return engine;
}

Engine litert_default() {
  const Rule& rule = like("tflite-xnnpack");
  const OperatorRules delegated{
      .rule = rule,
      .linear = rule,
      .bounds = {Scaling::divide, Ties::to_even, ZeroPointOrder::before_rounding},
      .requantizes_in_vectors = true,
      .misplaces_sparse_windows = true,
      .add = AddFormula::one_shift,
      .mul = MulFormula::float32,
      .average = AverageFormula::float_mean,
      .requantize = ScaleFormula::in_256ths,
      .softmax = CurveFormula::float32,
      .sigmoid = CurveFormula::shifted_floats,
      .bilinear = BilinearFormula::in_2048ths};
  // XNNPACK takes no int16, and some of the kernels that do are not the reference's.
  TypeRules int16 = litert_reference().int16;
  int16.unmodelled += " add sub quantize sigmoid tanh";
  return {"litert",
          "LiteRT's default interpreter",
          "",
          "",
          {delegated, kBeyondTflite},
          {delegated, kBeyondTflite},
          int16,
          "which is what Interpreter() runs in Python"};
}

Engine onnx_runtime() {
  const Rule& rule = like("onnxruntime");
  TypeRules bytes{.rules = {.rule = rule,
                            .linear = rule,
                            .bounds = rule.quantize,
                            .has_dynamic_linear = true,
                            .heeds_qdq = true,
                            .add = AddFormula::fused_ratios,
                            .mul = MulFormula::shifted,
                            .average = AverageFormula::reals,
                            .join = JoinFormula::reals,
                            .activation = ActivationFormula::reals,
                            .softmax = CurveFormula::scaled_table,
                            .bilinear = BilinearFormula::float32},
                  .unmodelled = "conv_transpose2d resize_bilinear add_scalar mul_scalar"};
  bytes.rules.pads_negatively = true;
  TypeRules int16 = bytes;
  int16.unmodelled =
      "linear matmul conv2d conv_transpose2d add mul average_pool adaptive_average_pool softmax "
      "resize_bilinear";
  return {.name = rule.name,
          .title = rule.title,
          .uint8 = bytes,
          .int8 = bytes,
          .int16 = int16,
          .habits = {.dtype = "uint8", .layout = "nchw", .weight_dtype = "int8"}};
}

/// ATen's own kernels, around the layers of one of PyTorch's rules.
Engine pytorch(std::string_view rule_name) {
  const Rule& rule = like(rule_name);
  const TypeRules bytes{.rules = {.rule = rule,
                                  .linear = rule,
                                  .bounds = rule.quantize,
                                  .has_dynamic_linear = true,
                                  .saturates_depthwise = rule.layer.rescaling == Rescaling::float32,
                                  .add = AddFormula::reals,
                                  .mul = MulFormula::reciprocal,
                                  .average = AverageFormula::by_layout,
                                  .join = JoinFormula::by_layout,
                                  .activation = ActivationFormula::vector_loop,
                                  .softmax = CurveFormula::reals,
                                  .bilinear = BilinearFormula::float32},
                        .unmodelled = "matmul sub div resize_bilinear"};
  TypeRules int16 = bytes;
  int16.doubt = "the codes are int16, which PyTorch does not have";
  TypeRules int8 = bytes;
  int8.rules.delegates_mul = true;
  const bool is_usual = rule.symmetric_convolution.has_value();
  return {.name = rule.name,
          .title = rule.title,
          .variation_of = rule.variation_of,
          .usual = is_usual ? "" : "x86-vnni",
          .uint8 = bytes,
          .int8 = int8,
          .int16 = int16,
          .why_usual = "which is PyTorch's default on a recent x86 CPU",
          .habits = {"uint8", "nchw", "int8", true}};
}

Engine pytorch_qnnpack() {
  Engine engine = pytorch("qnnpack");
  engine.usual = "";
  OperatorRules& on_uint8 = engine.uint8.rules;
  on_uint8.saturates_depthwise = false;
  on_uint8.scrambles_clamps = true;
  on_uint8.add = AddFormula::one_shift_away;
  on_uint8.average = AverageFormula::one_multiplier;
  on_uint8.activation = ActivationFormula::tables;
  // qint8 goes to XNNPACK, or else to ATen.
  OperatorRules& on_int8 = engine.int8.rules;
  on_int8.saturates_depthwise = false;
  on_int8.rule.sigmoid = SigmoidFormula::by_blocks;
  on_int8.rule.layer = on_int8.rule.qint8_layer.value_or(on_int8.rule.layer);
  on_int8.linear = on_int8.rule;
  on_int8.add = AddFormula::one_shift;
  on_int8.delegates_linear = true;
  return engine;
}

/// What a module that PT2E has converted does before any backend takes it over.
Engine pytorch_decomposed() {
  Engine engine = onnx_runtime();
  const Rule& rule = like("pytorch-decomposed");
  engine.name = rule.name;
  engine.title = "PyTorch's PT2E graph";
  engine.habits = {"int8", "nchw", "int8", true};
  for (TypeRules* type : {&engine.uint8, &engine.int8, &engine.int16}) {
    OperatorRules& rules = type->rules;
    rules.rule = rules.linear = rule;
    rules.bounds = rule.quantize;
    rules.has_dynamic_linear = rules.heeds_qdq = rules.pads_negatively = false;
    rules.computes_in_floats = true;
    type->unmodelled =
        "sigmoid tanh hard_swish hard_sigmoid softmax mean div resize_bilinear add_scalar "
        "mul_scalar";
  }
  return engine;
}

/// An engine with another rule for its 8-bit layers.
Engine with_layers_of(std::string_view rule_name, Engine engine) {
  const Rule& rule = like(rule_name);
  engine.variation_of = std::exchange(engine.name, rule.name);
  engine.title = rule.title;
  for (TypeRules* type : {&engine.uint8, &engine.int8}) {
    type->rules.rule.layer = type->rules.linear.layer = rule.layer;
    type->unmodelled += " conv_transpose2d";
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

const Engine& default_engine(const Graph& graph) {
  if (!graph.framework.empty() && graph.framework != "tflite") {
    return engine_named(graph.framework);
  }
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
      onnx_runtime(),
      also_named("onnxruntime-quantizer", onnx_runtime()),
      pytorch("pytorch"),
      pytorch("fbgemm"),
      pytorch("x86"),
      pytorch("x86-vnni"),
      pytorch_qnnpack(),
      pytorch("onednn"),
      pytorch("fbgemm-2.14"),
      pytorch("onednn-2.14"),
      pytorch("x86-vnni-2.14"),
      pytorch_decomposed(),
  };
  return presets;
}

const Engine& engine_for(const Graph& graph, const SessionOptions& options) {
  const Engine& engine = options.like.empty() ? default_engine(graph) : engine_named(options.like);
  if (options.saturate_pairs && engine.uint8.rules.rule.layer.pairing == Pairing::none) {
    fail("pair saturation does not arise in ", engine.title);
  }
  return engine;
}

const Engine& engine_named(std::string_view name) {
  for (const Engine& engine : all_engines()) {
    if (engine.name == name) {
      return engine;
    }
  }
  for (const Rule& rule : rules()) {
    if (rule.name == name) {
      fail(rule.title, " have no integer layers; the engines for whole graphs are ",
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
