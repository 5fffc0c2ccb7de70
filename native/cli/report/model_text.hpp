#pragma once

#include <span>
#include <string>

#include "report/report.hpp"

namespace zeropoint::cli {

// Each gives whole sections of a report.
std::string format_model(const Model& model, const ModelSelection& selection);
std::string format_audit(const Audit& audit);
std::string format_changes(std::span<const Change> changes);

}  // namespace zeropoint::cli
