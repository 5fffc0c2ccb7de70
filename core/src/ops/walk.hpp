#pragma once

// A *walk* goes through two strided tensors of one shape together, a matrix at a time, so that the
// inner loops are long and free of divisions.

#include <algorithm>
#include <array>

#include "base/context_state.hpp"
#include "ops/strides.hpp"

namespace zeropoint::ops {

/// Some rows of one matrix. Positions and steps count elements.
struct WalkedRows {
  /// The row-major position of the first element. The others follow it.
  std::size_t flat;
  std::size_t rows;
  std::size_t length;
  std::array<std::int64_t, 2> starts;
  std::array<std::int64_t, 2> row_steps;
  std::array<std::int64_t, 2> steps;
};

class Walk {
 public:
  /// Axes that follow one another in both tensors are joined.
  Walk(const Strides& first, const Strides& second);

  std::size_t size() const { return size_; }

  /// Calls visit(WalkedRows) until all is covered, from several threads if that pays.
  template <class Visit>
  void share(Context& context, double cycles_each, const Visit& visit) const {
    const std::size_t area = matrix_.rows * matrix_.length;
    // A lone row is shared by its elements, and otherwise rows stay whole.
    const std::size_t unit = size_ == matrix_.length ? 1 : matrix_.length;
    share_out(context, size_ == 0 ? 0 : size_ / unit, cycles_each * static_cast<double>(unit),
              [&](std::size_t begin, std::size_t end, Scratch&) {
                for (std::size_t flat = begin * unit; flat < end * unit;) {
                  const std::size_t count = std::min(end * unit - flat, area - flat % area);
                  visit(rows_from(flat, count));
                  flat += count;
                }
              });
  }

 private:
  WalkedRows rows_from(std::size_t flat, std::size_t count) const;

  std::size_t size_;
  /// From a matrix's number to its start.
  std::array<Strides, 2> outer_;
  WalkedRows matrix_{};
};

/// Copies the walk's first tensor into its second.
void copy_along(Context& context, const Walk& walk, Buffer source, Buffer target);

}  // namespace zeropoint::ops
