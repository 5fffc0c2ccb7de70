// resize_nearest and resize_bilinear. Both work on codes as they are.

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/context_state.hpp"
#include "ops/formula.hpp"
#include "ops/image_window.hpp"
#include "ops/memory_layout.hpp"
#include "ops/port_parts.hpp"

namespace zeropoint::ops {
namespace {

/// The attribute that multiplies the length of the height, or of the width. 0 means none.
double factor_of(const Setup& setup, std::size_t axis) {
  return setup.number(axis == 0 ? "height_factor" : "width_factor", 0);
}

/// How one axis of the output maps to that of the input.
struct Stretch {
  Stretch(const Setup& setup, std::size_t axis)
      : from(static_cast<std::int64_t>(Image(setup).sides[axis])),
        to(static_cast<std::int64_t>(Image(setup, setup.output.shape).sides[axis])),
        aligns_corners(setup.flag("align_corners")),
        has_half_pixels(setup.flag("half_pixel_centers") &&
                        (to > 1 || !setup.flag("pins_single_pixel"))),
        ends(aligns_corners && to > 1 ? 1 : 0),
        ratio(static_cast<float>(from - ends) / static_cast<float>(to - ends)),
        factor(static_cast<float>(to - ends) / static_cast<float>(from - ends)) {
    if (const double given = factor_of(setup, axis); given > 0 && !aligns_corners) {
      ratio = static_cast<float>(1 / given);
      factor = static_cast<float>(given);
    }
  }

  std::size_t inside(double position) const {
    return static_cast<std::size_t>(std::clamp(position, 0.0, static_cast<double>(from - 1)));
  }

  std::int64_t from;
  std::int64_t to;
  bool aligns_corners;
  bool has_half_pixels;
  std::int64_t ends;
  float ratio;
  /// The inverse of `ratio`, but for rounding.
  float factor;
};

Shape infer_resize(const Setup& setup) {
  const Image input(setup);
  if (input.area() == 0) {
    fail("it cannot resize an empty image");
  }
  Sides sides{};
  const Integers given = setup.find_integers("size", 1).value_or(Integers{});
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double length =
        given.empty() ? std::floor(static_cast<double>(input.sides[axis]) * factor_of(setup, axis))
                      : static_cast<double>(given.end()[axis == 0 && given.size() > 1 ? -2 : -1]);
    if (!(length >= 1 && length <= INT16_MAX)) {
      fail("it needs a size of one number or two, from 1 to ", INT16_MAX);
    }
    sides[axis] = static_cast<std::size_t>(length);
  }
  Shape shape = input.shape_with(input.channels, sides);
  // ONNX gives the whole shape.
  if (input.is_line || (given.size() > 2 && Integers(shape.begin(), shape.end()) != given)) {
    fail("it resizes only the height and the width of images");
  }
  return shape;
}

/// ONNX names how a position is rounded, and divides where the others multiply.
std::size_t nearest_in(const Stretch& axis, std::size_t position, std::string_view rounding) {
  const float centre = static_cast<float>(position) + (axis.has_half_pixels ? 0.5F : 0);
  if (rounding.empty()) {
    const float at = centre * axis.ratio;
    return axis.inside(axis.aligns_corners ? std::round(at) : std::floor(at));
  }
  const float at = axis.aligns_corners
                       ? centre * static_cast<float>(axis.from - 1) /
                             static_cast<float>(std::max<std::int64_t>(axis.to - 1, 1))
                       : centre / axis.factor - (axis.has_half_pixels ? 0.5F : 0);
  return axis.inside(rounding == "floor"               ? std::floor(at)
                     : rounding == "ceil"              ? std::ceil(at)
                     : rounding == "round_prefer_ceil" ? std::floor(at + 0.5)
                                                       : std::ceil(at - 0.5));
}

/// With channels last, for `void fill(Buffer image, std::size_t y, std::size_t x, Buffer pixel)`.
template <class Fill>
void resize_by_pixel(const Setup& setup, const Fill& fill, Computation& computation) {
  if (setup.vectors() == nullptr || size_of(setup.output.type) > 4) {
    return;
  }
  const Image input(setup);
  const auto run = [=, sides = Image(setup, setup.output.shape).sides](
                       Context& context, Inputs inputs, Buffer output) {
    const std::size_t line = sides[1] * input.channels;
    share_out(context, input.batch * sides[0], static_cast<double>(line),
              [&](std::size_t begin, std::size_t end, Scratch&) {
                for (std::size_t row = begin; row < end; ++row) {
                  const Buffer image =
                      inputs[0].from(row / sides[0] * input.area() * input.channels);
                  for (std::size_t x = 0; x < sides[1]; ++x) {
                    fill(image, row % sides[0], x, output.from(row * line + x * input.channels));
                  }
                }
              });
  };
  run_on_pixels(setup, input.is_channels_last, run, computation);
}

/// What `find(stretch, position)` gives for each row of the output, and for each column.
template <class Find>
auto along_both_axes(const Setup& setup, const Find& find) {
  std::array<std::vector<decltype(find(Stretch(setup, 0), 0))>, 2> found;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Stretch stretch(setup, axis);
    for (std::int64_t position = 0; position < stretch.to; ++position) {
      found[axis].push_back(find(stretch, position));
    }
  }
  return found;
}

