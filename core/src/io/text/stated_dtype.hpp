#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/dtype.hpp>

namespace zeropoint::io::text {

/// The integer type that some words name, as "static const int8_t w[] =" and "torch.uint8" do.
std::optional<DType> find_stated_dtype(std::string_view words);

/// Reads hexadecimal and binary numbers as the bits of a signed dtype: as int8, 0xFF is -1.
class TwosComplement {
 public:
  /// Changes `value` only if `text` wrote it so, with the sign bit set. It notes that once.
  double read(double value, std::string_view text, std::optional<DType> dtype,
              std::vector<std::string>& notes);

 private:
  std::set<DType> noted_;
};

}  // namespace zeropoint::io::text
