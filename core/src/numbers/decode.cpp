// Follows an encoding's terms, for many values at a time.

#include <algorithm>
#include <array>
#include <zeropoint/interruption.hpp>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "numbers/encoding.hpp"

namespace zeropoint::numbers {
namespace {

constexpr std::size_t kBatch = 256;

/// The value of each term for a batch of neighbours.
class Evaluation {
 public:
  Evaluation(const Encoding& encoding, Parts& parts)
      : terms_(encoding.terms), parts_(parts), columns_(terms_.size()) {}

  /// Works out the terms up to `last`, and returns that one's values.
  const double* run(std::size_t last, std::size_t first, std::size_t count) {
    for (std::size_t position = 0; position <= last; ++position) {
      const Term& term = terms_[position];
      Column& column = columns_[position];
      if (term.operation == Operation::constant) {
        std::fill_n(column.begin(), count, term.constant);
      } else if (term.operation == Operation::stored) {
        read(term, first, count, column);
      } else {
        for (std::size_t at = 0; at < count; ++at) {
          column[at] = apply(term, columns_[term.left][at], columns_[term.right][at]);
        }
      }
    }
    return columns_[last].data();
  }

 private:
  using Column = std::array<double, kBatch>;

  void read(const Term& term, std::size_t first, std::size_t count, Column& column) {
    for (std::size_t at = 0; at < count;) {
      const std::size_t flat = first + at;
      const std::size_t shared = term.run == 1 ? 1 : term.run - flat % term.run;
      const std::size_t end = at + std::min(shared, count - at);
      const double value = term.element.value_of(parts_.read(term.part, term.locate(flat)));
      for (; at < end; ++at) {
        column[at] = value;
      }
    }
  }

  const std::vector<Term>& terms_;
  Parts& parts_;
  std::vector<Column> columns_;
};

}  // namespace

void decode_values(Context& context, const Encoding& encoding, Parts& parts, std::size_t first,
                   std::span<float> values) {
  const BlockDecoder& blocks = encoding.blocks;
  if (blocks.decode != nullptr && context.kernel() != "scalar" && first % blocks.values == 0 &&
      values.size() % blocks.values == 0 && !values.empty()) {
    const std::size_t count = values.size() / blocks.values;
    const std::uint8_t* const bytes =
        parts.bytes(0, std::uint64_t{first / blocks.values} * blocks.bytes, count * blocks.bytes);
    share_out(context, count, static_cast<double>(blocks.values),
              [&](std::size_t begin, std::size_t end, Scratch& /*scratch*/) {
                blocks.decode(bytes + begin * blocks.bytes, end - begin,
                              &values[begin * blocks.values]);
              });
    return;
  }
  Evaluation evaluation(encoding, parts);
  for (std::size_t done = 0; done < values.size(); done += kBatch) {
    Interruption::poll();
    const std::size_t count = std::min(kBatch, values.size() - done);
    const double* const results = evaluation.run(encoding.terms.size() - 1, first + done, count);
    std::transform(results, results + count, &values[done],
                   [](double value) { return static_cast<float>(value); });
  }
}

std::vector<std::int32_t> read_codes(const Encoding& encoding, Parts& parts, std::size_t first,
                                     std::size_t count) {
  const Term& code = encoding.code();
  std::vector<std::int32_t> codes(count);
  for (std::size_t at = 0; at < count; ++at) {
    codes[at] = code.element.code_of(parts.read(code.part, code.locate(first + at)));
  }
  return codes;
}

std::optional<Tensor<float>> group_numbers(const Encoding& encoding, Parts& parts,
                                           const Role& role) {
  const std::optional<std::size_t> term = encoding.find(role);
  if (!term) {
    return std::nullopt;
  }
  const bool is_subtracted =
      role.id == kOffset.id && encoding.terms.back().operation == Operation::subtract;
  Tensor<float> numbers{encoding.groups.counts(), {}};
  if (element_count(encoding.shape) == 0) {
    return Tensor<float>{{0}, {}};
  }
  numbers.values.resize(element_count(numbers.shape));
  Evaluation evaluation(encoding, parts);
  for (std::size_t group = 0; group < numbers.values.size(); ++group) {
    const double number = *evaluation.run(*term, encoding.groups.member_of(group), 1);
    numbers.values[group] = static_cast<float>(is_subtracted ? -number : number);
  }
  return numbers;
}

UnpackedTensor unpack(const Encoding& encoding, Parts& parts, bool with_codes) {
  const Element& code = encoding.code().element;
  return {
      .codes = with_codes
                   ? Tensor<std::int32_t>{encoding.shape,
                                          read_codes(encoding, parts, 0,
                                                     element_count(checked_result(encoding.shape)))}
                   : Tensor<std::int32_t>{{0}, {}},
      .levels = code.is_whole() || code.bits > 8 ? std::vector<float>() : code.levels(),
      .scale = group_numbers(encoding, parts, kScale).value_or(Tensor<float>{{}, {1}}),
      .zero_point = group_numbers(encoding, parts, kZeroPoint),
      .offset = group_numbers(encoding, parts, kOffset),
      .column_groups = encoding.groups.column_groups()};
}

}  // namespace zeropoint::numbers
