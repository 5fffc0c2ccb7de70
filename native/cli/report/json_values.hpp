#pragma once

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <span>
#include <zeropoint/params.hpp>

namespace zeropoint::cli {

using Json = nlohmann::ordered_json;

/// JSON has no literal for infinities or NaN, so those are strings.
Json real(double value);

/// A whole number without a decimal point, and any other as it is.
Json whole(double value);

/// Nested lists, given the element at each row-major position.
Json nested(std::span<const std::size_t> shape, const std::function<Json(std::size_t)>& element,
            std::size_t position = 0);

/// The dtype, the groups, the scales and the zero points of a tensor of this shape.
Json scales_json(const Params& params, const Shape& shape);

/// The same with the ranges.
Json params_json(const Params& params, const Shape& shape);

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

}  // namespace zeropoint::cli
