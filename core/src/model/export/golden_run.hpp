#pragma once

#include <zeropoint/model_export.hpp>

namespace zeropoint::model::exports {

/// Runs a layer on the input of `options`, or else on one that is drawn so as to test it well.
LayerRun golden_run(Context& context, const Model& model, const ModelLayer& layer,
                    const ExportOptions& options, bool is_alone);

}  // namespace zeropoint::model::exports
