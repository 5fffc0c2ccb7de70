#pragma once

// Writes FlatBuffers by hand.

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace zeropoint::test::tflite {

/// A number within a table, or something that a table points at. Offsets are relative, so the
/// bytes of the latter may go anywhere, as long as they start at a multiple of 8.
struct Item {
  std::string bytes;
  bool is_number = false;
  /// Where a pointer to it must lead.
  std::size_t entry = 0;
};

template <class T>
std::string bytes_of(T value) {
  std::string bytes(sizeof(T), '\0');
  std::memcpy(bytes.data(), &value, sizeof(T));
  return bytes;
}

inline Item number(std::int64_t value) { return {bytes_of(value), true}; }

template <class T>
Item list(const std::vector<T>& values) {
  Item item{bytes_of(static_cast<std::uint32_t>(values.size()))};
  for (const T value : values) {
    item.bytes += bytes_of(value);
  }
  item.bytes += '\0';
  return item;
}

inline Item text(const std::string& letters) {
  return list(std::vector<char>(letters.begin(), letters.end()));
}

/// Appends `child`, and points at it from `position`.
inline void attach(std::string& bytes, std::size_t position, const Item& child) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  const auto offset = static_cast<std::uint32_t>(bytes.size() + child.entry - position);
  bytes.replace(position, 4, bytes_of(offset));
  bytes += child.bytes;
}

inline Item tables(const std::vector<Item>& children) {
  Item item = list(std::vector<std::uint32_t>(children.size()));
  for (std::size_t index = 0; index < children.size(); ++index) {
    attach(item.bytes, 4 + 4 * index, children[index]);
  }
  return item;
}

using Fields = std::map<std::size_t, Item>;

/// A vtable for 14 fields, then the table, with 8 bytes for each.
inline Item table(const Fields& fields) {
  constexpr std::uint16_t kVtableBytes = 32;
  constexpr std::uint16_t kTableBytes = 8 + 14 * 8;
  Item item{bytes_of(kVtableBytes) + bytes_of(kTableBytes), false, kVtableBytes};
  item.bytes.resize(kVtableBytes);
  item.bytes += bytes_of<std::int32_t>(kVtableBytes);
  item.bytes.resize(kVtableBytes + kTableBytes);
  for (const auto& [field, value] : fields) {
    const auto slot = static_cast<std::uint16_t>(8 + 8 * field);
    item.bytes.replace(4 + 2 * field, 2, bytes_of(slot));
    if (value.is_number) {
      item.bytes.replace(kVtableBytes + slot, 8, value.bytes);
    } else {
      attach(item.bytes, kVtableBytes + slot, value);
    }
  }
  return item;
}

inline std::string file_of(const Fields& model) {
  std::string bytes = "    TFL3";
  attach(bytes, 0, table(model));
  return bytes;
}

}  // namespace zeropoint::test::tflite
