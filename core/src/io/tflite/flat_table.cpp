#include "io/tflite/flat_table.hpp"

#include <limits>

#include "base/message.hpp"
#include "io/limits.hpp"

namespace zeropoint::io::tflite {
namespace {

constexpr std::size_t kMaxTableBytes = std::numeric_limits<flatbuffers::soffset_t>::max() - 1;
constexpr std::size_t kOffsetBytes = sizeof(flatbuffers::uoffset_t);

std::vector<std::uint64_t> copy_if_unaligned(std::string_view file) {
  if (reinterpret_cast<std::uintptr_t>(file.data()) % alignof(std::uint64_t) == 0) {
    return {};
  }
  std::vector<std::uint64_t> copy(file.size() / sizeof(std::uint64_t) + 1);
  std::memcpy(copy.data(), file.data(), file.size());
  return copy;
}

flatbuffers::voffset_t slot_of(int field) {
  return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
}

}  // namespace

FlatFile::FlatFile(std::string_view file)
    : file_(file.substr(0, kMaxTableBytes)),
      aligned_copy_(copy_if_unaligned(file_)),
      start_(aligned_copy_.empty() ? reinterpret_cast<const std::uint8_t*>(file_.data())
                                   : reinterpret_cast<const std::uint8_t*>(aligned_copy_.data())),
      // Tables are counted by count_metadata(), whose message says what went wrong.
      verifier_(start_, file_.size(), max_nesting,
                std::numeric_limits<flatbuffers::uoffset_t>::max()) {}

FlatTable FlatFile::root() { return {*this, follow(0, "the model"), "the model"}; }

void FlatFile::require(bool is_sound, const char* what) const {
  if (!is_sound) {
    fail("the TFLite file is cut short or damaged: part of ", what,
         " is misaligned, or lies outside the file's ", count_of(file_.size(), "byte"));
  }
}

std::size_t FlatFile::follow(std::size_t position, const char* what) {
  const std::size_t offset = verifier_.VerifyOffset(position);
  require(offset != 0, what);
  return position + offset;
}

// Tables may share their parts, so a small file can describe a vast one.
void FlatFile::count_metadata(std::size_t bytes) {
  metadata_bytes_ += bytes;
  if (metadata_bytes_ > max_metadata_bytes) {
    fail("the TFLite file's names, shapes and scales take more than the limit of ",
         max_metadata_bytes, " bytes");
  }
}

FlatTable::FlatTable(FlatFile& file, std::size_t position, const char* what)
    : file_(&file),
      table_(reinterpret_cast<const flatbuffers::Table*>(file.start_ + position)),
      what_(what) {
  file.require(table_->VerifyTableStart(file.verifier_) && file.verifier_.EndTable(), what);
}

const std::uint8_t* FlatTable::verified_scalar(int field, std::size_t size) const {
  const std::size_t offset = table_ == nullptr ? 0 : table_->GetOptionalFieldOffset(slot_of(field));
  if (offset == 0) {
    return nullptr;
  }
  const auto* const start = reinterpret_cast<const std::uint8_t*>(table_);
  const auto position = static_cast<std::size_t>(start - file_->start_) + offset;
  file_->require(file_->verifier_.Verify(position, size), what_);
  return file_->start_ + position;
}

std::size_t FlatTable::target(int field) const {
  const std::uint8_t* const address = verified_scalar(field, kOffsetBytes);
  if (address == nullptr) {
    return 0;
  }
  return file_->follow(static_cast<std::size_t>(address - file_->start_), what_);
}

std::string_view FlatTable::elements(int field, std::size_t size) const {
  const std::size_t position = target(field);
  if (position == 0) {
    return {};
  }
  std::size_t end = 0;
  file_->require(file_->verifier_.VerifyVectorOrString(file_->start_ + position, size, &end),
                 what_);
  return file_->file_.substr(position + kOffsetBytes, end - position - kOffsetBytes);
}

std::string_view FlatTable::counted_elements(int field, std::size_t size) const {
  const std::string_view found = elements(field, size);
  if (!found.empty()) {
    file_->count_metadata(found.size());
  }
  return found;
}

FlatTable FlatTable::table(int field, const char* what) const {
  const std::size_t position = target(field);
  return position == 0 ? FlatTable() : FlatTable(*file_, position, what);
}

std::vector<FlatTable> FlatTable::tables(int field, const char* what) const {
  const std::string_view offsets = counted_elements(field, kOffsetBytes);
  if (offsets.size() / kOffsetBytes > max_items) {
    fail("a list in ", what_, " has ", offsets.size() / kOffsetBytes, " entries, but the limit is ",
         max_items);
  }
  std::vector<FlatTable> found;
  for (std::size_t at = 0; at < offsets.size(); at += kOffsetBytes) {
    const auto position = static_cast<std::size_t>(offsets.data() - file_->file_.data()) + at;
    found.push_back(FlatTable(*file_, file_->follow(position, what), what));
  }
  return found;
}

}  // namespace zeropoint::io::tflite
