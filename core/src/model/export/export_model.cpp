#include <algorithm>
#include <array>
#include <zeropoint/model_export.hpp>

#include "io/strings.hpp"
#include "model/export/names.hpp"
#include "model/export/selection.hpp"
#include "model/export/whole_graph.hpp"
#include "model/export/writers.hpp"
#include "runtime/engines.hpp"

namespace zeropoint {
using namespace model::exports;

namespace {

using io::ElementType;

struct Writer {
  ExportFormat format;
  std::string_view extension;
  void (*write)(const Groups&, const Sink&);
  bool has_float16 = true;
  bool has_bfloat16 = false;
};

constexpr std::array<Writer, 9> writers = {{
    {ExportFormat::npz, ".npz", write_npz},
    {ExportFormat::safetensors, ".safetensors", write_safetensors, true, true},
    {ExportFormat::json, ".json", write_json},
    {ExportFormat::csv, ".csv", write_csv},
    {ExportFormat::c_header, ".h", write_c_header, false},
    {ExportFormat::hex, ".hex", write_hex, true, true},
    {ExportFormat::hex, ".mem", write_hex, true, true},
    // These hold a model that runs, and no arrays.
    {ExportFormat::c_program, ".c", nullptr},
    {ExportFormat::onnx, ".onnx", nullptr},
}};

const Writer& writer_of(ExportFormat format) {
  for (const Writer& writer : writers) {
    if (writer.format == format) {
      return writer;
    }
  }
  fail("there is no export format number ", static_cast<int>(format));
}

bool holds(const Writer& writer, ElementType type) {
  return type == ElementType::bfloat16 ? writer.has_bfloat16
                                       : type != ElementType::float16 || writer.has_float16;
}

}  // namespace

ExportFormat export_format_of_file(std::string_view file_name) {
  const std::string lower = io::to_lower(file_name);
  for (const Writer& writer : writers) {
    if (lower.ends_with(writer.extension)) {
      return writer.format;
    }
  }
  fail("the file name \"", file_name, "\" names no export format; it must end in one of ",
       join(writers, [](const Writer& writer) { return writer.extension; }));
}

void set_like(ExportOptions& options, std::string_view name) {
  const auto has_name = [&](const Rule& rule) { return rule.name == name; };
  const std::vector<std::string_view> all = engines();
  const bool is_engine = std::find(all.begin(), all.end(), name) != all.end();
  const bool is_rule = std::any_of(rules().begin(), rules().end(), has_name);
  const bool is_fused = options.run.rule.value_or(default_rule()).fused;
  Rule rule = is_rule || !is_engine ? like(name) : runtime::engine_named(name).int8.rules.rule;
  rule.fused = is_fused;
  options.run.rule = rule;
  options.engine = is_engine ? name : "";
}

ExportReport export_model(Context& context, const Model& model, const ExportOptions& options,
                          const Sink& write) {
  const Writer& writer = writer_of(options.format);
  model.check_described();
  if (writer.write == nullptr) {
    return export_program(context, model, options, write);
  }
  ExportReport report;
  const Groups chain = chain_for(context, model, options, report);
  ExportOptions for_layers = options;
  if (takes_input_as_the_models(model, options)) {
    for_layers.input.reset();
  }
  Groups groups = select_groups(context, model, for_layers, chain, report.notes);
  make_names_fit(groups, options.format, report.notes);
  for (Group& group : groups) {
    for (Array& array : group.arrays) {
      if (!holds(writer, array.type)) {
        array = as_float32(array);
      }
      report.arrays.push_back(
          {group.name + array.suffix, std::string(io::traits_of(array.type).name), array.shape});
    }
  }
  writer.write(groups, write);
  return report;
}

ExportReport export_model_file(Context& context, const Model& model, const std::string& path,
                               ExportOptions options) {
  options.format = export_format_of_file(path);
  ExportReport report;
  write_file(path,
             [&](const Sink& write) { report = export_model(context, model, options, write); });
  return report;
}

}  // namespace zeropoint
