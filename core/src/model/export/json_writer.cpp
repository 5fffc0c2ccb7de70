#include <cmath>

#include "model/export/json_text.hpp"
#include "model/export/names.hpp"
#include "model/export/text_output.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the array has axes
void write_nested(TextOutput& output, const Elements& elements, const Shape& shape,
                  std::size_t axis, std::size_t& flat) {
  if (axis == shape.size()) {
    // JSON has no literal for infinities or NaN.
    const char* quote = std::isfinite(elements.number(flat)) ? "" : "\"";
    output.write(quote, elements.text(flat), quote);
    ++flat;
    return;
  }
  const char* separator = axis + 1 == shape.size() ? ", " : ",\n    ";
  output.write("[");
  for (std::size_t index = 0; index < shape[axis]; ++index) {
    output.write(index == 0 ? "" : separator);
    write_nested(output, elements, shape, axis + 1, flat);
  }
  output.write("]");
}

void write_array(TextOutput& output, const Array& array) {
  const Elements elements(array);
  if (elements.size() == 0) {
    // The other axes of an empty array may be of any length.
    output.write("[]");
    return;
  }
  std::size_t flat = 0;
  write_nested(output, elements, array.shape, 0, flat);
}

void write_metadata(TextOutput& output, const Groups& groups) {
  output.write(json_string(json_metadata_key), ": {\n    \"arrays\": {");
  const char* separator = "";
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      output.write(separator, "\n      ", json_string(group.name + array.suffix),
                   R"(: {"dtype": ")", io::traits_of(array.type).name, R"(", "shape": )",
                   array.shape, R"(, "about": )", json_string(array.about), "}");
      separator = ",";
    }
  }
  output.write("\n    },\n    \"layers\": {");
  separator = "";
  for (const Group& group : groups) {
    if (!group.comments.empty()) {
      output.write(separator, "\n      ", json_string(group.name), ": [\n        ",
                   join(group.comments, json_string, ",\n        "), "\n      ]");
      separator = ",";
    }
  }
  output.write("\n    }\n  }");
}

}  // namespace

void write_json(const Groups& groups, const Sink& sink) {
  TextOutput output(sink);
  output.write("{\n  ");
  write_metadata(output, groups);
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      output.write(",\n  ", json_string(group.name + array.suffix), ": ");
      write_array(output, array);
    }
  }
  output.write("\n}\n");
  output.flush();
}

}  // namespace zeropoint::model::exports
