#include <string>
#include <zeropoint/error.hpp>
#include <zeropoint/formats.hpp>

#include "encoding.hpp"
#include "nested_reader.hpp"
#include "npy_header.hpp"
#include "npy_reader.hpp"
#include "preamble.hpp"
#include "table_reader.hpp"
#include "text.hpp"

namespace zeropoint {

ParsedTensor read_tensor(std::string_view content) {
  if (content.starts_with(formats::npy_magic)) {
    return formats::read_npy(content);
  }
  if (content.starts_with("PK\x03\x04")) {
    throw Error(
        "the data is a ZIP archive, such as .npz, .pt or .xlsx; save one tensor as .npy or .csv");
  }
  const std::string text = formats::decode_text(content);
  const formats::Source source(text);
  if (const auto preamble = formats::find_preamble(text)) {
    return formats::read_nested(source, *preamble);
  }
  return formats::read_table(source);
}

}  // namespace zeropoint
