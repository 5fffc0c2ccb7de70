#pragma once

#include <map>
#include <string>

namespace zeropoint::typescript {

/// Doc comments, under "Struct" and "Struct::member".
using Comments = std::map<std::string, std::string>;

/// Adds the `///` comments of a public header's structs, and of their members.
void read_comments(const char* path, Comments& comments);

}  // namespace zeropoint::typescript
