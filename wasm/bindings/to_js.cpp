#include "to_js.hpp"

#include <array>

namespace zeropoint::js {
namespace {

val closest_to_js(const Closest& closest) {
  val object = to_js(closest.variant);
  object.set(key("differing"), closest.differing);
  object.set(key("index"), closest.index);
  object.set(key("computed"), closest.computed);
  object.set(key("expected"), closest.expected);
  object.set(key("steps"), list_of(closest.steps));
  object.set(key("partingStep"), closest.parting_step);
  object.set(key("explanation"), closest.explanation);
  return object;
}

}  // namespace

val copy_out(const val& view, const val& out) {
  if (out.isUndefined()) {
    return view.call<val>("slice");
  }
  const val type = view[key("constructor")];
  const auto length = view[key("length")].as<std::size_t>();
  if (!out.instanceof(type) || out[key("length")].as<std::size_t>() != length) {
    throw Error("the option out does not fit the result, which is " +
                type[key("name")].as<std::string>() + " of length " + std::to_string(length));
  }
  out.call<void>("set", view);
  return out;
}

val to_js(std::string_view text) { return val(std::string(text)); }

val to_js(const Params& params) {
  const std::optional<int> axis = params.axis();
  val object = val::object();
  object.set(key("dtype"), to_js(name_of(params.dtype())));
  object.set(key("scale"), axis ? plain_array(params.scales()) : val(params.scale()));
  object.set(key("zeroPoint"), axis ? plain_array(params.zero_points()) : val(params.zero_point()));
  object.set(key("axis"), axis ? val(*axis) : val::null());
  object.set(key("blockSize"), params.block_size());
  object.set(key("floatZeroPoint"), params.has_float_zero_point());
  object.set(key("quantMin"), params.quant_range().min);
  object.set(key("quantMax"), params.quant_range().max);
  object.set(key("clampMin"), params.clamp_range().min);
  object.set(key("clampMax"), params.clamp_range().max);
  return object;
}

val to_js(const QuantizedTensor& tensor, const val& out) {
  val object = to_js(tensor.params());
  object.set(key("shape"), plain_array(tensor.shape()));
  object.set(key("codes"), tensor.codes().visit([&](const auto* first) {
    return typed_array(std::span(first, tensor.size()), out);
  }));
  return object;
}

val to_js(const Quantity& quantity) {
  constexpr std::array<std::string_view, 3> kPrecisions = {"integer", "float32", "float64"};
  val object = val::object();
  object.set(key("symbol"), quantity.symbol);
  object.set(key("value"), quantity.value);
  object.set(key("precision"), to_js(kPrecisions.at(static_cast<std::size_t>(quantity.precision))));
  object.set(key("text"), quantity.text);
  return object;
}

val to_js(const Step& step) {
  val object = val::object();
  object.set(key("id"), step.id);
  object.set(key("title"), step.title);
  object.set(key("formula"), step.formula);
  object.set(key("worked"), step.worked);
  object.set(key("operands"), list_of(step.operands));
  object.set(key("result"), to_js(step.result));
  object.set(key("explanation"), step.explanation);
  object.set(key("event"), step.event);
  object.set(key("note"), step.note);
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
  object.set(key("terms"), typed_array(terms));
  object.set(key("pairs"), typed_array(pairs));
  object.set(key("steps"), list_of(trace.steps));
  return object;
}

val to_js(const Variant& variant) {
  val object = val::object();
  object.set(key("like"), variant.like);
  object.set(key("saturatePairs"), variant.saturate_pairs);
  object.set(key("unfused"), variant.unfused);
  return object;
}

val to_js(const Slip& slip) {
  val object = val::object();
  object.set(key("id"), slip.id);
  object.set(key("formula"), slip.formula);
  object.set(key("explanation"), slip.explanation);
  return object;
}

val to_js(const SlipResult& result) {
  val object = to_js(result.slip);
  object.set(key("code"), result.code);
  return object;
}

val to_js(const Refusal& refusal) {
  val object = val::object();
  object.set(key("like"), refusal.like);
  object.set(key("reason"), refusal.reason);
  return object;
}

val to_js(const Diagnosis& diagnosis) {
  val object = val::object();
  object.set(key("matches"), list_of(diagnosis.matches));
  object.set(key("slips"), list_of(diagnosis.slips));
  object.set(key("closest"), diagnosis.closest ? closest_to_js(*diagnosis.closest) : val::null());
  object.set(key("refusals"), list_of(diagnosis.refusals));
  object.set(key("summary"), diagnosis.summary);
  return object;
}

val to_js(const ErrorStatistics& statistics) {
  val object = val::object();
  object.set(key("maxAbs"), statistics.max_abs);
  object.set(key("rms"), statistics.rms);
  object.set(key("sqnrDb"), statistics.sqnr_db);
  object.set(key("leftOut"), statistics.left_out);
  return object;
}

val to_js(const LayerReport& report) {
  val object = val::object();
  object.set(key("kind"), to_js(name_of(report.kind)));
  object.set(key("output"), to_js(report.output));
  object.set(key("error"), to_js(report.error));
  return object;
}

val to_js(const Rule& rule) {
  val object = val::object();
  object.set(key("name"), to_js(rule.name));
  object.set(key("title"), to_js(rule.title));
  object.set(key("variationOf"), to_js(rule.variation_of));
  return object;
}

}  // namespace zeropoint::js
