#include "to_js.hpp"

#include <array>

namespace zeropoint::js {
namespace {

val closest_to_js(const Closest& closest) {
  val object = to_js(closest.variant);
  object.set("differing", closest.differing);
  object.set("index", closest.index);
  object.set("computed", closest.computed);
  object.set("expected", closest.expected);
  object.set("steps", list_of(closest.steps));
  object.set("partingStep", closest.parting_step);
  object.set("explanation", closest.explanation);
  return object;
}

}  // namespace

val to_js(std::string_view text) { return val(std::string(text)); }

val to_js(ConstCodeSpan codes) {
  return codes.visit(
      [&](const auto* first) { return typed_array(std::span(first, codes.size())); });
}

val to_js(const Params& params) {
  const std::optional<int> axis = params.axis();
  val object = val::object();
  object.set("dtype", to_js(name_of(params.dtype())));
  object.set("scale", axis ? plain_array(params.scales()) : val(params.scale()));
  object.set("zeroPoint", axis ? plain_array(params.zero_points()) : val(params.zero_point()));
  object.set("axis", axis ? val(*axis) : val::null());
  object.set("blockSize", params.block_size());
  object.set("floatZeroPoint", params.has_float_zero_point());
  object.set("quantMin", params.quant_range().min);
  object.set("quantMax", params.quant_range().max);
  object.set("clampMin", params.clamp_range().min);
  object.set("clampMax", params.clamp_range().max);
  return object;
}

val to_js(const QuantizedTensor& tensor) {
  val object = to_js(tensor.params());
  object.set("shape", plain_array(tensor.shape()));
  object.set("codes", to_js(tensor.codes()));
  return object;
}

val to_js(const Quantity& quantity) {
  constexpr std::array<std::string_view, 3> kPrecisions = {"integer", "float32", "float64"};
  val object = val::object();
  object.set("symbol", quantity.symbol);
  object.set("value", quantity.value);
  object.set("precision", to_js(kPrecisions.at(static_cast<std::size_t>(quantity.precision))));
  object.set("text", quantity.text);
  return object;
}

val to_js(const Step& step) {
  val object = val::object();
  object.set("id", step.id);
  object.set("title", step.title);
  object.set("formula", step.formula);
  object.set("worked", step.worked);
  object.set("operands", list_of(step.operands));
  object.set("result", to_js(step.result));
  object.set("explanation", step.explanation);
  object.set("event", step.event);
  object.set("note", step.note);
  return object;
}

// There is a term for each k, so terms and pairs cross as rows of numbers; src/traces.ts names
// them.
val to_js(const Trace& trace) {
  std::vector<double> terms;
  for (const Term& term : trace.terms) {
    terms.insert(terms.end(),
                 {static_cast<double>(term.input), static_cast<double>(term.weight),
                  static_cast<double>(term.product), static_cast<double>(term.running_sum)});
  }
  std::vector<std::int32_t> pairs;
  for (const ProductPair& pair : trace.pairs) {
    pairs.insert(pairs.end(), {static_cast<std::int32_t>(pair.first), pair.exact, pair.kept});
  }
  val object = val::object();
  object.set("terms", typed_array(terms));
  object.set("pairs", typed_array(pairs));
  object.set("steps", list_of(trace.steps));
  return object;
}

val to_js(const Variant& variant) {
  val object = val::object();
  object.set("like", variant.like);
  object.set("saturatePairs", variant.saturate_pairs);
  object.set("unfused", variant.unfused);
  return object;
}

val to_js(const Slip& slip) {
  val object = val::object();
  object.set("id", slip.id);
  object.set("formula", slip.formula);
  object.set("explanation", slip.explanation);
  return object;
}

val to_js(const SlipResult& result) {
  val object = to_js(result.slip);
  object.set("code", result.code);
  return object;
}

val to_js(const Refusal& refusal) {
  val object = val::object();
  object.set("like", refusal.like);
  object.set("reason", refusal.reason);
  return object;
}

val to_js(const Diagnosis& diagnosis) {
  val object = val::object();
  object.set("matches", list_of(diagnosis.matches));
  object.set("slips", list_of(diagnosis.slips));
  object.set("closest", diagnosis.closest ? closest_to_js(*diagnosis.closest) : val::null());
  object.set("refusals", list_of(diagnosis.refusals));
  object.set("summary", diagnosis.summary);
  return object;
}

val to_js(const ErrorStatistics& statistics) {
  val object = val::object();
  object.set("maxAbs", statistics.max_abs);
  object.set("rms", statistics.rms);
  object.set("sqnrDb", statistics.sqnr_db);
  return object;
}

val to_js(const LayerReport& report) {
  val object = val::object();
  object.set("kind", to_js(name_of(report.kind)));
  object.set("output", to_js(report.output));
  object.set("error", to_js(report.error));
  return object;
}

val to_js(const Rule& rule) {
  val object = val::object();
  object.set("name", to_js(rule.name));
  object.set("title", to_js(rule.title));
  return object;
}

}  // namespace zeropoint::js
