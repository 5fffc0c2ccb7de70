#pragma once

#include "kernels/vector/lanes.hpp"

// One functor for each RescaleKind. It holds the constants of one vector of columns, and maps their
// accumulators to outputs. For codes it gives *steps*, which a CodeWriter finishes: they count from
// the zero point, and are clamped only at the top.

namespace zeropoint::kernels::vector {

/// Rounds floats to steps, with ties to even.
template <class Isa>
struct StepRounder {
  StepRounder(std::int32_t lowest, std::int32_t highest)
      : offset(Isa::constant(kRoundingOffsetBits)),
        min(splat<Isa>(static_cast<float>(lowest))),
        max(splat<Isa>(static_cast<float>(highest))) {}

  ZEROPOINT_INLINE I32<Isa> operator()(F32<Isa> value) const {
    if constexpr (Isa::kCanRound) {
      return Isa::round_below(Isa::min(value, max));
    } else {
      return (I32<Isa>)(Isa::min(Isa::max(value, min), max) + (F32<Isa>)offset) - offset;
    }
  }

  I32<Isa> offset;
  F32<Isa> min;
  F32<Isa> max;
};

/// Takes steps to codes.
template <class Isa>
struct CodeWriter {
  CodeWriter(std::int32_t own_zero_point, std::int32_t lowest)
      : zero_point(splat_int<Isa>(own_zero_point)),
        least_step(splat_int<Isa>(lowest - own_zero_point)),
        // Bytes saturate as uint8, so codes that can be negative are raised by 128 meanwhile.
        raised_zero_point(static_cast<std::int16_t>(own_zero_point + (lowest < 0 ? 128 : 0)) +
                          I16<Isa>{}),
        flip(static_cast<std::uint8_t>(lowest < 0 ? 128 : 0) + U8<Isa>{}),
        raised_min((static_cast<std::uint8_t>(lowest) + U8<Isa>{}) ^ flip) {}

  ZEROPOINT_INLINE I32<Isa> codes(I32<Isa> steps) const {
    return greater<Isa>(steps, least_step) + zero_point;
  }

  ZEROPOINT_INLINE U8<Isa> bytes(I32<Isa> a, I32<Isa> b, I32<Isa> c, I32<Isa> d) const {
    return greater<Isa>(Isa::join_bytes(a, b, c, d, raised_zero_point), raised_min) ^ flip;
  }

  I32<Isa> zero_point;
  I32<Isa> least_step;
  I16<Isa> raised_zero_point;
  U8<Isa> flip;
  U8<Isa> raised_min;
};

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
        round(rescale.min - (Kind == RescaleKind::two_stage ? 0 : rescale.zero_point),
              rescale.max - (Kind == RescaleKind::two_stage ? 0 : rescale.zero_point)),
        whole_zero_point(splat_int<Isa>(rescale.zero_point)),
        relu(rescale.relu) {}

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    const F32<Isa> sum = to_float<Isa>(sums);
    if constexpr (Kind == RescaleKind::scaled) {
      return round((sum + addend) * multiplier);
    } else if constexpr (Kind == RescaleKind::fused_bias) {
      return round(Isa::fma(addend, factor, sum) * multiplier);
    } else if constexpr (Kind == RescaleKind::two_stage) {
      const F32<Isa> shifted = (sum * first_multiplier * multiplier + addend) * factor + zero_point;
      // Far below the range this would wrap around.
      return round(Isa::max(shifted, round.min)) - whole_zero_point;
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
  StepRounder<Isa> round;
  I32<Isa> whole_zero_point;
  bool relu;
};

template <class Isa>
struct WideRescale {
  using F64 = typename Isa::F64;

  WideRescale(const Rescale& rescale, std::size_t column)
      : round(rescale.min - rescale.zero_point, rescale.max - rescale.zero_point) {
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
    return round(floor * sign);
  }

  F64 multiplier;
  StepRounder<Isa> round;
};

/// Single rounding is double rounding with the first step truncated and the second's ties going up,
/// because nested floors make one floor.
template <class Isa>
struct FixedPointScale {
  FixedPointScale(I32<Isa> multipliers, I32<Isa> shift, Rescaling rounding)
      : multiplier(multipliers),
        shifts_right(shift < 0),
        ties_go_away(rounding == Rescaling::fixed_twice) {
    const I32<Isa> none = {};
    const I32<Isa> left = greater<Isa>(shift, none);
    all_but_last = greater<Isa>(-1 - shift, none);
    left_factor = splat_int<Isa>(1) << left;
    limit = left > 0 ? splat_int<Isa>(1 << 30) >> left : splat_int<Isa>(INT32_MAX);
    floor = left > 0 ? -limit : splat_int<Isa>(INT32_MIN);
    const std::int32_t rounds_twice = rounding == Rescaling::fixed_once ? 0 : -1;
    nudge = (rounds_twice | ~shifts_right) & (1 << 30);
    std::uint64_t words[Isa::kLanes / 2];
    store<Isa>(words, ~shifts_right);
    for (const std::uint64_t word : words) {
      all_shift_right = all_shift_right && word == 0;
    }
  }

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    if (!all_shift_right) [[unlikely]] {
      sums = clamp_int<Isa>(sums, floor, limit) * left_factor;
    }
    const I32<Isa> high = Isa::multiply_high(sums, multiplier, nudge);
    // Adding the half before the shift could overflow.
    const I32<Isa> rounded =
        (((ties_go_away ? high + (high >> 31) : high) >> all_but_last) + 1) >> 1;
    if (!all_shift_right) [[unlikely]] {
      return shifts_right ? rounded : high;
    }
    return rounded;
  }

  I32<Isa> multiplier;
  I32<Isa> shifts_right;
  /// Of the bits to shift right by.
  I32<Isa> all_but_last;
  I32<Isa> left_factor;
  I32<Isa> limit;
  I32<Isa> floor;
  I32<Isa> nudge;
  bool ties_go_away;
  bool all_shift_right = true;
};

template <class Isa>
struct FixedPointRescale {
  FixedPointRescale(const Rescale& rescale, std::size_t column)
      : scale(load_bits<Isa>(rescale.fixed_multipliers + column),
              load_bits<Isa>(rescale.shifts + column), rescale.rounding),
        max(splat_int<Isa>(rescale.max - rescale.zero_point)) {
    // After a ReLU it is all the same where a negative tie goes.
    scale.ties_go_away = scale.ties_go_away && rescale.min < rescale.zero_point;
  }

  ZEROPOINT_INLINE I32<Isa> operator()(I32<Isa> sums) const {
    return lesser<Isa>(scale(sums), max);
  }

  FixedPointScale<Isa> scale;
  I32<Isa> max;
};

}  // namespace zeropoint::kernels::vector
