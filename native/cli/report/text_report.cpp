#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <zeropoint/numbers.hpp>

#include "report/campaign_text.hpp"
#include "report/error_text.hpp"
#include "report/group_shape.hpp"
#include "report/layout.hpp"
#include "report/model_text.hpp"
#include "report/report.hpp"
#include "report/run_text.hpp"
#include "report/step_text.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

constexpr std::size_t label_width = 16;

/// "zero_point" becomes "Zero point".
std::string label_of(std::string_view key) {
  std::string label(key);
  std::replace(label.begin(), label.end(), '_', ' ');
  label.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(label.front())));
  return label;
}

/// Four digits, for statistics.
std::string format_roughly(double value) {
  std::array<char, 32> digits{};
  static_cast<void>(std::snprintf(digits.data(), digits.size(), "%.4g", value));
  return digits.data();
}

std::string format_range(Range range) {
  return std::to_string(range.min) + " to " + std::to_string(range.max);
}

std::string summarise(const Params& params) {
  return std::string(name_of(params.dtype())) + (params.is_per_tensor() ? "" : " per channel") +
         ", scale " + format_span(params.scales()) + ", zero point " +
         format_span(params.zero_points());
}

class TextReport final : public Report {
 public:
  void note(const std::string& /*text*/) override {}  // standard error has it already

  void rule(const Rule& rule) override {
    fact("Rule", std::string(rule.name) + " (" + std::string(rule.title) + ")" +
                     (rule.fused ? "" : ", without fused multiply-add"));
  }

  void name(std::string_view key, std::string_view value) override {
    fact(label_of(key), printable(value));
  }

  void names(std::string_view key, std::span<const std::string_view> values) override {
    std::string list;
    for (const std::string_view value : values) {
      list += (list.empty() ? "" : ", ") + std::string(value);
    }
    name(key, list);
  }

  void flag(std::string_view key, bool value) override {
    if (value) {
      name(key, "yes");
    }
  }

  void shape(const Shape& shape) override {
    if (!shape.empty()) {
      fact("Shape", format_shape(shape));
    }
  }

  void params(const Params& params, const Shape& shape) override {
    std::string dtype =
        std::string(name_of(params.dtype())) + ", " + format_range(params.clamp_range());
    if (params.quant_range() != params.clamp_range()) {
      dtype += " (calibration aims at " + format_range(params.quant_range()) + ")";
    }
    fact("Dtype", dtype);
    if (const auto axis = params.axis()) {
      const std::size_t block = params.block_size();
      fact("Axis", std::to_string(*axis) +
                       (block == 0 ? ", per channel" : ", in blocks of " + std::to_string(block)));
    }
    const Shape groups = group_shape(params, shape);
    fact("Scale", format_tensor(groups, label_width, [&](std::size_t group) {
           return format_parameter(params.scales()[group]);
         }));
    fact("Zero point", format_tensor(groups, label_width, [&](std::size_t group) {
           return format_parameter(params.zero_points()[group]);
         }));
  }

  void operand(std::string_view key, const Params& params) override {
    name(key, summarise(params));
  }

  void values(std::string_view key, const Tensor<float>& tensor) override {
    tensor_section(key, tensor.shape,
                   [&](std::size_t flat) { return format_number(tensor.values[flat]); });
  }

  void integers(std::string_view key, const Shape& shape, ConstCodeSpan codes) override {
    tensor_section(key, shape, [&](std::size_t flat) { return std::to_string(codes[flat]); });
  }

  void error(const ErrorStatistics& error) override {
    fact("Error", error.max_abs == 0 ? "0"
                                     : "at most " + format_roughly(error.max_abs) + ", RMS " +
                                           format_roughly(error.rms) + ", SQNR " +
                                           format_roughly(error.sqnr_db) + " dB");
  }

  void layers(const QuantizedNetwork& /*network*/, std::span<const LayerReport> layers) override {
    std::vector<Cells> rows = {{"", "layer", "output shape", "output scale", "zero point",
                                "max error", "RMS error", "SQNR dB"}};
    for (const LayerReport& layer : layers) {
      const Params& params = layer.output.params();
      rows.push_back({std::to_string(rows.size() - 1), std::string(name_of(layer.kind)),
                      format_shape(layer.output.shape()), format_span(params.scales()),
                      format_span(params.zero_points()), format_roughly(layer.error.max_abs),
                      format_roughly(layer.error.rms), format_roughly(layer.error.sqnr_db)});
    }
    section("Layers, against the float network\n" + format_table(rows, "rllrrrrr"));
  }

