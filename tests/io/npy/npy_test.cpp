#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>

#include "io/reading.hpp"

namespace zeropoint::testing {
namespace {

using Bytes = std::initializer_list<std::uint8_t>;

std::string npy(const std::string& type, const std::string& shape, Bytes data,
                const std::string& fortran_order = "False", char version = 1) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + fortran_order +
                             ", 'shape': " + shape + ", }\n";
  std::string file = "\x93NUMPY";
  file += {version, 0, static_cast<char>(header.size())};
  file.append(version == 1 ? 1 : 3, '\0');
  return file + header + std::string(data.begin(), data.end());
}

}  // namespace

TEST_CASE("npy: integers and bool of every width and byte order") {
  check_reads(npy("|b1", "(2,)", {1, 0}), {2}, {1, 0});
  check_reads(npy("|i1", "(3,)", {0x80, 0xFF, 0x7F}), {3}, {-128, -1, 127});
  check_reads(npy("|u1", "()", {0xFF}), {}, {255});
  check_reads(npy("<i2", "()", {0x00, 0xFF}), {}, {-256});
  check_reads(npy(">i2", "()", {0x00, 0xFF}), {}, {255});
  check_reads(npy("<u4", "()", {0xFF, 0xFF, 0xFF, 0xFF}), {}, {4294967295.0});
  check_reads(npy(">i8", "()", {0x80, 0, 0, 0, 0, 0, 0, 0}), {}, {-0x1p63});
  check_refuses(npy(">i8", "(1,)", {0, 0x20, 0, 0, 0, 0, 0, 1}),
                "9007199254740993 at [0] cannot be held exactly");
}

TEST_CASE("npy: floats of every width") {
  check_reads(npy(">f2", "(4,)", {0x3C, 0x00, 0xFB, 0xFF, 0x00, 0x01, 0x7C, 0x00}), {4},
              {1, -65504, 0x1p-24, std::numeric_limits<double>::infinity()});
  CHECK(std::isnan(read_tensor(npy("<f2", "()", {0x00, 0x7E})).tensor.values.at(0)));
  check_reads(npy("<f4", "()", {0, 0, 0xC0, 0xBF}), {}, {-1.5});
  check_reads(npy(">f8", "()", {0x3F, 0xB9, 0x99, 0x99, 0x99, 0x99, 0x99, 0x9A}), {}, {0.1});
}

TEST_CASE("npy: Fortran order, later versions and empty arrays") {
  check_reads(npy("|u1", "(2, 3)", {1, 4, 2, 5, 3, 6}, "True"), {2, 3}, {1, 2, 3, 4, 5, 6});
  check_reads(npy("|u1", "(2, 2, 2)", {0, 4, 2, 6, 1, 5, 3, 7}, "True"), {2, 2, 2},
              {0, 1, 2, 3, 4, 5, 6, 7});
  check_reads(npy("|u1", "(1,)", {7}, "False", 2), {1}, {7});
  check_reads(npy("|u1", "(1,)", {7}, "False", 3), {1}, {7});
  check_reads(npy("<f4", "(0, 3)", {}), {0, 3}, {});
  check_notes(npy("|u1", "()", {1, 2}), "Skipped 1 byte after the array");
}

TEST_CASE("npy: damaged and foreign files are refused") {
  const std::string whole = npy("<i2", "(2,)", {1, 0, 2, 0});
  for (std::size_t length = 6; length < whole.size(); ++length) {
    check_refuses(whole.substr(0, length), "cut short");
  }
  check_refuses(npy("<f4", "(100000000,)", {}), "cut short");
  check_refuses(npy("<f4", "(100000000, 0)", {}), "too large");
  check_refuses(npy("<c8", "()", {}), "the dtype \"<c8\"");
  check_refuses(npy("|O", "()", {}), "the dtype \"|O\"");
  check_refuses(npy("|u1", "(-1,)", {}), "is damaged");
  check_refuses(npy("|u1", "()", {1}, "False", 4), "version 4.0");
  CHECK_THROWS_AS(read_tensor(npy("|u1", "(4294967296, 4294967296)", {})), Error);
}

}  // namespace zeropoint::testing
