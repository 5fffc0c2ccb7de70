#pragma once

#include "kernels/vector/lanes.hpp"

// One functor for each RescaleKind. It holds the constants of one vector of columns, and maps their
// accumulators to lanes whose low bytes are the outputs.

namespace zeropoint::kernels::vector {

template <class Isa>
struct KeepAccumulators {
  KeepAccumulators(const Rescale& /*rescale*/, std::size_t /*column*/) {}

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const { return sums; }
};

template <class Isa, RescaleKind Kind>
struct FloatRescale {
  FloatRescale(const Rescale& rescale, std::size_t column)
      : multiplier(load<Isa>(rescale.multipliers + column)),
        addend(load<Isa>(rescale.addends + column)),
        factor(splat<Isa>(rescale.factor)),
        first_multiplier(splat<Isa>(rescale.first_multiplier)),
        zero_point(splat<Isa>(static_cast<float>(rescale.zero_point))),
        range(rescale.min, rescale.max),
        relu(rescale.relu) {}

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    const F32<Isa> sum = to_float<Isa>(sums);
    if constexpr (Kind == RescaleKind::scaled) {
      return range.round((sum + addend) * multiplier, zero_point);
    } else if constexpr (Kind == RescaleKind::fused_bias) {
      return range.round(Isa::fma(addend, factor, sum) * multiplier, zero_point);
    } else if constexpr (Kind == RescaleKind::two_stage) {
      return range.round((sum * first_multiplier * multiplier + addend) * factor + zero_point,
                         F32<Isa>{});
    } else {
      const F32<Isa> real = Kind == RescaleKind::fused_real
                                ? Isa::fma(sum * first_multiplier, multiplier, addend)
                                : sum * first_multiplier * multiplier + addend;
      return (I32<Isa>)(relu ? (real > 0.0F ? real : F32<Isa>{}) : real);
    }
  }

  F32<Isa> multiplier;
  F32<Isa> addend;
  F32<Isa> factor;
  F32<Isa> first_multiplier;
  F32<Isa> zero_point;
  OffsetRange<Isa> range;
  bool relu;
};

template <class Isa>
struct WideRescale {
  using F64 = typename Isa::F64;

  WideRescale(const Rescale& rescale, std::size_t column)
      : zero_point(splat<Isa>(static_cast<float>(rescale.zero_point))),
        range(rescale.min, rescale.max) {
    std::memcpy(&multiplier, rescale.wide_multipliers + column, sizeof(multiplier));
  }

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    // Just under a half, so that adding it carries a tie over and nothing less.
    constexpr double kNearlyHalf = 0.49999999999999994;
    constexpr float kBeyondAnyCode = 1048576.0F;
    const F32<Isa> sign = sums < 0 ? splat<Isa>(-1.0F) : splat<Isa>(1.0F);
    const F64 scaled = __builtin_convertvector(sums, F64) * multiplier;
    const F64 magnitude = scaled * __builtin_convertvector(sign, F64) + kNearlyHalf;
    // Narrowing may round up to the next whole number, so floor in double precision.
    const F32<Isa> near =
        Isa::min(__builtin_convertvector(magnitude, F32<Isa>), splat<Isa>(kBeyondAnyCode));
    const F32<Isa> whole = (near + kRoundingOffset) - kRoundingOffset;
    const F64 rest = magnitude - __builtin_convertvector(whole, F64);
    const F32<Isa> floor = __builtin_convertvector(rest, F32<Isa>) < 0.0F ? whole - 1.0F : whole;
    return range.round(floor * sign, zero_point);
  }

  F64 multiplier;
  F32<Isa> zero_point;
  OffsetRange<Isa> range;
};

/// Single rounding is double rounding with the first step truncated and the second's ties going up,
/// because nested floors make one floor.
template <class Isa>
struct FixedPointRescale {
  FixedPointRescale(const Rescale& rescale, std::size_t column)
      : multiplier(load_bits<Isa>(rescale.fixed_multipliers + column)),
        zero_point(splat_int<Isa>(rescale.zero_point)),
        min(splat_int<Isa>(rescale.min) - zero_point),
        max(splat_int<Isa>(rescale.max) - zero_point),
        ties_go_away(splat_int<Isa>(rescale.rounding == Rescaling::fixed_twice ? -1 : 0)) {
    const I32<Isa> none = {};
    const I32<Isa> one = splat_int<Isa>(1);
    const I32<Isa> shift = load_bits<Isa>(rescale.shifts + column);
    const I32<Isa> left = shift > 0 ? shift : none;
    right = shift < 0 ? -shift : none;
    left_factor = one << left;
    limit = left > 0 ? splat_int<Isa>(1 << 30) >> left : splat_int<Isa>(INT32_MAX);
    floor = left > 0 ? -limit : splat_int<Isa>(INT32_MIN);
    remainder_mask = (I32<Isa>)(((U32<Isa>)one << (U32<Isa>)right) - 1);
    const std::int32_t rounds_twice = rescale.rounding == Rescaling::fixed_once ? 0 : -1;
    nudge = (rounds_twice | (right == 0)) & (1 << 30);
    for (std::size_t lane = 0; lane < Isa::kLanes; ++lane) {
      shifts_left = shifts_left || rescale.shifts[column + lane] > 0;
    }
  }

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    if (shifts_left) {
      sums = clamp_int<Isa>(sums, floor, limit) * left_factor;
    }
    const I32<Isa> high = Isa::multiply_high(sums, multiplier, nudge);
    const I32<Isa> threshold = (remainder_mask >> 1) - ((high >> 31) & ties_go_away);
    const I32<Isa> rounded = (high >> right) - ((high & remainder_mask) > threshold);
    return clamp_int<Isa>(rounded, min, max) + zero_point;
  }

  I32<Isa> multiplier;
  I32<Isa> zero_point;
  I32<Isa> min;
  I32<Isa> max;
  I32<Isa> ties_go_away;
  I32<Isa> right;
  I32<Isa> left_factor;
  I32<Isa> limit;
  I32<Isa> floor;
  I32<Isa> remainder_mask;
  I32<Isa> nudge;
  bool shifts_left = false;
};

}  // namespace zeropoint::kernels::vector
