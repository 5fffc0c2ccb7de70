#include <cstdint>
#include <string_view>

#include "support/model_exercise.hpp"
#include "support/zip_builder.hpp"

// The entries of an archive, each as "@@entry NAME\n" and its content. They are zipped here, so
// that changes reach the pickles and the code rather than break the offsets around them.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view mark = "@@entry ";
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  std::vector<zeropoint::test::ZipItem> items;
  while (rest.starts_with(mark)) {
    const std::string_view entry = rest.substr(0, rest.find(mark, 1)).substr(mark.size());
    const std::size_t name_end = std::min(entry.find('\n'), entry.size());
    items.push_back({.name = std::string(entry.substr(0, name_end)),
                     .data = std::string(entry.substr(std::min(name_end + 1, entry.size())))});
    rest.remove_prefix(mark.size() + entry.size());
  }
  zeropoint::test::exercise_model(zeropoint::test::zip_of(items));
  return 0;
}
