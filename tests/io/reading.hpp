#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor_files.hpp>

namespace zeropoint::testing {

inline void check_reads(std::string_view content, const Shape& shape,
                        const std::vector<double>& values) {
  INFO(std::string(content));
  const Tensor<double> tensor = read_tensor(content).tensor;
  CHECK(tensor.shape == shape);
  CHECK(tensor.values == values);
}

inline void check_refuses(std::string_view content, std::string_view message_part) {
  std::string message = "no error";
  try {
    read_tensor(content);
  } catch (const Error& error) {
    message = error.what();
  }
  INFO(std::string(content.substr(0, 200)), " gave: ", message);
  CHECK(message.find(message_part) != std::string::npos);
}

inline void check_notes(std::string_view content, std::string_view note_part) {
  std::string notes;
  for (const std::string& note : read_tensor(content).notes) {
    notes += note;
  }
  INFO(std::string(content), " gave: ", notes);
  CHECK(notes.find(note_part) != std::string::npos);
}

}  // namespace zeropoint::testing