  void calibration(std::span<const GroupSteps> groups, bool per_tensor) override {
    for (const GroupSteps& group : groups) {
      const std::string which = per_tensor ? "" : " of group " + std::to_string(group.group);
      section("Choosing the scale and zero point" + which + '\n' + format_steps(group.steps));
    }
  }

  void steps(std::span<const ElementTrace> elements) override {
    for (const ElementTrace& element : elements) {
      const std::string which = element.index.empty() ? "" : " for " + format_shape(element.index);
      section("Steps" + which + '\n' + format_trace(element.trace));
    }
  }

  void diagnosis(const Diagnosis& diagnosis) override { section(format_diagnosis(diagnosis)); }

  void formats(std::span<const NumberFormat> formats) override {
    std::vector<Cells> rows = {{"format", "bits", "block", "", "rules, for --like"}};
    for (const NumberFormat& format : formats) {
      std::string rules;
      for (const FormatRule& rule : format.rules) {
        rules.append(rules.empty() ? "" : ", ").append(rule.name);
      }
      rows.push_back({std::string(format.name), format_number(format.bits_per_value),
                      format.block_size > 0 ? std::to_string(format.block_size) : "",
                      std::string(format.title), rules.empty() ? "(only decoded)" : rules});
    }
    sections_ += format_table(rows, "lrrll");
  }

  void ranking(std::span<const FormatScore> ranking) override {
    std::vector<Cells> rows = {{"format", "bits", "SQNR dB", "RMS error", "max error", ""}};
    for (const FormatScore& each : ranking) {
      rows.push_back({each.format, format_number(each.bits_per_value),
                      format_roughly(each.error.sqnr_db), format_roughly(each.error.rms),
                      format_roughly(each.error.max_abs), each.note});
    }
    section("Formats, from the least error to the greatest\n" + format_table(rows, "lrrrrl"));
  }

  void model(const Model& model, const ModelSelection& selection) override {
    sections_ += format_model(model, selection);
  }

  void graph(const Graph& graph) override { section(format_graph(graph)); }

  void run(const RunResult& run) override {
    fact("Engine", run.like);
    fact("Exact", run.exact ? "yes" : "no");
    for (const AnyTensor& output : run.outputs) {
      outputs_ += '\n' + format_output(output);
    }
    if (run.profile) {
      outputs_ += '\n' + format_profile(*run.profile);
    }
  }

  void sole_output(const AnyTensor& /*output*/) override {}  // run() has shown it

  void comparison(const DumpComparison& comparison) override {
    outputs_.clear();  // they would bury the verdict
    section(format_comparison(comparison));
  }

  void audit(const Audit& audit) override { sections_ += format_audit(audit); }

  void campaign(const CampaignReport& report) override { sections_ += format_campaign(report); }

  void costs(const ExportReport& report) override {
    sections_ += format_port_costs(report.port_costs);
  }

  void layer_errors(const QuantizeModelReport& report) override {
    sections_ += format_layer_errors(report);
  }

  void changes(std::span<const Change> changes) override { sections_ += format_changes(changes); }

  std::string text() const override { return facts_ + outputs_ + sections_; }

 private:
  void fact(std::string_view label, std::string_view value) {
    facts_ += pad_right(label, label_width) + std::string(value) + '\n';
  }

  void section(const std::string& lines) { sections_ += '\n' + lines; }

  void tensor_section(std::string_view key, const Shape& shape,
                      const std::function<std::string(std::size_t)>& element) {
    const std::string hint = is_elided(shape) ? " (shortened; --json prints all)" : "";
    section(label_of(key) + hint + "\n  " + format_tensor(shape, 2, element) + '\n');
  }

  /// One-line facts come first, whenever they were reported.
  std::string facts_;
  std::string outputs_;
  std::string sections_;
};

}  // namespace

std::unique_ptr<Report> make_text_report() { return std::make_unique<TextReport>(); }

}  // namespace zeropoint::cli
