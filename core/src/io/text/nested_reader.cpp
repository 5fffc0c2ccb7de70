#include "io/text/nested_reader.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/text/number_text.hpp"
#include "io/text/printed_params.hpp"
#include "io/text/scanner.hpp"
#include "io/text/split_decimals.hpp"
#include "io/text/stated_dtype.hpp"

namespace zeropoint::io::text {
namespace {

char closing_of(char opening) {
  switch (opening) {
    case '[': return ']';
    case '{': return '}';
    default: return ')';
  }
}

std::string describe(const Shape& shape) {
  if (shape.empty()) {
    return "is a single number";
  }
  return shape.size() == 1 ? "has " + count_of(shape[0], "value")
                           : "has the shape " + format_shape(shape);
}

/// Recursive descent. Each read_ function appends values and returns the shape of what it read.
class NestedReader {
 public:
  NestedReader(const Source& source, const Preamble& preamble, const ReadOptions& options)
      : source_(source),
        preamble_(preamble),
        scanner_(preamble.body),
        stated_dtype_(preamble.declared_dtype),
        expected_dtype_(options.dtype) {}

  ParsedTensor read() && {
    if (!preamble_.text.empty()) {
      note("Skipped " + quote(preamble_.text) + " before the values.");
    }
    Shape shape = starts_object() ? read_object() : read_rows();
    if (preamble_.is_std_array && shape.size() > 1 && shape.front() == 1) {
      shape.erase(shape.begin());
    }
    if (preamble_.declared_shape) {
      shape = stated_shape(preamble_.body, shape, *preamble_.declared_shape);
    } else if (preamble_.declared_row && shape.size() == 1) {
      Shape rows = *preamble_.declared_row;
      rows.insert(rows.begin(), shape[0] / std::max<std::size_t>(element_count(rows), 1));
      shape = stated_shape(preamble_.body, shape, rows);
    }
    if (preamble_.body.starts_with('{')) {
      refuse_directives(preamble_.body.substr(0, preamble_.body.rfind('}')));
    }
    while (scanner_.accept(';') || scanner_.accept('>')) {
    }
    accept_length();
    if (!scanner_.at_end()) {
      fail(quote(trim(scanner_.rest())) + " follows the tensor; give one tensor and nothing more");
    }
    // C has no decimal commas, and its arrays are often spaced in groups.
    if (!preamble_.body.starts_with('{')) {
      check_split_decimals(source_, preamble_.body, notes_);
    }
    std::optional<Params> params = adopt_params(shape);
    return {{std::move(shape), std::move(values_)},
            std::move(notes_),
            std::move(params),
            stated_dtype_};
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    source_.fail(scanner_.rest(), problem);
  }

  void note(std::string text) {
    if (std::find(notes_.begin(), notes_.end(), text) == notes_.end()) {
      notes_.push_back(std::move(text));
    }
  }

  /// Which values they leave in depends on the build.
  void refuse_directives(std::string_view list) const {
    for (const std::string_view whole : split_lines(list)) {
      const std::string_view line = trim(whole);
      const std::string_view word =
          line.starts_with('#') ? Scanner(line.substr(1)).take_token() : "";
      if (is_one_of(word, {"if", "ifdef", "ifndef", "elif", "else", "include"})) {
        source_.fail(
            line,
            concat("#", word, " decides which values there are; keep only the lines that count"));
      }
    }
  }

  /// Takes the "unsigned int w_len = 14;" that xxd -i writes after its array.
  void accept_length() {
    Scanner ahead = scanner_;
    std::string_view name;
    while (is_name_character(ahead.peek())) {
      name = ahead.take_token();
    }
    const std::optional<std::size_t> length = to_lower(name).ends_with("_len") && ahead.accept('=')
                                                  ? try_length(ahead.take_token())
                                                  : std::nullopt;
    if (length && *length != values_.size()) {
      fail(concat("the stated length is ", *length, ", but there are ",
                  count_of(values_.size(), "value")));
    }
    if (length && ahead.accept(';')) {
      scanner_ = ahead;
    }
  }

  std::optional<Params> adopt_params(const Shape& shape) {
    if (printed_.place.empty()) {
      return std::nullopt;
    }
    try {
      return params_of(printed_, shape, notes_);
    } catch (const Error& error) {
      source_.fail(printed_.place, error.what());
    }
  }

  /// One value, or rows that were copied without their outer brackets.
  Shape read_rows() {
    Shape shape = read_value(0);
    std::size_t rows = 1;
    scanner_.accept(',');
    while (is_opening(scanner_.peek()) && shape.size() < max_rank) {
      read_sibling(0, shape);
      scanner_.accept(',');
      ++rows;
    }
    if (rows > 1) {
      note("Read " + count_of(rows, "list") + " as the rows of one tensor.");
      shape.insert(shape.begin(), rows);
    }
    return shape;
  }

  // NOLINTBEGIN(misc-no-recursion): max_rank bounds the depth

