#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace zeropoint {

/// How x becomes x / s. Arithmetic is float32 unless it says otherwise.
enum class Scaling : std::uint8_t {
  divide,             ///< x / s
  reciprocal,         ///< x × (1 / s)
  double_reciprocal,  ///< x × (1 / s), the reciprocal taken in double precision
  inverted_thrice,    ///< x × (1 / (1 / (1 / s))), the innermost in double precision
};

enum class Ties : std::uint8_t { to_even, away_from_zero };

enum class ZeroPointOrder : std::uint8_t {
  after_rounding,   ///< round(x / s) + z
  before_rounding,  ///< round(x / s + z)
  fused,            ///< the same in one multiply-add, if Rule::fused
};

struct QuantizeRule {
  Scaling scaling = Scaling::reciprocal;
  Ties ties = Ties::to_even;
  ZeroPointOrder order = ZeroPointOrder::after_rounding;
};

/// What one framework does where frameworks differ. Start from a preset, and change any field.
struct Rule {
  std::string_view name = "custom";
  /// For people, such as "ONNX Runtime".
  std::string_view title = "a custom rule";
  /// Whether the framework's compiler fused multiplies with adds where it could. Builds differ.
  bool fused = true;
  QuantizeRule quantize = {};
};

/// The presets: pytorch, fbgemm, x86, qnnpack, onednn, onnxruntime, tflite, tflite-single and
/// pytorch-decomposed.
std::span<const Rule> rules();

/// The preset of that name. The error for an unknown name lists the valid ones.
const Rule& like(std::string_view name);

/// PyTorch, with layers as fbgemm.
const Rule& default_rule();

}  // namespace zeropoint
