#pragma once

// Parsed numbers as the types that the core takes, shared by options and network files.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>
#include <zeropoint/context.hpp>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor.hpp>
#include <zeropoint/tensor_files.hpp>

namespace zeropoint::cli {

/// Calls `action`, and puts `origin` in front of the message of an Error that it throws.
template <class Action>
auto naming(std::string_view origin, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(std::string(origin) + ": " + error.what());
  }
}

/// Turns the real values in a quantized tensor's printout into the codes behind them.
void recover_codes(Context& context, ParsedTensor& parsed);

/// With commas between, as an option takes them.
std::string as_word(std::span<const double> numbers);

double as_number(const Tensor<double>& tensor);
int as_integer(double value);

/// The values of a tensor that extends along one axis at most.
std::vector<double> as_list(const Tensor<double>& tensor);

std::vector<std::size_t> as_sizes(const std::vector<double>& values);
std::vector<float> as_floats(const std::vector<double>& values);
std::vector<std::int32_t> as_int32(const std::vector<double>& values);

std::vector<std::uint8_t> as_bytes(const std::vector<double>& values);
/// {height, width} from one number or two.
std::array<std::size_t, 2> as_pair(const std::vector<std::size_t>& sizes);

/// {top, left, bottom, right} from one number, two or four.
std::array<std::size_t, 4> as_padding(const std::vector<std::size_t>& sizes);

/// Numbers as the type of a field.
template <class T>
T numbers_as(const Tensor<double>& numbers) {
  if constexpr (std::is_same_v<T, Tensor<double>>) {
    return numbers;
  } else if constexpr (std::is_same_v<T, std::array<std::size_t, 2>>) {
    return as_pair(as_sizes(as_list(numbers)));
  } else if constexpr (std::is_same_v<T, std::array<std::size_t, 4>>) {
    return as_padding(as_sizes(as_list(numbers)));
  } else if constexpr (std::is_same_v<T, OneOrMany>) {
    return as_list(numbers);
  } else if constexpr (std::is_same_v<T, std::vector<std::int32_t>>) {
    T integers;
    for (const double number : as_list(numbers)) {
      integers.push_back(as_integer(number));
    }
    return integers;
  } else if constexpr (std::is_same_v<T, double>) {
    return as_number(numbers);
  } else if constexpr (std::is_signed_v<T>) {
    return as_integer(as_number(numbers));
  } else {
    return static_cast<T>(as_sizes({as_number(numbers)}).front());
  }
}

}  // namespace zeropoint::cli
