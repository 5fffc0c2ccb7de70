#pragma once

// Whole-file input and output. Every failure is an Error that gives the system's reason.

#include <filesystem>
#include <string>
#include <string_view>
#include <zeropoint/files.hpp>

namespace zeropoint::cli {

std::string read_file(const std::filesystem::path& path);
std::string read_standard_input();

/// Copies through write_file.
void copy_file_whole(const std::filesystem::path& source, const std::filesystem::path& target);

void write_standard_output(std::string_view content);

/// Writes a line after the program's name. There is nowhere to report a failure.
void write_standard_error(std::string_view line);

}  // namespace zeropoint::cli
