#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/dtype.hpp>

namespace zeropoint::io::text {

/// The integer type that some words name, as "static const int8_t w[] =" and "torch.uint8" do.
std::optional<DType> find_stated_dtype(std::string_view words);

/// Gives `value` as the bits of a signed `dtype`, with a note, if `text` wrote it in hexadecimal or
/// binary and with the sign bit set. Any other value stays as it is.
double as_twos_complement(double value, std::string_view text, std::optional<DType> dtype,
                          std::vector<std::string>& notes);

}  // namespace zeropoint::io::text
