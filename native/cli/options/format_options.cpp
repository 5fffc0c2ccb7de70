#include "options/format_options.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/number_formats.hpp>

#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"

namespace zeropoint::cli {
namespace {

/// `own` are the command's options beside those that both commands take.
EncodeOptions read_encode_options(Arguments& arguments,
                                  std::initializer_list<std::string_view> own) {
  const std::initializer_list<std::string_view> shared = {
      "TENSOR",  "--format", "--like", "--block-size", "--scale",   "--flip",
      "--steps", "--trace",  "--json", "--output",     "--threads", "--radix"};
  for (const Arguments::Given& given : arguments.all()) {
    if (std::count(shared.begin(), shared.end(), given.name) == 0 &&
        std::count(own.begin(), own.end(), given.name) == 0) {
      throw Error(given.name + " does not go with --format");
    }
  }
  auto options = read_flags<EncodeOptions>(arguments);
  options.tensor_scale = arguments.number("--scale");
  return options;
}

void flip_bits(Arguments& arguments, EncodedTensor& tensor) {
  for (const Arguments::Given& given : arguments.in_order({"--flip"})) {
    naming("--flip " + given.word, [&] {
      const std::size_t colon = given.word.rfind(':');
      if (colon == std::string::npos) {
        throw Error("write it as INDEX:BIT, such as 0,3:2");
      }
      const auto numbers = [](const std::string& text) { return read_tensor(text).tensor; };
      flip_bit(tensor,
               position_of(as_sizes(as_list(numbers(given.word.substr(0, colon)))), tensor.shape),
               as_integer(as_number(numbers(given.word.substr(colon + 1)))));
    });
  }
}

void report_scales(Report& report, const EncodedTensor& tensor, const UnpackedTensor& unpacked) {
  if (tensor.block_size > 0 || tensor.tensor_scale) {
    report.values("scale", unpacked.scale);
  }
  if (tensor.tensor_scale && tensor.block_size > 0) {
    report.values("tensor_scale", {{}, {static_cast<float>(*tensor.tensor_scale)}});
  }
  if (unpacked.zero_point) {
    report.integers(
        "zero_point", {},
        std::vector{static_cast<std::int32_t>(
            unpacked.zero_point->values.empty() ? 0 : unpacked.zero_point->values.front())});
  }
  if (unpacked.offset) {
    report.values("offset", *unpacked.offset);
  }
}

/// Unlike an integer code, a small float can turn a number into NaN or infinity.
void report_error_or_loss(Invocation& invocation, const Tensor<float>& original,
                          const Tensor<float>& restored) {
  std::size_t lost = 0;
  for (std::size_t flat = 0; flat < original.values.size(); ++flat) {
    lost += std::isfinite(original.values[flat]) && !std::isfinite(restored.values[flat]) ? 1 : 0;
  }
  if (lost == 0) {
    return report_error(invocation, original, restored);
  }
  invocation.report().error({HUGE_VAL, HUGE_VAL, -HUGE_VAL, 0});
  invocation.note("Values that became NaN or infinite: " + std::to_string(lost) + " of " +
                  std::to_string(restored.values.size()) + ". --steps shows why.");
}

/// In the narrowest type that holds them, which is what -o saves.
QuantizedTensor narrowed(const Tensor<std::int32_t>& codes, const NumberFormat& format) {
  const DType dtype = format.codes.min < 0   ? DType::int8
                      : format.code_bits > 8 ? DType::uint16
                                             : DType::uint8;
  return {Params({.dtype = dtype}), codes.shape, codes.values};
}

EncodedTensor read_encoded(Arguments& arguments, const EncodeOptions& options) {
  const NumberFormat format = number_format(options.format);
  const Tensor<double> given = arguments.tensor("TENSOR");
  if (!arguments.has("--packed")) {
    arguments.refuse({"--shape"}, "goes with --packed");
    if (format.block_size > 0) {
      throw Error("the codes of " + std::string(format.name) +
                  " mean nothing without their scales: give all of its bytes, with --packed");
    }
    const std::size_t width =
        format.code_bits == 6 ? 8 : static_cast<std::size_t>(format.code_bits);
    EncodedTensor tensor = from_packed(
        std::vector<std::uint8_t>((given.values.size() * width + 7) / 8), options, given.shape);
    for (std::size_t flat = 0; flat < given.values.size(); ++flat) {
      set_code(tensor, flat, as_integer(given.values[flat]));
    }
    return tensor;
  }
  std::optional<Shape> shape;
  if (arguments.has("--shape")) {
    shape = arguments.sizes("--shape");
  }
  EncodedTensor tensor = from_packed(as_bytes(given.values), options, shape);
  // The gguf package gives a row of bytes for each row of values.
  if (!shape && given.shape.size() > 1 && format.block_size > 0 && !tensor.packed.empty()) {
    Shape rows = given.shape;
    rows.back() = tensor.shape.front() / (given.values.size() / given.shape.back());
    if (rows.back() % format.block_size == 0 && element_count(rows) == tensor.shape.front()) {
      tensor.shape = rows;
    }
  }
  return tensor;
}

}  // namespace

OptionGroup format_options() {
  return {"Number formats, which \"zeropoint formats\" lists with their own rules for --like",
          {{"--format", "NAME", "Such as float8_e4m3fn, mxfp4, nvfp4, nf4 or q4_0"},
           {.name = "--flip",
            .value = "INDEX:BIT",
            .help = "Invert one bit of a code; 0 is the lowest",
            .repeats = true}}};
}

void encode_in_format(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  const EncodeOptions options = read_encode_options(arguments, {"--pack", "--expect"});
  const NumberFormat format = number_format(options.format);
  const Tensor<float> tensor = to_float32(arguments.tensor("TENSOR"));
  EncodedTensor encoded = encode(invocation.context(), tensor, options);
  flip_bits(arguments, encoded);
  const UnpackedTensor unpacked = unpack(encoded);
  const QuantizedTensor codes = narrowed(unpacked.codes, format);

  report.name("format", encoded.format);
  report.name("like", options.like.empty() ? format.rules.front().name : options.like);
  report.shape(tensor.shape);
  report_scales(report, encoded, unpacked);
  if (arguments.has("--pack")) {
    report.integers("codes", codes.shape(), codes.codes());
    invocation.result("packed", {encoded.packed.size()}, encoded.packed);
  } else {
    invocation.result("codes", codes.shape(), codes.codes());
  }
  const Tensor<float> restored = decode(invocation.context(), encoded);
  report.values("dequantized", restored);
  report_error_or_loss(invocation, tensor, restored);
  StepSelection(invocation, tensor.shape).report_steps(report, [&](std::size_t flat) {
    return arguments.has("--flip") ? explain_decode(encoded, flat).steps
                                   : explain_encode(tensor, options, flat);
  });
  if (arguments.has("--expect")) {
    invocation.conclude(
        diagnose_encode(invocation.context(), tensor, options, arguments.tensor("--expect")));
  }
}

void decode_from_format(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  EncodedTensor tensor =
      read_encoded(arguments, read_encode_options(arguments, {"--packed", "--shape"}));
  flip_bits(arguments, tensor);
  const UnpackedTensor unpacked = unpack(tensor);
  report.name("format", tensor.format);
  report.shape(tensor.shape);
  report_scales(report, tensor, unpacked);
  report.integers("codes", tensor.shape, unpacked.codes.values);
  invocation.result("values", decode(invocation.context(), tensor));
  StepSelection(invocation, tensor.shape).report_steps(report, [&](std::size_t flat) {
    return explain_decode(tensor, flat).steps;
  });
}

}  // namespace zeropoint::cli
