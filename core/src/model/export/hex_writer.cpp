// One memory image for Verilog's $readmemh: a word to a line, and the arrays one after another.

#include <algorithm>

#include "model/export/names.hpp"
#include "model/export/text_output.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

/// The width of the widest element. Beside other arrays, one of 64 bits takes two words instead.
unsigned word_bits_of(const Groups& groups) {
  unsigned widest = 1;
  std::size_t count = 0;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      widest = std::max(widest, io::traits_of(array.type).bits);
      ++count;
    }
  }
  return count == 1 ? widest : std::min(widest, 32U);
}

unsigned words_per_element(const Array& array, unsigned word_bits) {
  return io::traits_of(array.type).bits > word_bits ? 2 : 1;
}

std::uint64_t word_count(const Array& array, unsigned word_bits) {
  return std::uint64_t{element_count(array.shape)} * words_per_element(array, word_bits);
}

std::string word_text(std::uint64_t bits, unsigned word_bits) {
  bits &= ~std::uint64_t{0} >> (64 - word_bits);
  std::string digits((word_bits + 3) / 4, '0');
  for (std::size_t place = digits.size(); place-- > 0; bits >>= 4U) {
    digits[place] = "0123456789abcdef"[bits & 0xFU];
  }
  return digits;
}

std::string right_aligned(std::uint64_t number) {
  constexpr std::size_t width = 10;
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), ' ') + digits;
}

std::string label_of(const Group& group, const Array& array) {
  return comment_text(
      concat(group.name, array.suffix, ": ", io::traits_of(array.type).name, " ", array.shape));
}

void write_index(TextOutput& output, const Groups& groups, unsigned word_bits) {
  std::string index;
  std::uint64_t address = 0;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      const std::uint64_t words = word_count(array, word_bits);
      index += concat("//", right_aligned(address), right_aligned(words), "  ",
                      label_of(group, array), "\n");
      address += words;
    }
  }
  output.write("// Written by zeropoint. Load it with $readmemh into\n",  //
               "//   reg [", word_bits - 1,
               ":0] memory [0:", std::max<std::uint64_t>(address, 1) - 1, "];\n",
               "// Arrays are row-major. Integers are two's complement, extended to the word.\n",
               "// Floats are their bits. An element of two words has the low word first.\n",
               "//\n//   address     words  array\n", index);
}

void write_words(TextOutput& output, const Array& array, unsigned word_bits) {
  const Elements elements(array);
  const unsigned words = words_per_element(array, word_bits);
  for (std::size_t flat = 0; flat < elements.size(); ++flat) {
    for (unsigned word = 0; word < words; ++word) {
      output.write(word_text(elements.bits(flat) >> (word * word_bits), word_bits), "\n");
    }
  }
}

}  // namespace

void write_hex(const Groups& groups, const Sink& sink) {
  const unsigned word_bits = word_bits_of(groups);
  TextOutput output(sink);
  write_index(output, groups, word_bits);
  for (const Group& group : groups) {
    for (const std::string& comment : group.comments) {
      output.write("// ", comment_text(comment), "\n");
    }
    for (const Array& array : group.arrays) {
      output.write("// ", label_of(group, array), ", ", comment_text(array.about), "\n");
      write_words(output, array, word_bits);
    }
  }
  output.flush();
}

}  // namespace zeropoint::model::exports
