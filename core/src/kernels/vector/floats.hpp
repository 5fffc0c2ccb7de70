#pragma once

#include "kernels/scalar/curves.hpp"
#include "kernels/vector/extremes.hpp"
#include "kernels/vector/pair_rows.hpp"

// The elementwise operators on floats, and softmax.

namespace zeropoint::kernels::vector {

/// NaN stays NaN.
template <class Isa, class Floats>
ZEROPOINT_INLINE Floats clamp_floats(Floats values, FloatBounds bounds) {
  const Floats min = bounds.min - Floats{};
  const Floats max = bounds.max - Floats{};
  values = values < min ? min : values;
  return max < values ? max : values;
}

template <class Isa>
void combine_floats(const PairRows& rows, Arithmetic operation, FloatBounds bounds) {
  using Floats = F32<Isa>;
  const bool clamps = !(bounds.min == -__builtin_inff() && bounds.max == __builtin_inff());
  const auto with = [&](const auto& apply) {
    for_each_pair<Isa, float>(rows, [=](const float* a, const float* b) ZEROPOINT_INLINE_LAMBDA {
      const Floats results = apply(load<Isa>(a), load<Isa>(b));
      return clamps ? clamp_floats<Isa>(results, bounds) : results;
    });
  };
  switch (operation) {
    case Arithmetic::add: return with([](Floats a, Floats b) { return a + b; });
    case Arithmetic::subtract: return with([](Floats a, Floats b) { return a - b; });
    case Arithmetic::multiply: return with([](Floats a, Floats b) { return a * b; });
    case Arithmetic::divide: return with([](Floats a, Floats b) { return a / b; });
  }
}

/// Calls visit(offset, doubles, present) for each half vector of a run. The last may be padded.
template <class Isa, class Visit>
ZEROPOINT_INLINE void for_each_as_doubles(const float* values, std::size_t count,
                                          const Visit& visit) {
  constexpr std::size_t kHalf = Isa::kLanes / 2;
  std::size_t done = 0;
  for (; done + kHalf <= count; done += kHalf) {
    visit(done, Isa::to_doubles(values + done), kHalf);
  }
  if (done < count) {
    visit(done, Isa::to_doubles(Padded<Isa, float>(values + done, count - done).data),
          count - done);
  }
}

template <class Isa>
ZEROPOINT_INLINE void store_as_floats(float* target, typename Isa::HalfF64 doubles,
                                      std::size_t present) {
  const auto floats = __builtin_convertvector(doubles, typename Isa::HalfF32);
  std::memcpy(target, &floats, present * sizeof(float));
}

template <class Isa>
void apply_curve(Curve curve, const float* values, std::size_t count, float* results) {
  for_each_as_doubles<Isa>(
      values, count, [=](std::size_t at, auto x, std::size_t present) ZEROPOINT_INLINE_LAMBDA {
        store_as_floats<Isa>(results + at, curve == Curve::erf ? curves::erf(x) : curves::gelu(x),
                             present);
      });
}

template <class Isa>
void softmax(const float* row, std::size_t length, double beta, double* room, float* results) {
  using Doubles = typename Isa::HalfF64;
  // With a NaN in the row, every result is NaN whichever value this is.
  const double greatest = extremes<Isa>(row, length).max;
  double sum = 0;
  for_each_as_doubles<Isa>(
      row, length, [&](std::size_t at, Doubles x, std::size_t present) ZEROPOINT_INLINE_LAMBDA {
        const Doubles exponentials =
            curves::exp<Doubles, typename Isa::HalfU64>((x - greatest) * beta);
        store<Isa>(room + at, exponentials);
        for (std::size_t lane = 0; lane < present; ++lane) {
          sum += room[at + lane];
        }
      });
  for_each_as_doubles<Isa>(
      row, length, [&](std::size_t at, Doubles /*x*/, std::size_t present) ZEROPOINT_INLINE_LAMBDA {
        store_as_floats<Isa>(results + at, (Doubles)load_bits<Isa>(room + at) / sum, present);
      });
}

}  // namespace zeropoint::kernels::vector
