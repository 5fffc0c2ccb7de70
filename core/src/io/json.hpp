#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace zeropoint::io {

using Json = nlohmann::json;

/// Throws, saying that `what` is damaged, unless the text is an object that nests no deeper.
Json parse_object(std::string_view text, std::string_view what, int deepest = 32);

// These give null, nothing or "" for what is missing or of another kind, so that they can be
// chained.
const Json& member(const Json& object, std::string_view key);
std::optional<std::int64_t> integer_in(const Json& value);
std::optional<std::vector<std::int64_t>> integers_in(const Json& list);
std::string_view text_in(const Json& value);

}  // namespace zeropoint::io
