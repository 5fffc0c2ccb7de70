#include "formats/model/reader.hpp"

namespace zeropoint::formats {

Reader onnx_reader() {
  return {.recognises = [](std::string_view) { return false; }, .open = nullptr};
}

}  // namespace zeropoint::formats
