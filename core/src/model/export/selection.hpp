#pragma once

#include <string>
#include <vector>
#include <zeropoint/model_export.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// Those of the options that were given and that describe a single layer.
std::vector<std::string> layer_options_of(const ExportOptions& options);

/// Whether it is a Linear or a Conv2d that has golden vectors of its own.
bool runs_on_codes(const ModelLayer& layer);

/// The arrays that `options` ask for: layers first, and `chain` last. It notes what it leaves out.
Groups select_groups(Context& context, const Model& model, const ExportOptions& options,
                     const Groups& chain, std::vector<std::string>& notes);

}  // namespace zeropoint::model::exports