Computation prepare_resize_nearest(const Setup& setup) {
  const Image input(setup);
  const auto nearest = along_both_axes(
      setup, [rounding = setup.text("rounding", "")](const Stretch& axis, std::int64_t position) {
        return nearest_in(axis, static_cast<std::size_t>(position), rounding);
      });
  Computation computation = by_copy(
      setup, [=, output = Image(setup, setup.output.shape)](Inputs /*inputs*/, std::size_t flat) {
        const Pixel at = output.pixel(flat);
        return Source{0, input.flat({at.batch, at.channel, nearest[0][at.y], nearest[1][at.x]})};
      });
  const auto copy_pixel = [=, bytes = input.channels * size_of(setup.output.type)](
                              Buffer image, std::size_t y, std::size_t x, Buffer pixel) {
    std::copy_n(image.as<char>() + (nearest[0][y] * input.sides[1] + nearest[1][x]) * bytes, bytes,
                pixel.as<char>());
  };
  resize_by_pixel(setup, copy_pixel, computation);
  return computation;
}

/// The two neighbours of a position along one axis, and the share of the second.
struct Neighbours {
  std::size_t first;
  std::size_t second;
  double share;
};

Neighbours neighbours_of(const Stretch& axis, std::int64_t position, BilinearFormula formula) {
  const auto place = static_cast<float>(position);
  double at = axis.has_half_pixels ? (place + 0.5F) * axis.ratio - 0.5F : place * axis.ratio;
  if (formula == BilinearFormula::in_1024ths) {
    const std::int64_t span = axis.to - axis.ends;
    const std::int64_t step = (1024 * (axis.from - axis.ends) + span / 2) / span;
    const std::int64_t offset = axis.has_half_pixels ? step / 2 - 512 : 0;
    at = static_cast<double>(position * step + offset) / 1024;
  } else if (formula == BilinearFormula::in_2048ths) {
    at = axis.has_half_pixels ? place * axis.ratio + (0.5F * axis.ratio - 0.5F) : at;
    at = std::clamp(at, 0.0, static_cast<double>(axis.from - 1));
  }
  const std::size_t first = axis.inside(std::floor(at));
  const double share = at - static_cast<double>(first);
  return {first, axis.inside(std::ceil(at)),
          formula == BilinearFormula::in_2048ths ? std::nearbyint(share * 2048) / 2048 : share};
}

