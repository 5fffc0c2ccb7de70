#pragma once

#include <zeropoint/model_export.hpp>

namespace zeropoint::model::exports {

/// Padding can make any input give a vast output.
bool has_room_for_golden_run(const Model& model, const ModelLayer& layer,
                             const RunOptions& options);

/// Runs a layer on the input of `options`, or else on one that is drawn so as to test it well, with
/// rows or images enough for `least_outputs`.
LayerRun golden_run(Context& context, const Model& model, const ModelLayer& layer,
                    const ExportOptions& options, bool is_alone, std::size_t least_outputs = 0);

}  // namespace zeropoint::model::exports
