#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>
#include <zeropoint/codes.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// Integer codes in row-major order, with the parameters that give them meaning.
class QuantizedTensor {
 public:
  /// An empty tensor of shape [0].
  QuantizedTensor() : QuantizedTensor(Params(), {0}) {}
  /// Every code is 0.
  QuantizedTensor(Params params, Shape shape);
  /// Copies existing codes from any storage type. Each must lie within the dtype.
  QuantizedTensor(Params params, Shape shape, ConstCodeSpan codes);
  /// The same from parsed numbers, which must be whole.
  QuantizedTensor(Params params, const Tensor<double>& codes);

  /// Its parameters, its shape, and the number of its codes.
  const Params& params() const { return params_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return size_; }

  /// The stored codes themselves, never a copy.
  CodeSpan codes() { return {bytes_.data(), size_, params_.dtype()}; }
  ConstCodeSpan codes() const { return {bytes_.data(), size_, params_.dtype()}; }

  /// A copy of the codes, widened.
  std::vector<std::int32_t> to_vector() const;

  /// Checked access by row-major position; see flat_index.
  std::int32_t code(std::size_t flat) const;
  void set_code(std::size_t flat, std::int64_t code);
  void flip_bit(std::size_t flat, int bit);

 private:
  Params params_;
  Shape shape_;
  std::size_t size_;
  std::vector<std::byte> bytes_;
};

/// Packs 4-bit codes two to a byte, and 2-bit codes four, the first in the lowest bits.
std::vector<std::uint8_t> pack_codes(const QuantizedTensor& tensor);

/// The inverse of pack_codes.
QuantizedTensor unpack_codes(std::span<const std::uint8_t> packed, Params params, Shape shape);

/// Multiplies the real values by a constant as PyTorch does. A positive one changes only the scale.
QuantizedTensor multiply(const QuantizedTensor& tensor, double constant);

/// Converts between int8 and uint8, or another such pair, by moving codes and zero points alike.
QuantizedTensor convert(const QuantizedTensor& tensor, DType dtype);

}  // namespace zeropoint
