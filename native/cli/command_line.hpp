#pragma once

#include <span>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "command.hpp"

namespace zeropoint::cli {

/// What the user asked for: a command with its arguments, or else a text such as the help.
struct Request {
  const Command* command = nullptr;
  Arguments::Values values = {};
  std::string text = {};
};

/// Parses the words after the program's name. Throws an Error on misuse.
Request parse_command_line(std::span<const Command> commands,
                           const std::vector<std::string>& words);

}  // namespace zeropoint::cli
