#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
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

/// The temporary file that is being written. Of several threads' files, it is the first.
std::atomic<const char*> unfinished_file = nullptr;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

[[noreturn]] void throw_last_error() { throw std::system_error(errno, std::generic_category()); }

/// Throws std::system_error. With O_EXCL the file is a new one, and reaches the disk.
void write_directly(const fs::path& path, int flags, mode_t mode, const Producer& produce) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
  std::unique_ptr<std::FILE, CloseFile> file(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"));
  if (!file) {
    throw_last_error();
  }
  produce([&](std::string_view piece) {
    if (!piece.empty() && std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size()) {
      throw_last_error();
    }
  });
  if (std::fflush(file.get()) != 0 ||
      ((flags & O_EXCL) != 0 && fsync(descriptor) != 0 && errno != EINVAL) ||
      std::fclose(file.release()) != 0) {
    throw_last_error();
  }
}

/// Such a name stands for a file that is already open, perhaps to be appended to.
bool names_descriptor(const fs::path& path) {
  const fs::path folder = path.parent_path();
  return path == "/dev/stdout" || path == "/dev/stderr" || folder == "/dev/fd" ||
         folder == "/proc/self/fd";
}

/// Where symbolic links lead, whether or not a file is there yet.
fs::path final_target(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int link = 0; !names_descriptor(path) && fs::is_symlink(path); ++link) {
    if (link == kMostLinks) {
      throw std::system_error(ELOOP, std::generic_category());
    }
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void write_and_rename(const fs::path& target, const Producer& produce) {
  struct stat old = {};
  const bool exists = stat(target.c_str(), &old) == 0;
  // A rename asks only for the right to write to the folder.
  if (exists && ((old.st_mode & 0222U) == 0 || access(target.c_str(), W_OK) != 0)) {
    throw std::system_error(EACCES, std::generic_category());
  }
  fs::path temporary = target;
  temporary.replace_filename(".zeropoint-" + std::to_string(std::random_device()()) + ".tmp");
  const char* none = nullptr;
  const bool is_registered = unfinished_file.compare_exchange_strong(none, temporary.c_str());
  const std::shared_ptr<void> clean_up(nullptr, [&](void* /*nothing*/) {
    unlink(temporary.c_str());
    if (is_registered) {
      unfinished_file = nullptr;
    }
  });
  write_directly(temporary, O_CREAT | O_EXCL, exists ? old.st_mode & 0777U : 0666U, produce);
  if (exists) {
    chmod(temporary.c_str(), old.st_mode & 0777U);  // the umask may have taken some away
  }
  fs::rename(temporary, target);
}

}  // namespace

void write_file(const std::string& path, const Producer& produce) {
  try {
    const fs::path target = final_target(path);
    std::error_code ignored;
    // Renaming would replace a pipe or a device instead of writing to it.
    if (names_descriptor(target) || fs::is_other(target, ignored)) {
      write_directly(target, O_APPEND, 0, produce);
    } else {
      write_and_rename(target, produce);
    }
  } catch (const std::system_error& error) {
    fail("cannot write \"", path, "\": ", error.code().message());
  }
}

void write_file(const std::string& path, std::string_view content) {
  write_file(path, [content](const Sink& write) { write(content); });
}

void remove_unfinished_file() noexcept {
  if (const char* const path = unfinished_file) {
    unlink(path);
  }
}

}  // namespace zeropoint
