#pragma once

#include "from_js.hpp"
#include "to_js.hpp"

namespace zeropoint::js {

/// Both modules have the parser, for its messages on ragged data.
inline val read_tensor_bytes(const val& bytes, const val& options) {
  const Staging<std::uint8_t> content(bytes);
  const auto* const first = reinterpret_cast<const char*>(content.span().data());
  return to_js(read_tensor({first, content.span().size()}, options_from<ReadOptions>(options)));
}

}  // namespace zeropoint::js