  Shape read_value(std::size_t depth) {
    if (depth > max_rank) {
      fail("brackets nest too deeply; the limit is " + std::to_string(max_rank));
    }
    if (const std::optional<DType> cast = accept_cast()) {
      values_.push_back(read_cast_scalar(scanner_.take_token(), *cast));
      return {};
    }
    if (is_opening(scanner_.peek())) {
      return read_list(depth);
    }
    if (scanner_.peek() == ',' || is_closing(scanner_.peek()) || scanner_.at_end()) {
      fail("a value is missing; every place in a list needs a number");
    }
    const std::string_view token = scanner_.take_token();
    if (scanner_.peek() == '(' && is_wrapper(token)) {
      return read_call(token, depth);
    }
    values_.push_back(read_scalar(token, stated_dtype_ ? stated_dtype_ : expected_dtype_));
    return {};
  }

  void read_sibling(std::size_t depth, const Shape& first) {
    const std::string_view start = scanner_.rest();
    const Shape shape = read_value(depth);
    if (shape != first) {
      source_.fail(start, "this row " + describe(shape) + " but the first " + describe(first) +
                              "; all rows must have the same length");
    }
  }

  Shape read_list(std::size_t depth) {
    const std::string_view opening = scanner_.take_token();
    Shape shape;
    std::size_t count = 0;
    std::optional<bool> uses_commas;
    bool comma = false;
    while (!accept_closing(opening)) {
      if (count == 0) {
        shape = read_value(depth + 1);
      } else {
        if (shape.empty() && uses_commas.value_or(comma) != comma) {
          fail(quote(scanner_.peek_token()) +
               " is set apart unlike the values before it; use commas throughout or spaces "
               "throughout, and a point for decimals");
        }
        uses_commas = comma;
        read_sibling(depth + 1, shape);
      }
      ++count;
      comma = scanner_.accept(',');
    }
    if (opening == "(" && count == 1 && !comma && shape.empty()) {
      source_.fail(opening, "one number in parentheses is ambiguous; write 5, -5 or [5]");
    }
    if (shape.size() == max_rank) {
      source_.fail(opening, "a tensor has at most " + std::to_string(max_rank) + " axes");
    }
    shape.insert(shape.begin(), count);
    return shape;
  }

  /// Reads "tensor([1., 2.], dtype=torch.float64)" after its name.
  Shape read_call(std::string_view name, std::size_t depth) {
    const std::string_view opening = scanner_.take_token();
    const std::string_view start = scanner_.rest();
    Shape shape = read_value(depth + 1);
    if (is_one_of(name, {"tensor", "array", "tf.Tensor"}) &&
        contains(start.substr(0, start.size() - scanner_.rest().size()), '.')) {
      note("A printout rounds its values; save the tensor as .npy to keep every digit.");
    }
    while (scanner_.accept(',') && !is_closing(scanner_.peek())) {
      read_keyword_argument(shape, depth);
    }
    if (!accept_closing(opening)) {
      fail(quote(scanner_.peek_token()) + " is unexpected; the values belong in one list");
    }
    return shape;
  }

  void read_keyword_argument(Shape& shape, std::size_t depth) {
    if (!is_letter(scanner_.peek()) && !is_quote(scanner_.peek())) {
      fail(quote(scanner_.peek_token()) + " is unexpected; the values belong in one list");
    }
    const std::string_view keyword = scanner_.take_token();
    scanner_.accept('=');
    if (is_one_of(keyword, {"scale", "zero_point", "axis"})) {
      read_parameter(keyword, depth);
      return;
    }
    const std::string_view value = scanner_.take_expression();
    if (keyword == "dtype" && depth == 0) {
      printed_.dtype = trim(value);
      stated_dtype_ = find_stated_dtype(value);
    } else if (is_one_of(keyword, {"size", "shape"})) {
      if (const auto stated = try_shape(value)) {
        shape = stated_shape(value, shape, *stated);
      }
    }
  }

  /// Reads a quantized printout's "0.1" or "tensor([0.1, 0.2], dtype=torch.float64)".
  void read_parameter(std::string_view keyword, std::size_t depth) {
    std::vector<double>& numbers = printed_.named(keyword);
    if (depth > 0 || !numbers.empty()) {
      source_.fail(keyword, "there are several quantized tensors here; give one alone");
    }
    printed_.place = printed_.place.empty() ? keyword : printed_.place;
    const std::string_view start = scanner_.rest();
    std::swap(values_, numbers);
    read_value(depth + 1);
    std::swap(values_, numbers);
    if (keyword == "zero_point") {
      const std::string_view text = start.substr(0, start.size() - scanner_.rest().size());
      printed_.float_zero_point = contains(text.substr(0, text.find(']')), '.');
    }
  }

  // NOLINTEND(misc-no-recursion)

