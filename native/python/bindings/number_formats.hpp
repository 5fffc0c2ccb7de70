#pragma once

#include <functional>
#include <zeropoint/number_formats.hpp>

#include "define.hpp"

namespace zeropoint::python {

bool is_encoded(nb::handle tensor);

/// Changes a copy, and writes its bytes back into the tensor's own array.
void edit_encoded(nb::handle tensor, const std::function<void(EncodedTensor&)>& change);

}  // namespace zeropoint::python
