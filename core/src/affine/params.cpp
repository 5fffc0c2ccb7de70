#include <algorithm>
#include <cmath>
#include <zeropoint/params.hpp>

#include "affine/checks.hpp"
#include "affine/groups.hpp"
#include "base/message.hpp"

namespace zeropoint {
using namespace affine;

namespace {

Range narrowed(Range range, DType dtype, std::optional<std::int64_t> min,
               std::optional<std::int64_t> max, std::string_view name) {
  const Range whole = range_of(dtype);
  const auto checked = [&](std::int64_t end, std::string_view suffix) {
    if (end < whole.min || end > whole.max) {
      fail(name, suffix, " ", end, " is outside the range of ", dtype, ", ", whole);
    }
    return static_cast<std::int32_t>(end);
  };
  range = {checked(min.value_or(range.min), "_min"), checked(max.value_or(range.max), "_max")};
  if (range.min >= range.max) {
    fail(name, "_min ", range.min, " must be less than ", name, "_max ", range.max);
  }
  return range;
}

/// " at position 2", where there are several.
std::string position(std::size_t index, std::size_t count) {
  return count > 1 ? concat(" at position ", index) : "";
}

void check_counts(std::size_t scales, std::size_t zero_points, bool has_axis) {
  if (!has_axis && scales != 1) {
    fail("got ", count_of(scales, "scale"),
         " but no axis: a tensor has 1 scale, or with an axis one per channel");
  }
  if (zero_points != scales && zero_points != 1) {
    fail("got ", count_of(zero_points, "zero point"), " for ", count_of(scales, "scale"),
         ": give one for each scale, or one for all");
  }
}

}  // namespace

void affine::check_scale(double scale, std::string_view name, std::string_view where) {
  if (!(scale > 0) || std::isinf(scale)) {
    fail(name, " ", scale, where, " is not valid: a scale must be positive and finite");
  }
  const auto narrow = static_cast<float>(scale);
  if (narrow == 0 || std::isinf(narrow)) {
    fail(name, " ", scale, where,
         " is not valid: a scale must be positive and finite as a float32");
  }
}

Params::Params(ParamsOptions options)
    : dtype_(options.dtype),
      scales_(std::move(options.scale.values)),
      zero_points_(std::move(options.zero_point.values)),
      axis_(axis_or_default(options.axis, options.block_size)),
      block_size_(options.block_size),
      float_zero_point_(options.float_zero_point),
      quant_range_(
          narrowed(range_of(dtype_), dtype_, options.quant_min, options.quant_max, "quant")),
      clamp_range_(narrowed(quant_range_, dtype_, options.clamp_min, options.clamp_max, "clamp")) {
  if (options.reduce_range) {
    // Shifting floors, as PyTorch does: −128 to 127 becomes −64 to 63.
    quant_range_ =
        narrowed({}, dtype_, quant_range_.min >> 1, quant_range_.max >> 1, "reduced quant");
  }
  check_counts(scales_.size(), zero_points_.size(), axis_.has_value());
  for (std::size_t i = 0; i < scales_.size(); ++i) {
    if (!is_valid_scale(scales_[i])) {
      check_scale(scales_[i], "scale", position(i, scales_.size()));
    }
  }
  for (std::size_t i = 0; i < zero_points_.size(); ++i) {
    const double zero_point = zero_points_[i];
    if (!std::isfinite(static_cast<float>(zero_point))) {
      fail("zero point ", zero_point, position(i, zero_points_.size()),
           " is not valid: a zero point must be finite");
    }
    const bool in_range = zero_point >= clamp_range_.min && zero_point <= clamp_range_.max;
    if (!in_range && !options.float_zero_point) {
      fail("zero point ", zero_point, position(i, zero_points_.size()), " is outside the range of ",
           clamp_range_ == range_of(dtype_) ? name_of(dtype_) : "codes", ", ", clamp_range_);
    }
    zero_points_[i] += 0.0;  // −0 becomes 0
    float_zero_point_ = float_zero_point_ || zero_point != std::floor(zero_point);
  }
  zero_points_.resize(scales_.size(), zero_points_.empty() ? 0.0 : double{zero_points_.front()});
}

double Params::scale() const {
  check_per_tensor(*this, "a single scale");
  return scales_.front();
}

double Params::zero_point() const {
  check_per_tensor(*this, "a single zero point");
  return zero_points_.front();
}

ParamsOptions Params::options() const {
  return {.dtype = dtype_,
          .scale = scales_,
          .zero_point = zero_points_,
          .axis = axis_,
          .block_size = block_size_,
          .quant_min = quant_range_.min,
          .quant_max = quant_range_.max,
          .clamp_min = clamp_range_.min,
          .clamp_max = clamp_range_.max,
          .float_zero_point = float_zero_point_};
}

Params Params::fitted_to(const Shape& shape) && {
  check_fits(shape);
  if (axis_) {
    axis_ = static_cast<int>(resolve_axis(*axis_, shape));
  }
  return std::move(*this);
}

void Params::check_fits(const Shape& shape) const {
  const std::size_t needed = Groups(shape, axis_, block_size_).count();
  if (axis_ && scales_.size() != needed) {
    fail("got ", count_of(scales_.size(), "scale"), ", but axis ", *axis_, " of shape ", shape,
         " needs ", needed, ": one per ",
         block_size_ == 0 ? "channel" : concat("block of ", block_size_));
  }
}

std::size_t Params::group_of(const Shape& shape, std::size_t flat) const {
  check_fits(shape);
  check_position(flat, shape);
  return Groups(shape, axis_, block_size_).group_of(flat);
}

}  // namespace zeropoint
