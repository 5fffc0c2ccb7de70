// resize_nearest and resize_bilinear. Both work on codes as they are.

#include <algorithm>
#include <cmath>

#include "ops/formula.hpp"
#include "ops/image_window.hpp"

namespace zeropoint::ops {
namespace {

/// How one axis of the output maps to that of the input.
struct Stretch {
  Stretch(const Setup& setup, std::size_t axis)
      : from(static_cast<std::int64_t>(setup.input().shape[axis])),
        to(static_cast<std::int64_t>(setup.output.shape[axis])),
        aligns_corners(setup.flag("align_corners")),
        has_half_pixels(setup.flag("half_pixel_centers")),
        ends(aligns_corners && to > 1 ? 1 : 0),
        ratio(static_cast<float>(from - ends) / static_cast<float>(to - ends)) {}

  std::size_t inside(double position) const {
    return static_cast<std::size_t>(std::clamp(position, 0.0, static_cast<double>(from - 1)));
  }

  std::int64_t from;
  std::int64_t to;
  bool aligns_corners;
  bool has_half_pixels;
  std::int64_t ends;
  float ratio;
};

Shape infer_resize(const Setup& setup) {
  const Shape input = channels_first(setup.input().shape);
  if (input[2] == 0 || input[3] == 0) {
    fail("it cannot resize an empty image");
  }
  const Sides size = sides_of(setup, "size", std::nullopt, 1);
  return {input[0], size[0], size[1], input[1]};
}

std::size_t pixel_at(const Shape& image, const Pixel& like, std::size_t y, std::size_t x) {
  return ((like.batch * image[1] + y) * image[2] + x) * image[3] + like.channel;
}

Computation prepare_resize_nearest(const Setup& setup) {
  const auto nearest = [](const Stretch& axis, std::size_t position) {
    const float at =
        (static_cast<float>(position) + (axis.has_half_pixels ? 0.5F : 0)) * axis.ratio;
    return axis.inside(axis.aligns_corners ? std::round(at) : std::floor(at));
  };
  return by_copy(
      setup, [=, rows = Stretch(setup, 1), columns = Stretch(setup, 2), input = setup.input().shape,
              shape = setup.output.shape](Inputs /*inputs*/, std::size_t flat) {
        const Pixel output(flat, shape);
        return Source{0, pixel_at(input, output, nearest(rows, output.position / shape[2]),
                                  nearest(columns, output.position % shape[2]))};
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
  Computation computation = by_element(
      setup, [=, rows = Stretch(setup, 1), columns = Stretch(setup, 2), input = setup.input().shape,
              shape = setup.output.shape](Inputs inputs, std::size_t flat, Steps* steps) {
        const Pixel output(flat, shape);
        const Neighbours y =
            neighbours_of(rows, static_cast<std::int64_t>(output.position / shape[2]), formula);
        const Neighbours x =
            neighbours_of(columns, static_cast<std::int64_t>(output.position % shape[2]), formula);
        const std::array corners = {inputs[0][pixel_at(input, output, y.first, x.first)],
                                    inputs[0][pixel_at(input, output, y.first, x.second)],
                                    inputs[0][pixel_at(input, output, y.second, x.first)],
                                    inputs[0][pixel_at(input, output, y.second, x.second)]};
        const bool in_floats = formula == BilinearFormula::float32;
        const double mixed =
            in_floats ? blend(corners, static_cast<float>(y.share), static_cast<float>(x.share))
                      : blend(corners, y.share, x.share);
        const double rounded =
            formula == BilinearFormula::in_2048ths ? std::floor(mixed + 0.5)
            : in_floats ? std::trunc(static_cast<float>(mixed + std::copysign(0.5, mixed)))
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
            steps->push_back(make_step("round", "Round", "round({0})", {steps->back().result},
                                       steps::integer("q", rounded),
                                       formula == BilinearFormula::in_2048ths
                                           ? "Ties go up."
                                           : "Ties go away from zero."));
          }
        }
        return is_real ? mixed : rounded;
      });
  computation.doubt = is_real ? kFloatDoubt : "";
  return computation;
}

constexpr AttributeInfo kResizeAttributes[] = {
    {"size", AttributeKind::integers, "The height,width to resize to"},
    {"align_corners", AttributeKind::flag, "Map the corner pixels onto each other"},
    {"half_pixel_centers", AttributeKind::flag, "Take each pixel to lie at its centre"}};

}  // namespace

const Operator kResizeNearest = {.name = "resize_nearest",
                                 .operands = "input, indices",
                                 .attributes = kResizeAttributes,
                                 .infer = infer_resize,
                                 .prepare = prepare_resize_nearest};
const Operator kResizeBilinear = {.name = "resize_bilinear",
                                  .operands = "input, indices",
                                  .attributes = kResizeAttributes,
                                  .infer = infer_resize,
                                  .prepare = prepare_resize_bilinear};

}  // namespace zeropoint::ops
