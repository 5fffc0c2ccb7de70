#include "report/to_json.hpp"

#include <cmath>
#include <cstdint>
#include <zeropoint/numbers.hpp>

#include "report/group_shape.hpp"

namespace zeropoint::cli {

Json real(double value) { return std::isfinite(value) ? Json(value) : Json(format_number(value)); }

Json whole(double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p63;
  return is_whole ? Json(static_cast<std::int64_t>(value)) : real(value);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tensor has axes
Json nested(std::span<const std::size_t> shape, const std::function<Json(std::size_t)>& element,
            std::size_t position) {
  if (shape.empty()) {
    return element(position);
  }
  Json list = Json::array();
  for (std::size_t index = 0; index < shape.front(); ++index) {
    list.push_back(nested(shape.subspan(1), element, position * shape.front() + index));
  }
  return list;
}

void respell(Json& json, const ErrorStatistics& error) {
  if (error.left_out == 0) {
    json.erase("left_out");
  }
}

void respell(Json& json, const Quantity& quantity) {
  if (quantity.precision == Precision::integer) {
    json["value"] = whole(quantity.value);
  }
}

void respell(Json& json, const Trace& trace) {
  if (trace.terms.empty()) {
    json = {{"steps", std::move(json["steps"])}};
  }
}

void respell(Json& json, const Variant& variant) {
  if (!variant.unfused) {
    json.erase("unfused");
  }
}

Json params_json(const Params& params, const Shape& shape) {
  const Shape groups = group_shape(params, shape);
  const auto zero_point = params.has_float_zero_point() ? real : whole;
  Json json = to_json(params);
  if (params.block_size() == 0) {
    json.erase("block_size");
  }
  json["scale"] = nested(groups, [&](std::size_t group) { return real(params.scales()[group]); });
  json["zero_point"] =
      nested(groups, [&](std::size_t group) { return zero_point(params.zero_points()[group]); });
  return json;
}

}  // namespace zeropoint::cli
