#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "io/reading.hpp"

namespace zeropoint::testing {

TEST_CASE("writing: the extension decides the format") {
  CHECK(format_of_file("out/a.b.NPY") == TensorFormat::npy);
  CHECK(format_of_file("a.tsv") == TensorFormat::tsv);
  CHECK_THROWS_AS(format_of_file("a.xlsx"), Error);
}

TEST_CASE("writing: integers as text") {
  const std::vector<std::int8_t> codes = {1, -2, 3, 4};
  CHECK(write_tensor(TensorFormat::csv, {2, 2}, codes) == "1,-2\n3,4\n");
  CHECK(write_tensor(TensorFormat::tsv, {4}, codes) == "1\t-2\t3\t4\n");
  CHECK(write_tensor(TensorFormat::txt, {2, 2}, codes) == "1 -2\n3 4\n");
  CHECK(write_tensor(TensorFormat::json, {2, 2}, codes) == "[[1, -2],\n [3, 4]]\n");
  check_reads(write_tensor(TensorFormat::txt, {2, 1, 2}, codes), {2, 1, 2}, {1, -2, 3, 4});
  CHECK_THROWS_AS(write_tensor(TensorFormat::csv, {2, 1, 2}, codes), Error);
  CHECK_THROWS_AS(write_tensor(TensorFormat::csv, {3}, codes), Error);
}

TEST_CASE("writing: floats as text") {
  const Tensor<float> tensor{{2}, {0.1F, -std::numeric_limits<float>::infinity()}};
  CHECK(write_tensor(TensorFormat::csv, tensor) == "0.1,-inf\n");
  CHECK(write_tensor(TensorFormat::json, tensor) == "[0.10000000149011612, \"-inf\"]\n");
  CHECK(write_tensor(TensorFormat::txt, Tensor<float>{{0}, {}}) == "[]\n");
}

TEST_CASE("writing: .npy has an aligned header and little-endian data") {
  using namespace std::string_literals;
  const std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  const std::string expected = "\x93NUMPY\x01\x00\x76\x00"s + dictionary +
                               std::string(117 - dictionary.size(), ' ') + "\n\x01\x00\xFE\xFF"s;
  CHECK(write_tensor(TensorFormat::npy, {2}, std::vector<std::int16_t>{1, -2}) == expected);
  check_reads(write_tensor(TensorFormat::npy, Tensor<float>{{}, {-1.5F}}), {}, {-1.5});
}

}  // namespace zeropoint::testing
