#include <cmath>
#include <zeropoint/quantized_tensor.hpp>

#include "base/message.hpp"
#include "base/sizes.hpp"

// Operations on codes that need no rounding.

namespace zeropoint {
namespace {

std::size_t codes_per_byte(DType dtype) {
  if (bits_of(dtype) >= 8) {
    fail("codes of ", dtype, " cannot be packed: only 4-bit and 2-bit types share a byte");
  }
  return 8 / bits_of(dtype);
}

/// Applies q → offset + sign × q to codes, zero points and ranges alike.
QuantizedTensor map_codes(const QuantizedTensor& tensor, ParamsOptions options, std::int32_t offset,
                          std::int32_t sign) {
  const auto map_range = [&](Range range, auto& min, auto& max) {
    min = offset + std::int64_t{sign} * (sign > 0 ? range.min : range.max);
    max = offset + std::int64_t{sign} * (sign > 0 ? range.max : range.min);
  };
  map_range(tensor.params().quant_range(), options.quant_min, options.quant_max);
  map_range(tensor.params().clamp_range(), options.clamp_min, options.clamp_max);
  for (double& zero_point : options.zero_point.values) {
    zero_point = offset + sign * zero_point;
  }
  QuantizedTensor result(Params(std::move(options)), tensor.shape());
  const ConstCodeSpan source = tensor.codes();
  const CodeSpan target = result.codes();
  for (std::size_t i = 0; i < source.size(); ++i) {
    target.set(i, static_cast<std::int32_t>(offset + std::int64_t{sign} * source[i]));
  }
  return result;
}

}  // namespace

std::vector<std::uint8_t> pack_codes(const QuantizedTensor& tensor) {
  const std::size_t per_byte = codes_per_byte(tensor.params().dtype());
  const std::size_t bits = 8 / per_byte;
  const ConstCodeSpan codes = tensor.codes();
  std::vector<std::uint8_t> packed(divide_up(codes.size(), per_byte));
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const std::int32_t field = codes[i] & ((1 << bits) - 1);
    packed[i / per_byte] |= static_cast<std::uint8_t>(field << (i % per_byte * bits));
  }
  return packed;
}

QuantizedTensor unpack_codes(std::span<const std::uint8_t> packed, Params params, Shape shape) {
  const DType dtype = params.dtype();
  const std::size_t per_byte = codes_per_byte(dtype);
  const std::size_t bits = 8 / per_byte;
  const std::size_t needed = divide_up(element_count(shape), per_byte);
  if (packed.size() != needed) {
    fail("got ", count_of(packed.size(), "byte"), ", but the shape ", shape, " of ", dtype,
         " packs into ", needed);
  }
  QuantizedTensor tensor(std::move(params), std::move(shape));
  const CodeSpan codes = tensor.codes();
  const std::int32_t greatest = range_of(dtype).max;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const std::int32_t field = (packed[i / per_byte] >> (i % per_byte * bits)) & ((1 << bits) - 1);
    codes.set(i, field > greatest ? field - (1 << bits) : field);
  }
  return tensor;
}

QuantizedTensor multiply(const QuantizedTensor& tensor, double constant) {
  if (!std::isfinite(constant)) {
    fail("cannot multiply by ", constant, ": the constant must be finite");
  }
  ParamsOptions options = tensor.params().options();
  if (constant == 0) {
    // PyTorch starts afresh here: one scale of 1, and every code and the zero point 0.
    return {Params({.dtype = options.dtype}), tensor.shape()};
  }
  for (double& scale : options.scale.values) {
    scale *= std::fabs(constant);
  }
  // A scale cannot be negative, so the codes are mirrored within their type.
  const Range range = range_of(options.dtype);
  return constant > 0 ? map_codes(tensor, std::move(options), 0, 1)
                      : map_codes(tensor, std::move(options), range.min + range.max, -1);
}

QuantizedTensor convert(const QuantizedTensor& tensor, DType dtype) {
  const DType from = tensor.params().dtype();
  if (bits_of(from) != bits_of(dtype)) {
    fail("cannot convert ", from, " to ", dtype, ": the two must have the same number of bits");
  }
  ParamsOptions options = tensor.params().options();
  options.dtype = dtype;
  return map_codes(tensor, std::move(options), range_of(dtype).min - range_of(from).min, 1);
}

}  // namespace zeropoint
