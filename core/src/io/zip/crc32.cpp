#include "io/zip/crc32.hpp"

#include <array>
#include <cstddef>

// zlib has this too, but does not build for wasm.

namespace zeropoint::io::zip {
namespace {

constexpr std::size_t kSlices = 8;

/// tables[n][b] is the checksum of the byte b followed by n zeros.
constexpr auto make_tables() {
  std::array<std::array<std::uint32_t, 256>, kSlices> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1U) ^ ((remainder & 1U) != 0 ? 0xEDB88320U : 0U);
      }
      table[byte] = remainder;
    }
  }
  return tables;
}

constexpr auto kTables = make_tables();

}  // namespace

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far) {
  std::uint32_t crc = ~so_far;
  for (; bytes.size() >= kSlices; bytes.remove_prefix(kSlices)) {
    std::uint32_t next = 0;
    for (std::size_t i = 0; i < kSlices; ++i) {
      const std::uint32_t carried = i < 4 ? crc >> (8 * i) : 0;
      next ^= kTables[kSlices - 1 - i][(carried ^ static_cast<unsigned char>(bytes[i])) & 0xFFU];
    }
    crc = next;
  }
  for (const char byte : bytes) {
    crc = (crc >> 8U) ^ kTables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
  }
  return ~crc;
}

}  // namespace zeropoint::io::zip
