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
enum class ExportFormat : std::uint8_t {
  npz,
  safetensors,
  json,
  csv,
  c_header,
  hex,
  c_program,
  onnx
};

/// The format that a file name's extension stands for: .npz, .safetensors, .json, .csv, .h, and
/// .hex or .mem; .c and .onnx.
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
  /// The golden vectors' input: one Linear's or Conv2d's if that is all there is, or if it is
  /// named, and else the model's. Unset means one drawn from `seed`.
  std::optional<Tensor<double>> input = {};
  std::uint32_t seed = 0;
  /// The model's inputs, where they are several or have types of their own.
  std::vector<AnyTensor> inputs = {};
  /// For the run through the whole model. Empty means the engine of the rule's name.
  std::string engine = {};
  /// As in SessionOptions.
  std::string order = {};
  /// Rescales each 8-bit Linear and Conv2d of that run in integers, with multipliers of this many
  /// bits besides their sign, and reports what that changes.
  std::optional<int> multiplier_bits = {};
};

/// Sets the rule, or the engine, from one name that may be either's.
void set_like(ExportOptions& options, std::string_view name);

/// What rescaling in integers changes in one layer's output.
struct PortCost {
  std::string layer = {};
  std::size_t outputs = 0;
  /// The codes that differ on the exact input. Unset for a layer that is not rescaled anew.
  std::optional<std::size_t> differing_alone = {};
  /// Those that differ with all the layers before it ported too, and the most that one does.
  std::size_t differing_in_chain = 0;
  double largest_difference = 0;
};

/// How far one output of an ONNX export is from the model's own, under ONNX Runtime's arithmetic.
struct OutputMove {
  std::string name = {};
  std::size_t outputs = 0;
  std::size_t differing = 0;
  /// As a real value, and where the output comes from codes in their steps.
  double largest = 0;
  std::optional<double> largest_in_steps = {};
};

/// What an export wrote.
struct ExportReport {
  /// The arrays that were written, in order.
  std::vector<ModelTensor> arrays;
  /// What was left out or approximated, one sentence each.
  std::vector<std::string> notes;
  /// That of the run through the whole model. Empty if there was none.
  std::string engine = {};
  std::vector<PortCost> port_costs = {};
  std::vector<OutputMove> output_moves = {};
};

/// Writes one file, an array at a time. docs/export.md lists the arrays and describes the formats.
ExportReport export_model(Context& context, const Model& model, const ExportOptions& options,
                          const Sink& write);

/// The same through write_file, in the format of the path's extension.
ExportReport export_model_file(Context& context, const Model& model, const std::string& path,
                               ExportOptions options = {});

}  // namespace zeropoint
