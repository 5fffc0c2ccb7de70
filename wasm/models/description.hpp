#pragma once

// Builds the plain objects of src/models/types.ts. What a file does not record is null.

#include <zeropoint/model.hpp>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_export.hpp>

#include "to_js.hpp"

namespace zeropoint::js {

val describe(const ModelDescription& description);
val describe(const Change& change);
val describe(const Audit& audit);
val describe(const ExportReport& report);
val describe(const ConvGeometry& geometry);

}  // namespace zeropoint::js
