#pragma once

#include <optional>
#include <string_view>
#include <zeropoint/tensor.hpp>

namespace zeropoint::io::text {

/// Walks through text in the style of JSON, Python or C. Spaces and comments are passed over.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) { skip_blanks(); }

  /// What is left, from the next token on.
  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  /// The next character, or '\0' at the end.
  char peek() const { return at_end() ? '\0' : rest_.front(); }

  /// Takes `symbol` if it is next.
  bool accept(char symbol);

  /// Takes a number or a name, a string with its quotes, or else one symbol.
  std::string_view take_token();
  std::string_view peek_token() const { return Scanner(*this).take_token(); }

  /// Takes everything up to the next comma or closing bracket at this depth.
  std::string_view take_expression();

 private:
  void skip_blanks();
  std::size_t token_length() const;

  std::string_view rest_;
};

inline bool is_opening(char c) { return c == '[' || c == '{' || c == '('; }
inline bool is_closing(char c) { return c == ']' || c == '}' || c == ')'; }
inline bool is_quote(char c) { return c == '"' || c == '\''; }

/// The inside of a quoted string. Other text is returned as it is.
std::string_view unquote(std::string_view token);

/// Reads "(2, 3)", "(2,)" or "[]".
std::optional<Shape> try_shape(std::string_view text);

/// Reads one axis's length.
std::optional<std::size_t> try_length(std::string_view text);

}  // namespace zeropoint::io::text
