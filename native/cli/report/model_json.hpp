#pragma once

#include <span>

#include "report/json_values.hpp"
#include "report/report.hpp"

namespace zeropoint::cli {

// Each gives fields of the report's top level.
Json model_json(const Model& model, const ModelSelection& selection);
Json audit_json(const Audit& audit);
Json changes_json(std::span<const Change> changes);

}  // namespace zeropoint::cli
