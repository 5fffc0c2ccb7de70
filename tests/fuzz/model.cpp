#include <cstdint>

#include "support/model_exercise.hpp"

// A model file of any format, as it is.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  zeropoint::test::exercise_model({reinterpret_cast<const char*>(data), size});
  return 0;
}
