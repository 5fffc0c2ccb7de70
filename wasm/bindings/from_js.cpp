#include "from_js.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace zeropoint::js {
namespace {

[[noreturn]] void refuse(const val& value, const char* name, const char* rule) {
  const std::string text = value.isString() ? '"' + value.as<std::string>() + '"'
                                            : val::global("String")(value).as<std::string>();
  throw Error(std::string(name) + " " + text + " is not valid: it must be " + rule);
}

double whole_from(const val& value, const char* name, double min, double max, const char* rule) {
  const double number = number_from(value, name);
  if (!(number >= min && number <= max) || number != std::floor(number)) {
    refuse(value, name, rule);
  }
  return number;
}

template <class T, class Read>
void read_option(const val& options, const char* name, T& field, Read read) {
  if (const val value = options[key(name)]; is_set(value)) {
    field = read(value, name);
  }
}

std::int64_t bound_from(const val& value, const char* name) {
  return static_cast<std::int64_t>(whole_from(value, name, -0x1p53, 0x1p53, "a whole number"));
}

DType dtype_from(const val& value, const char* name) { return parse_dtype(text_from(value, name)); }

/// The fields that ParamsOptions and CalibrationOptions share.
template <class Options>
Options grid_from(const val& options) {
  Options grid;
  read_option(options, "dtype", grid.dtype, dtype_from);
  read_option(options, "axis", grid.axis, int_from);
  read_option(options, "blockSize", grid.block_size, count_from);
  read_option(options, "quantMin", grid.quant_min, bound_from);
  read_option(options, "quantMax", grid.quant_max, bound_from);
  grid.reduce_range = flag_of(options, "reduceRange");
  grid.float_zero_point = flag_of(options, "floatZeroPoint");
  return grid;
}

/// One number for all, a pair for height and width, or one number for each.
template <std::size_t N>
void read_lengths(const val& options, const char* name, std::array<std::size_t, N>& field) {
  if (!is_set(options[key(name)])) {
    return;
  }
  const std::vector<double> given = numbers_of(options, name, 0).values;
  if (given.size() != 1 && given.size() != 2 && given.size() != N) {
    refuse(options[key(name)], name, N == 2 ? "one number or two" : "one number, two or four");
  }
  for (std::size_t i = 0; i < N; ++i) {
    field[i] = count_from(val(given[i % given.size()]), name);
  }
}

std::vector<std::int32_t> int32s_from(const val& array) {
  if (is_set(array) && storage_from(array) == DType::int32) {
    return vector_from<std::int32_t>(array);
  }
  const std::vector<double> numbers = vector_from<double>(array);
  std::vector<std::int32_t> values(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(),
                 [](double number) { return checked_code(number, DType::int32); });
  return values;
}

/// One number counts as a list.
val list_at(const val& options, const char* name) {
  const val value = options[key(name)];
  return value.isNumber() ? val::global("Array").call<val>("of", value) : value;
}

std::vector<float> bias_from(const val& options) {
  return vector_from<float>(list_at(options, "bias"));
}

std::vector<std::int32_t> integer_bias_from(const val& options) {
  return int32s_from(list_at(options, "integerBias"));
}

val required(const val& options, const char* name) {
  val value = options[key(name)];
  if (!is_set(value)) {
    throw Error(std::string("the option ") + name + " is missing");
  }
  return value;
}

}  // namespace

std::size_t length_of(const val& array) {
  const val length = is_set(array) && !array.isString() ? array[key("length")] : val::undefined();
  if (!length.isNumber()) {
    refuse(array, "the data", "an array of numbers");
  }
  return count_from(length, "the length");
}

double number_from(const val& value, const char* name) {
  if (!value.isNumber()) {
    refuse(value, name, "a number");
  }
  return value.as<double>();
}

std::size_t count_from(const val& value, const char* name) {
  return static_cast<std::size_t>(
      whole_from(value, name, 0, SIZE_MAX, "a whole number, 0 or more"));
}

int int_from(const val& value, const char* name) {
  return static_cast<int>(whole_from(value, name, INT_MIN, INT_MAX, "a whole number"));
}

std::string text_from(const val& value, const char* name) {
  if (!value.isString()) {
    refuse(value, name, "a string");
  }
  return value.as<std::string>();
}

bool flag_of(const val& options, const char* name) {
  const val value = options[key(name)];
  if (is_set(value) && !value.isTrue() && !value.isFalse()) {
    refuse(value, name, "true or false");
  }
  return value.isTrue();
}

OneOrMany numbers_of(const val& options, const char* name, double fallback) {
  const val value = options[key(name)];
  if (!is_set(value)) {
    return fallback;
  }
  if (value.isNumber() || value.isString() || !value[key("length")].isNumber()) {
    return number_from(value, name);
  }
  return vector_from<double>(value);
}

Shape shape_from(const val& lengths) {
  if (!is_set(lengths) || lengths.isNumber()) {
    refuse(lengths, "shape", "a list of lengths");
  }
  Shape shape(length_of(lengths));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = count_from(lengths[axis], "a length or index of");
  }
  return shape;
}

std::size_t position_from(const val& index, const Shape& shape) {
  if (is_set(index) && index.isArray()) {
    return flat_index(shape, shape_from(index));
  }
  const std::size_t flat = count_from(index, "index");
  unflatten_index(shape, flat);  // checks it
  return flat;
}

