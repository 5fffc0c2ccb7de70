#pragma once

#include <zeropoint/network.hpp>

namespace zeropoint::js {

struct NetworkHandle {
  ActivationParams activations;
  QuantizedNetwork network;
};

}  // namespace zeropoint::js
