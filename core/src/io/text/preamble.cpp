#include "io/text/preamble.hpp"

#include <algorithm>
#include <string>

#include "io/strings.hpp"
#include "io/text/number_text.hpp"
#include "io/text/scanner.hpp"
#include "io/text/stated_dtype.hpp"

namespace zeropoint::io::text {
namespace {

/// Tells "[1, 2]" from a heading such as "[mV]" by the first thing inside the brackets.
bool opens_tensor(Scanner scanner) {
  if (is_wrapper(scanner.peek_token())) {
    scanner.take_token();
    if (scanner.peek() != '(') {
      return false;
    }
  }
  if (!is_opening(scanner.peek())) {
    return false;
  }
  scanner.take_token();
  const char first = scanner.peek();
  const std::string_view token = scanner.peek_token();
  return is_opening(first) || is_closing(first) || is_quote(first) || starts_like_number(token) ||
         try_number(token) || is_wrapper(token) || is_one_of(to_lower(token), {"true", "false"});
}

/// A bracket in front is a tensor even with a mistake inside, unless a table follows a heading.
bool is_all_bracketed(std::string_view text) {
  text = trim(text);
  return !text.empty() && is_opening(text.front()) &&
         (is_closing(text.back()) || !contains(text, '\n'));
}

/// Reads the "[2][3]" or "[][3]" that ends a C declaration.
void read_declared_lengths(std::string_view declaration, Preamble& preamble) {
  if (declaration.ends_with('=')) {
    declaration = trim(declaration.substr(0, declaration.size() - 1));
  }
  Shape shape;
  while (declaration.ends_with(']') && contains(declaration, '[') && shape.size() < max_rank) {
    const std::size_t open = declaration.rfind('[');
    const auto length =
        try_length(trim(declaration.substr(open + 1, declaration.size() - open - 2)));
    declaration = trim(declaration.substr(0, open));
    if (!length) {
      if (!shape.empty() && !declaration.ends_with(']')) {
        preamble.declared_row = shape;
      }
      return;
    }
    shape.insert(shape.begin(), *length);
  }
  if (!shape.empty()) {
    preamble.declared_shape = shape;
  }
}

Preamble preamble_of(std::string_view before, std::string_view body) {
  Preamble preamble{.text = before, .body = body};
  if (body.starts_with('{')) {
    read_declared_lengths(before, preamble);
    preamble.is_std_array = before.find("array<") != std::string_view::npos;
    // Earlier statements and comments may name other types.
    const std::size_t boundary = before.find_last_of(";/");
    preamble.declared_dtype =
        find_stated_dtype(boundary == std::string_view::npos ? before : before.substr(boundary));
  }
  return preamble;
}

/// Whether the tensor that starts here is the last thing in the text.
bool ends_text(Scanner scanner) {
  if (!is_opening(scanner.peek())) {
    scanner.take_token();
  }
  scanner.take_token();
  do {
    scanner.take_expression();
  } while (scanner.accept(','));
  scanner.take_token();
  scanner.accept(';');
  return scanner.at_end();
}

}  // namespace

std::string uncover_macro(std::string text) {
  constexpr std::string_view kDefine = "#define";
  for (std::size_t at = text.find(kDefine); at != std::string::npos;
       at = text.find(kDefine, at + 1)) {
    const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
    // Beside a real array, a macro on one line is only a comment.
    if (trim(line).ends_with('\\') || contains(line, '{')) {
      if (trim(line).ends_with('\\') || Scanner(text).at_end()) {
        std::replace(text.begin() + static_cast<std::ptrdiff_t>(at), text.end(), '\\', ' ');
        for (; at != std::string::npos; at = text.find(kDefine, at)) {
          const std::string_view own = std::string_view(text).substr(at, text.find('\n', at) - at);
          const bool is_list = contains(own, '{') || own.data() == line.data();
          text.replace(at, is_list ? kDefine.size() : 0, is_list ? kDefine.size() : 0, ' ');
          at += own.size();
        }
      }
      break;
    }
  }
  return text;
}

bool is_wrapper(std::string_view name) {
  if (name.empty() || !is_letter(name.front())) {
    return false;
  }
  if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos) {
    name.remove_prefix(dot + 1);
  }
  const std::string lower = to_lower(name);
  return lower.ends_with("tensor") || lower.ends_with("array") ||
         is_one_of(lower, {"matrix", "parameter", "constant", "float", "float16", "float32",
                           "float64", "int8", "uint8", "int16", "uint16", "int32", "int64"});
}

std::optional<Preamble> find_preamble(std::string_view text) {
  Scanner scanner(text);
  if (is_all_bracketed(scanner.rest())) {
    return Preamble{.text = {}, .body = scanner.rest()};
  }
  const std::string_view start = scanner.rest();
  std::string_view previous;
  bool starts_line = true;
  // Each try reads on to a closing bracket, so their number is bounded.
  int tries_after_a_name = 4;
  while (!scanner.at_end()) {
    const std::string_view here = scanner.rest();
    const std::string_view before = start.substr(0, start.size() - here.size());
    // "shape=(2, 3)" describes a tensor and is none, and "w[0]" only names one.
    const bool introduced = is_one_of(previous, {"=", ":"}) && scanner.peek() != '(';
    const bool follows_name = !previous.empty() && scanner.peek() != '(' &&
                              (is_space(before.back()) || scanner.peek() == '{') &&
                              (is_name_character(previous.back()) || is_closing(previous.back()));
    if ((starts_line || introduced || follows_name) && opens_tensor(scanner) &&
        (starts_line || introduced || (tries_after_a_name-- > 0 && ends_text(scanner)))) {
      return preamble_of(trim(before), here);
    }
    previous = scanner.take_token();
    if (starts_line && (starts_like_number(unquote(previous)) || try_number(previous))) {
      return std::nullopt;  // a row of a table
    }
    starts_line = contains(here.substr(0, here.size() - scanner.rest().size()), '\n');
  }
  return std::nullopt;
}

}  // namespace zeropoint::io::text
