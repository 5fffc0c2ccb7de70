#pragma once

// A formula sees every tensor in row-major order. In PyTorch a convolution gives its channels
// last in memory, and a slice is a view. Its kernels, and so their bits, depend on that *layout*,
// which is why each operand carries the strides that it would have there.

#include <cstddef>

#include "ops/strides.hpp"

namespace zeropoint::ops {

Strides memory_of(const Operand& operand);

/// Tensor::is_contiguous(), and the same for channels last. An image of one pixel is both.
bool is_row_major(const Operand& operand);
bool is_channels_last(const Operand& operand);

/// Tensor::suggest_memory_format(), which a view with gaps has too.
bool prefers_channels_last(const Operand& operand);

inline constexpr std::string_view kLayoutDoubt =
    "an operand has a layout in memory that the engine scrambles by mistake";

// These serve as Operator::lay_out.

/// For [batch, channels, ...] with three axes or four; row-major for any other shape.
Integers lay_out_channels_last(const Setup& setup);
/// With no gaps, in the order that the input prefers, unless the attribute `in_place` is set.
Integers lay_out_like_input(const Setup& setup);
/// As a view of the input where its strides allow that, and otherwise row-major.
Integers lay_out_reshaped(const Setup& setup);

/// ATen's elementwise kernels take whole blocks of 64 neighbours in a vector loop, and the rest of
/// each run of neighbours one by one.
class VectorLoop {
 public:
  /// Takes nothing.
  VectorLoop() = default;
  /// Over the output and the first `operands` of the inputs.
  VectorLoop(const Setup& setup, std::size_t operands);

  /// Whether it takes the output at a row-major position.
  bool takes(std::size_t flat) const {
    return taken_ == run_ || (taken_ > 0 && place_in_run_(flat) < taken_);
  }

  /// Gives a computation on bytes its runs from `inside`, which treats every element as the loop
  /// does,
  /// and from `outside`, which treats none so.
  void choose_runs(const Computation& inside, const Computation& outside,
                   Computation& computation) const;

  /// A Computation::remark, where threads would move the blocks.
  std::string_view remark() const;

 private:
  Strides place_in_run_{Shape{}};
  std::size_t run_ = 1;
  std::size_t taken_ = 0;
};

}  // namespace zeropoint::ops
