#pragma once

#include "kernels/vector/runs.hpp"

namespace zeropoint::kernels::vector {

/// Collects x × 0, which is ±0 for finite values and NaN for all others.
template <class Isa>
struct FiniteCheck {
  ZEROPOINT_INLINE void add(F32<Isa> values) { bits |= (I32<Isa>)(values * 0.0F); }

  bool all_finite() const {
    std::int32_t any = 0;
    for (std::size_t lane = 0; lane < Isa::kLanes; ++lane) {
      any |= bits[lane];
    }
    return (any & INT32_MAX) == 0;
  }

  I32<Isa> bits = {};
};

template <class Isa>
Extremes extremes(const float* values, std::size_t count) {
  if (count == 0) {
    return {__builtin_inff(), -__builtin_inff(), true};
  }
  if (count < Isa::kLanes) {
    return extremes<Isa>(Padded<Isa, float>(values, count).data, Isa::kLanes);
  }
  F32<Isa> mins = load<Isa>(values);
  F32<Isa> maxs = mins;
  FiniteCheck<Isa> check;
  // Two vectors a turn halve the chain of dependent instructions. The last pair may overlap.
  const std::size_t last = count - Isa::kLanes;
  for (std::size_t offset = 0; offset < count; offset += 2 * Isa::kLanes) {
    const F32<Isa> first = load<Isa>(values + smaller<Isa>(offset, last));
    const F32<Isa> second = load<Isa>(values + smaller<Isa>(offset + Isa::kLanes, last));
    mins = Isa::min(mins, Isa::min(first, second));
    maxs = Isa::max(maxs, Isa::max(first, second));
    check.add(first);
    check.add(second);
  }
  Extremes result{mins[0], maxs[0], check.all_finite()};
  for (std::size_t lane = 1; lane < Isa::kLanes; ++lane) {
    result.min = mins[lane] < result.min ? mins[lane] : result.min;
    result.max = maxs[lane] > result.max ? maxs[lane] : result.max;
  }
  return result;
}

template <class Isa>
bool extremes_each(const float* values, std::size_t count, float* mins, float* maxs) {
  if (count < Isa::kLanes) {
    for (std::size_t i = 0; i < count; ++i) {
      mins[i] = values[i] < mins[i] ? values[i] : mins[i];
      maxs[i] = values[i] > maxs[i] ? values[i] : maxs[i];
    }
    return extremes<Isa>(values, count).all_finite;
  }
  FiniteCheck<Isa> check;
  for_each_vector<Isa>(count, [&](std::size_t offset) {
    const F32<Isa> lanes = load<Isa>(values + offset);
    store<Isa>(mins + offset, Isa::min(load<Isa>(mins + offset), lanes));
    store<Isa>(maxs + offset, Isa::max(load<Isa>(maxs + offset), lanes));
    check.add(lanes);
  });
  return check.all_finite();
}

}  // namespace zeropoint::kernels::vector
