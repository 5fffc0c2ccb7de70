#include "io/text/memory_image.hpp"

#include <algorithm>
#include <cstdint>

#include "io/elements.hpp"
#include "io/exact_integer.hpp"
#include "io/text/number_text.hpp"
#include "io/text/scanner.hpp"
#include "io/text/stated_dtype.hpp"

namespace zeropoint::io::text {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view kOwnHeader = "// Written by zeropoint. Load it with $readmemh";

std::optional<std::uint64_t> try_word(std::string_view word, int radix) {
  std::string digits(word);
  std::erase(digits, '_');
  return whole_text_as<std::uint64_t>(digits, radix);
}

std::uint64_t read_memory_word(const Source& source, std::string_view word, int radix) {
  const std::optional<std::uint64_t> value = try_word(word, radix);
  if (!value) {
    source.fail(word, concat(quote(word), " is no word of up to 64 bits in the radix ", radix));
  }
  return *value;
}

double exact_word(const Source& source, std::string_view word, int radix) {
  const std::uint64_t value = read_memory_word(source, word, radix);
  if (!fits_double(value)) {
    source.fail(word, quote(word) + " cannot be held exactly; a double has 53 significant bits");
  }
  return static_cast<double>(value);
}

/// Up to the end, or a semicolon.
Words words_of(std::string_view text) {
  Words words;
  for (Scanner scanner(text); !scanner.at_end() && scanner.peek() != ';'; scanner.accept(',')) {
    words.push_back(scanner.take_token());
  }
  return words;
}

/// Whether every word is an address or hexadecimal digits. It stops at the first that is not.
bool is_all_hexadecimal(std::string_view text) {
  Scanner scanner(text);
  const bool has_words = !scanner.at_end();
  for (; !scanner.at_end(); scanner.accept(',')) {
    const std::string_view word = scanner.take_token();
    if (!try_word(word.substr(word.starts_with('@') ? 1 : 0), 16)) {
      return false;
    }
  }
  return has_words;
}

ParsedTensor read_words(const Source& source, const Words& words, int radix,
                        const ReadOptions& options) {
  ParsedTensor parsed;
  parsed.notes.push_back(concat("Read the words in the radix ", radix, "."));
  std::vector<double>& values = parsed.tensor.values;
  TwosComplement twos_complement;
  std::uint64_t first_address = 0;
  for (const std::string_view word : words) {
    if (!word.starts_with('@')) {
      const double value =
          radix == 10 ? read_number(source, word) : exact_word(source, word, radix);
      values.push_back(
          twos_complement.read(value, radix == 10 ? "" : "0x", options.dtype, parsed.notes));
    } else if (const std::uint64_t address = read_memory_word(source, word.substr(1), 16);
               values.empty()) {
      first_address = address;
    } else if (address != first_address + values.size()) {
      source.fail(word, quote(word) + " leaves a gap or goes back; give one run of addresses");
    }
  }
  if (first_address > 0) {
    parsed.notes.push_back(concat("The first word is at the address ", first_address, "."));
  }
  parsed.tensor.shape = {values.size()};
  return parsed;
}

/// What follows "KEYWORD =" at the start of a statement, in any case.
std::optional<std::string_view> statement(std::string_view text, std::string_view lower,
                                          std::initializer_list<std::string_view> keywords) {
  for (const std::string_view keyword : keywords) {
    for (std::size_t at = lower.find(keyword); at != std::string_view::npos;
         at = lower.find(keyword, at + 1)) {
      const std::size_t line = lower.substr(0, at).rfind('\n') + 1;
      Scanner scanner(text.substr(at + keyword.size()));
      // A line that starts with a semicolon is a comment.
      if (!trim(lower.substr(line, at - line)).starts_with(';') &&
          (at == 0 || !is_name_character(lower[at - 1])) && scanner.accept('=')) {
        return scanner.rest();
      }
    }
  }
  return std::nullopt;
}

std::optional<ParsedTensor> read_coe(const Source& source, const ReadOptions& options) {
  constexpr std::size_t kLongestHeader = 4096;
  const std::string lower = to_lower(source.text().substr(0, kLongestHeader));
  const auto vector = statement(source.text(), lower, {"memory_initialization_vector", "coefdata"});
  const auto stated = statement(source.text(), lower, {"memory_initialization_radix", "radix"});
  if (!vector || !stated) {
    return std::nullopt;
  }
  const std::string_view radix = Scanner(*stated).take_token();
  if (!is_one_of(radix, {"2", "10", "16"})) {
    source.fail(radix, "the radix is " + quote(radix) + ", but it must be 2, 10 or 16");
  }
  return read_words(source, words_of(*vector), static_cast<int>(try_word(radix, 10).value_or(0)),
                    options);
}

/// A line of an export's index: "// 0 6 fc.weight: int8 [2, 3]".
struct IndexedArray {
  std::string_view name;
  std::size_t address;
  std::size_t words;
  ElementType type;
  Shape shape;
};

std::optional<IndexedArray> try_index_line(std::string_view line) {
  const std::size_t colon = line.rfind(": ");
  if (!line.starts_with("//") || colon == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view name = line.substr(2, colon - 2);
  const auto take_length = [&] {
    name = trim(name);
    const std::string_view digits = name.substr(0, name.find(' '));
    name.remove_prefix(digits.size());
    return try_length(digits);
  };
  const std::optional<std::size_t> address = take_length();
  const std::optional<std::size_t> words = take_length();
  Scanner kind(line.substr(colon + 1));
  const std::optional<ElementType> type = element_type_named(kind.take_token());
  const std::optional<Shape> shape = try_shape(kind.rest());
  if (!address || !words || !type || !shape) {
    return std::nullopt;
  }
  return IndexedArray{trim(name), *address, *words, *type, *shape};
}

/// The arrays of the index, which must account for every word.
std::vector<IndexedArray> read_index(const Source& source, std::size_t word_count) {
  const std::string_view text = source.text();
  const std::size_t start = std::min(text.find("words  array"), text.size());
  // Nothing but comments comes before the first word.
  const std::size_t end = std::max(start, text.size() - Scanner(text).rest().size());
  std::vector<IndexedArray> arrays;
  std::size_t address = 0;
  for (const std::string_view line : split_lines(text.substr(start, end - start))) {
    if (const std::optional<IndexedArray> array = try_index_line(trim(line));
        array && array->address == address && array->words <= word_count - address) {
      address += array->words;
      arrays.push_back(*array);
    }
  }
  if (arrays.empty() || address != word_count) {
    source.fail(text.substr(start),
                "this export's index does not fit its words; it may be cut short");
  }
  return arrays;
}

IndexedArray chosen_array(const std::vector<IndexedArray>& arrays, std::string_view wanted) {
  std::vector<std::string_view> names;
  for (const IndexedArray& array : arrays) {
    if (array.name == wanted || (wanted.empty() && arrays.size() == 1)) {
      return array;
    }
    names.push_back(array.name);
  }
  constexpr std::size_t kMostListed = 24;
  if (!wanted.empty()) {
    fail("this export has no array ", quote(wanted), ": it holds ", join_some(names, kMostListed));
  }
  fail("this export holds several arrays: ", join_some(names, kMostListed),
       ". Name one, as in FILE.hex:", names.front(), ", or export it alone with --array");
}

ParsedTensor read_own_export(const Source& source, std::string_view wanted) {
  const Words words = words_of(source.text());
  const IndexedArray array = chosen_array(read_index(source, words.size()), wanted);
  const ElementTraits& traits = traits_of(array.type);
  const std::size_t count = element_count(array.shape);
  const bool takes_two = traits.bits == 64 && array.words != count;
  if (array.words / (takes_two ? 2 : 1) != count) {
    source.fail(array.name, "this array's shape does not fit its words");
  }
  ParsedTensor parsed{.tensor = {array.shape, {}}, .notes = {}, .dtype = traits.dtype};
  parsed.is_float = traits.kind == 'f';
  for (std::size_t flat = 0; flat < count; ++flat) {
    const std::size_t at = array.address + flat * (takes_two ? 2 : 1);
    std::uint64_t bits = read_memory_word(source, words[at], 16);
    bits |= takes_two ? read_memory_word(source, words[at + 1], 16) << 32U : 0;
    if (traits.kind == 'i' && traits.bits < 8 && (bits >> (traits.bits - 1) & 1U) != 0) {
      bits |= ~std::uint64_t{0} << traits.bits;
    }
    const bool is_negative = traits.kind == 'i' && bits >> 63U != 0;
    if (traits.kind != 'f' && !fits_double(is_negative ? 0 - bits : bits)) {
      source.fail(words[at],
                  "this integer cannot be held exactly; a double has 53 significant bits");
    }
    parsed.tensor.values.push_back(
        decode_element(reinterpret_cast<const char*>(&bits), array.type));
  }
  return parsed;
}

/// "ff" over "10" could be a heading over a decimal, but hardly one of the same width.
void refuse_unstated_radix(const Source& source, const Words& words) {
  const auto is_as_wide = [&](std::string_view word) { return word.size() == words[0].size(); };
  const auto word = std::find_if(words.begin(), words.end(),
                                 [](std::string_view each) { return !try_number(each); });
  if (word != words.end() && words.size() > 1 && words[0].size() > 1 &&
      std::all_of(words.begin(), words.end(), is_as_wide)) {
    source.fail(*word, quote(*word) +
                           " looks hexadecimal; if all the words are, say so with --radix 16, or "
                           "with @0 on a line before them");
  }
}

}  // namespace

std::optional<ParsedTensor> read_memory_image(const Source& source, const ReadOptions& options) {
  if (options.radix != 2 && options.radix != 10 && options.radix != 16) {
    fail("the radix is ", options.radix, ", but it must be 2, 10 or 16");
  }
  const std::string_view text = source.text();
  if (text.starts_with(kOwnHeader)) {
    return read_own_export(source, options.array);
  }
  if (!options.array.empty()) {
    fail("the array ", quote(options.array),
         " was asked for, but this is no hex export of zeropoint's");
  }
  if (std::optional<ParsedTensor> coe = read_coe(source, options)) {
    return coe;
  }
  const bool is_stated = options.radix != 10 || Scanner(text).peek() == '@' ||
                         text.substr(0, 1024).find("$readmemh") != std::string_view::npos;
  // Plain decimals, which may be many, need no second look.
  const bool may_be_unstated = text.find_first_of("abcdefABCDEF@") != std::string_view::npos;
  if (Scanner(text).peek() != '@' &&
      !((is_stated || may_be_unstated) && is_all_hexadecimal(text))) {
    return std::nullopt;
  }
  const Words words = words_of(text);
  if (is_stated || std::any_of(words.begin(), words.end(),
                               [](std::string_view word) { return word.starts_with('@'); })) {
    return read_words(source, words, options.radix == 2 ? 2 : 16, options);
  }
  refuse_unstated_radix(source, words);
  return std::nullopt;
}

}  // namespace zeropoint::io::text
