#include <cmath>
#include <limits>
#include <set>
#include <zeropoint/model.hpp>
#include <zeropoint/number_formats.hpp>

#include "support/helpers.hpp"

// The recorded bytes and values are the owning libraries': see tests/frameworks/low_bit/record.py.

namespace zeropoint::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

const Model& recorded_formats() {
  static const Model model = open_model_file("low_bit/formats.safetensors");
  return model;
}

struct FormatCase {
  EncodeOptions options;
  std::vector<std::uint8_t> packed;
  Tensor<float> values;

  Tensor<float> input() const { return recorded_formats().values(options.format + "/input"); }
};

void for_each_format_case(const std::function<void(const FormatCase&)>& body) {
  const Model& recorded = recorded_formats();
  for (const ModelTensor& tensor : recorded.description().tensors) {
    if (tensor.name.ends_with("/packed")) {
      INFO(tensor.name);
      const std::size_t first = tensor.name.find('/');
      const std::size_t last = tensor.name.rfind('/');
      const std::string bytes = recorded.bytes(tensor.name);
      body({{tensor.name.substr(0, first), tensor.name.substr(first + 1, last - first - 1)},
            {bytes.begin(), bytes.end()},
            recorded.values(tensor.name.substr(0, last) + "/values")});
    }
  }
}

float cast_once(float value, const std::string& format, const std::string& like = "") {
  Context context;
  return decode(context, encode(context, row({value}), {format, like})).values[0];
}

TEST_CASE("every rule of every number format has a recording") {
  std::set<std::string> recorded;
  for_each_format_case(
      [&](const FormatCase& it) { recorded.insert(it.options.format + "/" + it.options.like); });
  for (const NumberFormat& format : number_formats()) {
    for (const FormatRule& rule : format.rules) {
      const std::string key = std::string(format.name) + "/" + std::string(rule.name);
      // That one writes gguf_mxfp4, and is recorded there.
      CHECK_MESSAGE((recorded.contains(key) || key == "mxfp4/gguf"), key);
    }
  }
}

TEST_CASE("number formats give their libraries' bytes and values, on every kernel") {
  for_each_kernel([](Context& context) {
    for_each_format_case([&](const FormatCase& it) {
      const EncodedTensor tensor = it.options.like.empty()
                                       ? from_packed(it.packed, it.options, it.values.shape)
                                       : encode(context, it.input(), it.options);
      CHECK_EQ(tensor.packed, it.packed);
      CHECK_EQ(bits_with_one_nan(decode(context, tensor).values),
               bits_with_one_nan(it.values.values));
    });
  });
}

TEST_CASE("every code of every small float has its library's value, and casts back to itself") {
  Context context;
  for (const NumberFormat& format : number_formats()) {
    if (format.block_size > 0) {
      continue;
    }
    const std::string name(format.name);
    INFO(name);
    Floats levels(std::size_t{1} << format.code_bits);
    if (format.code_bits <= 8) {
      levels = recorded_formats().values(name + "/levels").values;
    }
    // IEEE 754's definition, for the two whose tables would be large.
    for (std::size_t code = 0; format.code_bits == 16 && code < levels.size(); ++code) {
      const int one = 1 << format.mantissa_bits;
      const int top = (1 << format.exponent_bits) - 1;
      const int exponent = static_cast<int>(code & 0x7FFFU) / one;
      const int mantissa = static_cast<int>(code) % one;
      const double size = exponent == top
                              ? (mantissa == 0 ? HUGE_VAL : std::nan(""))
                              : std::ldexp(mantissa + (exponent > 0 ? one : 0),
                                           std::max(exponent, 1) - top / 2 - format.mantissa_bits);
      levels[code] = static_cast<float>(code > 0x7FFF ? -size : size);
    }
    CHECK(bits_with_one_nan(levels_of(name)) == bits_with_one_nan(levels));
    if (!format.rules.empty()) {
      const Floats back = decode(context, encode(context, row(levels), {name})).values;
      CHECK(bits_with_one_nan(back) == bits_with_one_nan(levels));
    }
  }
}

TEST_CASE("the vector kernels cast any float to FP8 as the definition does") {
  Random random(17);
  Context scalar({.kernel = "scalar"});
  for (const std::size_t count : {1, 3, 17, 65, 3000}) {
    Floats values(count);
    std::generate(values.begin(), values.end(), [&] {
      return random.below(4) == 0
                 ? random.any_float()
                 : std::ldexp(static_cast<float>(random.between(-64, 64)), random.between(-24, 12));
    });
    for (const char* format :
         {"float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"}) {
      for (const FormatRule& rule : number_format(format).rules) {
        const EncodeOptions options{format, std::string(rule.name)};
        const std::vector<std::uint8_t> expected = encode(scalar, row(values), options).packed;
        for_each_kernel([&](Context& context) {
          CHECK_EQ(encode(context, row(values), options).packed, expected);
        });
      }
    }
  }
}

