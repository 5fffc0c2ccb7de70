#include "io/file.hpp"

#include <algorithm>
#include <memory>

#include "io/bytes.hpp"
#include "io/limits.hpp"

namespace zeropoint::io {
namespace {

/// Each read of a slice has a price, and headers and pictures ask for many small ones.
constexpr std::size_t kPageBytes = std::size_t{1} << 16U;
constexpr std::size_t kMostPages = 256;
constexpr std::uint64_t kPieceBytes = std::uint64_t{1} << 23U;

}  // namespace

const std::string& File::page(std::uint64_t number) {
  const auto known = std::find_if(pages_.begin(), pages_.end(),
                                  [&](const auto& each) { return each.first == number; });
  if (known != pages_.end()) {
    pages_.splice(pages_.begin(), pages_, known);
    return pages_.front().second;
  }
  const std::uint64_t start = number * kPageBytes;
  std::string bytes(static_cast<std::size_t>(std::min<std::uint64_t>(kPageBytes, size() - start)),
                    '\0');
  slices_.read(start, bytes);
  if (pages_.size() == kMostPages) {
    pages_.pop_back();
  }
  return pages_.emplace_front(number, std::move(bytes)).second;
}

std::string_view File::read(std::uint64_t offset, std::uint64_t length, std::string_view what) {
  check_within(size(), offset, length, what);
  if (!slices_.read) {
    return part_of(bytes_.content, offset, length, what);
  }
  if (length > max_tensor_bytes) {
    fail(what, " takes ", length, " bytes, and the limit is ", max_tensor_bytes);
  }
  last_read_.clear();
  if (length > kPageBytes) {
    last_read_.resize(static_cast<std::size_t>(length));
    slices_.read(offset, last_read_);
  }
  while (last_read_.size() < length) {
    const std::uint64_t next = offset + last_read_.size();
    last_read_.append(page(next / kPageBytes), static_cast<std::size_t>(next % kPageBytes),
                      static_cast<std::size_t>(length - last_read_.size()));
  }
  return last_read_;
}

std::string_view File::whole() {
  if (slices_.read) {
    read(0, size(), "a file that is neither GGUF nor safetensors is read whole, and this one");
    const auto owner = std::make_shared<const std::string>(std::move(last_read_));
    *this = File(FileBytes{*owner, owner});
  }
  return bytes_.content;
}

void File::copy(std::uint64_t offset, std::uint64_t length, const Sink& write) {
  for (std::uint64_t done = 0; done < length; done += kPieceBytes) {
    write(read(offset + done, std::min(kPieceBytes, length - done), "the file"));
  }
}

std::size_t PlainContainer::add(std::uint64_t offset, std::uint64_t size) {
  const auto [entry, is_new] = numbers_.try_emplace({offset, size}, parts_.size());
  if (is_new) {
    parts_.push_back(entry->first);
  }
  return entry->second;
}

std::vector<Splice> PlainContainer::rewrite(const ChangedStorages& changed) {
  std::vector<Splice> splices;
  splices.reserve(changed.size());
  for (const auto& [storage, bytes] : changed) {
    splices.push_back({parts_[storage].first, bytes.size(), bytes});
  }
  return splices;
}

}  // namespace zeropoint::io
