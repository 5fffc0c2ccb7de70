#pragma once

#include "table.hpp"
#include "text.hpp"

namespace zeropoint::formats {

/// Removes title rows, the header and an index column, with a note for each. Whatever might be a
/// mistyped number stays, so that reading it fails.
void remove_labels(const Source& source, Table& table);

}  // namespace zeropoint::formats
