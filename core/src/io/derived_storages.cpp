#include "io/derived_storages.hpp"

namespace zeropoint::io {

std::size_t DerivedStorages::add(std::uint64_t size, Derive derive) {
  derived_.emplace_back(size, std::move(derive));
  return kFirst + derived_.size() - 1;
}

std::uint64_t DerivedStorages::storage_size(std::size_t storage) const {
  return is_derived(storage) ? derived_[storage - kFirst].first : file_->storage_size(storage);
}

std::string_view DerivedStorages::storage(std::size_t storage) {
  if (!is_derived(storage)) {
    return file_->storage(storage);
  }
  if (last_ != storage) {
    last_bytes_ = derived_[storage - kFirst].second(*file_);
    last_ = storage;
  }
  return last_bytes_;
}

}  // namespace zeropoint::io
