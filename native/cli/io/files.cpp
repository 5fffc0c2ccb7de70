#include "io/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor_files.hpp>

namespace zeropoint::cli {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string in_quotes(const fs::path& path) { return '"' + path.string() + '"'; }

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

[[noreturn]] void refuse_size(const std::string& name) {
  throw Error(name + " is too large: the limit for one tensor is 1 GiB");
}

/// A device or a pipe may never end, so this stops at the limit.
Sink appending_to(std::string& content, const std::string& name) {
  return [&content, name](std::string_view block) {
    if (block.size() > max_tensor_file_bytes - content.size()) {
      refuse_size(name);
    }
    content += block;
  };
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::string content;
  std::error_code has_no_size;
  if (const std::uintmax_t size = fs::file_size(path, has_no_size); !has_no_size) {
    if (size > max_tensor_file_bytes) {
      refuse_size(in_quotes(path));
    }
    content.reserve(size);
  }
  read_blocks(path, appending_to(content, in_quotes(path)));
  return content;
}

std::string read_standard_input() {
  const std::string name = "standard input";
  std::string content;
  read_blocks(stdin, name, appending_to(content, name));
  return content;
}

void copy_file_whole(const fs::path& source, const fs::path& target) {
  write_file(target.string(), [&](const Sink& write) { read_blocks(source, write); });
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
