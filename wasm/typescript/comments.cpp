#include "comments.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace zeropoint::typescript {
namespace {

/// The last word before an initializer, a list of arguments, a brace or a semicolon.
std::string declared_name(std::string line) {
  line.resize(std::min({line.size(), line.find(" ="), line.find(" {"), line.find(';')}));
  if (line.ends_with(" const")) {
    line.resize(line.find('('));
  }
  return line.substr(line.rfind(' ') + 1);
}

}  // namespace

void read_comments(const char* path, Comments& comments) {
  std::ifstream header(path);
  if (!header) {
    throw std::runtime_error(std::string("cannot read ") + path);
  }
  std::string owner;
  std::string comment;
  for (std::string line; std::getline(header, line);) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    if (line.substr(indent).starts_with("/// ")) {
      comment.append(comment.empty() ? "" : " ").append(line, indent + 4);
      continue;
    }
    if (indent == 0 && !line.empty()) {
      owner = declared_name(line);
    }
    if (!comment.empty()) {
      comments.emplace(indent == 0 ? owner : owner + "::" + declared_name(line), comment);
      comment.clear();
    }
  }
}

}  // namespace zeropoint::typescript
