// Tries a format's rules against what a user saw, and every format on one tensor.

#include <algorithm>
#include <cmath>

#include "base/message.hpp"
#include "base/sizes.hpp"
#include "numbers/format.hpp"

namespace zeropoint {
namespace numbers {
namespace {

/// How far one rule's codes, or its values, are from those expected.
struct Distance {
  std::size_t differing = 0;
  std::size_t first = 0;
  double computed = 0;
  bool is_of_codes = false;
};

template <class Number>
Distance distance_of(const std::vector<Number>& computed, const std::vector<double>& expected) {
  Distance distance{.is_of_codes = std::is_integral_v<Number>};
  for (std::size_t flat = computed.size(); flat-- > 0;) {
    const auto own = static_cast<float>(computed[flat]);
    const auto seen = static_cast<float>(expected[flat]);
    if (own != seen && !(std::isnan(own) && std::isnan(seen))) {
      distance = {distance.differing + 1, flat, own, distance.is_of_codes};
    }
  }
  return distance;
}

Closest closest_of(const Tensor<float>& tensor, const EncodeOptions& options,
                   const Distance& distance, double expected) {
  Closest closest{.variant = {options.like},
                  .differing = distance.differing,
                  .index = distance.first,
                  .computed = distance.computed,
                  .expected = expected,
                  .steps = explain_encode(tensor, options, distance.first),
                  .explanation = {}};
  while (closest.steps[closest.parting_step].id != (distance.is_of_codes ? "bits" : kValue.id)) {
    ++closest.parting_step;
  }
  closest.explanation = concat("At ", unflatten_index(tensor.shape, distance.first),
                               " it gives the ", distance.is_of_codes ? "code " : "value ",
                               static_cast<float>(distance.computed), ", not ", expected, ".");
  return closest;
}

/// Fills up each row's last block with the row's last value, which changes no scale.
Tensor<float> with_whole_blocks(const Tensor<float>& tensor, std::size_t row, std::size_t length) {
  Tensor<float> padded{{tensor.values.size() / row, length}, {}};
  padded.values.reserve(element_count(checked_result(padded.shape)));
  for (const float* first = tensor.values.data(); padded.values.size() < padded.shape[0] * length;
       first += row) {
    padded.values.insert(padded.values.end(), first, first + row);
    padded.values.insert(padded.values.end(), length - row, first[row - 1]);
  }
  return padded;
}

FormatScore try_format(Context& context, const Tensor<float>& tensor, const Format& format,
                       float largest) {
  FormatScore result{.format = std::string(format.name),
                     .bits_per_value = number_format(format.name).bits_per_value};
  EncodeOptions options{.format = result.format};
  if (format.block_size == 0 && format.code.bits <= 8) {
    // As it is used in practice. A scale that is rounded down could make the largest value NaN.
    options.tensor_scale = std::nextafter(largest / format.code.format->largest(), HUGE_VALF);
    result.note = "with one scale for the tensor";
  }
  const std::size_t row = tensor.shape.empty() ? 1 : tensor.shape.back();
  const std::size_t length =
      format.block_size == 0 || format.has_free_blocks ? row : round_up(row, format.block_size);
  std::vector<float> values;
  if (length == row) {
    values = decode(context, encode(context, tensor, options)).values;
  } else {
    const Tensor<float> padded =
        decode(context, encode(context, with_whole_blocks(tensor, row, length), options));
    for (std::size_t first = 0; first < padded.values.size(); first += length) {
      values.insert(values.end(), &padded.values[first], &padded.values[first] + row);
    }
    result.note = concat("with each row padded to ", length);
  }
  result.error = measure_error(tensor.values, values);
  if (result.error.left_out > 0) {
    result.note = concat("it overflows on ", count_of(result.error.left_out, "value"));
    result.error = {HUGE_VAL, HUGE_VAL, -HUGE_VAL, result.error.left_out};
  }
  return result;
}

}  // namespace
}  // namespace numbers

Diagnosis diagnose_encode(Context& context, const Tensor<float>& tensor,
                          const EncodeOptions& options, const Tensor<double>& expected) {
  using numbers::Distance;
  if (expected.values.size() != tensor.values.size() ||
      (expected.shape.size() > 1 && expected.shape != tensor.shape)) {
    fail("the expected result has the shape ", expected.shape, ", but the tensor has ",
         tensor.shape);
  }
  const numbers::Format& format = numbers::format_named(options.format);
  encode(context, tensor, options);  // bad input is an error, and no refusal of one rule

  Diagnosis diagnosis;
  std::vector<std::string> by_codes;
  std::vector<std::string> by_values;
  std::optional<Distance> least;
  EncodeOptions nearest;
  for (const numbers::Recipe& recipe : format.recipes) {
    EncodeOptions tried = options;
    tried.like = recipe.name;
    try {
      const EncodedTensor encoded = encode(context, tensor, tried);
      const Distance codes = numbers::distance_of(unpack(encoded).codes.values, expected.values);
      const Distance values =
          numbers::distance_of(decode(context, encoded).values, expected.values);
      const Distance& own = codes.differing < values.differing ? codes : values;
      if (own.differing == 0) {
        diagnosis.matches.push_back({tried.like});
        (own.is_of_codes ? by_codes : by_values).push_back(tried.like);
      } else if (!least || own.differing < least->differing) {
        least = own;
        nearest = tried;
      }
    } catch (const Error& error) {
      diagnosis.refusals.push_back({tried.like, error.what()});
    }
  }

  if (!diagnosis.matches.empty() || !least) {
    for (const auto& [noun, names] : {std::pair("codes", by_codes), {"values", by_values}}) {
      if (!names.empty()) {
        diagnosis.summary +=
            concat(diagnosis.summary.empty() ? "" : " ", "These are the ", noun, " of ",
                   format.name, " under ", join_some(names, SIZE_MAX - 1), ".");
      }
    }
    return diagnosis;
  }
  diagnosis.closest = numbers::closest_of(tensor, nearest, *least, expected.values[least->first]);
  diagnosis.summary =
      concat("No rule of ", format.name, " gives this, as codes or as values. The ", "closest is ",
             nearest.like, ", which differs in ", count_of(least->differing, "output"), ". ",
             diagnosis.closest->explanation);
  return diagnosis;
}

std::vector<FormatScore> rank_formats(Context& context, const Tensor<float>& tensor) {
  check_size(tensor.values.size(), tensor.shape, "the tensor");
  const float largest = numbers::largest_magnitude(tensor.values, nullptr);
  if (tensor.values.empty() || !std::isfinite(largest)) {
    fail("the tensor has ", tensor.values.empty() ? "no values" : format_number(largest),
         ", so its error cannot be measured");
  }
  std::vector<FormatScore> ranking;
  for (const numbers::Format& format : numbers::all_formats()) {
    if (!format.recipes.empty()) {
      ranking.push_back(numbers::try_format(context, tensor, format, largest));
    }
  }
  std::stable_sort(ranking.begin(), ranking.end(), [](const FormatScore& a, const FormatScore& b) {
    return a.error.rms != b.error.rms ? a.error.rms < b.error.rms
                                      : a.bits_per_value < b.bits_per_value;
  });
  return ranking;
}

}  // namespace zeropoint
