#pragma once

#include "kernels/vector/runs.hpp"

namespace zeropoint::kernels::vector {

/// Rounds floats of any size.
template <class Isa>
ZEROPOINT_INLINE F32<Isa> round_any(F32<Isa> value, Ties ties) {
  constexpr float kAllWhole = 8388608.0F;
  const I32<Isa> sign = (I32<Isa>)value & INT32_MIN;
  auto magnitude = (F32<Isa>)((I32<Isa>)value ^ sign);
  if (ties == Ties::add_half) {
    magnitude += 0.5F;
  }
  F32<Isa> rounded = magnitude < kAllWhole ? (magnitude + kAllWhole) - kAllWhole : magnitude;
  if (ties == Ties::away_from_zero) {
    rounded = magnitude - rounded == 0.5F ? rounded + 1.0F : rounded;
  } else if (ties == Ties::add_half) {
    rounded = rounded > magnitude ? rounded - 1.0F : rounded;
  }
  return (F32<Isa>)((I32<Isa>)rounded | sign);
}

/// Converts whole floats to int32, saturating.
template <class Isa>
ZEROPOINT_INLINE I32<Isa> saturate(F32<Isa> whole) {
  constexpr float kTwoTo31 = 2147483648.0F;
  constexpr float kGreatestBelow = 2147483520.0F;
  const F32<Isa> held =
      Isa::min(Isa::max(whole, splat<Isa>(-kTwoTo31)), splat<Isa>(kGreatestBelow));
  return whole >= kTwoTo31 ? splat_int<Isa>(INT32_MAX) : __builtin_convertvector(held, I32<Isa>);
}

/// The two commonest modes round ties to even and add z last. They are fixed at compile time, which
/// takes the branches out of their loops.
enum class FixedMode : std::uint8_t { none, multiply, divide };

template <class Isa, class Code, FixedMode Fixed>
[[gnu::noinline]] void quantize_run(const float* values, std::size_t count,
                                    const RunParams<float>& params, QuantizeMode mode,
                                    Code* codes) {
  constexpr bool kIsFixed = Fixed != FixedMode::none;
  const OffsetRange<Isa> range(mode.min, mode.max);
  const auto compute = [=](std::size_t offset, F32<Isa> factor,
                           F32<Isa> zero_point) ZEROPOINT_INLINE_LAMBDA {
    const F32<Isa> value = load<Isa>(values + offset);
    const bool divides = kIsFixed ? Fixed == FixedMode::divide : mode.divide;
    F32<Isa> scaled = divides ? value / factor : value * factor;
    const auto is_number = scaled == scaled;  // NOLINT(misc-redundant-expression)
    scaled = is_number ? scaled : F32<Isa>{};
    if (!kIsFixed && mode.order != ZeroPointOrder::after_rounding) {
      scaled = mode.order == ZeroPointOrder::fused
                   ? (is_number ? Isa::fma(value, factor, zero_point) : zero_point)
                   : scaled + zero_point;
      zero_point = F32<Isa>{};
    }
    if constexpr (sizeof(Code) == 4) {
      const I32<Isa> whole = saturate<Isa>(round_any<Isa>(scaled, mode.ties) + zero_point);
      return clamp_int<Isa>(whole, splat_int<Isa>(mode.min), splat_int<Isa>(mode.max));
    } else {
      return range.round(
          kIsFixed || mode.ties == Ties::to_even ? scaled : round_any<Isa>(scaled, mode.ties),
          zero_point);
    }
  };
  map_run<Isa, sizeof(Code) == 1>(count, params, values, codes, compute);
}

template <class Isa, class Code>
void quantize_to(const float* values, std::size_t count, const RunParams<float>& params,
                 const QuantizeMode& mode, void* codes) {
  const auto run = [&](const float* input, std::size_t length, const auto& own, Code* output) {
    if constexpr (sizeof(Code) == 1) {
      if (mode.ties == Ties::to_even && mode.order == ZeroPointOrder::after_rounding) {
        return mode.divide
                   ? quantize_run<Isa, Code, FixedMode::divide>(input, length, own, mode, output)
                   : quantize_run<Isa, Code, FixedMode::multiply>(input, length, own, mode, output);
      }
    }
    quantize_run<Isa, Code, FixedMode::none>(input, length, own, mode, output);
  };
  with_whole_vector<Isa>(values, count, params, static_cast<Code*>(codes), run);
}

template <class Isa>
void quantize(const float* values, std::size_t count, const RunParams<float>& params,
              const QuantizeMode& mode, void* codes) {
  switch (mode.storage) {
    case DType::uint8:
    case DType::int8: return quantize_to<Isa, std::uint8_t>(values, count, params, mode, codes);
    case DType::uint16:
    case DType::int16: return quantize_to<Isa, std::uint16_t>(values, count, params, mode, codes);
    default: return quantize_to<Isa, std::int32_t>(values, count, params, mode, codes);
  }
}

}  // namespace zeropoint::kernels::vector
