#include "ops/image_window.hpp"

#include "ops/axes.hpp"

namespace zeropoint::ops {

Shape channels_first(const Shape& image) {
  if (image.size() != 4) {
    fail("it has the shape ", image, ", but it needs four axes: [batch, height, width, channels]");
  }
  return permuted(image, to_channels_first());
}

Sides sides_of(const Setup& setup, std::string_view name, std::optional<Sides> fallback,
               std::size_t operand) {
  if (fallback && !setup.find_integers(name, operand)) {
    return *fallback;
  }
  const Integers given = setup.integers(name, operand);
  const auto is_valid = [](std::int64_t side) { return side >= 1 && side <= INT16_MAX; };
  if (given.empty() || given.size() > 2 || !is_valid(given.front()) || !is_valid(given.back())) {
    fail("its ", name, " must be one number or two, from 1 to ", INT16_MAX);
  }
  return {static_cast<std::size_t>(given.front()), static_cast<std::size_t>(given.back())};
}

ConvGeometry geometry_over(const Setup& setup, const Shape& image, Sides kernel,
                           Sides usual_stride) {
  ConvGeometry geometry{.stride = sides_of(setup, "stride", usual_stride),
                        .dilation = sides_of(setup, "dilation", Sides{1, 1})};
  const std::string padding = setup.text("padding", "valid");
  if (padding == "same") {
    geometry.padding = same_padding(true, geometry, kernel, channels_first(image));
  } else if (padding != "valid") {
    fail("its padding is \"", padding, "\", but it must be valid or same");
  }
  return geometry;
}

}  // namespace zeropoint::ops
