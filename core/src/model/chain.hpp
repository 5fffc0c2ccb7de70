#pragma once

// A state dict has layers but no graph. A *chain* is the graph that an order makes of them: each
// item takes the output of the one before, with its scale and zero point.

#include <string_view>
#include <zeropoint/model.hpp>

namespace zeropoint::model {

/// `order` is as in SessionOptions.
Graph chain_of(const Model& model, std::string_view order);

}  // namespace zeropoint::model
