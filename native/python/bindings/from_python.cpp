#include "from_python.hpp"

#include <cmath>
#include <set>

#include "quantized.hpp"

namespace zeropoint::python {
namespace {

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* const first = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (first == nullptr) {
    throw nb::python_error();
  }
  return {first, static_cast<std::size_t>(size)};
}

std::size_t index_along(nb::handle index, std::size_t length) {
  const auto position = value_from<std::int64_t>(index, "index");
  const std::int64_t wrapped = position + (position < 0 ? static_cast<std::int64_t>(length) : 0);
  if (wrapped < 0) {
    throw Error("the index " + std::to_string(position) + " is outside a length of " +
                std::to_string(length));
  }
  return static_cast<std::size_t>(wrapped);
}

}  // namespace

void refuse(nb::handle value, const char* name, const char* rule) {
  const nb::object shown = nb::module_::import_("reprlib").attr("repr")(value);
  throw Error(name + (" " + std::string(utf8_of(shown))) + " is not valid: it must be " + rule);
}

void read(nb::handle value, const char* name, bool& field) {
  if (!PyBool_Check(value.ptr()) &&
      !nb::isinstance(value, nb::module_::import_("numpy").attr("bool_"))) {
    refuse(value, name, "True or False");
  }
  field = PyObject_IsTrue(value.ptr()) == 1;
}

void read(nb::handle value, const char* name, double& field) {
  field = PyFloat_AsDouble(value.ptr());
  if (PyBool_Check(value.ptr()) || (field == -1 && PyErr_Occurred() != nullptr)) {
    PyErr_Clear();
    refuse(value, name, "a number");
  }
}

std::int64_t whole_from(nb::handle value, const char* name, double min, double max) {
  const auto number = value_from<double>(value, name);
  if (!(number >= min && number <= max && std::fabs(number) <= 0x1p53) ||
      number != std::floor(number)) {
    refuse(value, name, min == 0 ? "a whole number, 0 or more" : "a whole number");
  }
  return static_cast<std::int64_t>(number);
}

void read(nb::handle value, const char* name, std::string& field) {
  if (!nb::isinstance<nb::str>(value)) {
    refuse(value, name, "a string");
  }
  field = utf8_of(value);
}

void read(nb::handle value, const char* name, DType& field) {
  if (nb::isinstance<nb::str>(value)) {
    field = parse_dtype(utf8_of(value));
    return;
  }
  static nb::handle dtype_name;
  if (!dtype_name.is_valid()) {
    dtype_name = from_package("_arrays", "dtype_name").release();
  }
  const nb::object found = dtype_name(value);
  if (found.is_none()) {
    refuse(value, name, "a dtype of NumPy or PyTorch, or the name of one");
  }
  field = parse_dtype(utf8_of(found));
}

void read(nb::handle value, const char* name, Method& field) {
  field = parse_method(value_from<std::string>(value, name));
}

void read(nb::handle value, const char* name, LayerKind& field) {
  field = parse_layer_kind(value_from<std::string>(value, name));
}

void read(nb::handle value, const char* name, OneOrMany& field) {
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) {
    field.values.assign(1, value_from<double>(value, name));
  } else {
    field = Array(value, name).tensor<double>().values;
  }
}

void read(nb::handle value, const char* name, std::vector<float>& field) {
  field = Array(value, name).tensor<float>().values;
}

void read(nb::handle value, const char* name, std::vector<std::int32_t>& field) {
  field = Array(value, name).int32s().values;
}

void read(nb::handle value, const char* name, Params& field) {
  if (nb::isinstance<Params>(value)) {
    field = nb::cast<const Params&>(value);
  } else if (nb::isinstance<nb::dict>(value)) {
    field = Params(Options(value, name).only<ParamsOptions>());
  } else if (const std::optional<Quantized> tensor = as_quantized(value)) {
    field = tensor->params();
  } else {
    refuse(value, name, "Params, a quantized tensor, or a dict such as {'scale': 0.5}");
  }
}