  bool accept_closing(std::string_view opening) {
    const char closing = closing_of(opening.front());
    if (scanner_.accept(closing)) {
      return true;
    }
    if (scanner_.at_end()) {
      source_.fail(opening, quote(opening) + " is never closed; the text may be cut short");
    }
    if (is_closing(scanner_.peek())) {
      fail(quote(scanner_.peek_token()) + " does not close " + quote(opening));
    }
    if (scanner_.peek() == ';') {
      fail("\";\" does not separate values inside brackets; write rows as [[1, 2], [3, 4]]");
    }
    return false;
  }

  /// Takes the "(int8_t)" of "(int8_t)0xFF".
  std::optional<DType> accept_cast() {
    Scanner ahead = scanner_;
    if (!ahead.accept('(') || !is_letter(ahead.peek())) {
      return std::nullopt;
    }
    const std::optional<DType> dtype = find_stated_dtype(ahead.take_token());
    if (!dtype || !ahead.accept(')') || ahead.at_end()) {
      return std::nullopt;
    }
    scanner_ = ahead;
    return dtype;
  }

  double read_cast_scalar(std::string_view token, DType dtype) {
    const double value = read_scalar(token, dtype);
    try {
      return checked_code(value, dtype);
    } catch (const Error& error) {
      source_.fail(token, error.what());
    }
  }

  double read_scalar(std::string_view token, std::optional<DType> dtype) {
    if (is_one_of(token, {"true", "True", "false", "False"})) {
      note("Read true as 1 and false as 0.");
      return is_one_of(token, {"true", "True"}) ? 1 : 0;
    }
    if (has_leading_zero(token)) {
      source_.fail(token, quote(token) +
                              " is ambiguous: it may be octal, or follow a comma inside a number; "
                              "write numbers without leading zeros or commas");
    }
    if (const std::optional<double> fraction = try_fraction(token)) {
      if (preamble_.body.starts_with('{') && !contains(token, '.')) {
        source_.fail(token, quote(token) + " has another value in C; write it with a point");
      }
      return *fraction;
    }
    const std::string_view text = trim(unquote(token));
    return twos_complement_.read(read_number(source_, text), text, dtype, notes_);
  }

  /// A shape that is stated apart from the values gives a flat list its axes.
  Shape stated_shape(std::string_view place, const Shape& found, const Shape& stated) const {
    if (found != stated && (found.size() != 1 || found[0] != element_count(stated))) {
      source_.fail(place, "the values have the shape " + format_shape(found) +
                              " but the stated shape is " + format_shape(stated) +
                              "; every value must be written out");
    }
    return stated;
  }

  bool starts_object() const {
    Scanner ahead = scanner_;
    return ahead.accept('{') && !ahead.take_token().empty() && ahead.peek() == ':';
  }

  /// Some writers of JSON give every number a point, or quotes.
  std::optional<Shape> read_shape() {
    const std::string_view written = scanner_.take_expression();
    std::string text(written.substr(0, 1000));
    std::erase(text, '"');
    for (std::size_t at = 0; (at = text.find(".0", at)) != std::string::npos; ++at) {
      text.replace(at, 2, is_digit(text[at + 2]) ? ".0" : "  ");
    }
    std::optional<Shape> shape = try_shape(text);
    if (!shape) {
      note("Left out the shape " + quote(written) + ", which is no list of lengths.");
    }
    return shape;
  }

  /// Reads a JSON object that holds one list, and perhaps its "shape".
  Shape read_object() {
    const std::string_view opening = scanner_.take_token();
    std::optional<std::string_view> list_key;
    std::optional<Shape> stated;
    Shape shape;
    while (!accept_closing(opening)) {
      const std::string_view key = unquote(scanner_.take_token());
      if (!scanner_.accept(':')) {
        fail("\":\" is missing after the key " + quote(key));
      }
      if (is_one_of(key, {"shape", "dims"})) {
        stated = read_shape();
      } else if (scanner_.peek() != '[') {
        scanner_.take_expression();
      } else if (list_key) {
        source_.fail(key, "both " + quote(*list_key) + " and " + quote(key) +
                              " hold a list; give one tensor alone");
      } else {
        list_key = key;
        shape = read_value(1);
      }
      scanner_.accept(',');
    }
    if (!list_key) {
      source_.fail(opening, "this object holds no list of numbers; give the tensor alone");
    }
    note("Read the list under " + quote(*list_key) + " and no other values of the object.");
    return stated ? stated_shape(opening, shape, *stated) : shape;
  }

  Source source_;
  const Preamble& preamble_;
  Scanner scanner_;
  std::optional<DType> stated_dtype_;
  std::optional<DType> expected_dtype_;
  std::vector<double> values_;
  TwosComplement twos_complement_;
  std::vector<std::string> notes_;
  PrintedParams printed_;
};

}  // namespace

ParsedTensor read_nested(const Source& source, const Preamble& preamble,
                         const ReadOptions& options) {
  return NestedReader(source, preamble, options).read();
}

}  // namespace zeropoint::io::text
