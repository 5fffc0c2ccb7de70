#pragma once

// A command is plain data and one function, so only command_line.cpp knows the argument parser.

#include <cstdint>
#include <string_view>
#include <vector>

namespace zeropoint::cli {

class Invocation;

struct Option {
  /// "--scale", or "TENSOR" for a positional argument. A positional one is always required.
  std::string_view name;
  /// What the value is called in the help. An option without one is a flag.
  std::string_view value;
  std::string_view help;
  std::string_view short_name = {};
  /// It may be given many times.
  bool repeats = false;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

/// What --output saves.
enum class Saves : std::uint8_t {
  tensor,
  json_report,
  own_file,  ///< the command writes it itself
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> positionals = {};
  std::vector<OptionGroup> groups = {};
  /// Shown after the options in the help.
  std::string_view details = {};
  /// Whole command lines, without the program's name.
  std::vector<std::string_view> examples = {};
  void (*run)(Invocation&) = nullptr;
  Saves saves = Saves::tensor;
};

// Each is defined in the file of its name under commands/, and listed in main.cpp.
Command quantize_command();
Command dequantize_command();
Command formats_command();
Command calibrate_command();
Command multiply_command();
Command convert_command();
Command matmul_command();
Command requantize_command();
Command linear_command();
Command conv2d_command();
Command network_command();
Command inspect_command();
Command run_command();
Command op_command();
Command layer_command();
Command audit_command();
Command edit_command();
Command faults_command();
Command export_command();
Command quantize_model_command();
Command kernels_command();

}  // namespace zeropoint::cli
