#include "io/pytorch/script/line_parser.hpp"

#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/text/number_text.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

using Syntax = Expression::Kind;

constexpr std::size_t max_expressions = 2'000'000;

std::size_t length_of_name(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_name_character(text[length])) {
    ++length;
  }
  return length;
}

/// The printer writes each byte beyond ASCII as three octal digits.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\\') {
      plain += text[index];
    } else if (const auto digits = text.substr(index + 1, 3);
               digits.size() == 3 && is_digits(digits)) {
      plain += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + digits[2] - '0');
      index += 3;
    } else if (++index < text.size()) {
      const std::size_t control = std::string_view("abfnrtv").find(text[index]);
      plain += control == std::string_view::npos ? text[index] : "\a\b\f\n\r\t\v"[control];
    }
  }
  return plain;
}

}  // namespace

void LineParser::refuse() const { fail("the line ", quote(line_), " is not understood"); }

char LineParser::peek() {
  while (!rest_.empty() && is_space(rest_.front())) {
    rest_.remove_prefix(1);
  }
  return rest_.empty() ? '\0' : rest_.front();
}

bool LineParser::accept(std::string_view token) {
  peek();
  const bool is_word = is_name_character(token.front());
  if (!rest_.starts_with(token) || (is_word && length_of_name(rest_) != token.size())) {
    return false;
  }
  rest_.remove_prefix(token.size());
  return true;
}

void LineParser::expect(std::string_view token) {
  if (!accept(token)) {
    refuse();
  }
}

bool LineParser::is_at_end() { return peek() == '\0' && rest_.empty(); }

void LineParser::expect_end() {
  if (!is_at_end()) {
    refuse();
  }
}

std::string_view LineParser::name() {
  peek();
  const std::string_view name = rest_.substr(0, length_of_name(rest_));
  if (name.empty() || name.size() > max_name_bytes) {
    refuse();
  }
  rest_.remove_prefix(name.size());
  return name;
}

Expression* LineParser::make(Expression expression) {
  if (arena_.expressions.size() == max_expressions) {
    fail("it has more than ", max_expressions, " expressions");
  }
  return &arena_.expressions.emplace_back(std::move(expression));
}

Expression* LineParser::number() {
  std::size_t length = 1;
  while (length < rest_.size() &&
         (is_name_character(rest_[length]) || contains(".+-", rest_[length]))) {
    ++length;
  }
  const std::string_view digits = rest_.substr(0, length);
  // This is "to the end" in a slice, and more than a double holds exactly.
  const std::optional<double> value =
      digits == "9223372036854775807" ? 0x1p63 : text::try_number(digits);
  rest_.remove_prefix(length);
  return make({.kind = value ? Syntax::number : Syntax::other, .number = value.value_or(0)});
}

Expression* LineParser::string() {
  std::size_t end = 1;
  while (end < rest_.size() && rest_[end] != rest_.front()) {
    end += rest_[end] == '\\' ? 2 : 1;
  }
  if (end >= rest_.size()) {
    refuse();
  }
  std::string_view text = rest_.substr(1, end - 1).substr(0, max_name_bytes);
  rest_.remove_prefix(end + 1);
  if (contains(text, '\\')) {
    text = arena_.strings.emplace_back(unescape(text));
  }
  return make({.kind = Syntax::text, .text = text});
}

Expression* LineParser::word() {
  const std::string_view start = rest_;
  const std::string_view first = name();
  if (first == "None") {
    return make({});
  }
  if (first == "True" || first == "False") {
    return make({.kind = Syntax::number, .number = first == "True" ? 1.0 : 0.0});
  }
  if (!is_one_of(first, {"torch", "ops", "__torch__", "CONSTANTS"})) {
    return make({.kind = Syntax::variable, .text = first});
  }
  // What follows a constant is an attribute of it, and no part of its name.
  for (bool goes_on = true; goes_on && rest_.starts_with('.'); goes_on = first != "CONSTANTS") {
    rest_.remove_prefix(1);
    name();
  }
  const std::string_view dotted = start.substr(0, start.size() - rest_.size());
  return make({.kind = Syntax::global, .text = dotted.substr(0, max_name_bytes)});
}

// NOLINTBEGIN(misc-no-recursion): expression() bounds the depth

bool LineParser::read_operands(std::string_view closing, std::vector<const Expression*>& operands) {
  bool has_comma = false;
  while (!accept(closing)) {
    Expression* operand = expression();
    if (operand->kind == Syntax::variable && accept("=")) {
      const std::string_view keyword = operand->text;
      operand = expression();
      operand->keyword = keyword;
    }
    operands.push_back(operand);
    if (accept(",") || (closing == "}" && accept(":"))) {
      has_comma = true;
    } else if (peek() != closing.front()) {
      refuse();
    }
  }
  return has_comma;
}

Expression* LineParser::atom() {
  const char next = peek();
  if (is_digit(next) || next == '-') {
    return number();
  }
  if (next == '"' || next == '\'') {
    return string();
  }
  if (!contains("([{", next)) {
    return word();
  }
  rest_.remove_prefix(1);
  Expression list{.kind = next == '{' ? Syntax::other : Syntax::list};
  const bool has_comma = read_operands(next == '(' ? ")" : next == '[' ? "]" : "}", list.operands);
  const bool only_groups = next == '(' && !has_comma && list.operands.size() == 1;
  return only_groups ? make(*list.operands.front()) : make(std::move(list));
}

Expression* LineParser::expression() {
  if (++depth_ > max_nesting) {
    fail("it nests expressions deeper than ", max_nesting);
  }
  Expression* result = atom();
  while (contains(".([", peek())) {
    Expression outer{.operands = {result}};
    if (accept(".")) {
      outer.kind = Syntax::attribute;
      outer.text = name();
    } else {
      outer.kind = peek() == '(' ? Syntax::call : Syntax::subscript;
      rest_.remove_prefix(1);
      read_operands(outer.kind == Syntax::call ? ")" : "]", outer.operands);
    }
    result = make(std::move(outer));
  }
  --depth_;
  return result;
}

// NOLINTEND(misc-no-recursion)

const Expression* LineParser::expression_list() {
  const Expression* first = expression();
  if (peek() != ',') {
    return first;
  }
  Expression list{.kind = Syntax::list, .operands = {first}};
  while (accept(",") && !is_at_end() && peek() != '=') {
    list.operands.push_back(expression());
  }
  return make(std::move(list));
}

}  // namespace zeropoint::io::pytorch::script
