#include "from_js.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "camel_case.hpp"

namespace zeropoint::js {
namespace {

[[noreturn]] void refuse(const val& value, const char* name, const char* rule) {
  const std::string text = value.isString() ? '"' + value.as<std::string>() + '"'
                                            : val::global("String")(value).as<std::string>();
  throw Error(camel_case(name) + " " + text + " is not valid: it must be " + rule);
}

double whole_from(const val& value, const char* name, double min, double max, const char* rule) {
  const double number = number_from(value, name);
  if (!(number >= min && number <= max) || number != std::floor(number)) {
    refuse(value, name, rule);
  }
  return number;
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
val as_list(const val& value) {
  return value.isNumber() ? val::global("Array").call<val>("of", value) : value;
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
  bool is_on = false;
  if (const val value = options[key(name)]; is_set(value)) {
    read(value, name, is_on);
  }
  return is_on;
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

Rule rule_from(const val& options, const Rule& fallback) {
  const val name = options[key("like")];
  Rule rule = is_set(name) ? like(text_from(name, "like")) : fallback;
  rule.fused = !flag_of(options, "unfused");
  return rule;
}

Params params_from(const val& options) { return Params(options_from<ParamsOptions>(options)); }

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

void read(const val& value, const char* name, bool& field) {
  if (!value.isTrue() && !value.isFalse()) {
    refuse(value, name, "true or false");
  }
  field = value.isTrue();
}

void read(const val& value, const char* name, int& field) { field = int_from(value, name); }

void read(const val& value, const char* name, std::int64_t& field) {
  field = static_cast<std::int64_t>(whole_from(value, name, -0x1p53, 0x1p53, "a whole number"));
}

void read(const val& value, const char* name, std::uint32_t& field) {
  static_assert(sizeof(std::size_t) == sizeof(field));
  field = static_cast<std::uint32_t>(count_from(value, name));
}

void read(const val& value, const char* name, std::size_t& field) {
  field = count_from(value, name);
}

void read(const val& value, const char* name, double& field) { field = number_from(value, name); }

void read(const val& value, const char* name, std::string& field) {
  field = text_from(value, name);
}

void read(const val& value, const char* name, DType& field) {
  field = parse_dtype(text_from(value, name));
}

void read(const val& value, const char* name, Method& field) {
  field = parse_method(text_from(value, name));
}

void read(const val& value, const char* name, LayerKind& field) {
  field = parse_layer_kind(text_from(value, name));
}

void read(const val& value, const char* name, OneOrMany& field) {
  const bool is_list = !value.isNumber() && !value.isString() && value[key("length")].isNumber();
  field = is_list ? OneOrMany(vector_from<double>(value)) : OneOrMany(number_from(value, name));
}

void read(const val& value, const char* /*name*/, Shape& field) { field = shape_from(value); }

void read(const val& value, const char* /*name*/, std::vector<float>& field) {
  field = vector_from<float>(as_list(value));
}

void read(const val& value, const char* /*name*/, std::vector<std::int32_t>& field) {
  field = int32s_from(as_list(value));
}

void read(const val& value, const char* /*name*/, Params& field) { field = params_from(value); }

void read(const val& value, const char* /*name*/, QuantizedTensor& field) {
  field = quantized_from(value);
}

void read(const val& value, const char* name, std::span<std::size_t> field) {
  OneOrMany given = 0.0;
  read(value, name, given);
  const std::size_t count = given.values.size();
  if (count != 1 && count != 2 && count != field.size()) {
    refuse(value, name, field.size() == 2 ? "one number or two" : "one number, two or four");
  }
  for (std::size_t side = 0; side < field.size(); ++side) {
    field[side] = count_from(val(given.values[side % count]), name);
  }
}

std::size_t choice_from(const val& value, const char* name, std::span<const char* const> names) {
  const std::string wanted = text_from(value, name);
  std::string valid;
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (wanted == names[position]) {
      return position;
    }
    valid += position == 0 ? "" : ", ";
    valid += names[position];
  }
  throw Error("unknown " + camel_case(name) + " \"" + wanted + "\": the valid names are " + valid);
}

val option_of(const val& object, const char* name, bool is_required) {
  val value = object[key(name)];
  if (is_required && !is_set(value)) {
    throw Error("the option " + camel_case(name) + " is missing");
  }
  return value;
}

}  // namespace zeropoint::js
