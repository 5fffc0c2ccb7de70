#include "io/zip/zip_archive.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/zip/crc32.hpp"

namespace zeropoint::io::zip {
namespace {

constexpr std::uint64_t kStored = 0;
constexpr std::uint64_t kDeflated = 8;
/// Deflate cannot do better than this.
constexpr std::uint64_t kGreatestRatio = 1032;

/// What the directory says of an entry, checked before anything relies on its size.
void check_entry(const ZipEntry& entry, std::string_view file) {
  const std::uint64_t stored = entry.stored_size.value;
  if (entry.header_offset.value > file.size() || stored > file.size() - entry.header_offset.value) {
    fail("the archive is cut short or damaged: the entry ", quote(entry.name),
         " reaches beyond its end");
  }
  if ((entry.flags.value & 1U) != 0) {
    fail("the entry ", quote(entry.name), " is encrypted");
  }
  const std::uint64_t method = entry.method.value;
  if (method != kStored && method != kDeflated) {
    fail("the entry ", quote(entry.name), " is compressed with method ", method,
         "; only deflate is supported");
  }
  if (method == kStored ? entry.size != stored : entry.size / kGreatestRatio > stored) {
    fail("the archive is damaged: the entry ", quote(entry.name), " claims ", entry.size,
         " bytes, but stores ", stored);
  }
}

void check_limit(const ZipEntry& entry, std::uint64_t limit) {
  if (entry.size > limit) {
    fail("the entry ", quote(entry.name), " holds ", entry.size, " bytes, and the limit is ",
         limit);
  }
}

Splice with_value(const ZipField& field, std::uint64_t value) {
  if (field.size == 4 && value > UINT32_MAX) {
    fail("cannot save the changes: the archive would outgrow its 32-bit offsets");
  }
  Splice splice{field.offset, field.size};
  append_little_endian(splice.bytes, value, field.size);
  return splice;
}

}  // namespace

ZipArchive::ZipArchive(std::string_view file, const OpenOptions& options)
    : file_(file),
      options_(options),
      directory_(read_zip_directory(file)),
      is_verified_(entries().size()) {
  for (std::size_t i = 0; i < entries().size(); ++i) {
    check_entry(entries()[i], file);
    by_name_.try_emplace(entries()[i].name, i);
  }
}

std::optional<std::size_t> ZipArchive::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::string ZipArchive::read_metadata(std::size_t entry) {
  check_limit(entries()[entry], max_metadata_bytes);
  return std::string(storage(entry));
}

std::string_view ZipArchive::start_of(std::size_t entry, std::size_t count) {
  const ZipEntry& wanted = entries()[entry];
  const std::string_view data = read_local_entry(file_, wanted).data;
  if (wanted.method.value == kStored) {
    return data;
  }
  inflated_entry_.reset();
  inflated_.assign(static_cast<std::size_t>(std::min<std::uint64_t>(count, wanted.size)), '\0');
  try {
    if (!inflated_.empty()) {
      options_.inflate(data, inflated_);
    }
  } catch (const Error& error) {
    fail("cannot inflate the entry ", quote(wanted.name), ": ", error.what());
  }
  return inflated_;
}

std::string_view ZipArchive::storage(std::size_t entry) {
  if (inflated_entry_ == entry) {
    return inflated_;
  }
  const ZipEntry& wanted = entries()[entry];
  if (wanted.method.value == kDeflated) {
    check_limit(wanted, max_tensor_bytes);
  }
  const std::string_view bytes = start_of(entry, static_cast<std::size_t>(wanted.size));
  // PyTorch writes 0 when it is told to leave checksums out.
  if (!is_verified_[entry] && wanted.checksum.value != 0 &&
      crc32_of(bytes) != wanted.checksum.value) {
    fail("the archive is damaged: the entry ", quote(wanted.name), " does not match its checksum");
  }
  is_verified_[entry] = true;
  if (wanted.method.value == kDeflated) {
    inflated_entry_ = entry;
  }
  return bytes;
}

std::vector<Splice> ZipArchive::rewrite(const ChangedStorages& changed) {
  std::vector<Splice> splices;
  // A deflated entry is written back stored, which moves all that follows it.
  std::vector<std::pair<std::size_t, std::uint64_t>> growth;
  for (const auto& [number, bytes] : changed) {
    const ZipEntry& entry = entries()[number];
    ZipLocalEntry local = read_local_entry(file_, entry);
    const auto offset = static_cast<std::size_t>(local.data.data() - file_.data());
    splices.push_back({offset, local.data.size(), bytes});
    local.checksums.push_back(entry.checksum);
    const std::uint32_t checksum = crc32_of(bytes);
    for (const ZipField& field : local.checksums) {
      splices.push_back(with_value(field, checksum));
    }
    if (entry.method.value == kDeflated) {
      splices.push_back(with_value(entry.method, kStored));
      splices.push_back(with_value(local.method, kStored));
      local.stored_sizes.push_back(entry.stored_size);
      for (const ZipField& field : local.stored_sizes) {
        splices.push_back(with_value(field, bytes.size()));
      }
      growth.emplace_back(offset, std::uint64_t{bytes.size()} - local.data.size());
    }
  }

  std::vector<ZipField> offsets = directory_.trailer_offsets;
  for (const ZipEntry& entry : entries()) {
    offsets.push_back(entry.header_offset);
  }
  for (const ZipField& field : offsets) {
    std::uint64_t moved = field.value;
    for (const auto& [offset, added] : growth) {
      moved += offset < field.value ? added : 0;  // modulo 2^64, since an entry may shrink
    }
    if (moved != field.value) {
      splices.push_back(with_value(field, moved));
    }
  }
  return splices;
}

}  // namespace zeropoint::io::zip
