#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "io/container.hpp"

namespace zeropoint::io {

/// A file's storages, and beside them those whose bytes are worked out from it, such as an array
/// that a pickle holds as text. These cannot be changed.
class DerivedStorages : public Container {
 public:
  using Derive = std::function<std::string(Container& file)>;

  explicit DerivedStorages(std::unique_ptr<Container> file) : file_(std::move(file)) {}

  /// Returns the storage's number. `derive` gives exactly `size` bytes, and is called when they
  /// are.
  std::size_t add(std::uint64_t size, Derive derive);

  static bool is_derived(std::size_t storage) { return storage >= kFirst; }

  std::uint64_t storage_size(std::size_t storage) const override;
  std::string_view storage(std::size_t storage) override;
  std::string_view slice(std::size_t storage, std::uint64_t first, std::uint64_t count) override {
    return is_derived(storage) ? Container::slice(storage, first, count)
                               : file_->slice(storage, first, count);
  }
  std::vector<Splice> rewrite(const ChangedStorages& changed) override {
    return file_->rewrite(changed);
  }

 private:
  /// Beyond the number of any file's own.
  static constexpr std::size_t kFirst = std::size_t{1} << 30U;

  std::unique_ptr<Container> file_;
  std::vector<std::pair<std::uint64_t, Derive>> derived_;
  std::optional<std::size_t> last_;
  std::string last_bytes_;
};

}  // namespace zeropoint::io
