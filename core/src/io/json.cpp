#include "io/json.hpp"

#include <string>

#include "io/limits.hpp"
#include "io/strings.hpp"

namespace zeropoint::io {
namespace {

/// Refuses deep nesting before the parser builds it.
void check_nesting(std::string_view text, std::string_view what, int deepest) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (in_string) {
      in_string = text[i] != '"';
      i += text[i] == '\\' ? 1 : 0;
      continue;
    }
    in_string = text[i] == '"';
    depth += static_cast<int>(contains("[{", text[i])) - static_cast<int>(contains("]}", text[i]));
    if (depth > deepest) {
      fail(what, " is damaged: it is nested more than ", deepest, " deep");
    }
  }
}

}  // namespace

Json parse_object(std::string_view text, std::string_view what, int deepest) {
  if (text.size() > max_metadata_bytes) {
    fail(what, " has ", text.size(), " bytes, and the limit is ", max_metadata_bytes);
  }
  check_nesting(text, what, deepest);
  Json object = Json::parse(text.begin(), text.end(), nullptr, false);
  if (!object.is_object()) {
    fail(what, " is damaged: it is not valid JSON");
  }
  return object;
}

const Json& member(const Json& object, std::string_view key) {
  static const Json nothing;
  const auto found = object.find(std::string(key));
  return found == object.end() ? nothing : *found;
}

std::optional<std::int64_t> integer_in(const Json& value) {
  const bool fits = value.is_number_unsigned() ? value.get<std::uint64_t>() <= INT64_MAX
                                               : value.is_number_integer();
  return fits ? std::optional(value.get<std::int64_t>()) : std::nullopt;
}

std::optional<std::vector<std::int64_t>> integers_in(const Json& list) {
  if (!list.is_array()) {
    return std::nullopt;
  }
  std::vector<std::int64_t> integers;
  for (const Json& item : list) {
    const std::optional<std::int64_t> integer = integer_in(item);
    if (!integer) {
      return std::nullopt;
    }
    integers.push_back(*integer);
  }
  return integers;
}

std::string_view text_in(const Json& value) {
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : "";
}

}  // namespace zeropoint::io
