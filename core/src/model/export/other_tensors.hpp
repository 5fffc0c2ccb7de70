#pragma once

#include <string>
#include <vector>
#include <zeropoint/model.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// Adds the tensors that belong to no layer, and notes those that cannot be read.
void add_other_tensors(Groups& groups, const Model& model, bool dequantize,
                       std::vector<std::string>& notes);

}  // namespace zeropoint::model::exports
