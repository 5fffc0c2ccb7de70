#include "report/json_values.hpp"
#include "report/model_json.hpp"
#include "report/report.hpp"

namespace zeropoint::cli {
namespace {

Json quantity_json(const Quantity& quantity) {
  const auto number = quantity.precision == Precision::integer ? whole : real;
  return {{"symbol", quantity.symbol}, {"value", number(quantity.value)}, {"text", quantity.text}};
}

Json step_json(const Step& step) {
  return {{"id", step.id},
          {"title", step.title},
          {"formula", step.formula},
          {"worked", step.worked},
          {"operands", list_json(step.operands, quantity_json)},
          {"result", quantity_json(step.result)},
          {"explanation", step.explanation},
          {"event", step.event},
          {"note", step.note}};
}

Json term_json(const Term& term) {
  return {{"input", term.input},
          {"weight", term.weight},
          {"product", term.product},
          {"running_sum", term.running_sum}};
}

Json pair_json(const ProductPair& pair) {
  return {{"first", pair.first}, {"exact", pair.exact}, {"kept", pair.kept}};
}

Json element_json(const ElementTrace& element) {
  Json json;
  json["index"] = element.index;
  if (!element.trace.terms.empty()) {
    json["terms"] = list_json(element.trace.terms, term_json);
    json["pairs"] = list_json(element.trace.pairs, pair_json);
  }
  json["steps"] = list_json(element.trace.steps, step_json);
  return json;
}

Json group_json(const GroupSteps& group) {
  return {{"group", group.group}, {"steps", list_json(group.steps, step_json)}};
}

Json error_json(const ErrorStatistics& error) {
  return {
      {"max_abs", real(error.max_abs)}, {"rms", real(error.rms)}, {"sqnr_db", real(error.sqnr_db)}};
}

Json variant_json(const Variant& variant) {
  Json json = {{"like", variant.like}, {"saturate_pairs", variant.saturate_pairs}};
  if (variant.unfused) {
    json["unfused"] = true;
  }
  return json;
}

Json slip_json(const Slip& slip) {
  return {{"id", slip.id}, {"formula", slip.formula}, {"explanation", slip.explanation}};
}

Json refusal_json(const Refusal& refusal) {
  return {{"like", refusal.like}, {"reason", refusal.reason}};
}

Json closest_json(const Closest& closest) {
  Json json = variant_json(closest.variant);
  json["differing"] = closest.differing;
  json["index"] = closest.index;
  json["computed"] = whole(closest.computed);
  json["expected"] = whole(closest.expected);
  json["steps"] = list_json(closest.steps, step_json);
  json["parting_step"] = closest.parting_step;
  json["explanation"] = closest.explanation;
  return json;
}

Json codes_json(const Shape& shape, ConstCodeSpan codes) {
  return nested(shape, [&](std::size_t flat) { return Json(codes[flat]); });
}

class JsonReport final : public Report {
 public:
  void note(const std::string& text) override { notes_.push_back(text); }

  void rule(const Rule& rule) override {
    field("like") = rule.name;
    if (!rule.fused) {
      field("unfused") = true;
    }
  }

  void name(std::string_view key, std::string_view value) override { field(key) = value; }

  void names(std::string_view key, std::span<const std::string_view> values) override {
    field(key) = list_json(values, [](std::string_view value) { return Json(value); });
  }

  void flag(std::string_view key, bool value) override { field(key) = value; }

  void shape(const Shape& shape) override { field("shape") = shape; }

  void params(const Params& params, const Shape& shape) override {
    root_.update(params_json(params, shape));
  }

  void operand(std::string_view key, const Params& params) override {
    field(key) = params_json(params, {});
  }

  void values(std::string_view key, const Tensor<float>& tensor) override {
    field(key) = nested(tensor.shape, [&](std::size_t flat) {
      return real(static_cast<double>(tensor.values[flat]));
    });
  }

  void integers(std::string_view key, const Shape& shape, ConstCodeSpan codes) override {
    field(key) = codes_json(shape, codes);
  }

  void error(const ErrorStatistics& error) override { field("error") = error_json(error); }

  void layers(const QuantizedNetwork& network, std::span<const LayerReport> layers) override {
    Json list = Json::array();
    for (const LayerReport& layer : layers) {
      Json json = {{"kind", name_of(layer.kind)}};
      if (has_weights(layer.kind)) {
        const QuantizedTensor& weight = network.layer(list.size()).options().weight;
        json["weight"] = params_json(weight.params(), weight.shape());
        json["weight"]["codes"] = codes_json(weight.shape(), weight.codes());
      }
      json["output"] = params_json(layer.output.params(), layer.output.shape());
      json["output"]["shape"] = layer.output.shape();
      json["error"] = error_json(layer.error);
      list.push_back(std::move(json));
    }
    field("layers") = std::move(list);
  }

  void calibration(std::span<const GroupSteps> groups, bool /*per_tensor*/) override {
    field("calibration") = list_json(groups, group_json);
  }

  void steps(std::span<const ElementTrace> elements) override {
    field("steps") = list_json(elements, element_json);
  }

  void diagnosis(const Diagnosis& diagnosis) override {
    field("matches") = list_json(diagnosis.matches, variant_json);
    field("slips") = list_json(diagnosis.slips, slip_json);
    field("closest") = diagnosis.closest ? closest_json(*diagnosis.closest) : Json(nullptr);
    field("refusals") = list_json(diagnosis.refusals, refusal_json);
    field("summary") = diagnosis.summary;
  }

  void model(const Model& model, const ModelSelection& selection) override {
    root_.update(model_json(model, selection));
  }

  void audit(const Audit& audit) override { root_.update(audit_json(audit)); }

  void changes(std::span<const Change> changes) override { root_.update(changes_json(changes)); }

  /// A line for each field, which is easy on the eye without spreading a tensor over pages.
  std::string text() const override {
    std::string text = "{\n";
    for (const auto& member : root_.items()) {
      text += "  \"" + member.key() + "\": " + dump(member.value()) + ",\n";
    }
    return text + "  \"notes\": " + dump(notes_) + "\n}\n";
  }

 private:
  /// A note may quote a file name, which need not be UTF-8.
  static std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  Json& field(std::string_view key) { return root_[std::string(key)]; }

  Json root_ = Json::object();
  Json notes_ = Json::array();
};

}  // namespace

std::unique_ptr<Report> make_json_report() { return std::make_unique<JsonReport>(); }

}  // namespace zeropoint::cli
