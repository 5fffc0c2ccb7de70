#include "io/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <zeropoint/error.hpp>

namespace zeropoint::cli {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string in_quotes(const fs::path& path) { return '"' + path.string() + '"'; }

using Producer = std::function<void(const Sink&)>;

void read_blocks(std::FILE* file, const std::string& name, const Sink& take) {
  std::array<char, 65536> block{};
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file);
    if (std::ferror(file) != 0) {
      throw Error("cannot read " + name + ": " + last_error().message());
    }
    take({block.data(), count});
  }
}

void read_blocks(const fs::path& path, const Sink& take) {
  const File file(std::fopen(path.string().c_str(), "rb"));
  if (!file) {
    const std::error_code error = last_error();
    throw Error("cannot read " + in_quotes(path) + ": " + error.message());
  }
  read_blocks(file.get(), in_quotes(path), take);
}

std::error_code write_all(std::FILE* file, std::string_view content) {
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return written && std::fflush(file) == 0 ? std::error_code() : last_error();
}

/// Throws std::system_error.
void write_directly(const fs::path& path, const Producer& produce) {
  File file(std::fopen(path.string().c_str(), "wb"));
  if (!file) {
    throw std::system_error(last_error());
  }
  produce([&](std::string_view piece) {
    if (!piece.empty() && std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size()) {
      throw std::system_error(last_error());
    }
  });
  if (std::fclose(file.release()) != 0) {
    throw std::system_error(last_error());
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

std::string read_file(const fs::path& path) {
  std::string content;
  read_blocks(path, [&](std::string_view block) { content += block; });
  return content;
}

std::string read_standard_input() {
  std::string content;
  read_blocks(stdin, "standard input", [&](std::string_view block) { content += block; });
  return content;
}

void write_file(const fs::path& path, const Producer& produce) {
  std::error_code ignored;
  // Renaming would replace a pipe or a device instead of writing to it.
  const auto write = fs::is_other(path, ignored) ? write_directly : write_and_rename;
  try {
    write(path, produce);
  } catch (const std::system_error& error) {
    throw Error("cannot write " + in_quotes(path) + ": " + error.code().message());
  }
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [content](const Sink& write) { write(content); });
}

void copy_file_whole(const fs::path& source, const fs::path& target) {
  write_file(target, [&](const Sink& write) { read_blocks(source, write); });
}

void write_standard_output(std::string_view content) {
  if (const std::error_code error = write_all(stdout, content)) {
    throw Error("cannot write to standard output: " + error.message());
  }
}

void write_standard_error(std::string_view line) {
  const std::string text = "zeropoint: " + std::string(line) + "\n";
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace zeropoint::cli
