// A header for C99 and C++17. Every identifier starts with zp_ or ZP_, so none is a keyword, starts
// with a digit or belongs to the C library.

#include <algorithm>
#include <array>
#include <cmath>

#include "io/zip/crc32.hpp"
#include "model/export/c_text.hpp"
#include "model/export/names.hpp"
#include "model/export/text_output.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

constexpr std::string_view preamble = R"(
#include <stdint.h>

#ifndef ZEROPOINT_DATA
#ifdef __GNUC__
#define ZEROPOINT_DATA static const __attribute__((unused))
#else
#define ZEROPOINT_DATA static const
#endif
#endif
)";

std::string to_upper(std::string text) {
  for (char& c : text) {
    c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return text;
}

/// What follows a group's identifier: "_weight" for ".weight".
std::string ending_of(std::string_view suffix) {
  return suffix.empty() ? "" : "_" + identifier_part(suffix);
}

bool is_float(const Array& array) { return io::traits_of(array.type).kind == 'f'; }

std::vector<Macro> lengths_of(const Array& array) {
  if (array.shape.empty()) {
    return {};
  }
  std::vector<Macro> lengths = {{"count", static_cast<std::int64_t>(element_count(array.shape))}};
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    lengths.push_back({concat("dim", axis), static_cast<std::int64_t>(array.shape[axis])});
  }
  return lengths;
}

/// Names that differ in case alone count as one, since macros are in upper case.
std::string claim_identifier(UniqueNames& names, const Group& group) {
  std::vector<std::string> endings;
  for (const Array& array : group.arrays) {
    endings.push_back(ending_of(array.suffix));
    for (const Macro& length : lengths_of(array)) {
      endings.push_back(ending_of(array.suffix) + ending_of(length.suffix));
    }
  }
  for (const Macro& macro : group.macros) {
    endings.push_back(ending_of(macro.suffix));
  }
  const std::string part = identifier_part(group.name);
  return names.claim("zp_" + (part.empty() ? "unnamed" : part), endings);
}

void write_macros(TextOutput& output, const std::string& identifier,
                  const std::vector<Macro>& macros) {
  for (const Macro& macro : macros) {
    output.write("#define ", to_upper(identifier + ending_of(macro.suffix)), " ", macro.value,
                 "\n");
  }
}

void write_scalar(TextOutput& output, const std::string& identifier, const Array& array,
                  const Elements& elements) {
  const std::string literal = literal_of(array, elements, 0);
  output.write("#define ", to_upper(identifier), " ",
               literal.starts_with('-') ? "(" + literal + ")" : literal,
               is_float(array) ? " /* " + elements.text(0) + " */" : "", "\n");
  output.write("ZEROPOINT_DATA ", c_type(array.type), " ", identifier, " = ", to_upper(identifier),
               ";\n");
}

void write_list(TextOutput& output, const std::string& identifier, const Array& array,
                const Elements& elements) {
  write_macros(output, identifier, lengths_of(array));
  output.write("ZEROPOINT_DATA ", c_type(array.type), " ", identifier);
  if (elements.size() == 0) {
    output.write("[1] = {0}; /* C has no empty arrays */\n");
    return;
  }
  output.write("[", elements.size(), "] = ");
  write_initializer(output, array, elements);
}

bool all_finite(const Elements& elements) {
  for (std::size_t flat = 0; flat < elements.size(); ++flat) {
    if (!std::isfinite(elements.number(flat))) {
      return false;
    }
  }
  return true;
}

void write_group(TextOutput& output, const std::string& identifier, const Group& group) {
  if (!group.comments.empty()) {
    output.write("\n/* ", join(group.comments, comment_text, "\n * "), "\n */\n");
  }
  write_macros(output, identifier, group.macros);
  for (const Array& array : group.arrays) {
    const Elements elements(array);
    if (is_float(array) && !all_finite(elements)) {
      // Only here, since a freestanding compiler lacks it.
      output.write("\n#include <math.h>\n");
    }
    output.write("\n/* ", comment_text(concat(group.name, array.suffix, ": ", array.about)),
                 " */\n");
    const auto write = array.shape.empty() ? write_scalar : write_list;
    write(output, identifier + ending_of(array.suffix), array, elements);
  }
}

/// Headers of different layers get different guards, so that a program can include them all.
std::string guard_of(const Groups& groups) {
  std::uint32_t checksum = 0;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      checksum =
          io::zip::crc32_of(concat(group.name, array.suffix, array.shape, array.about), checksum);
    }
  }
  return concat("ZEROPOINT_EXPORT_", checksum, "_H");
}

}  // namespace

void write_c_header(const Groups& groups, const Sink& sink) {
  const std::string guard = guard_of(groups);
  TextOutput output(sink);
  output.write("/* Written by zeropoint, for C99 and C++17. Arrays are flat and row-major. */\n",
               "#ifndef ", guard, "\n#define ", guard, "\n", preamble);
  UniqueNames names('_');
  for (const Group& group : groups) {
    write_group(output, claim_identifier(names, group), group);
  }
  output.write("\n#endif\n");
  output.flush();
}

}  // namespace zeropoint::model::exports