std::optional<DType> storage_from(const val& array) {
  constexpr std::array<std::pair<const char*, DType>, 5> kArrays = {{
      {"Uint8Array", DType::uint8},
      {"Int8Array", DType::int8},
      {"Uint16Array", DType::uint16},
      {"Int16Array", DType::int16},
      {"Int32Array", DType::int32},
  }};
  for (const auto& [name, dtype] : kArrays) {
    if (array.instanceof(val::global(name))) {
      return dtype;
    }
  }
  return std::nullopt;
}

Rule rule_from(const val& options) {
  const val name = options[key("like")];
  Rule rule = is_set(name) ? like(text_from(name, "like")) : default_rule();
  rule.fused = !flag_of(options, "unfused");
  return rule;
}

Params params_from(const val& options) {
  auto params = grid_from<ParamsOptions>(options);
  params.zero_point = numbers_of(options, "zeroPoint", 0);
  params.scale = is_set(options[key("scale")])
                     ? numbers_of(options, "scale", 1)
                     : std::vector<double>(params.zero_point.values.size(), 1.0);
  read_option(options, "clampMin", params.clamp_min, bound_from);
  read_option(options, "clampMax", params.clamp_max, bound_from);
  return Params(std::move(params));
}

QuantizedTensor codes_from(Params params, Shape shape, const val& codes) {
  const std::size_t count = length_of(codes);
  if (storage_from(codes) != params.dtype() || count != element_count(shape)) {
    // Anything else needs its values checked, or gets the core's message about its size.
    return {std::move(params), Tensor<double>{std::move(shape), vector_from<double>(codes)}};
  }
  QuantizedTensor tensor(std::move(params), std::move(shape));
  tensor.codes().visit([&](auto* first) { copy_in(codes, std::span(first, count)); });
  return tensor;
}

QuantizedTensor quantized_from(const val& tensor) {
  if (!is_set(tensor) || !is_set(tensor[key("codes")])) {
    throw Error(
        "got a float tensor where a quantized one is needed: floats have no scale, zero point "
        "or codes, so quantize it first");
  }
  return codes_from(params_from(tensor), shape_from(tensor[key("shape")]), tensor[key("codes")]);
}

Tensor<std::int32_t> accumulators_from(const val& tensor) {
  return {shape_from(tensor[key("shape")]), int32s_from(tensor[key("values")])};
}

CalibrationOptions calibration_from(const val& options) {
  auto calibration = grid_from<CalibrationOptions>(options);
  calibration.symmetric = flag_of(options, "symmetric");
  // A method's own setting names that method, unless another is named outright.
  if (is_set(options[key("percentile")])) {
    calibration.method = Method::percentile;
  } else if (is_set(options[key("averagingConstant")])) {
    calibration.method = Method::moving_average;
  }
  read_option(options, "method", calibration.method, [](const val& value, const char* name) {
    return parse_method(text_from(value, name));
  });
  read_option(options, "averagingConstant", calibration.averaging_constant, number_from);
  read_option(options, "percentile", calibration.percentile, number_from);
  read_option(options, "eps", calibration.eps, number_from);
  calibration.rule = rule_from(options);
  return calibration;
}

DynamicOptions dynamic_from(const val& options) {
  DynamicOptions dynamic{.reduce_range = flag_of(options, "reduceRange"),
                         .rule = rule_from(options)};
  read_option(options, "dtype", dynamic.dtype, dtype_from);
  return dynamic;
}

RequantizeOptions requantize_from(const val& options) {
  RequantizeOptions requantize{.weight_scale = numbers_of(options, "weightScale", 1),
                               .per_channel = flag_of(options, "perChannel"),
                               .bias = bias_from(options),
                               .integer_bias = integer_bias_from(options),
                               .output = params_from(required(options, "output")),
                               .relu = flag_of(options, "relu"),
                               .rule = rule_from(options)};
  read_option(options, "inputScale", requantize.input_scale, number_from);
  read_option(options, "fixedPoint", requantize.fixed_point, [](const val& value, const char*) {
    return FixedPoint{int_from(value[key("multiplier")], "multiplier"),
                      int_from(value[key("shift")], "shift")};
  });
  return requantize;
}

LayerOptions layer_from(const val& options) {
  return {.weight = quantized_from(required(options, "weight")),
          .bias = bias_from(options),
          .integer_bias = integer_bias_from(options),
          .input = params_from(required(options, "input")),
          .output = params_from(required(options, "output")),
          .relu = flag_of(options, "relu"),
          .rule = rule_from(options),
          .saturate_pairs = flag_of(options, "saturatePairs")};
}

ConvGeometry geometry_from(const val& options) {
  ConvGeometry geometry;
  read_lengths(options, "stride", geometry.stride);
  read_lengths(options, "padding", geometry.padding);
  read_lengths(options, "dilation", geometry.dilation);
  read_option(options, "groups", geometry.groups, count_from);
  return geometry;
}

FloatLayer float_layer_from(const val& layer) {
  FloatLayer result{.kind = parse_layer_kind(text_from(layer[key("kind")], "kind")),
                    .bias = bias_from(layer),
                    .geometry = geometry_from(layer)};
  if (is_set(layer[key("weight")])) {
    result.weight = tensor_from<float>(layer[key("weight")]);
  }
  read_lengths(layer, "kernelSize", result.kernel_size);
  if (result.kind == LayerKind::max_pool && !is_set(layer[key("stride")])) {
    result.geometry.stride = result.kernel_size;
  }
  return result;
}

}  // namespace zeropoint::js
