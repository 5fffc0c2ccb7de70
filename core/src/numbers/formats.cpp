// The table of number formats and their rules. docs/formats.md says what was measured.

#include <algorithm>
#include <array>
#include <string>

#include "base/message.hpp"
#include "numbers/format.hpp"
#include "numbers/gguf_blocks.hpp"

namespace zeropoint {
namespace numbers {
namespace {

// clang-format off
constexpr Recipe kMlDtypes = {"ml_dtypes", "ml_dtypes, which NumPy and JAX use", {.has_quiet_nan = true}};
constexpr std::array kOnlyMlDtypes = {kMlDtypes};
constexpr std::array kFloat8Recipes = {
    Recipe{"pytorch", "PyTorch 2.10, where overflow gives NaN or infinity"},
    kMlDtypes,
    Recipe{"pytorch-2.14", "PyTorch 2.14, which saturates float8_e4m3fn alone", {Overflow::saturate_all_ones}},
    Recipe{"onnxruntime", "ONNX Runtime, which saturates by default", {Overflow::saturate}},
    Recipe{"onnxruntime-unsaturated", "ONNX Runtime with saturate=0", {Overflow::special_with_gap}},
};
/// The last is for MXFP4 alone.
constexpr std::array kMxRecipes = {
    Recipe{.name = "floor", .title = "OCP's rule, and torchao's default"},
    Recipe{.name = "ceil", .title = "torchao's CEIL, which rounds the exponent up", .power = PowerRule::ceil},
    Recipe{.name = "even", .title = "torchao's EVEN, which rounds the largest value first", .power = PowerRule::even},
    Recipe{.name = "rceil", .title = "torchao's RCEIL, the least scale that clamps nothing", .power = PowerRule::rceil},
    Recipe{.name = "gguf", .title = "GGUF's MXFP4, where ties go toward zero", .writes = "gguf_mxfp4"},
};
constexpr std::array kNvfp4Recipes = {
    Recipe{.name = "torchao", .title = "torchao 0.16, which divides"},
    Recipe{.name = "torchao-0.18", .title = "torchao 0.18, which multiplies by a reciprocal", .inverts_first = true},
};
constexpr std::array kBitsandbytes = {Recipe{"bitsandbytes", "bitsandbytes on a CPU"}};
constexpr std::array kGgufRecipes = {
    Recipe{.name = "gguf", .title = "The gguf package"},
    Recipe{.name = "llama.cpp", .title = "llama.cpp, which differs in the sign of a zero scale", .has_unsigned_zero = true},
};

std::vector<Format> make_formats() {
  using namespace gguf;
  const auto mx = std::span(kMxRecipes).first(4);
  return {
      float_format(kFloat16, "Half precision", kOnlyMlDtypes),
      float_format(kBfloat16, "float32's range, with 8 bits of precision", kOnlyMlDtypes),
      float_format(kE4M3, "FP8 up to 448, with no infinity", kFloat8Recipes),
      float_format(kE5M2, "FP8 up to 57344", kFloat8Recipes),
      float_format(kE4M3Fnuz, "FP8 up to 240, with no infinity and no −0", kFloat8Recipes),
      float_format(kE5M2Fnuz, "FP8 up to 57344, with no infinity and no −0", kFloat8Recipes),
      float_format(kE8M0, "A power of two, which is MX's scale", {}),
      float_format(kE2M3, "FP6 up to 7.5", kOnlyMlDtypes),
      float_format(kE3M2, "FP6 up to 28", kOnlyMlDtypes),
      float_format(kE2M1, "FP4 up to 6", kOnlyMlDtypes),
      mx_format("mxfp8_e4m3", "FP8 with a power of two for each 32", kE4M3, mx),
      mx_format("mxfp8_e5m2", "FP8 with a power of two for each 32", kE5M2, mx),
      mx_format("mxfp6_e2m3", "FP6 with a power of two for each 32", kE2M3, mx),
      mx_format("mxfp6_e3m2", "FP6 with a power of two for each 32", kE3M2, mx),
      mx_format("mxfp4", "FP4 with a power of two for each 32", kE2M1, kMxRecipes),
      nvfp4_format(kNvfp4Recipes),
      nf4_format(kBitsandbytes),
      bnb_fp4_format(kBitsandbytes),
      format_of<kQ4_0>("q4_0", "4-bit integers with a scale for each 32", quantize_around_zero, kGgufRecipes),
      format_of<kQ4_1>("q4_1", "4-bit integers with a scale and a minimum", quantize_from_minimum, kGgufRecipes),
      format_of<kQ5_0>("q5_0", "5-bit integers with a scale for each 32", quantize_around_zero, kGgufRecipes),
      format_of<kQ5_1>("q5_1", "5-bit integers with a scale and a minimum", quantize_from_minimum, kGgufRecipes),
      format_of<kQ8_0>("q8_0", "8-bit integers with a scale for each 32", quantize_to_bytes, kGgufRecipes),
      format_of<kMxfp4>("gguf_mxfp4", "MXFP4 as GGUF rounds and packs it", quantize_mxfp4, kGgufRecipes),
      format_of<kQ2_K>("q2_k", "2-bit integers in 16 sub-blocks, with minimums"),
      format_of<kQ3_K>("q3_k", "3-bit integers in 16 sub-blocks"),
      format_of<kQ4_K>("q4_k", "4-bit integers in 8 sub-blocks, with minimums"),
      format_of<kQ5_K>("q5_k", "5-bit integers in 8 sub-blocks, with minimums"),
      format_of<kQ6_K>("q6_k", "6-bit integers in 16 sub-blocks"),
      format_of<kIq4Nl>("iq4_nl", "16 uneven levels with a scale for each 32"),
  };
}
// clang-format on

NumberFormat describe(const Format& format) {
  const SmallFloat* const element = format.code.format;
  NumberFormat described{
      .name = format.name,
      .title = format.title,
      .code_bits = static_cast<int>(format.code.bits),
      .codes = format.code.codes(),
      .exponent_bits = element != nullptr ? element->exponent_bits : 0,
      .mantissa_bits = element != nullptr ? element->mantissa_bits : 0,
      .block_size = format.block_size,
      // FP6 counts as 6, though the libraries give each code a byte.
      .bits_per_value = (format.stored_bits > 0 ? format.code.bits : 0) +
                        8.0 * static_cast<double>(format.block_bytes) /
                            static_cast<double>(std::max<std::size_t>(format.block_size, 1)),
      .rules = {}};
  described.rules.reserve(format.recipes.size());
  for (const Recipe& recipe : format.recipes) {
    described.rules.push_back({recipe.name, recipe.title});
  }
  return described;
}

}  // namespace

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = make_formats();
  return formats;
}

const Format& format_named(std::string_view name) {
  std::string plain(name.substr(name.starts_with("torch.") ? 6 : 0));
  std::transform(plain.begin(), plain.end(), plain.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  if (plain == "fp4") {
    fail("\"", name, "\" may be float4_e2m1fn, or bitsandbytes' bnb_fp4: name one of those");
  }
  if (plain.size() == 6 && plain.find("_k_") == 2) {
    fail("\"", name, "\" names a file's mix of formats, most of which is ", plain.substr(0, 4));
  }
  // Only in FP8 is there another float that goes by the name without its "fn".
  if (plain == "float6_e2m3" || plain == "float6_e3m2" || plain == "float4_e2m1") {
    plain += "fn";
  }
  return find_named(all_formats(), plain, "format");
}

}  // namespace numbers

std::vector<NumberFormat> number_formats() {
  std::vector<NumberFormat> described;
  described.reserve(numbers::all_formats().size());
  for (const numbers::Format& format : numbers::all_formats()) {
    described.push_back(numbers::describe(format));
  }
  return described;
}

NumberFormat number_format(std::string_view name) {
  return numbers::describe(numbers::format_named(name));
}

std::vector<float> levels_of(std::string_view format) {
  return numbers::format_named(format).code.levels();
}

}  // namespace zeropoint
