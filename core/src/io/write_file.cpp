#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>
#include <zeropoint/files.hpp>

#include "base/message.hpp"

namespace zeropoint {
namespace {

namespace fs = std::filesystem;

using Producer = std::function<void(const Sink&)>;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

[[noreturn]] void throw_last_error() { throw std::system_error(errno, std::generic_category()); }

/// Throws std::system_error.
void write_directly(const fs::path& path, const Producer& produce) {
  std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.string().c_str(), "wb"));
  if (!file) {
    throw_last_error();
  }
  produce([&](std::string_view piece) {
    if (!piece.empty() && std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size()) {
      throw_last_error();
    }
  });
  if (std::fclose(file.release()) != 0) {
    throw_last_error();
  }
}

void write_and_rename(const fs::path& path, const Producer& produce) {
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(path);  // a symbolic link stays one
  fs::path temporary = target;
  temporary.replace_filename(".zeropoint-" + std::to_string(std::random_device()()) + ".tmp");
  try {
    write_directly(temporary, produce);
    if (const fs::file_status old = fs::status(target, ignored); fs::exists(old)) {
      fs::permissions(temporary, old.permissions(), ignored);
    }
    fs::rename(temporary, target);
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace

void write_file(const std::string& path, const Producer& produce) {
  std::error_code ignored;
  // Renaming would replace a pipe or a device instead of writing to it.
  const auto write = fs::is_other(path, ignored) ? write_directly : write_and_rename;
  try {
    write(path, produce);
  } catch (const std::system_error& error) {
    fail("cannot write \"", path, "\": ", error.code().message());
  }
}

void write_file(const std::string& path, std::string_view content) {
  write_file(path, [content](const Sink& write) { write(content); });
}

}  // namespace zeropoint
