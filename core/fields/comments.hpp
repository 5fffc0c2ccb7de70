#pragma once

// Reads the public headers' doc comments, for the programs that write types from the tables.

#include <algorithm>
#include <fstream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>

namespace zeropoint::fields {

/// Doc comments, under "Struct" and "Struct::member".
using Comments = std::map<std::string, std::string>;

/// The last word before an initializer, a list of arguments, a brace or a semicolon.
inline std::string declared_name(std::string line) {
  line.resize(std::min({line.size(), line.find(" ="), line.find(" {"), line.find(';')}));
  if (line.ends_with(" const")) {
    line.resize(line.find('('));
  }
  return line.substr(line.rfind(' ') + 1);
}

/// The `///` comments of these headers' structs, and of their members.
inline Comments read_comments(std::span<char* const> paths) {
  Comments comments;
  for (const char* const path : paths) {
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
  return comments;
}

}  // namespace zeropoint::fields
