#include "io/npy/npy_reader.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "io/bytes.hpp"
#include "io/exact_integer.hpp"
#include "io/npy/npy_header.hpp"
#include "io/strings.hpp"
#include "io/text/stated_dtype.hpp"

namespace zeropoint::io::npy {
namespace {

void check_exact(std::string_view element, const NpyHeader& header, std::size_t flat) {
  const std::uint64_t bits = little_endian(element);
  const bool negative = header.kind == 'i' && bits >> 63U != 0;
  const std::uint64_t magnitude = negative ? 0 - bits : bits;
  if (!fits_double(magnitude)) {
    fail("the value ", negative ? "-" : "", magnitude, " at ", unflatten_index(header.shape, flat),
         " cannot be held exactly; a double has 53 significant bits");
  }
}

}  // namespace

ParsedTensor read_npy(std::string_view file) {
  const NpyHeader header = take_npy_header(file);
  const std::size_t count = element_count(header.shape);
  const std::size_t size = header.item_size;
  if (file.size() / size < count) {
    fail("the .npy file holds ", count_of(file.size() / size, "value"), " but its shape ",
         header.shape, " needs ", count, "; it is cut short");
  }
  const Placement placement = placement_of(header);
  const std::string elements = gather_elements(file, placement, header.shape, 0, count);
  if (size == 8 && header.kind != 'f') {
    for (std::size_t flat = 0; flat < count; ++flat) {
      check_exact(std::string_view(elements).substr(flat * size, size), header, flat);
    }
  }
  ParsedTensor parsed{.tensor = {header.shape, decode_elements(elements, placement.type)},
                      .notes = {}};
  parsed.is_float = header.kind == 'f';
  if (header.kind == 'i' || header.kind == 'u') {
    parsed.dtype = text::find_stated_dtype(concat(header.kind == 'u' ? "uint" : "int", 8 * size));
  }
  if (const std::size_t extra = file.size() - count * size; extra > 0) {
    parsed.notes.push_back("Skipped " + count_of(extra, "byte") + " after the array.");
  }
  return parsed;
}

}  // namespace zeropoint::io::npy
