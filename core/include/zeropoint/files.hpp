#pragma once

// zeropoint::formats: files that are written whole or not at all.

#include <functional>
#include <string>
#include <string_view>

namespace zeropoint {

/// Takes the pieces of a file, in order.
using Sink = std::function<void(std::string_view)>;

/// Writes a temporary file beside `path` and renames it. A failure is an Error with the system's
/// reason, and leaves what was at `path` as it was.
void write_file(const std::string& path, std::string_view content);

/// The same for content that `produce` hands over piece by piece. It may throw.
void write_file(const std::string& path, const std::function<void(const Sink&)>& produce);

/// For a signal handler that ends the process: removes the temporary file of a write under way.
void remove_unfinished_file() noexcept;

}  // namespace zeropoint