/// The corners are in row-major order. T is float where the engine's arithmetic is.
template <class T>
double blend(const std::array<double, 4>& corners, T down, T across) {
  const auto corner = [&](std::size_t which) { return static_cast<T>(corners[which]); };
  return corner(0) * (1 - down) * (1 - across) + corner(2) * down * (1 - across) +
         corner(1) * (1 - down) * across + corner(3) * down * across;
}

double blend_as(BilinearFormula formula, const std::array<double, 4>& corners, double down,
                double across) {
  return formula == BilinearFormula::float32
             ? blend(corners, static_cast<float>(down), static_cast<float>(across))
             : blend(corners, down, across);
}

double round_blend(BilinearFormula formula, double mixed) {
  return formula == BilinearFormula::in_2048ths ? std::floor(mixed + 0.5)
         : formula == BilinearFormula::float32
             ? std::trunc(static_cast<float>(mixed + std::copysign(0.5, mixed)))
             : std::round(mixed);
}

/// All channels of one pixel.
template <class T>
void blend_pixel(BilinearFormula formula, const std::array<const T*, 4> corners, double down,
                 double across, std::size_t channels, T* __restrict pixel) {
  if (sizeof(T) > 1 || formula == BilinearFormula::float32) {
    for (std::size_t i = 0; i < channels; ++i) {
      const auto at = [&](std::size_t corner) { return static_cast<double>(corners[corner][i]); };
      const double mixed = blend_as(formula, {at(0), at(1), at(2), at(3)}, down, across);
      pixel[i] = static_cast<T>(std::is_floating_point_v<T> ? mixed : round_blend(formula, mixed));
    }
    return;
  }
  // The shares are whole 2048ths, so on bytes the same blend is exact in int32. A share beyond the
  // edge is one between two copies of a pixel, and can be anything.
  const auto below = static_cast<std::int32_t>(std::clamp(down, 0.0, 1.0) * 2048);
  const auto right = static_cast<std::int16_t>(std::clamp(across, 0.0, 1.0) * 2048);
  const auto left = static_cast<std::int16_t>(2048 - right);
  const std::int32_t away = formula == BilinearFormula::in_1024ths ? -1 : 0;
  for (std::size_t i = 0; i < channels; ++i) {
    const auto at = [&](std::size_t corner) {
      return static_cast<std::int16_t>(corners[corner][i]);
    };
    const std::int32_t upper = at(0) * left + at(1) * right;
    const std::int32_t sum = upper * 2048 + (at(2) * left + at(3) * right - upper) * below;
    pixel[i] = static_cast<T>((sum + (sum >> 31 & away) + (1 << 21)) >> 22);
  }
}

void describe_bilinear(const Setup& setup, Port& port) {
  if (!setup.output.params) {
    fail("only a resizing of codes is written");
  }
  const BilinearFormula formula = setup.rules.bilinear;
  port.kind = "resize_bilinear";
  port.switch_on(formula == BilinearFormula::float32      ? "float32"
                 : formula == BilinearFormula::in_1024ths ? "ties_away"
                                                          : "ties_up");
  add_images(port, Image(setup), Image(setup, setup.output.shape));
  const auto neighbours = along_both_axes(setup, [=](const Stretch& axis, std::int64_t position) {
    return neighbours_of(axis, position, formula);
  });
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto add = [&]<class T>(const std::string& name, std::vector<T> list, const auto& of) {
      for (const Neighbours& each : neighbours[axis]) {
        list.push_back(static_cast<T>(of(each)));
      }
      port.add(name, std::move(list));
    };
    const std::string name = axis == 0 ? "row" : "column";
    const std::vector<std::int32_t> integers;
    add("first_" + name, integers, [](const Neighbours& each) { return each.first; });
    add("second_" + name, integers, [](const Neighbours& each) { return each.second; });
    if (formula == BilinearFormula::float32) {
      add(name + "_share", std::vector<float>(), [](const Neighbours& each) { return each.share; });
    } else {
      add(name + "_share", integers, [](const Neighbours& each) { return each.share * 2048; });
    }
  }
}

