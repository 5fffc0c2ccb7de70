#pragma once

#include <cstdint>
#include <optional>
#include <zeropoint/diagnosis.hpp>

namespace zeropoint::explain {

enum class SlipKind : std::uint8_t {
  multiply_by_scale,
  subtract_zero_point,
  no_zero_point,
  truncate,
  floor,
  wrap,
  no_clamp,
  clamp_first,
  no_input_zero_point,
  zero_point_left_in,
  zero_point_after_scale,
  no_bias,
  short_multiplier,
};

constexpr std::size_t kSlipKinds = 13;

Slip describe(SlipKind kind);

/// One output at the point where it is about to be rounded.
struct Unrounded {
  /// In steps of the output's scale, before the zero point.
  double scaled;
  /// The rule's own rounding of that.
  double rounded;
  double zero_point;
  DType dtype;
  Range range;
};

/// What a mistake gives, without clamping and with it. Either counts as a match.
struct Slipped {
  double raw;
  double clamped;
};

/// Nothing for the mistakes that happen before this point.
std::optional<Slipped> apply_slip(SlipKind kind, const Unrounded& value);

/// The same for quantizing one value.
std::optional<Slipped> apply_slip(SlipKind kind, float value, const Params& params,
                                  const Rule& rule, std::size_t group);

}  // namespace zeropoint::explain
