#include "ops/byte_table.hpp"

#include <algorithm>

#include "base/context_state.hpp"

namespace zeropoint::ops {

ByteTable::ByteTable(const Setup& setup, ValueType input,
                     const std::function<double(double)>& function)
    : vectors_(setup.vectors()), flip_(flip_of(input)) {
  const Buffer entries{setup.output.type, entries_.data()};
  for (int flipped = 0; flipped < 256; ++flipped) {
    entries.set(flipped ^ flip_, function(flipped - flip_));
  }
  const auto result_of = [&](int flipped) { return entries_[flipped ^ flip_] ^ flip_; };
  clamp_ = Range{result_of(0), result_of(255)};
  for (int flipped = 0; clamp_ && flipped < 256; ++flipped) {
    if (result_of(flipped) != std::min(std::max(flipped, clamp_->min), clamp_->max)) {
      clamp_.reset();
    }
  }
}

void ByteTable::apply(Context& context, Buffer input, std::size_t count, Buffer output) const {
  share_out(context, count, clamp_ ? 0.05 : 0.5, [&](std::size_t begin, std::size_t end, Scratch&) {
    const std::uint8_t* const bytes = input.as<std::uint8_t>() + begin;
    std::uint8_t* const results = output.as<std::uint8_t>() + begin;
    if (vectors_ == nullptr) {
      std::transform(bytes, bytes + (end - begin), results,
                     [&](std::uint8_t byte) { return entries_[byte]; });
    } else if (clamp_) {
      vectors_->max_codes({&bytes, 1, end - begin, flip_}, *clamp_, results);
    } else {
      vectors_->look_up(bytes, end - begin, entries_.data(), results);
    }
  });
}

}  // namespace zeropoint::ops
