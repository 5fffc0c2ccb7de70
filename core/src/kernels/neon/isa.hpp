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

  static I16 widen_bytes(const std::uint8_t* p) { return (I16)vmovl_u8(vld1_u8(p)); }
  static I16 widen_bytes(const std::int8_t* p) { return (I16)vmovl_s8(vld1_s8(p)); }

  static I32 round_below(F32 x) { return vcvtnq_s32_f32(x); }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d) {
    return (U8)vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b),
                         (uint8x16_t)vuzp1q_u16((uint16x8_t)c, (uint16x8_t)d));
  }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d, I16 add) {
    const auto halves = [add](I32 first, I32 second) {
      return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(first), second), add);
    };
    return (U8)vqmovun_high_s16(vqmovun_s16(halves(a, b)), halves(c, d));
  }

  static Halves pair_sums(I16 a, I16 b, I32 low, I32 high) {
    const int16x8_t first = vuzp1q_s16((int16x8_t)low, (int16x8_t)high);
    const int16x8_t second = vuzp2q_s16((int16x8_t)low, (int16x8_t)high);
    return {vmlal_s16(vmull_s16(vget_low_s16(a), vget_low_s16(first)), vget_low_s16(b),
                      vget_low_s16(second)),
            vmlal_high_s16(vmull_high_s16(a, first), b, second)};
  }

  static U8 pick(const std::uint8_t* table, U8 indices) {
    return vqtbl1q_u8(vld1q_u8(table), indices);
  }

  static HalfF64 to_doubles(const float* p) { return vcvt_f64_f32(vld1_f32(p)); }
  static HalfF64 multiply_add(HalfF64 a, HalfF64 b, HalfF64 c) { return vfmaq_f64(c, a, b); }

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
