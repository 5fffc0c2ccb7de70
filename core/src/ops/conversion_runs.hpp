#pragma once

// quantize and dequantize with one scale, as a run calls them: with nothing to check or to
// allocate.

#include "base/context_state.hpp"
#include "ops/operator.hpp"

namespace zeropoint::ops {

/// `factor` is as in kernels::QuantizeMode.
inline void quantize_all(Context& context, Buffer values, std::size_t count, float factor,
                         float zero_point, const kernels::QuantizeMode& mode, Buffer codes) {
  share_out(context, count, 0.4, [&](std::size_t begin, std::size_t end, Scratch&) {
    state_of(context).kernel.elementwise->quantize(values.as<float>() + begin, end - begin,
                                                   {&factor, &zero_point, false}, mode,
                                                   codes.from(begin).data);
  });
}

/// (f32(q) − z) × s, for codes of up to 32 bits.
inline void dequantize_all(Context& context, Buffer codes, std::size_t count, float scale,
                           float zero_point, Buffer values) {
  share_out(context, count, 0.2, [&](std::size_t begin, std::size_t end, Scratch&) {
    state_of(context).kernel.elementwise->dequantize(codes.from(begin).data, dtype_of(codes.type),
                                                     end - begin, {&scale, &zero_point, false},
                                                     values.as<float>() + begin);
  });
}

}  // namespace zeropoint::ops
