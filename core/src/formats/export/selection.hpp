#pragma once

#include <string>
#include <vector>
#include <zeropoint/model_export.hpp>

#include "arrays.hpp"

namespace zeropoint::formats {

/// The arrays that `options` ask for, layers first. It notes what it leaves out.
Groups select_groups(Context& context, const Model& model, const ExportOptions& options,
                     std::vector<std::string>& notes);

}  // namespace zeropoint::formats
