// The calls on single tensors.

#include "long_calls.hpp"
#include "number_formats.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

struct ObserverHandle {
  explicit ObserverHandle(const CalibrationOptions& options) : observer(options) {}

  Observer observer;
  Turns turns;
};

Observer observed(Array& data, const CalibrationOptions& options) {
  return without_gil_if_large(data.size(), [&](Context& context) {
    Observer observer(options);
    observer.observe(context, data.floats(), data.shape());
    return observer;
  });
}

Params params_for(Array& data, nb::handle params, Options& options) {
  auto given = params_or_calibration(params, options);
  options.finish();
  Params* const known = std::get_if<Params>(&given);
  return known != nullptr ? std::move(*known)
                          : observed(data, std::get<CalibrationOptions>(given)).params();
}

Params make_params(const nb::kwargs& keywords) {
  return Params(Options(keywords).only<ParamsOptions>());
}

nb::object from_codes(nb::handle codes, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  const Array data = data_from(codes, options);
  Params given = params_from(params, options, &data);
  options.finish();
  return to_python(tensor_of_codes(std::move(given), data));
}

std::size_t group_of(nb::handle tensor, nb::handle index, Optional shape) {
  const Shape lengths =
      is_set(shape) ? value_from<Shape>(shape, "shape") : quantized_from(tensor).shape();
  return value_from<Params>(tensor, "tensor").group_of(lengths, position_from(index, lengths));
}

Quantized quantize_values(nb::handle values, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  if (options.has("format")) {
    throw Error("quantize gives affine codes; encode takes a format");
  }
  Array data = data_from(values, options);
  const Rule rule = options.rule();
  const nb::handle out = options.take("out");
  Quantized result(params_for(data, params, options), data.shape(), out);
  check_apart(data.bytes(), bytes_of(result.codes()));
  without_gil_if_large(data.size(), [&](Context& context) {
    quantize(context, data.floats(), data.shape(), result.params(), result.codes(), rule);
  });
  warn(quantize_caveat(result.params(), data.size(), rule));
  return result;
}

nb::object dequantize_span(ConstCodeSpan codes, const Shape& shape, const Params& params,
                           Options& options) {
  const Rule rule = options.rule();
  const Output output(options.take("out"), shape, nb::dtype<float>());
  options.finish();
  const std::span<float> values = output.span<float>(codes.size());
  check_apart(bytes_of(codes), std::as_bytes(values));
  without_gil_if_large(codes.size(), [&](Context& context) {
    if (codes.storage() == params.dtype()) {
      dequantize(context, codes, shape, params, values, rule);
    } else {
      // Such an array can hold codes that the dtype does not, and this copy checks them.
      dequantize(context, QuantizedTensor(params, shape, codes).codes(), shape, params, values,
                 rule);
    }
  });
  warn(dequantize_caveat(params, codes.size(), rule));
  return output.array<float>(shape);
}

nb::object dequantize_codes(nb::handle codes, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  if (!is_set(params) && !options.has("scale")) {
    const Quantized tensor = quantized_from(codes);
    return dequantize_span(tensor.codes(), tensor.shape(), tensor.params(), options);
  }
  const Array data = data_from(codes, options);
  const Params given = params_from(params, options, &data);
  if (const std::optional<ConstCodeSpan> stored = data.codes()) {
    return dequantize_span(*stored, data.shape(), given, options);
  }
  return dequantize_span(tensor_of_codes(given, data).codes(), data.shape(), given, options);
}

nb::object values_of(const Quantized& tensor) {
  return to_python(dequantize(LentContext().get(), tensor.copy()));
}

nb::object fake_quantize_values(nb::handle values, Optional params, const nb::kwargs& keywords) {
  Options options(keywords);
  Array data = data_from(values, options);
  const Rule rule = options.rule();
  const Params given = params_for(data, params, options);
  return to_python(without_gil_if_large(data.size(), [&](Context& context) {
    return fake_quantize(context, data.tensor<float>(), given, rule);
  }));
}

nb::object dynamic_quantize_values(nb::handle values, const nb::kwargs& keywords) {
  Options options(keywords);
  const Array data = data_from(values, options);
  const auto given = options.only<DynamicOptions>();
  warn(dynamic_quantize_caveat(given.rule));
  return to_python(without_gil_if_large(data.size(), [&](Context& context) {
    return dynamic_quantize(context, data.tensor<float>(), given);
  }));
}

