#pragma once

#include <array>
#include <functional>
#include <optional>

#include "ops/operator.hpp"

namespace zeropoint::ops {

/// A function from bytes to bytes, worked out for all 256.
class ByteTable {
 public:
  ByteTable(const Setup& setup, ValueType input, const std::function<double(double)>& function);

  bool operator==(const ByteTable& other) const { return entries_ == other.entries_; }
  bool is_identity() const { return clamp_ && clamp_->min == 0 && clamp_->max == 255; }

  void apply(Context& context, Buffer input, std::size_t count, Buffer output) const;

 private:
  const kernels::OperatorKernels* vectors_;
  std::uint8_t flip_;
  std::array<std::uint8_t, 256> entries_{};
  /// Of the flipped codes, where the function only clamps them, as a ReLU mostly does.
  std::optional<Range> clamp_;
};

}  // namespace zeropoint::ops
