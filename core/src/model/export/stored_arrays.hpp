#pragma once

// The arrays that a file records, as opposed to those that a rule derives from them.

#include <zeropoint/model.hpp>
#include <zeropoint/model_run.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// The layer with the scales, zero points and window that `options` override or supply.
ModelLayer with_options(ModelLayer layer, const RunOptions& options);

/// Both refer to `model`, which must outlive them.
Group layer_group(const Model& model, const ModelLayer& layer, bool dequantize);
Group tensor_group(const Model& model, const ModelTensor& tensor, bool dequantize);

}  // namespace zeropoint::model::exports
