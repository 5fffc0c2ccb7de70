#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include <zeropoint/calibration.hpp>
#include <zeropoint/layers.hpp>
#include <zeropoint/quantize.hpp>
#include <zeropoint/requantize.hpp>
#include <zeropoint/steps.hpp>

namespace zeropoint {

/// A named rule and its switches.
struct Variant {
  std::string like;
  bool saturate_pairs = false;
  /// A build without fused multiply-add; see Rule::fused.
  bool unfused = false;
};

/// A common mistake.
struct Slip {
  /// "multiply-by-scale", "subtract-zero-point", "no-zero-point", "truncate", "floor", "wrap",
  /// "no-clamp", "clamp-first" or "no-input-zero-point"; in dequantizing, "zero-point-left-in" or
  /// "zero-point-after-scale".
  std::string id;
  /// The mistaken calculation, such as "x × s + z".
  std::string formula;
  std::string explanation;
};

/// The rule that reproduces the most outputs, where none reproduces all.
struct Closest {
  Variant variant;
  std::size_t differing = 0;
  /// The row-major position of the first output that differs, and the two values there.
  std::size_t index = 0;
  double computed = 0;
  double expected = 0;
  /// That output's steps, and the position among them of the first that cannot lead to `expected`.
  Steps steps;
  std::size_t parting_step = 0;
  std::string explanation;
};

/// A rule that does not take this input.
struct Refusal {
  std::string like;
  std::string reason;
};

/// Which rule gave my number?
struct Diagnosis {
  /// The rules that reproduce every output. A switch, or a variation of a rule, is listed only
  /// where the match needs it.
  std::vector<Variant> matches;
  /// Where no rule matches, the mistakes that do.
  std::vector<Slip> slips;
  std::optional<Closest> closest;
  std::vector<Refusal> refusals;
  /// The finding in a sentence or two.
  std::string summary;
};

// Each tries every rule and switch, whatever its options name. `expected` is what the user saw: it
// has the result's shape, or is flat and as long.

/// Which rule gave these codes?
Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor, const Params& params,
                            const Tensor<double>& expected);

/// The same where each rule chooses its own scale and zero point.
Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor,
                            const CalibrationOptions& options, const Tensor<double>& expected);
Diagnosis diagnose_quantize(Context& context, const Tensor<float>& tensor,
                            const DynamicOptions& options, const Tensor<double>& expected);

/// Which rule gave these real values?
Diagnosis diagnose_dequantize(Context& context, const QuantizedTensor& tensor,
                              const Tensor<double>& expected);

/// Are these sums exact, or did pairs saturate?
Diagnosis diagnose_matmul(Context& context, const QuantizedTensor& a, const QuantizedTensor& b,
                          const Tensor<double>& expected);

/// Which rule rescaled the accumulators to these codes?
Diagnosis diagnose_requantize(Context& context, const Tensor<std::int32_t>& accumulators,
                              const RequantizeOptions& options, const Tensor<double>& expected);

/// A Linear, or with `geometry` a Conv2d. With `flat`, `expected` is the one output at that
/// row-major position.
Diagnosis diagnose_layer(Context& context, const LayerOptions& options,
                         const std::optional<ConvGeometry>& geometry, const QuantizedTensor& input,
                         const Tensor<double>& expected, std::optional<std::size_t> flat = {});

/// The same for a dynamic Linear, whose outputs are real.
Diagnosis diagnose_layer(Context& context, const DynamicLinearOptions& options,
                         const Tensor<float>& input, const Tensor<double>& expected);

/// What a mistake makes of one value. `code` may lie outside the dtype.
struct SlipResult {
  Slip slip;
  double code = 0;
};

/// Quantizes one value in each of the mistaken ways.
std::vector<SlipResult> try_slips(float value, const Params& params, std::size_t group = 0);

}  // namespace zeropoint
