#include "formats/model/reader.hpp"

namespace zeropoint::formats {

Reader pytorch_reader() {
  return {.recognises = [](std::string_view) { return false; }, .open = nullptr};
}

}  // namespace zeropoint::formats
