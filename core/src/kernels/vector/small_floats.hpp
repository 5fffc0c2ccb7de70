#pragma once

#include "kernels/operator_kernels.hpp"
#include "kernels/vector/runs.hpp"

namespace zeropoint::kernels::vector {

template <class Isa>
void cast_whole_vectors(const float* values, std::size_t count, const ByteCast cast,
                        std::uint8_t* codes) {
  constexpr std::int32_t kInfinity = 0x7F800000;
  // Beside this float, the least subnormal is one unit in the last place, so adding it rounds.
  const I32<Isa> anchor = splat_int<Isa>(cast.least_normal + (cast.dropped << 23));
  const I32<Isa> least_signed = splat_int<Isa>(cast.has_negative_zero ? 0 : 1);
  const auto compute = [=](std::size_t offset) ZEROPOINT_INLINE_LAMBDA {
    const I32<Isa> bits = load_bits<Isa>(values + offset);
    const I32<Isa> size = bits & INT32_MAX;
    const I32<Isa> normal = (size + cast.nudge + (size >> cast.dropped & 1)) >> cast.dropped;
    const I32<Isa> subnormal = (I32<Isa>)((F32<Isa>)size + (F32<Isa>)anchor) - anchor;
    I32<Isa> code = size < cast.least_normal ? subnormal : normal;
    code = size > kInfinity ? splat_int<Isa>(cast.nan)
                            : lesser<Isa>(code, splat_int<Isa>(cast.ceiling));
    return code < least_signed ? code : code | (bits >> 24 & 0x80);
  };
  fill_run<Isa, false>(count, false, values, codes, compute);
}

template <class Isa>
void cast_to_bytes(const float* values, std::size_t count, const ByteCast& cast,
                   std::uint8_t* codes) {
  if (count >= Isa::kLanes) {
    cast_whole_vectors<Isa>(values, count, cast, codes);
  } else if (count > 0) {
    std::uint8_t results[Isa::kLanes];
    cast_whole_vectors<Isa>(Padded<Isa, float>(values, count).data, Isa::kLanes, cast, results);
    std::memcpy(codes, results, count);
  }
}

}  // namespace zeropoint::kernels::vector
