#pragma once

#include <arm_neon.h>

#include "kernels/vector/lanes.hpp"

namespace zeropoint::kernels {
namespace {

struct Neon : vector::Lanes<16> {
  static F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
  static F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }
  static F32 fma(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }

  static uint8x8_t load_32(const void* source) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, source, sizeof(bits));
    return vreinterpret_u8_u32(vdup_n_u32(bits));
  }

  static I32 widen(const std::uint8_t* p) {
    return (I32)vmovl_u16(vget_low_u16(vmovl_u8(load_32(p))));
  }
  static I32 widen(const std::int8_t* p) {
    return vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u8(load_32(p)))));
  }
  static I32 widen(const std::uint16_t* p) { return (I32)vmovl_u16(vld1_u16(p)); }
  static I32 widen(const std::int16_t* p) { return vmovl_s16(vld1_s16(p)); }

  static void narrow_to_bytes(void* target, I32 lanes) {
    const int16x4_t halves = vmovn_s32(lanes);
    const int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
    std::memcpy(target, &bytes, kLanes);
  }

  static I32 join_bytes(I32 a, I32 b, I32 c, I32 d) {
    return (I32)vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b),
                          (uint8x16_t)vuzp1q_u16((uint16x8_t)c, (uint16x8_t)d));
  }

  static void narrow_to_halves(void* target, I32 lanes) {
    const int16x4_t halves = vmovn_s32(lanes);
    std::memcpy(target, &halves, sizeof(halves));
  }

  static I32 multiply_high(I32 a, I32 b, I32 nudge) {
    const int64x2_t low =
        vmlal_s32(vmovl_s32(vget_low_s32(nudge)), vget_low_s32(a), vget_low_s32(b));
    const int64x2_t high = vmlal_high_s32(vmovl_high_s32(nudge), a, b);
    return vshrn_high_n_s64(vshrn_n_s64(low, 31), high, 31);
  }
};

}  // namespace
}  // namespace zeropoint::kernels
