#pragma once

#include "kernels/vector/pair_rows.hpp"
#include "kernels/vector/rescale.hpp"

// add, sub and mul on codes; CodePairKind has the formulas.

namespace zeropoint::kernels::vector {

/// For `steps(v₀, v₁)`, as a CodeWriter takes them.
template <class Isa, class Steps>
[[gnu::noinline]] void combine_as(const PairRows& rows, const CodePair& formula,
                                  const Steps steps) {
  const CodeWriter<Isa> writer(formula.zero_point, formula.range.min);
  const I32<Isa> flip = splat_int<Isa>(formula.flip);
  const I32<Isa> a_origin = splat_int<Isa>(formula.origins[0]);
  const I32<Isa> b_origin = splat_int<Isa>(formula.origins[1]);
  for_each_pair<Isa, std::uint8_t>(
      rows, [&](const std::uint8_t* a, const std::uint8_t* b) ZEROPOINT_INLINE_LAMBDA {
        const auto part = [&](std::size_t which) ZEROPOINT_INLINE_LAMBDA {
          return steps((Isa::widen(a + which * Isa::kLanes) ^ flip) - a_origin,
                       (Isa::widen(b + which * Isa::kLanes) ^ flip) - b_origin);
        };
        return writer.bytes(part(0), part(1), part(2), part(3));
      });
}

template <class Isa>
void combine_in_integers(const PairRows& rows, const CodePair& formula) {
  using Ints = I32<Isa>;
  const Ints max = splat_int<Isa>(formula.range.max - formula.zero_point);
  if (formula.kind == CodePairKind::one_shift) {
    const Ints first = splat_int<Isa>(formula.multipliers[0]);
    const Ints second = splat_int<Isa>(formula.multipliers[1]);
    const Ints away = splat_int<Isa>(formula.ties_go_away ? -1 : 0);
    const int shift = formula.shifts[0];
    return combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
      const Ints sum = a * first + b * second;
      // Adding the half first could overflow.
      return lesser<Isa>((((sum + (sum >> 31 & away)) >> (shift - 1)) + 1) >> 1, max);
    });
  }
  const auto scale = [&](std::size_t which) {
    return FixedPointScale<Isa>(splat_int<Isa>(formula.multipliers[which]),
                                splat_int<Isa>(formula.shifts[which]), Rescaling::fixed_twice);
  };
  const FixedPointScale<Isa> to_output = scale(2);
  if (formula.kind == CodePairKind::fixed_product) {
    return combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
      return lesser<Isa>(to_output(a * b), max);
    });
  }
  // The operand with the greater scale has a multiplier of exactly a half.
  const bool halves_first = formula.multipliers[0] == 1 << 30 && formula.shifts[0] == 0;
  const FixedPointScale<Isa> other = scale(halves_first ? 1 : 0);
  const Ints sign = splat_int<Isa>(formula.subtracts ? -1 : 0);
  combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
    constexpr std::int32_t kHeadroom = 1 << 20;
    const Ints first = halves_first ? a * (kHeadroom / 2) : other(a * kHeadroom);
    const Ints second = halves_first ? other(b * kHeadroom) : b * (kHeadroom / 2);
    return lesser<Isa>(to_output(first + ((second ^ sign) - sign)), max);
  });
}

template <class Isa>
void combine_in_floats(const PairRows& rows, const CodePair& formula) {
  using Ints = I32<Isa>;
  using Floats = F32<Isa>;
  const std::int32_t moved = formula.result_origin - formula.zero_point;
  const StepRounder<Isa> round(formula.range.min + moved, formula.range.max + moved);
  const auto steps_of =
      [round, origin = splat_int<Isa>(formula.result_origin)](Floats shifted)
          ZEROPOINT_INLINE_LAMBDA { return round(Isa::max(shifted, round.min)) - origin; };
  const Floats f0 = splat<Isa>(formula.factors[0]);
  const Floats f1 = splat<Isa>(formula.factors[1]);
  const Floats f2 = splat<Isa>(formula.factors[2]);
  const Floats c0 = splat<Isa>(formula.addends[0]);
  const Floats c1 = splat<Isa>(formula.addends[1]);
  if (formula.kind == CodePairKind::fused_ratios) {
    return combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
      return steps_of(Isa::fma(to_float<Isa>(a), f0, Isa::fma(to_float<Isa>(b), f1, c1)));
    });
  }
  if (formula.kind == CodePairKind::float_product) {
    return combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
      return steps_of(to_float<Isa>(a) * to_float<Isa>(b) * f2 + c0);
    });
  }
  const bool fuses = formula.fuses;
  const bool adds = formula.kind == CodePairKind::real_sum;
  const bool divides = formula.divides;
  combine_as<Isa>(rows, formula, [=](Ints a, Ints b) ZEROPOINT_INLINE_LAMBDA {
    const Floats left = fuses ? Isa::fma(to_float<Isa>(a), f0, c0) : to_float<Isa>(a) * f0;
    const Floats right = fuses ? Isa::fma(to_float<Isa>(b), f1, c1) : to_float<Isa>(b) * f1;
    const Floats real = adds ? left + right : left * right;
    return round(divides ? real / f2 : real * f2);
  });
}

template <class Isa>
void combine_codes(const PairRows& rows, const CodePair& formula) {
  switch (formula.kind) {
    case CodePairKind::fixed_sum:
    case CodePairKind::one_shift:
    case CodePairKind::fixed_product: return combine_in_integers<Isa>(rows, formula);
    default: return combine_in_floats<Isa>(rows, formula);
  }
}

}  // namespace zeropoint::kernels::vector
