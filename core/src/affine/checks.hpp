#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <zeropoint/codes.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/rule.hpp>

#include "base/message.hpp"

namespace zeropoint::affine {

inline bool is_valid_scale(double scale) {
  const auto narrow = static_cast<float>(scale);
  return narrow > 0 && std::isfinite(narrow);
}

void check_scale(double scale, std::string_view name, std::string_view where = "");

inline void check_per_tensor(const Params& params, std::string_view who) {
  if (!params.is_per_tensor()) {
    fail(who, " needs per-tensor parameters, but these have ",
         count_of(params.scales().size(), "scale"), " along an axis");
  }
}

inline void check_integer_zero_point(const Params& params, std::string_view who) {
  if (params.has_float_zero_point()) {
    fail(who, " has a float zero point, but integer arithmetic needs a whole one");
  }
}

inline void check_float_zero_point(bool is_float, const Rule& rule) {
  if (is_float && !rule.allows_float_zero_point) {
    fail("a float zero point does not exist in ", rule.title, ": its zero points are integers");
  }
}

inline void check_storage(ConstCodeSpan codes, DType dtype) {
  if (codes.storage() != storage_of(dtype)) {
    fail("codes of ", dtype, " are held as ", storage_of(dtype), ", but the buffer holds ",
         codes.storage());
  }
}

inline void check_group(std::size_t group, std::size_t count) {
  if (group >= count) {
    fail("channel or block ", group, " does not exist: there are ", count, ", counted from 0");
  }
}

/// Throws for the first value that is NaN or infinite.
inline void check_finite(std::span<const float> values, const Shape& shape, std::string_view who) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      fail("the value ", values[i], shape.empty() ? "" : concat(" at ", unflatten_index(shape, i)),
           " is not finite as a float32: ", who, " needs finite data");
    }
  }
}

}  // namespace zeropoint::affine