Params calibrate_values(nb::handle values, const nb::kwargs& keywords) {
  Options options(keywords);
  Array data = data_from(values, options);
  return observed(data, options.only<CalibrationOptions>()).params();
}

nb::object explain_observed(nb::handle values, const nb::kwargs& keywords) {
  Options options(keywords);
  Array data = data_from(values, options);
  const auto group = options.take_or<std::size_t>("group", 0);
  return to_python(explain_calibration(observed(data, options.only<CalibrationOptions>()), group));
}

ObserverHandle* make_observer(const nb::kwargs& keywords) {
  return new ObserverHandle(Options(keywords).only<CalibrationOptions>());
}

void observe(ObserverHandle& self, nb::handle batch, Optional shape) {
  Array data(batch);
  data.reshape(shape);
  self.turns.take(
      [&](Context& context) { self.observer.observe(context, data.floats(), data.shape()); });
}

Params observed_params(ObserverHandle& self) {
  return self.turns.take([&] { return self.observer.params(); });
}

nb::object explain_observer(ObserverHandle& self, Optional group) {
  const std::size_t which = is_set(group) ? value_from<std::size_t>(group, "group") : 0;
  return to_python(self.turns.take([&] { return explain_calibration(self.observer, which); }));
}

/// Converting PyTorch's tensor would copy it, and the edit would be lost.
const Quantized& editable(nb::handle tensor) {
  if (!nb::isinstance<Quantized>(tensor)) {
    throw Error(
        "only a QuantizedTensor can be edited: make one with quantize, from_codes or from_torch");
  }
  return nb::cast<const Quantized&>(tensor);
}

void set_code(nb::handle given, nb::handle index, nb::handle code) {
  if (is_encoded(given)) {
    return edit_encoded(given, [&](EncodedTensor& tensor) {
      zeropoint::set_code(tensor, position_from(index, tensor.shape),
                          value_from<std::int64_t>(code, "code"));
    });
  }
  const Quantized& tensor = editable(given);
  tensor.editable_codes().set(position_from(index, tensor.shape()),
                              checked_code(value_from<double>(code, "code"), tensor.dtype()));
}

void flip_code_bit(nb::handle given, nb::handle index, nb::handle bit) {
  if (is_encoded(given)) {
    return edit_encoded(given, [&](EncodedTensor& tensor) {
      flip_bit(tensor, position_from(index, tensor.shape), value_from<int>(bit, "bit"));
    });
  }
  const Quantized& tensor = editable(given);
  const std::size_t flat = position_from(index, tensor.shape());
  tensor.editable_codes().set(flat, flip_bit(checked_code(tensor.codes()[flat], tensor.dtype()),
                                             value_from<int>(bit, "bit"), tensor.dtype()));
}

nb::object multiply_tensor(nb::handle tensor, nb::handle constant) {
  return to_python(
      multiply(quantized_from(tensor).copy(), value_from<double>(constant, "the constant")));
}

nb::object convert_tensor(nb::handle tensor, nb::handle dtype) {
  return to_python(convert(quantized_from(tensor).copy(), value_from<DType>(dtype, "dtype")));
}

nb::object pack(nb::handle tensor) { return array_of(pack_codes(quantized_from(tensor).copy())); }

nb::object unpack(nb::handle packed, nb::handle shape, Optional params,
                  const nb::kwargs& keywords) {
  Options options(keywords);
  Params given = params_from(params, options);
  options.finish();
  const QuantizedTensor bytes = tensor_of_codes(Params(), Array(packed));
  return to_python(
      unpack_codes({static_cast<const std::uint8_t*>(bytes.codes().data()), bytes.size()},
                   std::move(given), value_from<Shape>(shape, "shape")));
}

nb::object describe_build() {
  return nb::make_tuple(to_python(LentContext().get().kernel()), to_python(available_kernels()),
                        to_python(std::vector(rules().begin(), rules().end())));
}

}  // namespace

