#include "io/text/scanner.hpp"

#include <algorithm>

#include "io/strings.hpp"

namespace zeropoint::io::text {
namespace {

bool is_symbol(char c) {
  return is_opening(c) || is_closing(c) || c == ',' || c == ';' || c == ':' || c == '=';
}

bool starts_comment(std::string_view text) {
  // "#N/A" and its like are spreadsheet errors, which must not vanish.
  const bool is_hash_comment =
      text.starts_with('#') && (text.size() == 1 || text[1] < 'A' || text[1] > 'Z');
  return is_hash_comment || text.starts_with("//") || text.starts_with("/*") ||
         text.starts_with("```");
}

}  // namespace

void Scanner::skip_blanks() {
  while (!rest_.empty()) {
    if (is_space(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 2);
    } else if (starts_comment(rest_)) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else {
      return;
    }
  }
}

bool Scanner::accept(char symbol) {
  if (!rest_.starts_with(symbol)) {
    return false;
  }
  rest_.remove_prefix(1);
  skip_blanks();
  return true;
}

std::size_t Scanner::token_length() const {
  if (at_end()) {
    return 0;
  }
  const char first = rest_.front();
  std::size_t length = 1;
  if (is_quote(first)) {
    while (length < rest_.size() && rest_[length] != first && rest_[length] != '\n') {
      length += rest_[length] == '\\' ? 2U : 1U;
    }
    return std::min(length + 1, rest_.size());
  }
  while (!is_symbol(first) && length < rest_.size() && !is_space(rest_[length]) &&
         !is_symbol(rest_[length]) && !starts_comment(rest_.substr(length))) {
    ++length;
  }
  return length;
}

std::string_view Scanner::take_token() {
  const std::string_view token = rest_.substr(0, token_length());
  rest_.remove_prefix(token.size());
  skip_blanks();
  return token;
}

std::string_view Scanner::take_expression() {
  const std::string_view start = rest_;
  std::size_t depth = 0;
  while (!at_end() && (depth > 0 || (peek() != ',' && !is_closing(peek())))) {
    if (is_opening(peek())) {
      ++depth;
    } else if (is_closing(peek())) {
      --depth;
    }
    take_token();
  }
  return trim(start.substr(0, start.size() - rest_.size()));
}

std::string_view unquote(std::string_view token) {
  const bool quoted = token.size() >= 2 && is_quote(token.front()) && token.back() == token.front();
  return quoted ? token.substr(1, token.size() - 2) : token;
}

std::optional<std::size_t> try_length(std::string_view text) {
  if (text.ends_with('L')) {  // Python 2 wrote "(2L, 3L)"
    text.remove_suffix(1);
  }
  return whole_text_as<std::size_t>(text);
}

std::optional<Shape> try_shape(std::string_view text) {
  Scanner scanner(text);
  if (!scanner.accept('(') && !scanner.accept('[')) {
    return std::nullopt;
  }
  Shape shape;
  while (!is_closing(scanner.peek())) {
    const auto length = try_length(scanner.take_token());
    if (!length || shape.size() == max_rank) {
      return std::nullopt;
    }
    shape.push_back(*length);
    scanner.accept(',');
  }
  return shape;
}

}  // namespace zeropoint::io::text
