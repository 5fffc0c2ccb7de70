#include "io/container.hpp"

namespace zeropoint::io {

std::size_t PlainContainer::add(std::string_view part) {
  const auto [entry, is_new] = numbers_.try_emplace({part.data(), part.size()}, parts_.size());
  if (is_new) {
    parts_.push_back(part);
  }
  return entry->second;
}

std::vector<Splice> PlainContainer::rewrite(const ChangedStorages& changed) {
  std::vector<Splice> splices;
  splices.reserve(changed.size());
  for (const auto& [storage, bytes] : changed) {
    const auto offset = static_cast<std::size_t>(parts_[storage].data() - file_.data());
    splices.push_back({offset, bytes.size(), bytes});
  }
  return splices;
}

}  // namespace zeropoint::io
