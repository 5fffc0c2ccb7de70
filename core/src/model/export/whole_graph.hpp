#pragma once

#include "model/export/selection.hpp"

namespace zeropoint::model::exports {

/// The formats that hold a model that runs: C and ONNX.
ExportReport export_program(Context& context, const Model& model, const ExportOptions& options,
                            const Sink& write);

/// Whether ExportOptions::input is the model's, and not one Linear's or Conv2d's.
bool takes_input_as_the_models(const Model& model, const ExportOptions& options);

/// The chain's groups for an export of arrays. Where they cannot be had that is a note, unless the
/// options ask for them.
Groups chain_for(Context& context, const Model& model, ExportOptions options, ExportReport& report);

}  // namespace zeropoint::model::exports
