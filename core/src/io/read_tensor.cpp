#include <algorithm>
#include <string>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor_files.hpp>

#include "io/npy/npy_header.hpp"
#include "io/npy/npy_reader.hpp"
#include "io/strings.hpp"
#include "io/text/encoding.hpp"
#include "io/text/matlab_printout.hpp"
#include "io/text/memory_image.hpp"
#include "io/text/nested_reader.hpp"
#include "io/text/number_text.hpp"
#include "io/text/preamble.hpp"
#include "io/text/table_reader.hpp"
#include "io/unrecognised.hpp"

namespace zeropoint {
using namespace io;

namespace {

/// A few bytes can state the shape [2^40, 0], whose rows would take for ever to walk.
void check_empty_extent(const Shape& shape) {
  constexpr std::size_t largest = std::size_t{1} << 24U;
  std::size_t extent = 1;
  for (const std::size_t length : shape) {
    if (length > largest / extent) {
      throw Error("the empty shape " + format_shape(shape) +
                  " is too large; its other lengths may multiply to " + std::to_string(largest) +
                  " at most");
    }
    extent *= std::max<std::size_t>(length, 1);
  }
}

ParsedTensor read_by_content(std::string_view content, const ReadOptions& options) {
  if (content.size() > max_tensor_file_bytes) {
    throw Error("the data is too large: the limit for one tensor is 1 GiB");
  }
  if (content.starts_with(npy::npy_magic)) {
    return npy::read_npy(content);
  }
  if (content.starts_with("PK\x03\x04")) {
    throw Error(
        "the data is a ZIP archive, such as .npz, .pt or .xlsx; save one tensor as .npy or .csv. A "
        "model opens in the Model view, or with inspect");
  }
  if (content.starts_with(io::git_lfs_signature)) {
    throw Error(
        "the data is a Git LFS pointer, not the tensor itself: fetch that with \"git lfs pull\"");
  }
  const std::string text = text::uncover_macro(text::decode_text(content));
  const Source source(text);
  if (const std::optional<double> fraction = text::try_fraction(text)) {
    return {{{}, {*fraction}}, {}};
  }
  if (std::optional<ParsedTensor> image = text::read_memory_image(source, options)) {
    return std::move(*image);
  }
  if (std::optional<ParsedTensor> printout = text::read_matlab_printout(source)) {
    return std::move(*printout);
  }
  if (const auto preamble = text::find_preamble(text)) {
    return text::read_nested(source, *preamble, options);
  }
  return text::read_table(source, options);
}

}  // namespace

ParsedTensor read_tensor(std::string_view content, const ReadOptions& options) {
  ParsedTensor parsed = read_by_content(content, options);
  if (parsed.tensor.values.empty()) {
    check_empty_extent(parsed.tensor.shape);
  }
  return parsed;
}

}  // namespace zeropoint
