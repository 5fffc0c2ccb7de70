#pragma once

// Linear, matmul and convolution on floats, with the bits of direct_sum.hpp.

#include <functional>
#include <vector>

#include "ops/operator.hpp"

namespace zeropoint::ops {

/// A batch of matrix products. Operand 1 has the weights, and operand 2 any bias.
struct FloatProducts {
  /// Where one of them is. Offsets count elements.
  struct Place {
    std::size_t weights = 0;
    std::size_t bias = 0;
    std::size_t output = 0;
  };

  std::size_t count = 1;
  std::function<Place(std::size_t product)> place = [](std::size_t) { return Place{}; };
  std::size_t rows;
  std::size_t columns;
  /// Writes one row of a product's left matrix.
  std::function<void(const float* input, std::size_t product, std::size_t row, double* terms)>
      gather;
  /// Where each term's weight is in the first column, and the step to the next column.
  std::vector<std::size_t> weight_offsets;
  std::size_t column_step;
  std::size_t output_stride;
};

/// Whether the operands are floats, and there is a kernel.
bool multiplies_floats(const Setup& setup);

Run float_product_run(const Setup& setup, const FloatProducts& products);

}  // namespace zeropoint::ops
