#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <zeropoint/model.hpp>

#include "base/message.hpp"

namespace zeropoint {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_read(const std::string& path) {
  const std::error_code error(errno, std::generic_category());
  fail("cannot read \"", path, "\": ", error.message());
}

class Descriptor {
 public:
  explicit Descriptor(const std::string& path) : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (number_ < 0) {
      fail_to_read(path);
    }
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

/// For a pipe, or whatever else cannot be mapped.
FileBytes read_whole(const Descriptor& file, const std::string& path) {
  const auto content = std::make_shared<std::string>();
  std::array<char, 16384> block{};
  while (const ssize_t count = read(file.number(), block.data(), block.size())) {
    if (count < 0 && errno != EINTR) {
      fail_to_read(path);
    }
    content->append(block.data(), count < 0 ? 0 : static_cast<std::size_t>(count));
  }
  return {*content, content};
}

struct OpenFile {
  FileBytes bytes;
  /// Null unless the file is mapped.
  void* mapping = nullptr;
};

OpenFile open_file(const std::string& path) {
  const Descriptor file(path);
  struct stat status = {};
  if (fstat(file.number(), &status) != 0) {
    fail_to_read(path);
  }
  if (S_ISCHR(status.st_mode)) {
    fail("cannot read \"", path, "\": it is a device, not a file");
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (mapping == MAP_FAILED) {
    return {read_whole(file, path)};
  }
  const std::shared_ptr<void> owner(mapping, [size](void* start) { munmap(start, size); });
  return {{{static_cast<const char*>(mapping), size}, owner}, mapping};
}

/// A model may come from anyone, so the names in it must not lead out of its folder.
FileBytes open_beside(const fs::path& model, std::string_view name) {
  const fs::path relative = fs::path(name).lexically_normal();
  if (relative.empty() || relative.has_root_path() || *relative.begin() == "..") {
    fail("its data is in \"", name, "\", which is outside the model's folder");
  }
  const fs::path path = model.parent_path() / relative;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    fail("its data is in the file \"", name, "\", which is not beside the model");
  }
  return open_file(path.string()).bytes;
}

}  // namespace

Model open_model_file(const std::string& path) { return open_model_file(path, {}); }

Model open_model_file(const std::string& path, const PackingOptions& packing) {
  const OpenFile file = open_file(path);
  OpenOptions options{.packing = packing};
  options.open_external = [path](std::string_view name) { return open_beside(path, name); };
#ifdef __linux__
  // Each header that a reader touches brings its neighbouring pages in, and thousands add up.
  options.on_progress = [file, calls = 0U](double /*fraction*/) mutable {
    if (file.mapping != nullptr && ++calls % 16 == 0) {
      madvise(file.mapping, file.bytes.content.size(), MADV_DONTNEED);
    }
  };
#endif
  try {
    return open_model(file.bytes, std::move(options));
  } catch (const Error& error) {
    fail(path, ": ", error.what());
  }
}

void Model::save_file(const std::string& path) const {
  write_file(path, [this](const Sink& write) { save(write); });
}

}  // namespace zeropoint
