#include "report/report.hpp"
#include "report/to_json.hpp"

namespace zeropoint::cli {
namespace {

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
    field(key) = to_json(values);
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

  void error(const ErrorStatistics& error) override { field("error") = to_json(error); }

  void layers(const QuantizedNetwork& network, std::span<const LayerReport> layers) override {
    Json list = Json::array();
    for (const LayerReport& layer : layers) {
      Json json = to_json(layer);
      if (has_weights(layer.kind)) {
        const QuantizedTensor& weight = network.layer(list.size()).options().weight;
        json["weight"] = params_json(weight.params(), weight.shape());
        json["weight"]["codes"] = codes_json(weight.shape(), weight.codes());
      }
      json["output"] = params_json(layer.output.params(), layer.output.shape());
      json["output"]["shape"] = layer.output.shape();
      list.push_back(std::move(json));
    }
    field("layers") = std::move(list);
  }

  void calibration(std::span<const GroupSteps> groups, bool /*per_tensor*/) override {
    Json& list = field("calibration") = Json::array();
    for (const GroupSteps& group : groups) {
      list.push_back({{"group", group.group}, {"steps", to_json(group.steps)}});
    }
  }

  void steps(std::span<const ElementTrace> elements) override {
    Json& list = field("steps") = Json::array();
    for (const ElementTrace& element : elements) {
      list.emplace_back(Json{{"index", element.index}}).update(to_json(element.trace));
    }
  }

  void diagnosis(const Diagnosis& diagnosis) override { root_.update(to_json(diagnosis)); }

  void formats(std::span<const NumberFormat> formats) override {
    field("formats") = to_json(formats);
  }
  void ranking(std::span<const FormatScore> ranking) override {
    field("ranking") = to_json(ranking);
  }

  void model(const Model& model, const ModelSelection& selection) override {
    root_.update(model_json(model, selection));
  }

  void graph(const Graph& graph) override { field("graph") = to_json(graph); }

  void run(const RunResult& run) override { root_.update(to_json(run)); }

  void sole_output(const AnyTensor& output) override {
    root_.update(to_json(output));
    root_.erase("name");
  }

  void comparison(const DumpComparison& comparison) override { root_.update(to_json(comparison)); }

  void audit(const Audit& audit) override { root_.update(to_json(audit)); }

  void campaign(const CampaignReport& report) override { root_.update(to_json(report)); }

  void costs(const ExportReport& report) override {
    field("port_costs") = to_json(report.port_costs);
    field("output_moves") = to_json(report.output_moves);
  }

  void layer_errors(const QuantizeModelReport& report) override { root_.update(to_json(report)); }

  void changes(std::span<const Change> changes) override { field("changes") = to_json(changes); }

  /// A line for each field, which is easy on the eye without spreading a tensor over pages.
  std::string text() const override {
    std::string text = "{\n";
    for (const auto& member : root_.items()) {
      // A result's own notes are among those of the whole command.
      text += member.key() == "notes"
                  ? ""
                  : "  \"" + member.key() + "\": " + dump(member.value()) + ",\n";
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
