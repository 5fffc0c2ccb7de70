#pragma once

// Arrays as the types and literals of C.

#include "model/export/arrays.hpp"
#include "model/export/text_output.hpp"

namespace zeropoint::model::exports {

std::string c_type(io::ElementType type);

/// Floats are hexadecimal, and so exact.
std::string literal_of(const Array& array, const Elements& elements, std::size_t flat);

/// From the opening brace to the end of the statement.
void write_initializer(TextOutput& output, const Array& array, const Elements& elements);

}  // namespace zeropoint::model::exports
