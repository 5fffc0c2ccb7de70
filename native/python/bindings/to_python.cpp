#include "to_python.hpp"

#include "quantized.hpp"

namespace zeropoint::python {

nb::object text_to_python(std::string_view text) {
  PyObject* const decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(decoded);
}

void warn(std::string_view caveat) {
  if (!caveat.empty() &&
      PyErr_WarnEx(from_package("_errors", "Caveat").ptr(), std::string(caveat).c_str(), 1) != 0) {
    throw nb::python_error();
  }
}

nb::object make_record(const char* name, const nb::dict& fields) {
  static nb::handle module;
  if (!module.is_valid()) {
    module = nb::module_::import_("zeropoint._fields").release();
  }
  return module.attr(name)(**fields);
}

nb::object to_python(Params params) { return nb::cast(std::move(params)); }

nb::object to_python(QuantizedTensor tensor) { return nb::cast(Quantized(std::move(tensor))); }

nb::object to_python(Steps steps) {
  return from_package("_records", "Steps")(to_python<Steps>(std::move(steps)));
}

void set_custom(nb::dict& fields, ParsedTensor& parsed) {
  fields["params"] = to_python(parsed.params);
  fields["dtype"] = to_python(parsed.dtype);
}

void set_custom(nb::dict& fields, AnyTensor& tensor) {
  fields[tensor.params ? "values" : "codes"] = nb::none();
  fields[tensor.params ? "codes" : "values"] = std::visit(
      [&](auto& all) { return array_of(std::move(all), tensor.shape); }, tensor.elements);
  fields["params"] = to_python(tensor.params);
}

void set_custom(nb::dict& fields, EncodedTensor& tensor) {
  fields["packed"] = array_of(std::move(tensor.packed));
}

void set_custom(nb::dict& fields, GraphNode& node) {
  nb::dict attributes;
  for (const auto& [name, attribute] : node.attributes) {
    attributes[text_to_python(name)] =
        std::visit([](const auto& value) { return to_python(value); }, attribute);
  }
  fields["attributes"] = attributes;
}

void set_custom(nb::dict& fields, ModelTensor& tensor) {
  fields["scales"] = tensor.params ? tensor.params->scales().size() : 0;
  fields["params"] = to_python(std::move(tensor.params));
}

// These are positions, until the model that knows their names puts those in.
void set_custom(nb::dict& fields, ModelLayer& layer) {
  fields["weight"] = to_python(layer.weight);
  fields["bias"] = to_python(layer.bias);
}

}  // namespace zeropoint::python
