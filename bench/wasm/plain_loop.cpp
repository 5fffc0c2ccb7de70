#include "../plain_loop.hpp"

#include <emscripten/emscripten.h>

extern "C" {

/// Room for both matrices and the result.
EMSCRIPTEN_KEEPALIVE void* workspace() {
  alignas(16) static std::uint8_t bytes[std::size_t{2} << 20];
  return bytes;
}

EMSCRIPTEN_KEEPALIVE void multiply(const std::uint8_t* a, const std::int8_t* b, std::int32_t* sums,
                                   std::size_t side) {
  zeropoint::bench::plain_loop(a, b, sums, side, side, side);
}
}
