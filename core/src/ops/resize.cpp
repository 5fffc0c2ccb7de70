// resize_nearest and resize_bilinear. Both work on codes as they are.

#include <algorithm>
#include <cmath>

#include "ops/formula.hpp"
#include "ops/image_window.hpp"
#include "ops/memory_layout.hpp"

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

Computation prepare_resize_nearest(const Setup& setup) {
  return by_copy(
      setup, [rows = Stretch(setup, 0), columns = Stretch(setup, 1), input = Image(setup),
              output = Image(setup, setup.output.shape),
              rounding = setup.text("rounding", "")](Inputs /*inputs*/, std::size_t flat) {
        const Pixel at = output.pixel(flat);
        return Source{0, input.flat({at.batch, at.channel, nearest_in(rows, at.y, rounding),
                                     nearest_in(columns, at.x, rounding)})};
      });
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

Computation prepare_resize_bilinear(const Setup& setup) {
  setup.check_same_type();
  const bool is_real = is_float(setup.output.type);
  const BilinearFormula formula = is_real ? BilinearFormula::float32 : setup.rules.bilinear;
  Computation computation = by_element(setup, [=, rows = Stretch(setup, 0),
                                               columns = Stretch(setup, 1), input = Image(setup),
                                               image = Image(setup, setup.output.shape)](
                                                  Inputs inputs, std::size_t flat, Steps* steps) {
    const Pixel output = image.pixel(flat);
    const Neighbours y = neighbours_of(rows, static_cast<std::int64_t>(output.y), formula);
    const Neighbours x = neighbours_of(columns, static_cast<std::int64_t>(output.x), formula);
    const auto at = [&](std::size_t row, std::size_t column) {
      return inputs[0][input.flat({output.batch, output.channel, row, column})];
    };
    const std::array corners = {at(y.first, x.first), at(y.first, x.second), at(y.second, x.first),
                                at(y.second, x.second)};
    const bool in_floats = formula == BilinearFormula::float32;
    const double mixed =
        in_floats ? blend(corners, static_cast<float>(y.share), static_cast<float>(x.share))
                  : blend(corners, y.share, x.share);
    const double rounded = formula == BilinearFormula::in_2048ths ? std::floor(mixed + 0.5)
                           : in_floats
                               ? std::trunc(static_cast<float>(mixed + std::copysign(0.5, mixed)))
                               : std::round(mixed);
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
  computation.doubt = setup.output.params ? "" : kFloatDoubt;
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
