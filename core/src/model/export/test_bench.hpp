#pragma once

// A rule's constants and golden vectors for one layer.

#include <string>
#include <vector>
#include <zeropoint/model_export.hpp>

#include "model/export/arrays.hpp"

namespace zeropoint::model::exports {

/// The layer's stored arrays and its test bench. `layer` has the options applied. With `is_alone`
/// the input has the size that the file records; otherwise it is kept small.
Group group_with_test_bench(Context& context, const Model& model, ModelLayer layer,
                            const ExportOptions& options, bool is_alone,
                            std::vector<std::string>& notes);

/// The stored arrays and the constants alone, for a layer whose scales are known but which cannot
/// run, for want of its input's zero point, its stride or its padding.
Group group_with_constants(Context& context, const Model& model, const ModelLayer& layer,
                           ExportOptions options);

}  // namespace zeropoint::model::exports
