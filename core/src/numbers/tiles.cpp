#include "numbers/tiles.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "base/message.hpp"
#include "base/sizes.hpp"

namespace zeropoint::numbers {

Tiles::Tiles(Shape shape, Shape block) : shape_(std::move(shape)), block_(std::move(block)) {
  counts_.reserve(shape_.size());
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    counts_.push_back(divide_up(shape_[axis], block_[axis]));
  }
}

Tiles Tiles::along_rows(const Shape& shape, std::size_t length) {
  Shape block(shape.size(), 1);
  if (!block.empty()) {
    block.back() = length;
  }
  return {shape, std::move(block)};
}

void Tiles::assign_columns(const std::vector<double>& groups) {
  Columns columns{.groups = {}, .members = std::vector<std::size_t>(counts_.back(), SIZE_MAX)};
  bool is_in_order = true;
  for (const double number : groups) {
    if (!(number >= 0 && number < static_cast<double>(counts_.back()))) {
      fail("its g_idx names the group ", number, ", but there are ", counts_.back());
    }
    const auto group = static_cast<std::size_t>(number);
    is_in_order = is_in_order && group == columns.groups.size() / block_.back();
    columns.members[group] = columns.groups.size();
    columns.groups.push_back(group);
  }
  if (groups.size() != shape_.back() ||
      std::count(columns.members.begin(), columns.members.end(), SIZE_MAX) > 0) {
    fail("its g_idx does not share ", count_of(shape_.back(), "input"), " among ",
         count_of(counts_.back(), "group"));
  }
  if (!is_in_order) {
    columns_ = std::make_shared<const Columns>(std::move(columns));
  }
}

std::vector<std::size_t> Tiles::column_groups() const {
  return columns_ ? columns_->groups : std::vector<std::size_t>();
}

std::size_t Tiles::group_of(std::size_t flat) const {
  std::size_t group = 0;
  std::size_t step = 1;
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    const std::size_t along = flat % shape_[axis];
    const bool is_assigned = columns_ && axis + 1 == shape_.size();
    group += step * (is_assigned ? columns_->groups[along] : along / block_[axis]);
    step *= counts_[axis];
    flat /= shape_[axis];
  }
  return group;
}

std::size_t Tiles::member_of(std::size_t group) const {
  std::size_t flat = 0;
  std::size_t step = 1;
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    const std::size_t along = group % counts_[axis];
    const bool is_assigned = columns_ && axis + 1 == shape_.size();
    flat += step * (is_assigned ? columns_->members[along] : along * block_[axis]);
    step *= shape_[axis];
    group /= counts_[axis];
  }
  return flat;
}

std::size_t Tiles::run() const {
  if (shape_.empty()) {
    return SIZE_MAX;
  }
  if (counts_.back() == 1) {
    return shape_.back();
  }
  return columns_ ? 1 : shape_.size() == 1 ? block_[0] : std::gcd(shape_.back(), block_.back());
}

}  // namespace zeropoint::numbers
