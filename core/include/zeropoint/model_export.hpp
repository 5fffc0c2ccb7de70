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

enum class ExportFormat : std::uint8_t { npz, safetensors, json, csv, c_header, hex };

/// The format that a file name's extension stands for: .npz, .safetensors, .json, .csv, .h, and
/// .hex or .mem.
ExportFormat export_format_of_file(std::string_view file_name);

struct ExportOptions {
  ExportFormat format = ExportFormat::npz;
  /// Empty means every layer, and every tensor that belongs to none.
  std::string layer = {};
  /// Real values in place of the weights' codes.
  bool dequantize = false;
  /// The rule, and what the file lacks. With an input scale come constants and golden vectors.
  RunOptions run = {};
  /// The golden vectors' input, for one layer. Unset means one drawn from `seed`.
  std::optional<Tensor<double>> input = {};
  std::uint32_t seed = 0;
};

struct ExportReport {
  /// The arrays that were written, in order.
  std::vector<ModelTensor> arrays;
  /// What was left out or approximated, one sentence each.
  std::vector<std::string> notes;
};

ExportReport export_model(Context& context, const Model& model, const ExportOptions& options,
                          const Sink& write);

}  // namespace zeropoint
