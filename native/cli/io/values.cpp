#include "io/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <zeropoint/dtype.hpp>
#include <zeropoint/numbers.hpp>
#include <zeropoint/quantize.hpp>

namespace zeropoint::cli {
namespace {

int whole_number_from(int least, double value) {
  constexpr int greatest = std::numeric_limits<int>::max();
  if (value != std::floor(value) || value < least || value > greatest) {
    throw Error(format_number(value) + " is not a whole number from " + std::to_string(least) +
                " to " + std::to_string(greatest));
  }
  return static_cast<int>(value);
}

}  // namespace

void recover_codes(Context& context, ParsedTensor& parsed) {
  if (parsed.params) {
    const std::vector<std::int32_t> codes =
        quantize(context, to_float32(parsed.tensor), *parsed.params).to_vector();
    parsed.tensor.values.assign(codes.begin(), codes.end());
    parsed.params.reset();
  }
}

std::string as_word(std::span<const double> numbers) {
  std::string word;
  for (const double number : numbers) {
    word += (word.empty() ? "" : ",") + format_number(number);
  }
  return word;
}

double as_number(const Tensor<double>& tensor) {
  if (tensor.values.size() != 1) {
    throw Error("one number is needed, not " + std::to_string(tensor.values.size()));
  }
  return tensor.values.front();
}

int as_integer(double value) { return whole_number_from(std::numeric_limits<int>::min(), value); }

std::vector<double> as_list(const Tensor<double>& tensor) {
  const auto is_long = [](std::size_t length) { return length > 1; };
  if (std::count_if(tensor.shape.begin(), tensor.shape.end(), is_long) > 1) {
    throw Error("one row or column of numbers is needed, not the shape " +
                format_shape(tensor.shape));
  }
  return tensor.values;
}

std::vector<std::size_t> as_sizes(const std::vector<double>& values) {
  std::vector<std::size_t> sizes(values.size());
  std::transform(values.begin(), values.end(), sizes.begin(), [](double value) {
    return static_cast<std::size_t>(whole_number_from(0, value));
  });
  return sizes;
}

std::vector<float> as_floats(const std::vector<double>& values) {
  return to_float32({{values.size()}, values}).values;
}

std::vector<std::int32_t> as_int32(const std::vector<double>& values) {
  std::vector<std::int32_t> integers(values.size());
  std::transform(values.begin(), values.end(), integers.begin(),
                 [](double value) { return checked_code(value, DType::int32); });
  return integers;
}

std::vector<std::uint8_t> as_bytes(const std::vector<double>& values) {
  std::vector<std::uint8_t> bytes(values.size());
  std::transform(values.begin(), values.end(), bytes.begin(), [](double value) {
    return static_cast<std::uint8_t>(
        naming("the packed bytes", [&] { return checked_code(value, DType::uint8); }));
  });
  return bytes;
}

std::array<std::size_t, 2> as_pair(const std::vector<std::size_t>& sizes) {
  if (sizes.size() != 1 && sizes.size() != 2) {
    throw Error(format_shape(sizes) + " must be one number, or two for height and width");
  }
  return {sizes.front(), sizes.back()};
}

std::array<std::size_t, 4> as_padding(const std::vector<std::size_t>& sizes) {
  switch (sizes.size()) {
    case 1:
    case 2: return {sizes.front(), sizes.back(), sizes.front(), sizes.back()};
    case 4: return {sizes[0], sizes[1], sizes[2], sizes[3]};
    default:
      throw Error(format_shape(sizes) +
                  " must be one number, two for height and width, or four for top, left, bottom "
                  "and right");
  }
}

}  // namespace zeropoint::cli
