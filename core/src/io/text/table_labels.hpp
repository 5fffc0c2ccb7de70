#pragma once

#include "io/strings.hpp"
#include "io/text/table.hpp"

namespace zeropoint::io::text {

/// Removes title rows, the header and an index column, with a note for each. Whatever might be a
/// mistyped number stays, so that reading it fails.
void remove_labels(const Source& source, Table& table);

}  // namespace zeropoint::io::text
