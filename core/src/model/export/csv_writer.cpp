// One row for each element: its array, its index along each axis, and its value.

#include <algorithm>

#include "model/export/names.hpp"
#include "model/export/text_output.hpp"
#include "model/export/writers.hpp"

namespace zeropoint::model::exports {
namespace {

void advance(Shape& index, const Shape& shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) {
      return;
    }
    index[axis] = 0;
  }
}

void write_rows(TextOutput& output, const std::string& cell, const Array& array, std::size_t axes) {
  const Elements elements(array);
  const std::string unused_axes(axes - array.shape.size(), ',');
  Shape index(array.shape.size());
  for (std::size_t flat = 0; flat < elements.size(); ++flat) {
    output.write(cell);
    for (const std::size_t position : index) {
      output.write(",", position);
    }
    output.write(unused_axes, ",", elements.text(flat), "\n");
    advance(index, array.shape);
  }
}

}  // namespace

void write_csv(const Groups& groups, const Sink& sink) {
  std::size_t axes = 0;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      axes = std::max(axes, array.shape.size());
    }
  }
  TextOutput output(sink);
  output.write("array");
  for (std::size_t axis = 0; axis < axes; ++axis) {
    output.write(",index", axis);
  }
  output.write(",value\n");
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      write_rows(output, csv_cell(group.name + array.suffix), array, axes);
    }
  }
  output.flush();
}

}  // namespace zeropoint::model::exports
