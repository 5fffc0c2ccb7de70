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

std::string read_all(std::FILE* file, const std::string& name) {
  std::string content;
  std::array<char, 65536> block{};
  while (std::feof(file) == 0) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) {
      throw Error("cannot read " + name + ": " + last_error().message());
    }
  }
  return content;
}

std::error_code write_all(std::FILE* file, std::string_view content) {
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return written && std::fflush(file) == 0 ? std::error_code() : last_error();
}

std::error_code write_directly(const fs::path& path, std::string_view content) {
  File file(std::fopen(path.string().c_str(), "wb"));
  if (!file) {
    return last_error();
  }
  if (const std::error_code error = write_all(file.get(), content)) {
    return error;
  }
  return std::fclose(file.release()) == 0 ? std::error_code() : last_error();
}

std::error_code write_and_rename(const fs::path& path, std::string_view content) {
  std::error_code error;
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(path, error);  // a symbolic link stays one
  if (error) {
    return error;
  }
  fs::path temporary = target;
  temporary.replace_filename(".zeropoint-" + std::to_string(std::random_device()()) + ".tmp");
  error = write_directly(temporary, content);
  if (!error) {
    if (const fs::file_status old = fs::status(target, ignored); fs::exists(old)) {
      fs::permissions(temporary, old.permissions(), ignored);
    }
    fs::rename(temporary, target, error);
  }
  if (error) {
    fs::remove(temporary, ignored);
  }
  return error;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.string().c_str(), "rb"));
  if (!file) {
    const std::error_code error = last_error();
    throw Error("cannot read " + in_quotes(path) + ": " + error.message());
  }
  return read_all(file.get(), in_quotes(path));
}

std::string read_standard_input() { return read_all(stdin, "standard input"); }

void write_file(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  // Renaming would replace a pipe or a device instead of writing to it.
  const std::error_code error =
      fs::is_other(path, ignored) ? write_directly(path, content) : write_and_rename(path, content);
  if (error) {
    throw Error("cannot write " + in_quotes(path) + ": " + error.message());
  }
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
