#pragma once

#include <cstddef>
#include <memory>
#include <vector>
#include <zeropoint/tensor.hpp>

namespace zeropoint::numbers {

/// Cuts a tensor into the groups that share a scale. The last along an axis may be short.
class Tiles {
 public:
  /// One group.
  Tiles() = default;
  /// `block` has a length of at least 1 for each axis.
  Tiles(Shape shape, Shape block);
  /// Blocks of neighbours along the last axis.
  static Tiles along_rows(const Shape& shape, std::size_t length);

  /// Gives each column its group, as GPTQ's g_idx does. Throws unless each group gets one.
  void assign_columns(const std::vector<double>& groups);

  const Shape& block() const { return block_; }
  /// The number of groups along each axis.
  const Shape& counts() const { return counts_; }
  /// Empty where groups are neighbours.
  std::vector<std::size_t> column_groups() const;

  std::size_t group_of(std::size_t flat) const;
  /// The row-major position of one member.
  std::size_t member_of(std::size_t group) const;
  /// Each so many elements, counted from the start, are of one group.
  std::size_t run() const;

 private:
  struct Columns {
    std::vector<std::size_t> groups;
    std::vector<std::size_t> members;
  };

  Shape shape_;
  Shape block_;
  Shape counts_;
  std::shared_ptr<const Columns> columns_;
};

}  // namespace zeropoint::numbers
