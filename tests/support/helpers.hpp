#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <vector>
#include <zeropoint/zeropoint.hpp>

namespace zeropoint::test {

using Codes = std::vector<std::int32_t>;
using Floats = std::vector<float>;

/// Runs `body` once on each kernel that this CPU has.
void for_each_kernel(const std::function<void(Context&)>& body, int threads = 1);

/// The message of the Error that `body` throws, or "no error".
std::string error_of(const std::function<void()>& body);

/// The step with this id. It fails the test if there is none.
const Step& step_of(const Steps& steps, std::string_view id);

std::vector<std::string> ids_of(const Steps& steps);

Codes codes_of(ConstCodeSpan codes);

/// For comparing floats to the bit.
std::vector<std::uint32_t> bits_of(std::span<const float> values);
/// The same, where libraries differ on the sign and the payload of NaN.
std::vector<std::uint32_t> bits_with_one_nan(Floats values);

inline Tensor<float> row(Floats values) { return {{values.size()}, std::move(values)}; }

inline Tensor<double> seen(std::vector<double> values) {
  return {{values.size()}, std::move(values)};
}

inline QuantizedTensor tensor_of(ParamsOptions params, Shape shape, const Codes& codes) {
  return {Params(std::move(params)), std::move(shape), codes};
}

/// Seeded, and the same with every standard library, which the distributions are not.
class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::int32_t between(std::int32_t min, std::int32_t max);
  std::size_t below(std::size_t count) { return engine_() % count; }
  float uniform(float min, float max);
  float gaussian();
  /// Any float at all: NaN, infinities and subnormals too.
  float any_float();
  /// Codes of the whole range, a quarter of them at its ends.
  Codes codes(DType dtype, std::size_t count);

 private:
  std::mt19937 engine_;
};

/// Memory that ends, or starts, at a page which cannot be touched, so that a stray access crashes.
/// Wasm has no such pages.
class GuardedBytes {
 public:
  GuardedBytes(std::size_t size, bool guard_front);
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes();

  void* data() const { return data_; }

 private:
  std::byte* block_;
  [[maybe_unused]] std::size_t block_size_;
  void* data_;
};

class GuardedCodes {
 public:
  GuardedCodes(DType dtype, const Codes& codes, bool guard_front = false);

  CodeSpan span() const { return span_; }

 private:
  GuardedBytes bytes_;
  CodeSpan span_;
};

template <class T>
class Guarded {
 public:
  explicit Guarded(const std::vector<T>& values, bool guard_front = false)
      : bytes_(values.size() * sizeof(T), guard_front), size_(values.size()) {
    std::copy(values.begin(), values.end(), span().begin());
  }

  std::span<T> span() const { return {static_cast<T*>(bytes_.data()), size_}; }

 private:
  GuardedBytes bytes_;
  std::size_t size_;
};

}  // namespace zeropoint::test

template <class T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    String text = "[";
    for (std::size_t i = 0; i < values.size() && i < 40; ++i) {
      text += i == 0 ? "" : ", ";
      text += toString(values[i]);
    }
    text += "]";
    return text;
  }
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): `...` is a statement
#define CHECK_REFUSED(message, ...) \
  CHECK_EQ(zeropoint::test::error_of([&] { __VA_ARGS__; }), std::string(message))
