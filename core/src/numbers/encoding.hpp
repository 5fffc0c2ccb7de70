#pragma once

// An *encoding* says how a tensor's values come out of its bytes. It is a short list of *terms*:
// the first is the code, the last is the value, and each is a constant, a stored number or one
// operation on earlier terms. Decoding, unpacking, editing and the steps all follow that one list,
// for a number format and for a model file's packing alike.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/dtype.hpp>
#include <zeropoint/number_formats.hpp>

#include "numbers/parts.hpp"
#include "numbers/roles.hpp"
#include "numbers/small_float.hpp"
#include "numbers/tiles.hpp"

namespace zeropoint::numbers {

/// How stored bits are read as a number.
struct Element {
  enum class Kind : std::uint8_t { natural, integer, small_float, ieee_float, table };

  static constexpr Element natural(unsigned bits) { return {Kind::natural, bits}; }
  /// In two's complement.
  static constexpr Element integer(unsigned bits) { return {Kind::integer, bits}; }
  static constexpr Element of(const SmallFloat& format) {
    return {Kind::small_float, static_cast<unsigned>(format.bits()), &format};
  }
  static constexpr Element float32() { return {Kind::ieee_float, 32}; }
  /// The table has an entry for each pattern, and outlives the element.
  static constexpr Element in_table(unsigned bits, const float* table) {
    return {Kind::table, bits, nullptr, table};
  }

  bool is_whole() const { return kind == Kind::natural || kind == Kind::integer; }
  double value_of(std::uint64_t pattern) const;

  // These are for a code, which has 16 bits at most.
  std::int32_t code_of(std::uint64_t pattern) const;
  Range codes() const;
  std::vector<float> levels() const;

  Kind kind = Kind::natural;
  unsigned bits = 0;
  const SmallFloat* format = nullptr;
  const float* table = nullptr;
};

using Locate = std::function<Place(std::size_t)>;

/// Fields of `bits` that follow one another from a byte on, the first in the lowest bits.
Locate in_order(unsigned bits, std::uint64_t first_byte = 0);

enum class Operation : std::uint8_t { stored, constant, add, subtract, multiply, divide, wrap };

struct Term {
  const Role* role;
  Operation operation;
  double constant = 0;

  std::size_t left = 0;
  std::size_t right = 0;
  /// The result is a float32, which is then rounded to this.
  const SmallFloat* narrowed_to = nullptr;

  Element element = {};
  std::size_t part = 0;
  /// By row-major position.
  Locate locate = {};
  /// Each so many elements, counted from the start, share the stored number.
  std::size_t run = 1;
};

/// Decodes whole blocks of one part, faster than its terms would.
struct BlockDecoder {
  std::size_t values = 0;
  std::size_t bytes = 0;
  void (*decode)(const std::uint8_t* blocks, std::size_t count, float* values) = nullptr;
};

struct Encoding {
  Encoding(Shape lengths, Tiles tiles, Element element, std::size_t part, Locate locate);

  // Each adds a term, and returns its position.
  std::size_t constant(const Role& role, double value);
  /// `locate` takes a row-major position.
  std::size_t stored(const Role& role, Element element, std::size_t part, Locate locate,
                     std::size_t run);
  /// `locate` takes the position of a group.
  std::size_t stored_by_group(const Role& role, Element element, std::size_t part, Locate locate);
  std::size_t compute(const Role& role, std::size_t left, Operation operation, std::size_t right,
                      const SmallFloat* narrowed_to = nullptr);
  /// (code − zero point) × scale, from the terms of those roles.
  std::size_t scale_codes(const Role& role = kValue, const SmallFloat* narrowed_to = nullptr);

  const Term& code() const { return terms.front(); }
  /// The last term whose role has this one's id.
  std::optional<std::size_t> find(const Role& role) const;

  Shape shape;
  Tiles groups;
  std::vector<Term> terms;
  BlockDecoder blocks = {};
  /// Keeps a table that was read from a file.
  std::shared_ptr<const std::vector<float>> table = {};
};

/// What an operation makes of its operands.
double apply(const Term& term, double left, double right);

/// The values from a row-major position on.
void decode_values(Context& context, const Encoding& encoding, Parts& parts, std::size_t first,
                   std::span<float> values);
std::vector<std::int32_t> read_codes(const Encoding& encoding, Parts& parts, std::size_t first,
                                     std::size_t count);

/// One number for each group: its kScale, its kZeroPoint or its kOffset, if it has one.
std::optional<Tensor<float>> group_numbers(const Encoding& encoding, Parts& parts,
                                           const Role& role);
UnpackedTensor unpack(const Encoding& encoding, Parts& parts, bool with_codes = true);
Decoding explain(const Encoding& encoding, Parts& parts, std::size_t flat);

/// The bits of a code. Both throw for what the element does not have.
std::uint64_t pattern_of(const Element& element, std::int64_t code);
std::uint64_t with_bit_flipped(const Element& element, std::uint64_t pattern, int bit);

/// The bits, highest first, with a float's three fields apart.
std::string pattern_text(const Element& element, std::uint64_t pattern);

}  // namespace zeropoint::numbers
