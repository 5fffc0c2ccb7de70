#pragma once

// FlatBuffers tables, read by field number and verified before each access. Verifying only what is
// read leaves the tensors' data untouched.

#include <flatbuffers/flatbuffers.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace zeropoint::io::tflite {

class FlatFile;

/// A table that the file leaves out is empty: each of its fields has the default.
class FlatTable {
 public:
  FlatTable() = default;

  explicit operator bool() const { return table_ != nullptr; }

  template <class T>
  T scalar(int field, T otherwise = 0) const {
    const std::uint8_t* const address = verified_scalar(field, sizeof(T));
    return address == nullptr ? otherwise : load<T>(address);
  }

  template <class T>
  std::vector<T> list(int field) const {
    const std::string_view bytes = counted_elements(field, sizeof(T));
    std::vector<T> numbers(bytes.size() / sizeof(T));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = load<T>(bytes.data() + i * sizeof(T));
    }
    return numbers;
  }

  std::string_view text(int field) const { return counted_elements(field, 1); }

  /// A vector of bytes, as a part of the file. They are not read.
  std::string_view bytes(int field) const { return elements(field, 1); }

  /// `what` names the tables in errors, as "a tensor" does.
  FlatTable table(int field, const char* what) const;
  std::vector<FlatTable> tables(int field, const char* what) const;

 private:
  friend class FlatFile;

  FlatTable(FlatFile& file, std::size_t position, const char* what);

  /// Writers do not always align lists of 8-byte numbers.
  template <class T>
  static T load(const void* address) {
    T number;
    std::memcpy(&number, address, sizeof(T));
    return flatbuffers::EndianScalar(number);
  }

  const std::uint8_t* verified_scalar(int field, std::size_t size) const;
  /// The position that a field points at, or 0 if it is left out.
  std::size_t target(int field) const;
  std::string_view elements(int field, std::size_t size) const;
  std::string_view counted_elements(int field, std::size_t size) const;

  FlatFile* file_ = nullptr;
  const flatbuffers::Table* table_ = nullptr;
  const char* what_ = "";
};

class FlatFile {
 public:
  explicit FlatFile(std::string_view file);
  FlatFile(const FlatFile&) = delete;
  FlatFile& operator=(const FlatFile&) = delete;

  FlatTable root();

 private:
  friend class FlatTable;

  void require(bool is_sound, const char* what) const;
  std::size_t follow(std::size_t position, const char* what);
  void count_metadata(std::size_t bytes);

  /// Tables lie in a file's first 2 GB. Only data follows.
  std::string_view file_;
  /// FlatBuffers reads numbers in place, so a file at an odd address is copied.
  std::vector<std::uint64_t> aligned_copy_;
  const std::uint8_t* start_;
  flatbuffers::Verifier verifier_;
  std::uint64_t metadata_bytes_ = 0;
};

}  // namespace zeropoint::io::tflite
