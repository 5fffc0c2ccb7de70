#pragma once

#include <string>
#include <vector>
#include <zeropoint/model_export.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// The arrays that `options` ask for, layers first. It notes what it leaves out.
Groups select_groups(Context& context, const Model& model, const ExportOptions& options,
                     std::vector<std::string>& notes);

}  // namespace zeropoint::model::exports