TEST_CASE("a value's steps end at its library's value, and name the bits that hold its code") {
  Context context;
  for_each_format_case([&](const FormatCase& it) {
    const bool is_encoded = !it.options.like.empty();
    const EncodedTensor tensor = is_encoded ? encode(context, it.input(), it.options)
                                            : from_packed(it.packed, it.options, it.values.shape);
    const Codes codes = unpack(tensor).codes.values;
    for (std::size_t flat = 0; flat < codes.size(); flat += 61) {
      INFO(flat);
      const auto is_expected = [&](double value) {
        return bits_with_one_nan({static_cast<float>(value)}) ==
               bits_with_one_nan({it.values.values[flat]});
      };
      const Decoding decoding = explain_decode(tensor, flat);
      CHECK_EQ(decoding.code, codes[flat]);
      CHECK(is_expected(decoding.steps.back().result.value));
      if (is_encoded) {
        CHECK(is_expected(
            step_of(explain_encode(it.input(), it.options, flat), "dequantize").result.value));
      }

      int bit = 0;
      for (const BitRun& run : decoding.fields[0].bits) {
        for (int within = run.first_bit; within < run.first_bit + run.count; ++within) {
          std::vector<std::uint8_t> expected = it.packed;
          expected[run.byte + within / 8] ^= static_cast<std::uint8_t>(1 << within % 8);
          EncodedTensor flipped = tensor;
          flip_bit(flipped, flat, bit++);
          CHECK(flipped.packed == expected);
          set_code(flipped, flat, codes[flat]);
          CHECK(flipped.packed == it.packed);
        }
      }
      CHECK_EQ(bit, number_format(tensor.format).code_bits);
    }
  });
}

TEST_CASE("465 is NaN or 448 in float8_e4m3fn, by the rule") {
  CHECK_EQ(cast_once(464, "float8_e4m3fn"), 448);
  CHECK(std::isnan(cast_once(465, "float8_e4m3fn")));
  CHECK_EQ(cast_once(465, "float8_e4m3fn", "onnxruntime"), 448);
  CHECK_EQ(cast_once(61440, "float8_e5m2"), kInfinity);
  CHECK_EQ(step_of(explain_encode(row({465}), {"float8_e4m3fn"}, 0), "overflow").event, "nan");
}

TEST_CASE("a library's values are put down to its rule") {
  Context context;
  for_each_format_case([&](const FormatCase& it) {
    if (!it.options.like.empty()) {
      const Tensor<double> expected{it.values.shape,
                                    {it.values.values.begin(), it.values.values.end()}};
      const std::vector<Variant> matches =
          diagnose_encode(context, it.input(), {it.options.format}, expected).matches;
      CHECK(std::any_of(matches.begin(), matches.end(),
                        [&](const Variant& match) { return match.like == it.options.like; }));
    }
  });
}

TEST_CASE("formats are ranked by their error, each with its true size") {
  Context context;
  // 1.0625 needs four bits of mantissa, and 17 × 2^-4 is on no grid of a narrow block.
  Floats values(32, 1.0625F);
  values[0] = 4;
  const std::vector<FormatScore> ranking = rank_formats(context, row(values));
  const auto found = [&](std::string_view name) {
    return *std::find_if(ranking.begin(), ranking.end(),
                         [&](const FormatScore& it) { return it.format == name; });
  };
  CHECK_EQ(found("float16").error.max_abs, 0);
  CHECK_EQ(found("mxfp4").error.max_abs, 0.0625);
  CHECK_EQ(found("mxfp4").bits_per_value, 17.0 * 8 / 32);
  CHECK_EQ(found("q8_0").bits_per_value, 34.0 * 8 / 32);
  CHECK(std::is_sorted(ranking.begin(), ranking.end(),
                       [](const auto& a, const auto& b) { return a.error.rms < b.error.rms; }));
}

TEST_CASE("bad input to a number format is named") {
  Context context;
  const auto says = [](std::string_view words, const std::function<void()>& action) {
    const std::string message = error_of(action);
    CHECK_MESSAGE(message.find(words) != std::string::npos, message);
  };
  const Tensor<float> block = row(Floats(32, 1));
  says("whole blocks", [&] { encode(context, row(Floats(33)), {"q4_0"}); });
  says("only decoded", [&] { encode(context, row(Floats(256)), {"q4_k"}); });
  says("inf", [&] { encode(context, row(Floats(32, kInfinity)), {"q8_0"}); });
  says("rceil", [&] { encode(context, block, {"mxfp4", "pytorch"}); });
  says("mix of formats", [] { number_format("Q4_K_M"); });
  says("bnb_fp4", [] { number_format("fp4"); });
  says("18", [] { from_packed(std::vector<std::uint8_t>(17), {"q4_0"}); });
  EncodedTensor tensor = encode(context, block, {"q4_0"});
  says("15", [&] { set_code(tensor, 0, 16); });
  says("bit 4", [&] { flip_bit(tensor, 0, 4); });
  says("32", [&] { explain_decode(tensor, 32); });
  tensor.packed.pop_back();
  says("17", [&] { decode(context, tensor); });
}

}  // namespace
}  // namespace zeropoint::test
