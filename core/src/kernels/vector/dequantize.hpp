#pragma once

#include "kernels/vector/runs.hpp"

namespace zeropoint::kernels::vector {

template <class Isa, class Code>
ZEROPOINT_INLINE I32<Isa> load_codes(const Code* codes) {
  if constexpr (sizeof(Code) == 4) {
    return load_bits<Isa>(codes);
  } else {
    return Isa::widen(codes);
  }
}

template <class Isa, class Function>
ZEROPOINT_INLINE void with_code_type(const void* codes, DType storage, Function function) {
  switch (storage) {
    case DType::uint8: return function(static_cast<const std::uint8_t*>(codes));
    case DType::int8: return function(static_cast<const std::int8_t*>(codes));
    case DType::uint16: return function(static_cast<const std::uint16_t*>(codes));
    case DType::int16: return function(static_cast<const std::int16_t*>(codes));
    default: return function(static_cast<const std::int32_t*>(codes));
  }
}

template <class Isa, class Code>
void dequantize_run(const Code* codes, std::size_t count, const RunParams<float>& params,
                    float* values) {
  const auto compute = [=](std::size_t offset, F32<Isa> scale,
                           F32<Isa> zero_point) ZEROPOINT_INLINE_LAMBDA {
    return (I32<Isa>)((to_float<Isa>(load_codes<Isa>(codes + offset)) - zero_point) * scale);
  };
  map_run<Isa, true>(count, params, codes, values, compute);
}

template <class Isa>
void dequantize(const void* codes, DType storage, std::size_t count, const RunParams<float>& params,
                float* values) {
  with_code_type<Isa>(codes, storage, [&]<class Code>(const Code* typed) {
    with_whole_vector<Isa>(typed, count, params, values, dequantize_run<Isa, Code>);
  });
}

template <class Isa, class Code>
void dequantize_wide_run(const Code* codes, std::size_t count, RunParams<double> params,
                         Dequantizing kind, float* values) {
  using F64 = typename Isa::F64;
  F64 scale = *params.scales - F64{};
  F64 zero_point = *params.zero_points - F64{};
  for (std::size_t next = 0; next < count; next += Isa::kLanes) {
    const std::size_t offset = smaller<Isa>(next, count - Isa::kLanes);
    if (params.per_element) {
      std::memcpy(&scale, params.scales + offset, sizeof(scale));
      std::memcpy(&zero_point, params.zero_points + offset, sizeof(zero_point));
    }
    const I32<Isa> code = load_codes<Isa>(codes + offset);
    F64 difference;
    if (kind == Dequantizing::double_product) {
      const F32<Isa> narrow = to_float<Isa>(code) - __builtin_convertvector(zero_point, F32<Isa>);
      difference = __builtin_convertvector(narrow, F64);
    } else {
      difference = __builtin_convertvector(code, F64) - zero_point;
    }
    if (kind == Dequantizing::exact_difference) {
      store<Isa>(values + offset, __builtin_convertvector(difference, F32<Isa>) *
                                      __builtin_convertvector(scale, F32<Isa>));
    } else {
      store<Isa>(values + offset, __builtin_convertvector(difference * scale, F32<Isa>));
    }
  }
}

template <class Isa>
void dequantize_wide(const void* codes, DType storage, std::size_t count,
                     const RunParams<double>& params, Dequantizing kind, float* values) {
  const auto run = [kind](const auto* input, std::size_t length, const auto& own, float* output) {
    dequantize_wide_run<Isa>(input, length, own, kind, output);
  };
  with_code_type<Isa>(codes, storage, [&](const auto* typed) {
    with_whole_vector<Isa>(typed, count, params, values, run);
  });
}

}  // namespace zeropoint::kernels::vector