void define_tensors(nb::module_& module) {
  define(module, "describe() -> tuple[str, list[str], list[Rule]]",
         "The kernel in use, those that this CPU runs, and the rules.", describe_build);
  define(module, "values_of(tensor: QuantizedTensor) -> NDArray[numpy.float32]",
         "`dequantize` with no warning, for a `repr`.", values_of);
  define(module, "params(**options: Unpack[ParamsOptions]) -> Params",
         "Checks parameters and fills in their defaults.", make_params);
  define(module,
         "from_codes(codes: TensorLike, params: ParamsLike | None = None, "
         "**options: Unpack[CodesOptions]) -> QuantizedTensor",
         "Builds a tensor from a copy of existing codes. The scale is 1 unless given, and the "
         "dtype that of the array, or else uint8.",
         from_codes);
  define(module,
         "group_of(tensor: ParamsLike, index: Index, shape: Sequence[int] | None = None) -> int",
         "The channel or block of one element: the position of its scale. Parameters alone need a "
         "`shape`.",
         group_of);
  define(module,
         "quantize(values: TensorLike, params: ParamsLike | None = None, "
         "**options: Unpack[QuantizeIntoOptions]) -> QuantizedTensor",
         "q = clamp(round(x / s) + z). Without `params` or a `scale`, they are calibrated.",
         quantize_values);
  define(module,
         "dequantize(codes: QuantizedLike | TensorLike, params: ParamsLike | None = None, "
         "**options: Unpack[DequantizeOptions]) -> NDArray[numpy.float32]",
         "x = (q - z) * s, for a quantized tensor, or for bare codes with their parameters.",
         dequantize_codes);
  define(module,
         "fake_quantize(values: TensorLike, params: ParamsLike | None = None, "
         "**options: Unpack[QuantizeOptions]) -> NDArray[numpy.float32]",
         "Moves each value onto the grid and keeps it a float.", fake_quantize_values);
  define(module,
         "dynamic_quantize(values: TensorLike, **options: Unpack[DynamicQuantizeOptions]) "
         "-> QuantizedTensor",
         "Chooses a scale and zero point from this tensor alone, as a runtime does.",
         dynamic_quantize_values);
  define(module, "calibrate(values: TensorLike, **options: Unpack[CalibrateOptions]) -> Params",
         "Chooses parameters for one tensor.", calibrate_values);
  define(module,
         "explain_calibration(values: TensorLike, **options: Unpack[ExplainCalibrationOptions]) "
         "-> Steps",
         "How the scale and zero point of one channel or block, `group`, are chosen.",
         explain_observed);

  nb::class_<ObserverHandle> observer(module, "Observer",
                                      "Chooses scales and zero points from batches of data.");
  define(module, "observer(**options: Unpack[CalibrationOptions]) -> Observer",
         "Makes an observer, whose memory does not grow with the number of batches.",
         make_observer);
  define(observer, "observe(self, batch: TensorLike, shape: Sequence[int] | None = None) -> None",
         "A batch with NaN or an infinity is refused, and changes nothing.", observe);
  define(observer, "params(self) -> Params", "The parameters for all that was observed.",
         observed_params);
  define(observer, "explain(self, group: int = 0) -> Steps",
         "How the parameters of one channel or block were chosen.", explain_observer);

  define(module,
         "set_code(tensor: QuantizedTensor | EncodedTensor, index: Index, code: int) -> None",
         "Changes one code in place, and checks that the dtype holds it.", set_code);
  define(module,
         "flip_bit(tensor: QuantizedTensor | EncodedTensor, index: Index, bit: int) -> None",
         "Inverts one bit of one code in place. Bit 0 is the lowest.", flip_code_bit);
  define(module, "multiply(tensor: QuantizedLike, constant: float) -> QuantizedTensor",
         "Multiplies the real values by a constant. A positive one changes only the scale.",
         multiply_tensor);
  define(module, "convert(tensor: QuantizedLike, dtype: DTypeLike) -> QuantizedTensor",
         "Converts between int8 and uint8, or another such pair, keeping the real values.",
         convert_tensor);
  define(module, "pack_codes(tensor: QuantizedLike) -> NDArray[numpy.uint8]",
         "Packs 4-bit codes two to a byte, and 2-bit codes four, the first in the lowest bits.",
         pack);
  define(module,
         "unpack_codes(packed: TensorLike, shape: Sequence[int], params: ParamsLike | None = None, "
         "**options: Unpack[ParamsOptions]) -> QuantizedTensor",
         "The inverse of `pack_codes`.", unpack);
}

}  // namespace zeropoint::python
