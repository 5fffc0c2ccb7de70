#include "support/zip_builder.hpp"

namespace zeropoint::test {

std::string little_endian_bytes(std::uint64_t number, std::size_t size) {
  std::string bytes;
  for (std::size_t i = 0; i < size; ++i) {
    bytes += static_cast<char>(number >> (8 * i));
  }
  return bytes;
}

std::string zip_of(const std::vector<ZipItem>& items) {
  const auto two = [](std::uint64_t number) { return little_endian_bytes(number, 2); };
  const auto four = [](std::uint64_t number) { return little_endian_bytes(number, 4); };
  std::string entries;
  std::string directory;
  for (const ZipItem& item : items) {
    const std::string common = two(20) + two(item.flags) + two(item.method) + four(0) +
                               four(item.checksum) + four(item.data.size()) +
                               four(item.size.value_or(item.data.size())) + two(item.name.size()) +
                               two(0);
    directory +=
        "PK\1\2" + two(20) + common + std::string(10, '\0') + four(entries.size()) + item.name;
    entries += "PK\3\4" + common + item.name + item.data;
  }
  return entries + directory + "PK\5\6" + four(0) + two(items.size()) + two(items.size()) +
         four(directory.size()) + four(entries.size()) + two(0);
}

}  // namespace zeropoint::test
