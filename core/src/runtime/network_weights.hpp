#pragma once

#include <cstddef>
#include <cstdint>
#include <zeropoint/layers.hpp>

namespace zeropoint::runtime {

/// The code that a weight has after one bit is inverted, at the width of its layer's codes.
std::int32_t flipped_weight(const Layer& layer, std::size_t flat, int bit);

/// A layer like this one, but for one weight code. Its weights are packed anew.
Layer with_weight(const Context& context, const Layer& layer, std::size_t flat, std::int64_t code);

}  // namespace zeropoint::runtime
