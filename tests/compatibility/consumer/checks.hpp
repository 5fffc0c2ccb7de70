#pragma once

// The files beside this one are a program written against release 0.1.0, which uses each of its
// public declarations. They are frozen: a change that needs them edited breaks users' programs.

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <type_traits>
#include <zeropoint/formats.hpp>
#include <zeropoint/zeropoint.hpp>

using namespace zeropoint;
using std::array;
using std::int32_t;
using std::int64_t;
using std::optional;
using std::size_t;
using std::span;
using std::string;
using std::string_view;
using std::uint32_t;
using std::uint8_t;
using std::vector;

using Floats = Tensor<float>;
using Doubles = Tensor<double>;
using Sums = Tensor<int32_t>;
using Pair = array<size_t, 2>;
using Sides = array<size_t, 4>;
using Texts = vector<string>;

inline void expect(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "no longer true: %s\n", what);
    std::exit(1);
  }
}

/// Each value has exactly this type.
template <class Expected, class... Values>
void is(const Values&... /*values*/) {
  static_assert((std::is_same_v<Expected, Values> && ...));
}

/// The fields have exactly these types, and keep their places in a braced initializer.
template <class... Expected, class Struct, class... Fields>
void has(const Struct& /*whole*/, const Fields&... fields) {
  (is<Expected>(fields), ...);
  [[maybe_unused]] const Struct copy{fields...};
  const void* before = nullptr;
  for (const void* field : {static_cast<const void*>(&fields)...}) {
    expect(std::less<>()(before, field), "fields keep their order");
    before = field;
  }
}

/// The enumerators keep their numbers.
template <class Enum, class... Others>
void counts_from_zero(Enum first, Others... others) {
  int number = 0;
  for (const Enum value : {first, others...}) {
    expect(static_cast<int>(value) == number++, "enumerators keep their numbers");
  }
}

void use_tensors(Context& context);
void use_rules();
void use_layers(Context& context);
void use_networks(Context& context);
void use_files(Context& context, const string& model_path);
