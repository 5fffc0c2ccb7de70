#pragma once

// Turns results into JSON, by their tables of fields.

#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <span>

#include "fields/results.hpp"
#include "report/report.hpp"

namespace zeropoint::cli {

using Json = nlohmann::ordered_json;

/// JSON has no literal for infinities or NaN, so those are strings.
Json real(double value);

/// A whole number without a decimal point, and any other as it is.
Json whole(double value);

/// Nested lists, given the element at each row-major position.
Json nested(std::span<const std::size_t> shape, const std::function<Json(std::size_t)>& element,
            std::size_t position = 0);

/// Fills in a table's custom fields, and overrides it where the released JSON differs.
template <class T>
void respell(Json& /*json*/, const T& /*value*/) {}
void respell(Json& json, const ErrorStatistics& error);
void respell(Json& json, const Quantity& quantity);
void respell(Json& json, const Trace& trace);
void respell(Json& json, const Variant& variant);
void respell(Json& json, const AnyTensor& tensor);
void respell(Json& json, const GraphNode& node);
void respell(Json& json, const ActivationRecord& record);
void respell(Json& json, const ModelLayer& layer);
void respell(Json& json, const Audit& audit);

/// What is unset becomes null, as does a custom field until the caller fills it in.
template <class T>
Json to_json(const T& value, Json (*number)(double) = real) {
  Json json;
  if constexpr (std::is_floating_point_v<T>) {
    json = number(value);
  } else if constexpr (std::is_enum_v<T>) {
    json = fields::spelling_of(value);
  } else if constexpr (fields::is_optional<T>) {
    json = value ? cli::to_json(*value, number) : nullptr;
  } else if constexpr (fields::List<T>) {
    json = Json::array();
    for (const auto& item : value) {
      json.push_back(cli::to_json(item, number));
    }
  } else if constexpr (fields::HasTable<T>) {
    fields::for_each_row<T>([&](auto row) {
      if constexpr (row.role == fields::Role::merged) {
        json.update(cli::to_json(row.of(value)));
      } else if constexpr (row.role == fields::Role::custom) {
        json[row.name] = nullptr;
      } else {
        json[row.name] = cli::to_json(row.of(value), row.about.is_whole ? whole : real);
      }
    });
    respell(json, value);
  } else {
    json = value;
  }
  return json;
}

/// The scales and zero points are nested like the groups of a tensor of this shape.
Json params_json(const Params& params, const Shape& shape);

/// The "tensors" and "layers" of the report's top level.
Json model_json(const Model& model, const ModelSelection& selection);

}  // namespace zeropoint::cli
