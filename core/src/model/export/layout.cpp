#include "model/export/layout.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace zeropoint::model::exports {
namespace {

void add_macro(Group& group, std::string suffix, std::size_t value) {
  group.macros.push_back({std::move(suffix), static_cast<std::int64_t>(value)});
}

/// The distance between neighbours along an axis, in elements.
std::size_t step_of(const Shape& shape, std::size_t axis) {
  return element_count(Shape(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()));
}

template <std::size_t Count>
void add_sides(Group& group, const std::string& name,
               const std::optional<std::array<std::size_t, Count>>& values,
               const std::array<std::string_view, Count>& sides) {
  if (!values) {
    return;
  }
  group.arrays.push_back(list_of("." + name, io::ElementType::int32, *values,
                                 join(sides, [](std::string_view side) { return side; })));
  for (std::size_t side = 0; side < Count; ++side) {
    add_macro(group, concat(name, "_", sides[side]), (*values)[side]);
  }
}

void add_window(Group& group, const WindowRecord& window) {
  add_macro(group, "channels_last", window.channels_last ? 1 : 0);
  add_sides<2>(group, "stride", window.stride, {"height", "width"});
  add_sides<4>(group, "padding", window.padding, {"top", "left", "bottom", "right"});
  add_sides<2>(group, "dilation", window.dilation, {"height", "width"});
  if (window.groups) {
    group.arrays.push_back(scalar_of(".groups", io::ElementType::int32,
                                     static_cast<double>(*window.groups), "of channels"));
  }
  group.comments.emplace_back(window.channels_last
                                  ? "Input and output are [batch, height, width, channel]."
                                  : "Input and output are [batch, channel, height, width].");
}

}  // namespace

WeightLayout layout_of(WeightAxes axes) {
  switch (axes) {
    case WeightAxes::outputs_first: return {0, 1, 2, 3};
    case WeightAxes::inputs_first: return {1, 0, 2, 3};
    case WeightAxes::channels_last: return {0, 3, 1, 2};
    default: return {3, 0, 1, 2};
  }
}

void add_layout(Group& group, const ModelLayer& layer, const Shape& weight) {
  const bool is_convolution = layer.op == "conv2d";
  const WeightLayout layout = layout_of(layer.weight_axes);
  if (weight.size() != (is_convolution ? 4 : 2) ||
      std::max(layout.output, layout.input) >= weight.size()) {
    return;
  }
  std::vector<std::string_view> axes(weight.size());
  const auto add_axis = [&](std::size_t axis, std::string_view name, std::string length) {
    axes[axis] = name;
    add_macro(group, std::move(length), weight[axis]);
    add_macro(group, concat("weight_step_", name), step_of(weight, axis));
  };
  add_axis(layout.output, "output", "outputs");
  add_axis(layout.input, "input", is_convolution ? "inputs_per_group" : "inputs");
  if (is_convolution) {
    add_axis(layout.row, "row", "kernel_height");
    add_axis(layout.column, "column", "kernel_width");
  }
  group.comments.push_back(
      concat("The weight is [", join(axes, [](std::string_view axis) { return axis; }), "]."));
  if (is_convolution) {
    add_window(group, layer.window);
  }
}

}  // namespace zeropoint::model::exports
