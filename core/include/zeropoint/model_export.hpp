#pragma once

// zeropoint::formats: a model's integers, for other tools and for hardware.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/model.hpp>
#include <zeropoint/model_run.hpp>

namespace zeropoint {

/// The formats of docs/export.md.
enum class ExportFormat : std::uint8_t { npz, safetensors, json, csv, c_header, hex };

/// The format that a file name's extension stands for: .npz, .safetensors, .json, .csv, .h, and
/// .hex or .mem.
ExportFormat export_format_of_file(std::string_view file_name);

/// What to export, and how.
struct ExportOptions {
  ExportFormat format = ExportFormat::npz;
  /// A layer or a tensor. Empty means every layer, and every tensor that belongs to none.
  std::string layer = {};
  /// What the arrays of that one are named after, in place of its own name.
  std::string rename = {};
  /// Writes this array alone: "fc.weight", or "weight" beside `layer`.
  std::string array = {};
  /// Real values in place of codes. Constants and golden vectors are then left out.
  bool dequantize = false;
  /// Leaves out constants and golden vectors.
  bool plain = false;
  /// The rule, and what the file lacks. With an input scale come constants and golden vectors.
  /// All but `rule` and `saturate_pairs` describe one layer, and need `layer` if there are several.
  RunOptions run = {};
  /// The golden vectors' input, for one layer. Unset means one drawn from `seed`.
  std::optional<Tensor<double>> input = {};
  std::uint32_t seed = 0;
};

/// What an export wrote.
struct ExportReport {
  /// The arrays that were written, in order.
  std::vector<ModelTensor> arrays;
  /// What was left out or approximated, one sentence each.
  std::vector<std::string> notes;
};

/// Writes one file, an array at a time. docs/export.md lists the arrays and describes the formats.
ExportReport export_model(Context& context, const Model& model, const ExportOptions& options,
                          const Sink& write);

/// The same through write_file, in the format of the path's extension.
ExportReport export_model_file(Context& context, const Model& model, const std::string& path,
                               ExportOptions options = {});

}  // namespace zeropoint
