#include "ops/walk.hpp"

#include <cstring>

namespace zeropoint::ops {

Walk::Walk(const Strides& first, const Strides& second)
    : size_(element_count(first.shape)), outer_{Strides({1, 1}), Strides({1, 1})} {
  const std::array given = {&first, &second};
  for (std::size_t axis = 0; axis < first.shape.size(); ++axis) {
    const std::size_t length = first.shape[axis];
    const auto follows = [&](std::size_t which) {
      return outer_[which].steps.back() ==
             given[which]->steps[axis] * static_cast<std::int64_t>(length);
    };
    const bool joins = follows(0) && follows(1);
    for (std::size_t which = 0; which < 2 && length != 1; ++which) {
      Strides& own = outer_[which];
      own.shape.resize(own.shape.size() + (joins ? 0 : 1), 1);
      own.steps.resize(own.shape.size());
      own.shape.back() *= length;
      own.steps.back() = given[which]->steps[axis];
    }
  }
  const std::size_t rank = outer_[0].shape.size() - 2;
  matrix_.rows = outer_[0].shape[rank];
  matrix_.length = outer_[0].shape[rank + 1];
  for (std::size_t which = 0; which < 2; ++which) {
    Strides& own = outer_[which];
    matrix_.row_steps[which] = own.steps[rank];
    matrix_.steps[which] = own.steps[rank + 1];
    own.shape.resize(rank);
    own.steps.resize(rank);
    own.offset = given[which]->offset;
  }
}

WalkedRows Walk::rows_from(std::size_t flat, std::size_t count) const {
  WalkedRows part = matrix_;
  const std::size_t row = flat / matrix_.length;
  part.flat = flat;
  part.length = std::min(count, matrix_.length);
  part.rows = count / part.length;
  for (std::size_t which = 0; which < 2; ++which) {
    part.starts[which] = static_cast<std::int64_t>(outer_[which](row / matrix_.rows)) +
                         static_cast<std::int64_t>(row % matrix_.rows) * part.row_steps[which] +
                         static_cast<std::int64_t>(flat % matrix_.length) * part.steps[which];
  }
  return part;
}

void copy_along(Context& context, const Walk& walk, Buffer source, Buffer target) {
  const std::size_t bytes = size_of(source.type);
  walk.share(context, static_cast<double>(bytes) / 16, [&](const WalkedRows& part) {
    source.visit([&]<class T>(T* all) {
      const T* const from = all + part.starts[0];
      T* const to = target.as<T>() + part.starts[1];
      if (sizeof(T) <= 4 && part.rows > 1 && part.row_steps[0] == 1 && part.steps[0] > 1 &&
          part.steps[1] == 1) {
        state_of(context).kernel.elementwise->transpose(
            {reinterpret_cast<const std::uint8_t*>(from),
             static_cast<std::size_t>(part.steps[0]) * bytes, part.length, part.rows, bytes,
             reinterpret_cast<std::uint8_t*>(to),
             static_cast<std::size_t>(part.row_steps[1]) * bytes});
        return;
      }
      const auto length = static_cast<std::int64_t>(part.length);
      const auto [from_step, to_step] = part.steps;
      for (std::int64_t row = 0; row < static_cast<std::int64_t>(part.rows); ++row) {
        const T* const from_row = from + row * part.row_steps[0];
        T* const to_row = to + row * part.row_steps[1];
        if (from_step == 1 && to_step == 1) {
          std::memcpy(to_row, from_row, part.length * sizeof(T));
          continue;
        }
        for (std::int64_t i = 0; i < length; ++i) {
          to_row[i * to_step] = from_row[i * from_step];
        }
      }
    });
  });
}

}  // namespace zeropoint::ops
