#include "quantized.hpp"

#include <cstring>

#include "to_python.hpp"

namespace zeropoint::python {
namespace {

/// Whether an option is given that is in the first table and not in the second.
template <class Struct, class Other>
bool has_own_option(const Options& options) {
  bool is_found = false;
  fields::for_each_row<Struct>([&](auto row) {
    if constexpr (row.role == fields::Role::plain && !fields::has_row<Other>(row.name)) {
      is_found = is_found || options.has(row.name);
    }
  });
  return is_found;
}

/// Read-only, since a write to this copy would be lost.
template <class T>
nb::object one_or_each(const Params& params, std::span<const double> numbers) {
  std::vector<T> values(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(),
                 [](double number) { return static_cast<T>(number); });
  return params.is_per_tensor() ? nb::cast(values[0])
                                : array_as<const T>(std::move(values), {numbers.size()});
}

nb::object scale_of(const Params& params) { return one_or_each<double>(params, params.scales()); }

nb::object zero_point_of(const Params& params) {
  return params.has_float_zero_point() ? one_or_each<double>(params, params.zero_points())
                                       : one_or_each<std::int64_t>(params, params.zero_points());
}

nb::object reduce_params(const Params& params) {
  nb::dict options;
  fields::for_each_row<Params>([&](auto row) {
    if constexpr (row.role == fields::Role::plain) {
      options[row.name] = to_python(row.of(params));
    }
  });
  options["scale"] = scale_of(params);
  options["zero_point"] = zero_point_of(params);
  return nb::make_tuple(from_package("_records", "params_of"), nb::make_tuple(options));
}

nb::object reduce_tensor(const Quantized& tensor) {
  return nb::make_tuple(from_package("_records", "tensor_of"),
                        nb::make_tuple(tensor.view(), to_python(tensor.params())));
}

/// Parameters alone never equal a tensor.
bool are_equal(const Params& params, nb::handle other) {
  return nb::isinstance<Params>(other) && !nb::isinstance<Quantized>(other) &&
         params == nb::cast<const Params&>(other);
}

bool are_equal_tensors(const Quantized& tensor, nb::handle given) {
  const Quantized* other = nullptr;
  return nb::try_cast(given, other) && other != nullptr && tensor.params() == other->params() &&
         tensor.shape() == other->shape() &&
         std::memcmp(tensor.codes().data(), other->codes().data(), tensor.codes().size_bytes()) ==
             0;
}

void assign_codes(Quantized& tensor, nb::handle given) {
  const QuantizedTensor checked = tensor_of_codes(tensor.params(), Array(given, "codes"));
  if (checked.shape() != tensor.shape()) {
    throw Error("the codes have the shape " + format_shape(checked.shape()) +
                ", but the tensor has " + format_shape(tensor.shape()));
  }
  std::copy_n(static_cast<const char*>(checked.codes().data()), checked.codes().size_bytes(),
              static_cast<char*>(tensor.editable_codes().data()));
}

}  // namespace

Quantized::Quantized(Params params, Shape shape, nb::handle out)
    : Params(std::move(params).fitted_to(shape)), shape_(std::move(shape)) {
  const Output output(out, shape_, numpy_type_of(dtype()));
  data_ = output.data();
  owner_ = output.owner();
}

Quantized::Quantized(QuantizedTensor tensor) : Params(tensor.params()), shape_(tensor.shape()) {
  auto kept = std::make_unique<QuantizedTensor>(std::move(tensor));
  // An empty tensor has no memory, and NumPy takes a null pointer for a request to allocate.
  data_ = kept->size() > 0 ? kept->codes().data() : kept.get();
  owner_ = nb::capsule(kept.release(),
                       [](void* each) noexcept { delete static_cast<QuantizedTensor*>(each); });
}

nb::object Quantized::view() const {
  return codes().visit([&]<class T>(T* first) {
    return is_read_only_ ? array_over<const T>(first, shape_, owner_)
                         : array_over(first, shape_, owner_);
  });
}

CodeSpan Quantized::editable_codes() const {
  if (is_read_only_) {
    throw Error(
        "this is a copy of a model's codes: change those with its set_code or set_weight, "
        "or get a tensor to change with copy.copy");
  }
  return codes();
}

std::optional<Quantized> as_quantized(nb::handle value) {
  if (nb::isinstance<Quantized>(value)) {
    return nb::cast<const Quantized&>(value);
  }
  const nb::object converted = from_package("_arrays", "as_quantized")(value);
  return converted.is_none() ? std::nullopt : std::optional(nb::cast<const Quantized&>(converted));
}

Quantized quantized_from(nb::handle value) {
  std::optional<Quantized> tensor = as_quantized(value);
  if (!tensor) {
    throw Error(
        "got plain numbers where a quantized tensor is needed: they have no scale or zero point, "
        "so use quantize on floats, or from_codes on codes");
  }
  return std::move(*tensor);
}

Params params_from(nb::handle params, Options& options, const Array* codes) {
  if (is_set(params)) {
    return value_from<Params>(params, "params");
  }
  ParamsOptions defaults;
  if (const auto stored = codes != nullptr ? codes->codes() : std::nullopt) {
    defaults.dtype = stored->storage();
  }
  return Params(options.fill(std::move(defaults)));
}

QuantizedTensor tensor_of_codes(Params params, const Array& codes) {
  if (const std::optional<ConstCodeSpan> stored = codes.codes()) {
    return {std::move(params), codes.shape(), *stored};
  }
  return {std::move(params), codes.tensor<double>()};
}

std::variant<Params, CalibrationOptions> params_or_calibration(nb::handle params,
                                                               Options& options) {
  if (is_set(params) || options.has("scale")) {
    if (has_own_option<CalibrationOptions, ParamsOptions>(options)) {
      throw Error("got a scale as well as options for calibrating one: give one or the other");
    }
    return params_from(params, options);
  }
  if (has_own_option<ParamsOptions, CalibrationOptions>(options)) {
    throw Error(
        "got a zero point or a clamp but no scale: give a scale too, or none of them to calibrate");
  }
  options.take("scale");  // so that the message on a misspelt option lists it
  return options.fill<CalibrationOptions>();
}

Tensor<double> seen_from(nb::handle expected) {
  const std::optional<Quantized> tensor = as_quantized(expected);
  return Array(tensor ? tensor->view() : nb::borrow(expected), "expected").tensor<double>();
}

Array data_from(nb::handle values, Options& options) {
  Array data(values);
  data.reshape(options.take("shape"));
  return data;
}

void define_quantized(nb::module_& module) {
  nb::class_<Params> params(module, "Params",
                            "A scale and a zero point for a tensor, or for each of its channels or "
                            "blocks, with the dtype and range of its codes. `params` makes them.");
  define_rows<Params>(params, [](const Params& self, auto row) { return to_python(row.of(self)); });
  define_property(params, "scale", "Any", scale_of,
                  "A float, or a read-only array with one for each channel or block.");
  define_property(params, "zero_point", "Any", zero_point_of,
                  "The same, of integers unless `float_zero_point` is set.");
  params.def("__reduce__", reduce_params).attr("__hash__") = nb::none();
  define(params, "__eq__(self, other: object) -> bool", "", are_equal);

  nb::class_<Quantized, Params> tensor(
      module, "QuantizedTensor",
      "Integer codes, with the parameters that give them meaning. It serves as those parameters.");
  define_property(tensor, "shape", "tuple[int, ...]",
                  [](const Quantized& self) { return to_python(self.shape()); });
  define_property(tensor, "params", "Params",
                  [](const Quantized& self) { return to_python(self.params()); });
  tensor.def_prop_rw("codes", &Quantized::view, assign_codes,
                     nb::for_getter(nb::sig("def codes(self, /) -> NDArray[Any]")),
                     nb::for_setter(nb::sig("def codes(self, codes: TensorLike, /) -> None")),
                     nb::for_getter("The stored integers themselves, so a write takes effect. One "
                                    "to an element, however narrow the dtype."));
  tensor.def("__reduce__", reduce_tensor).attr("__hash__") = nb::none();
  define(tensor, "__eq__(self, other: object) -> bool", "", are_equal_tensors);
}

}  // namespace zeropoint::python
