#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/pytorch/script/syntax.hpp"

namespace zeropoint::io::pytorch::script {

/// Gives the content of an entry of the archive's folder, if there is one.
using ReadEntry = std::function<std::optional<std::string>(std::string_view name)>;

/// The code of an archive. A file is read, and a function parsed, when it is first called.
class CodeLibrary {
 public:
  explicit CodeLibrary(ReadEntry read) : read_(std::move(read)) {}

  /// A method, or with no class a function. Null if it is not there or cannot be read.
  const Function* find(std::string_view package, std::string_view type, std::string_view name);

  /// Why the first function that could not be read was not.
  const std::string& problem() const { return problem_; }

 private:
  struct Definition {
    std::span<const Line> lines;
    std::optional<Function> function = {};
  };
  struct File {
    std::string code;
    std::vector<Line> lines;
    std::map<std::pair<std::string_view, std::string_view>, Definition> definitions;
  };

  void load(std::string_view package, File& file);

  ReadEntry read_;
  std::map<std::string_view, File> files_;
  SyntaxArena arena_;
  std::size_t code_bytes_ = 0;
  std::string problem_;
};

}  // namespace zeropoint::io::pytorch::script
