#include "runtime/network_weights.hpp"

#include <zeropoint/network.hpp>

#include "base/message.hpp"
#include "ops/layer_state.hpp"

namespace zeropoint {
namespace {

constexpr int kLeastBits = 2;
constexpr int kMostBits = 8;

/// The codes of `dtype` that fit in so many bits.
Range range_in_bits(DType dtype, int bits) {
  const std::int32_t count = 1 << bits;
  const std::int32_t min = range_of(dtype).min < 0 ? -count / 2 : 0;
  return {min, min + count - 1};
}

struct Width {
  int bits;
  Range codes;
};

Width width_of(const Layer& layer) {
  const Params& params = layer.options().weight.params();
  const Range needed = params.clamp_range();
  for (int bits = 1;; ++bits) {
    const Range codes = range_in_bits(params.dtype(), bits);
    if (codes.min <= needed.min && needed.max <= codes.max) {
      return {bits, codes};
    }
  }
}

}  // namespace

CalibrationOptions with_bits(CalibrationOptions options, int bits) {
  if (bits < kLeastBits || bits > kMostBits) {
    fail("the width ", bits, " is not valid: a network's codes have ", kLeastBits, " to ",
         kMostBits, " bits");
  }
  if (bits > bits_of(options.dtype)) {
    fail("codes of ", bits, " bits do not fit in ", options.dtype);
  }
  const Range range = range_in_bits(options.dtype, bits);
  options.quant_min = range.min;
  options.quant_max = range.max;
  options.reduce_range = false;
  return options;
}

std::int32_t runtime::flipped_weight(const Layer& layer, std::size_t flat, int bit) {
  const Width width = width_of(layer);
  if (bit < 0 || bit >= width.bits) {
    fail("bit ", bit, " does not exist: these weights have bits 0 to ", width.bits - 1);
  }
  // The sign bit also stands for all the bits above it in an int32.
  const bool is_sign = width.codes.min < 0 && bit == width.bits - 1;
  return layer.options().weight.code(flat) ^ (is_sign ? width.codes.min : 1 << bit);
}

Layer runtime::with_weight(const Context& context, const Layer& layer, std::size_t flat,
                           std::int64_t code) {
  const Width width = width_of(layer);
  if (code < width.codes.min || code > width.codes.max) {
    fail("code ", code, " is not valid: weights of ", width.bits, " bits run from ", width.codes);
  }
  LayerOptions options = layer.options();
  options.weight.set_code(flat, code);
  const std::optional<ConvGeometry>& geometry = state_of(layer).geometry;
  return geometry ? conv2d(context, std::move(options), *geometry)
                  : linear(context, std::move(options));
}

int QuantizedNetwork::weight_bits(std::size_t index) const { return width_of(layer(index)).bits; }

void QuantizedNetwork::set_weight(const Context& context, std::size_t index, std::size_t flat,
                                  std::int64_t code) {
  layers_[index] = runtime::with_weight(context, layer(index), flat, code);
}

void QuantizedNetwork::flip_weight_bit(const Context& context, std::size_t index, std::size_t flat,
                                       int bit) {
  set_weight(context, index, flat, runtime::flipped_weight(layer(index), flat, bit));
}

}  // namespace zeropoint