void read(nb::handle value, const char* /*name*/, QuantizedTensor& field) {
  field = quantized_from(value).copy();
}

void read_sides(nb::handle value, const char* name, std::span<std::size_t> field) {
  OneOrMany given = 0.0;
  read(value, name, given);
  const std::size_t count = given.values.size();
  if (count != 1 && count != 2 && count != field.size()) {
    refuse(value, name, field.size() == 2 ? "one number or two" : "one number, two or four");
  }
  for (std::size_t side = 0; side < field.size(); ++side) {
    read(nb::float_(given.values[side % count]), name, field[side]);
  }
}

std::size_t choice_from(nb::handle value, const char* name, std::span<const char* const> names) {
  const auto found = std::find(names.begin(), names.end(), value_from<std::string>(value, name));
  if (found == names.end()) {
    std::string rule = "one of";
    for (const char* const each : names) {
      rule.append(each == names.front() ? " " : ", ").append(each);
    }
    refuse(value, name, rule.c_str());
  }
  return static_cast<std::size_t>(found - names.begin());
}

nb::list items_of(nb::handle value, const char* name) {
  if (!nb::isinstance<nb::iterable>(value) || nb::isinstance<nb::str>(value) ||
      nb::isinstance<nb::dict>(value)) {
    refuse(value, name, "a list");
  }
  return nb::list(value);
}

std::size_t position_from(nb::handle index, const Shape& shape) {
  if (!nb::isinstance<nb::iterable>(index)) {
    const std::size_t flat = index_along(index, element_count(shape));
    unflatten_index(shape, flat);  // checks it
    return flat;
  }
  Index along;
  for (const nb::handle each : items_of(index, "index")) {
    along.push_back(index_along(each, along.size() < shape.size() ? shape[along.size()] : 0));
  }
  return flat_index(shape, along);
}

Options::Options(nb::handle dict, const char* name) {
  if (!nb::isinstance<nb::dict>(dict) || nb::borrow<nb::dict>(dict).size() > kMost) {
    refuse(dict, name, "a dict of options");
  }
  // Nothing else can reach a call's own keyword arguments.
  kept_ = Py_REFCNT(dict.ptr()) == 1 ? nb::borrow(dict) : nb::steal(PyDict_Copy(dict.ptr()));
  for (const auto [key, value] : nb::borrow<nb::dict>(kept_)) {
    if (!nb::isinstance<nb::str>(key)) {
      refuse(key, "the option's name", "a string");
    }
    if (!value.is_none()) {
      given_[given_count_++] = {utf8_of(key), value, false};
    }
  }
}

bool Options::has(std::string_view name) const {
  return std::any_of(given_.begin(), given_.begin() + given_count_,
                     [&](const Given& each) { return each.name == name; });
}

nb::handle Options::take(const char* name) {
  known_.at(known_count_++) = name;
  for (Given& each : std::span(given_).first(given_count_)) {
    if (each.name.data()[0] == name[0] && each.name == name) {
      each.is_taken = true;
      return each.value;
    }
  }
  return {};
}

void Options::forget(std::string_view name) {
  const auto* const end = std::remove_if(given_.data(), given_.data() + given_count_,
                                         [&](const Given& each) { return each.name == name; });
  given_count_ = static_cast<std::size_t>(end - given_.data());
}

Rule Options::rule(const Rule& fallback) {
  const nb::handle name = take("like");
  Rule chosen = name ? like(value_from<std::string>(name, "like")) : fallback;
  chosen.fused = !take_or("unfused", false);
  return chosen;
}

void Options::finish() const {
  for (const Given& each : std::span(given_).first(given_count_)) {
    if (each.is_taken) {
      continue;
    }
    std::string names;
    for (const std::string& name :
         std::set<std::string>(known_.begin(), known_.begin() + known_count_)) {
      names.append(names.empty() ? "" : ", ").append(name);
    }
    throw Error("unknown option \"" + std::string(each.name) + "\": here the options are " + names);
  }
}

}  // namespace zeropoint::python
