#pragma once

// What the commands on model files share.

#include <zeropoint/model_run.hpp>

#include "command.hpp"
#include "invocation.hpp"

namespace zeropoint::cli {

inline constexpr Option model_argument = {
    "MODEL", "",
    "A PyTorch, TorchScript, .pt2, ONNX, TFLite, GGUF, safetensors, .npy or .npz file"};

/// Opens the positional argument MODEL, and passes the reader's notes on.
Model open_model_argument(Invocation& invocation);

/// What open_model_argument() also reads, for a command that takes low-bit checkpoints.
OptionGroup packing_options();

/// --like and --unfused, where the default is the file's own framework.
OptionGroup model_rule_options();

/// What a file may lack, or the user may override.
OptionGroup run_options();

/// Reads the options of both groups.
RunOptions read_run_options(Arguments& arguments, const Model& model);

/// Throws, naming the options, if the layer needs what neither the file nor `options` has.
void ask_for_missing(const Model& model, const ModelLayer& layer, const RunOptions& options);

/// Throws if a file that is to be written is one of those that are read, or has no folder. Long
/// work checks that first.
void check_writable(const Arguments& arguments, const Arguments::Given& target,
                    std::initializer_list<std::string_view> read);

}  // namespace zeropoint::cli
