#pragma once

#include <wasm_simd128.h>

#include "kernels/vector/lanes.hpp"

namespace zeropoint::kernels {
namespace {

struct Simd128 : vector::Lanes<16> {
  static constexpr bool kCanPrefetch = false;
  static constexpr bool kCanRound = false;

  /// V8 builds a literal vector anew at each use, in three instructions. One that was read from
  /// memory stays in its register.
  static I32 constant(std::int32_t bits) {
    const volatile std::int32_t hidden = bits;
    return wasm_i32x4_splat(hidden);
  }

  // The "pseudo" forms are one instruction on x86; the others also order NaN and ±0, slowly.
  static F32 min(F32 a, F32 b) { return (F32)wasm_f32x4_pmin((v128_t)a, (v128_t)b); }
  static F32 max(F32 a, F32 b) { return (F32)wasm_f32x4_pmax((v128_t)a, (v128_t)b); }

  /// Wasm has no fused multiply-add. This is reference::fused_multiply_add, four at a time.
  static F32 fma(F32 a, F32 b, F32 c) {
    typedef std::int64_t I64 __attribute__((vector_size(sizeof(F64))));
    const F64 product = __builtin_convertvector(a, F64) * __builtin_convertvector(b, F64);
    const F64 addend = __builtin_convertvector(c, F64);
    const F64 sum = product + addend;
    const F64 addend_part = sum - product;
    const F64 lost = (product - (sum - addend_part)) + (addend - addend_part);
    const auto is_inexact = (I64)((lost < 0.0) | (lost > 0.0));
    const auto went_outward = (I64)((lost < 0.0) ^ (sum < 0.0));
    const I64 odd = ((I64)sum + (went_outward & is_inexact)) | (is_inexact & 1);
    return __builtin_convertvector((F64)odd, F32);
  }

  static I32 widen(const std::uint8_t* p) {
    return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(p)));
  }
  static I32 widen(const std::int8_t* p) {
    return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(p)));
  }
  static I32 widen(const std::uint16_t* p) { return wasm_u32x4_load16x4(p); }
  static I32 widen(const std::int16_t* p) { return wasm_i32x4_load16x4(p); }

  static void narrow_to_bytes(void* target, I32 lanes) {
    const v128_t low_bytes = wasm_i32x4_const_splat(0x0C080400);
    wasm_v128_store32_lane(target, wasm_i8x16_swizzle(lanes, low_bytes), 0);
  }

  static I16 widen_bytes(const std::uint8_t* p) { return (I16)wasm_u16x8_load8x8(p); }
  static I16 widen_bytes(const std::int8_t* p) { return (I16)wasm_i16x8_load8x8(p); }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d) {
    return (U8)wasm_u8x16_narrow_i16x8(wasm_u16x8_narrow_i32x4(a, b),
                                       wasm_u16x8_narrow_i32x4(c, d));
  }

  static U8 join_bytes(I32 a, I32 b, I32 c, I32 d, I16 add) {
    return (U8)wasm_u8x16_narrow_i16x8(
        wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(a, b), (v128_t)add),
        wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(c, d), (v128_t)add));
  }

  static Halves pair_sums(I16 a, I16 b, I32 low, I32 high) {
    return {wasm_i32x4_dot_i16x8(wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11), low),
            wasm_i32x4_dot_i16x8(wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15), high)};
  }

  static U8 pick(const std::uint8_t* table, U8 indices) {
    return (U8)wasm_i8x16_swizzle(wasm_v128_load(table), (v128_t)indices);
  }

  static HalfF64 to_doubles(const float* p) {
    return (HalfF64)wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(p));
  }
  static HalfF64 multiply_add(HalfF64 a, HalfF64 b, HalfF64 c) { return a * b + c; }

  static void narrow_to_halves(void* target, I32 lanes) {
    wasm_v128_store64_lane(target, wasm_i16x8_shuffle(lanes, lanes, 0, 2, 4, 6, 0, 2, 4, 6), 0);
  }

  static I32 load_first(const void* source, std::size_t bytes) {
    I32 lanes = {};
    std::memcpy(&lanes, source, bytes);
    return lanes;
  }

  ZEROPOINT_INLINE static void transpose(I32 (&square)[kLanes]) {
    const auto low = [](I32 a, I32 b) { return wasm_i32x4_shuffle(a, b, 0, 4, 1, 5); };
    const auto high = [](I32 a, I32 b) { return wasm_i32x4_shuffle(a, b, 2, 6, 3, 7); };
    for (int pass = 0; pass < 2; ++pass) {
      const I32 shuffled[kLanes] = {low(square[0], square[2]), high(square[0], square[2]),
                                    low(square[1], square[3]), high(square[1], square[3])};
      std::memcpy(square, shuffled, sizeof(shuffled));
    }
  }

  static I32 multiply_high(I32 a, I32 b, I32 nudge) {
    const v128_t low =
        wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(a, b), wasm_u64x2_extend_low_u32x4(nudge));
    const v128_t high =
        wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(a, b), wasm_u64x2_extend_high_u32x4(nudge));
    return wasm_i32x4_shuffle(wasm_u64x2_shr(low, 31), wasm_u64x2_shr(high, 31), 0, 2, 4, 6);
  }
};

}  // namespace
}  // namespace zeropoint::kernels
