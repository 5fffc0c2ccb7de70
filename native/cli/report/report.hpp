#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/campaign.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/explain.hpp>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_export.hpp>
#include <zeropoint/model_quantize.hpp>
#include <zeropoint/network.hpp>
#include <zeropoint/statistics.hpp>

namespace zeropoint::cli {

/// The way to one element of a result.
struct ElementTrace {
  std::vector<std::size_t> index;
  Trace trace;
};

/// The way to one group's scale and zero point.
struct GroupSteps {
  std::size_t group = 0;
  Steps steps;
};

/// The part of a model that is to be shown.
struct ModelSelection {
  /// For each of the model's tensors, whether it is the weight or the bias of one of `layers`.
  std::vector<bool> tensors_in_layers(const Model& model) const {
    std::vector<bool> is_in_a_layer(model.description().tensors.size());
    for (const ModelLayer* layer : layers) {
      for (const std::optional<std::size_t>& tensor : {layer->weight, layer->bias}) {
        if (tensor) {
          is_in_a_layer[*tensor] = true;
        }
      }
    }
    return is_in_a_layer;
  }

  std::vector<const ModelLayer*> layers = {};
  /// Positions among the model's tensors.
  std::vector<std::size_t> tensors = {};
  bool with_data = false;
};

/// What a command has found. Commands say each thing once; one implementation lays it out for
/// people and another as JSON. A key such as "zero_point" is both the field and the label.
class Report {
 public:
  Report() = default;
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  virtual ~Report() = default;

  virtual void note(const std::string& text) = 0;
  virtual void rule(const Rule& rule) = 0;
  virtual void name(std::string_view key, std::string_view value) = 0;
  virtual void names(std::string_view key, std::span<const std::string_view> values) = 0;
  virtual void flag(std::string_view key, bool value) = 0;
  virtual void shape(const Shape& shape) = 0;

  /// The parameters of a tensor of this shape.
  virtual void params(const Params& params, const Shape& shape) = 0;
  /// The parameters of an operand, such as "input" or "weight", kept apart from the result's.
  virtual void operand(std::string_view key, const Params& params) = 0;

  virtual void values(std::string_view key, const Tensor<float>& tensor) = 0;
  virtual void integers(std::string_view key, const Shape& shape, ConstCodeSpan codes) = 0;
  virtual void error(const ErrorStatistics& error) = 0;
  virtual void layers(const QuantizedNetwork& network, std::span<const LayerReport> layers) = 0;

  virtual void calibration(std::span<const GroupSteps> groups, bool per_tensor) = 0;
  virtual void steps(std::span<const ElementTrace> elements) = 0;
  virtual void diagnosis(const Diagnosis& diagnosis) = 0;

  virtual void formats(std::span<const NumberFormat> formats) = 0;
  virtual void ranking(std::span<const FormatScore> ranking) = 0;
  virtual void model(const Model& model, const ModelSelection& selection) = 0;
  virtual void graph(const Graph& graph) = 0;
  virtual void run(const RunResult& run) = 0;
  /// Repeats a run's one output where other commands have their result.
  virtual void sole_output(const AnyTensor& output) = 0;
  virtual void comparison(const DumpComparison& comparison) = 0;
  virtual void audit(const Audit& audit) = 0;
  virtual void campaign(const CampaignReport& report) = 0;
  /// What an export measured, beside its arrays.
  virtual void costs(const ExportReport& report) = 0;
  virtual void layer_errors(const QuantizeModelReport& report) = 0;
  virtual void changes(std::span<const Change> changes) = 0;

  /// Everything so far, ready to print.
  virtual std::string text() const = 0;
};

std::unique_ptr<Report> make_text_report();
std::unique_ptr<Report> make_json_report();

}  // namespace zeropoint::cli
