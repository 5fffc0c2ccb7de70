#pragma once

// Whole-file input and output. Every failure is an Error that gives the system's reason.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <zeropoint/model.hpp>

namespace zeropoint::cli {

std::string read_file(const std::filesystem::path& path);
std::string read_standard_input();

/// Writes a temporary file beside `path` and renames it, so that no half-written file is left.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The same for content that `produce` hands over piece by piece. It may throw.
void write_file(const std::filesystem::path& path, const std::function<void(const Sink&)>& produce);

/// Copies in the same way.
void copy_file_whole(const std::filesystem::path& source, const std::filesystem::path& target);

void write_standard_output(std::string_view content);

/// Writes a line after the program's name. There is nowhere to report a failure.
void write_standard_error(std::string_view line);

}  // namespace zeropoint::cli
