#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace zeropoint::test {

/// One entry of a hand-made archive. Any of its claims may be false.
struct ZipItem {
  std::string name = {};
  std::string data = {};
  std::uint64_t flags = 0;
  std::uint64_t method = 0;
  /// 0 is taken for a checksum that was left out.
  std::uint64_t checksum = 0;
  std::optional<std::uint64_t> size = {};
};

std::string little_endian_bytes(std::uint64_t number, std::size_t size);

std::string zip_of(const std::vector<ZipItem>& items);

}  // namespace zeropoint::test
