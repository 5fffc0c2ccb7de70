#include <cstdint>
#include <cstdlib>
#include <zeropoint/tensor_files.hpp>

#include "support/model_exercise.hpp"

// Text and .npy. Whatever is read must fill its shape.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace zeropoint;
  test::succeeds([&] {
    const Tensor<double> tensor = read_tensor({reinterpret_cast<const char*>(data), size}).tensor;
    if (tensor.values.size() != element_count(tensor.shape)) {
      std::abort();
    }
  });
  return 0;
}