Computation prepare_resize_bilinear(const Setup& setup) {
  setup.check_same_type();
  const bool is_real = is_float(setup.output.type);
  const BilinearFormula formula = is_real ? BilinearFormula::float32 : setup.rules.bilinear;
  const Image input(setup);
  const auto neighbours = along_both_axes(setup, [=](const Stretch& axis, std::int64_t position) {
    return neighbours_of(axis, position, formula);
  });
  Computation computation = by_element(setup, [=, image = Image(setup, setup.output.shape)](
                                                  Inputs inputs, std::size_t flat, Steps* steps) {
    const Pixel output = image.pixel(flat);
    const Neighbours y = neighbours[0][output.y];
    const Neighbours x = neighbours[1][output.x];
    const auto at = [&](std::size_t row, std::size_t column) {
      return inputs[0][input.flat({output.batch, output.channel, row, column})];
    };
    const std::array corners = {at(y.first, x.first), at(y.first, x.second), at(y.second, x.first),
                                at(y.second, x.second)};
    const double mixed = blend_as(formula, corners, y.share, x.share);
    const double rounded = round_blend(formula, mixed);
    if (steps != nullptr) {
      steps->push_back(make_step(
          "blend", "Blend the four neighbours",
          "({0} × (1 − {5}) + {1} × {5}) × (1 − {4}) + ({2} × (1 − {5}) + {3} × {5}) × {4}",
          {real("a", corners[0]), real("b", corners[1]), real("c", corners[2]),
           real("d", corners[3]), real("t_y", y.share), real("t_x", x.share)},
          real("u", mixed),
          concat("They lie in rows ", y.first, " and ", y.second, ", and columns ", x.first,
                 " and ", x.second, ".")));
      if (!is_real) {
        steps->push_back(make_step(
            "round", "Round", "round({0})", {steps->back().result}, steps::integer("q", rounded),
            formula == BilinearFormula::in_2048ths ? "Ties go up." : "Ties go away from zero."));
      }
    }
    return is_real ? mixed : rounded;
  });
  const auto fill = [=](Buffer image, std::size_t row, std::size_t column, Buffer pixel) {
    const Neighbours y = neighbours[0][row];
    const Neighbours x = neighbours[1][column];
    pixel.visit([&]<class T>(T* results) {
      const auto at = [&](std::size_t down, std::size_t across) {
        return image.as<T>() + (down * input.sides[1] + across) * input.channels;
      };
      blend_pixel<T>(formula,
                     {at(y.first, x.first), at(y.first, x.second), at(y.second, x.first),
                      at(y.second, x.second)},
                     y.share, x.share, input.channels, results);
    });
  };
  resize_by_pixel(setup, fill, computation);
  computation.doubt = setup.output.params ? "" : kFloatDoubt;
  computation.describe_port = describe_bilinear;
  return computation;
}

constexpr AttributeInfo kResizeAttributes[] = {
    kLayout,
    kSize,
    {"align_corners", AttributeKind::flag, "Map the corner pixels onto each other"},
    {"half_pixel_centers", AttributeKind::flag, "Take each pixel to lie at its centre"}};

}  // namespace

const Operator kResizeNearest = {.name = "resize_nearest",
                                 .operands = "input, indices",
                                 .attributes = kResizeAttributes,
                                 .infer = infer_resize,
                                 .prepare = prepare_resize_nearest,
                                 .lay_out = lay_out_like_input};
const Operator kResizeBilinear = {.name = "resize_bilinear",
                                  .operands = "input, indices",
                                  .attributes = kResizeAttributes,
                                  .infer = infer_resize,
                                  .prepare = prepare_resize_bilinear,
                                  .lay_out = lay_out_like_input};

}  // namespace zeropoint::ops
