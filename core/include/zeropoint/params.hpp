#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>
#include <zeropoint/dtype.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// One number or a list, so that both `.scale = 0.1` and `.scale = {0.1, 0.2}` read well.
struct OneOrMany {
  OneOrMany(double one) : values{one} {}
  OneOrMany(std::initializer_list<double> many) : values(many) {}
  OneOrMany(std::vector<double> many) : values(std::move(many)) {}
  OneOrMany(std::span<const double> many) : values(many.begin(), many.end()) {}

  std::vector<double> values;
};

/// What Params are built from.
struct ParamsOptions {
  DType dtype = DType::uint8;
  /// One, one per channel along `axis`, or one per block in row-major order.
  OneOrMany scale = 1.0;
  /// As many as there are scales, or one for all.
  OneOrMany zero_point = 0.0;
  /// The channel axis, or the axis that blocks run along. A negative axis counts from the end.
  std::optional<int> axis = {};
  /// Neighbours along `axis` (the last by default) that share a scale. 0 means no blocks.
  std::size_t block_size = 0;
  /// A custom range, which calibration aims at and codes clamp to.
  std::optional<std::int64_t> quant_min = {};
  std::optional<std::int64_t> quant_max = {};
  /// Halves the range that calibration aims at. Codes still clamp to the whole range.
  bool reduce_range = false;
  /// Sets the range that codes clamp to apart from quant_min and quant_max.
  std::optional<std::int64_t> clamp_min = {};
  std::optional<std::int64_t> clamp_max = {};
  /// Adds z before rounding, and lets it lie outside the range. A fractional z implies the first.
  bool float_zero_point = false;
};

/// Checked quantization parameters. The values that share a scale and a zero point are a group:
/// the whole tensor, a channel or a block.
class Params {
 public:
  /// uint8, with s = 1 and z = 0.
  Params() : Params(ParamsOptions{}) {}
  /// Throws for any value that is invalid, and names it.
  explicit Params(ParamsOptions options);

  /// These give back what ParamsOptions describes.
  DType dtype() const { return dtype_; }
  std::span<const double> scales() const { return scales_; }
  /// As many as there are scales.
  std::span<const double> zero_points() const { return zero_points_; }
  std::optional<int> axis() const { return axis_; }
  std::size_t block_size() const { return block_size_; }
  bool has_float_zero_point() const { return float_zero_point_; }
  bool is_per_tensor() const { return !axis_; }

  /// The range that calibration aimed at: quant_min to quant_max.
  Range quant_range() const { return quant_range_; }
  /// The range that codes clamp to.
  Range clamp_range() const { return clamp_range_; }

  /// The scale and zero point of per-tensor parameters. They throw for any other kind.
  double scale() const;
  double zero_point() const;

  /// Options that build these parameters again: the way to make a changed copy.
  ParamsOptions options() const;

  /// Throws unless the axis and the count of scales fit a tensor of this shape.
  void check_fits(const Shape& shape) const;

  /// Checks that, and gives the same parameters with their axis counted from the start.
  Params fitted_to(const Shape& shape) &&;

  /// The group of the element at a row-major position.
  std::size_t group_of(const Shape& shape, std::size_t flat) const;

  bool operator==(const Params&) const = default;

 private:
  DType dtype_;
  std::vector<double> scales_;
  std::vector<double> zero_points_;
  std::optional<int> axis_;
  std::size_t block_size_;
  bool float_zero_point_;
  Range quant_range_;
  Range clamp_range_;
};

}  // namespace zeropoint
