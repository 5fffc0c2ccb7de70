#include "report/json_values.hpp"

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

Json scales_json(const Params& params, const Shape& shape) {
  const Shape groups = group_shape(params, shape);
  const auto zero_point = params.has_float_zero_point() ? real : whole;
  const std::optional<int> axis = params.axis();
  Json json;
  json["dtype"] = name_of(params.dtype());
  json["axis"] = axis ? Json(*axis) : Json(nullptr);
  if (params.block_size() > 0) {
    json["block_size"] = params.block_size();
  }
  json["scale"] = nested(groups, [&](std::size_t group) { return real(params.scales()[group]); });
  json["zero_point"] =
      nested(groups, [&](std::size_t group) { return zero_point(params.zero_points()[group]); });
  return json;
}

Json params_json(const Params& params, const Shape& shape) {
  Json json = scales_json(params, shape);
  json["quant_min"] = params.quant_range().min;
  json["quant_max"] = params.quant_range().max;
  json["clamp_min"] = params.clamp_range().min;
  json["clamp_max"] = params.clamp_range().max;
  return json;
}

}  // namespace zeropoint::cli
