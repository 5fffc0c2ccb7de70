#include "model/names.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/strings.hpp"

namespace zeropoint::model {
namespace {

constexpr std::size_t kMostSuggested = 8;

/// A name that holds the wanted one comes first; then the one that shares most at its ends.
std::size_t likeness(std::string_view wanted, std::string_view name) {
  const auto front = std::mismatch(wanted.begin(), wanted.end(), name.begin(), name.end());
  const auto back = std::mismatch(wanted.rbegin(), wanted.rend(), name.rbegin(), name.rend());
  const auto shared = (front.first - wanted.begin()) + (back.first - wanted.rbegin());
  const bool is_within = name.find(wanted) != std::string_view::npos;
  return static_cast<std::size_t>(shared) + (is_within ? 2 * wanted.size() : 0);
}

}  // namespace

std::string NameIndex::add(std::string_view name, std::size_t position) {
  const std::string wanted = name.empty() ? "unnamed" : io::as_utf8(name);
  std::string given = wanted;
  while (!positions_.try_emplace(given, position).second) {
    given = concat(wanted, "#", ++uses_[wanted] + 1);
  }
  return given;
}

void NameIndex::add_alias(std::string name, std::size_t position) {
  positions_.try_emplace(std::move(name), position);
}

std::size_t NameIndex::find(std::string_view name, std::string_view noun) const {
  if (const auto found = positions_.find(name); found != positions_.end()) {
    return found->second;
  }
  // The parts of a pickled FX module also go by their places in the pickle.
  for (const std::string_view detour : {"0._modules.", "0._buffers.", "0._parameters."}) {
    if (const std::size_t at = name.find(detour); at != std::string_view::npos) {
      const auto found =
          positions_.find(concat(name.substr(0, at), name.substr(at + detour.size())));
      if (found != positions_.end()) {
        return found->second;
      }
    }
  }
  if (positions_.empty()) {
    fail("the model has no ", noun, " \"", io::as_utf8(name), "\", nor any other");
  }
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  ranked.reserve(positions_.size());
  for (const auto& entry : positions_) {
    ranked.emplace_back(likeness(name, entry.first), entry.first);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  const bool lists_all = ranked.size() <= kMostSuggested;
  ranked.resize(std::min(ranked.size(), kMostSuggested));
  fail("the model has no ", noun, " \"", io::as_utf8(name),
       "\": ", lists_all ? "it has " : "the closest are ",
       join(ranked, [](const auto& entry) { return entry.second; }));
}

}  // namespace zeropoint::model
