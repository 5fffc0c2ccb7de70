// Matrix products, and requantizing their sums.

#include "long_calls.hpp"
#include "quantized.hpp"
#include "to_python.hpp"

namespace zeropoint::python {
namespace {

ConstCodeSpan byte_codes(const Array& array) {
  const std::optional<ConstCodeSpan> codes = array.codes();
  if (!codes || bits_of(codes->storage()) != 8) {
    throw Error("the codes must be an array of int8 or of uint8, whose dtype says which they are");
  }
  return *codes;
}

/// Reads a table whose `shape` is that of the data, unless it is given.
template <class Struct>
Struct options_for(Array& data, const nb::kwargs& keywords) {
  data.reshape(keywords.get("shape", nb::none()));
  keywords["shape"] = to_python(data.shape());
  return Options(keywords).only<Struct>();
}

PackedWeights pack_weights(nb::handle codes, const nb::kwargs& keywords) {
  Array data(codes);
  const auto options = options_for<PackOptions>(data, keywords);
  return without_gil(
      [&](Context& context) { return PackedWeights(context, byte_codes(data), options); });
}

nb::object multiply_packed(nb::handle codes, const PackedWeights& weights,
                           const nb::kwargs& keywords) {
  Array data(codes);
  const nb::object out = keywords.attr("pop")("out", nb::none());
  const auto options = options_for<InputOptions>(data, keywords);
  // The core has the message for a shape that is no matrix.
  const Shape shape = {options.shape.size() == 2 ? options.shape[0] : 0, weights.columns()};
  const Output sums(out, shape, nb::dtype<std::int32_t>());
  const std::span<std::int32_t> span = sums.span<std::int32_t>(element_count(shape));
  check_apart(data.bytes(), std::as_bytes(span));
  without_gil([&](Context& context) { matmul(context, byte_codes(data), options, weights, span); });
  return sums.array<std::int32_t>(shape);
}

struct Factors {
  Factors(nb::handle first, nb::handle second)
      : a(quantized_from(first).copy()), b(quantized_from(second).copy()) {}

  QuantizedTensor a;
  QuantizedTensor b;
};

nb::object multiply_matrices(nb::handle a, nb::handle b, const nb::kwargs& keywords) {
  if (nb::isinstance<PackedWeights>(b)) {
    return multiply_packed(a, nb::cast<const PackedWeights&>(b), keywords);
  }
  const Factors both(a, b);
  const auto options = Options(keywords).only<MatmulOptions>();
  return to_python(
      without_gil([&](Context& context) { return matmul(context, both.a, both.b, options); }));
}

nb::object explain_product(nb::handle a, nb::handle b, nb::handle index,
                           const nb::kwargs& keywords) {
  const Factors both(a, b);
  Index at = {0, 0};
  if (both.a.shape().size() == 2 && both.b.shape().size() == 2) {
    const Shape shape = {both.a.shape()[0], both.b.shape()[1]};
    at = unflatten_index(shape, position_from(index, shape));
  }
  return to_python(
      explain_matmul(both.a, both.b, at[0], at[1], Options(keywords).only<MatmulOptions>()));
}

nb::object diagnose_product(nb::handle a, nb::handle b, nb::handle expected) {
  const Factors both(a, b);
  const Tensor<double> seen = seen_from(expected);
  return to_python(without_gil(
      [&](Context& context) { return diagnose_matmul(context, both.a, both.b, seen); }));
}

struct Rescaled {
  Rescaled(nb::handle accumulators, Options given)
      : sums(data_from(accumulators, given).int32s()), options(given.only<RequantizeOptions>()) {}

  Tensor<std::int32_t> sums;
  RequantizeOptions options;
};

nb::object requantize_sums(nb::handle accumulators, const nb::kwargs& keywords) {
  const Rescaled given(accumulators, Options(keywords));
  return to_python(without_gil(
      [&](Context& context) { return requantize(context, given.sums, given.options); }));
}

nb::object explain_sum(nb::handle accumulators, nb::handle index, const nb::kwargs& keywords) {
  const Rescaled given(accumulators, Options(keywords));
  return to_python(
      explain_requantize(given.sums, given.options, position_from(index, given.sums.shape)));
}

nb::object diagnose_sums(nb::handle accumulators, nb::handle expected, const nb::kwargs& keywords) {
  const Rescaled given(accumulators, Options(keywords));
  const Tensor<double> seen = seen_from(expected);
  return to_python(without_gil([&](Context& context) {
    return diagnose_requantize(context, given.sums, given.options, seen);
  }));
}

}  // namespace

void define_products(nb::module_& module) {
  nb::class_<PackedWeights>(module, "PackedWeights", "Weights, rearranged once for `matmul`.")
      .def_prop_ro("depth", &PackedWeights::depth, "K")
      .def_prop_ro("columns", &PackedWeights::columns, "N");
  define(module, "pack_weights(codes: TensorLike, **options: Unpack[PackOptions]) -> PackedWeights",
         "Packs a matrix of int8 or uint8 codes.", pack_weights);
  define(module,
         "matmul(a: QuantizedLike | TensorLike, b: QuantizedLike | PackedWeights, "
         "**options: Unpack[ProductOptions]) -> NDArray[numpy.int32]",
         "The exact M x N sums of (a - za)(b - zb), for two quantized tensors, or for bare codes "
         "and packed weights. `b` may have a zero point for each column.",
         multiply_matrices);
  define(module,
         "explain_matmul(a: QuantizedLike, b: QuantizedLike, index: Index, "
         "**options: Unpack[MatmulOptions]) -> Trace",
         "The sum behind one element of the product.", explain_product);
  define(module,
         "diagnose_matmul(a: QuantizedLike, b: QuantizedLike, expected: TensorLike) -> Diagnosis",
         "Are the sums in `expected` exact, or did pairs saturate?", diagnose_product);
  define(module,
         "requantize(accumulators: TensorLike, **options: Unpack[SumsOptions]) -> QuantizedTensor",
         "Turns int32 accumulators into output codes.", requantize_sums);
  define(module,
         "explain_requantize(accumulators: TensorLike, index: Index, "
         "**options: Unpack[SumsOptions]) -> Steps",
         "One accumulator's way to its code.", explain_sum);
  define(module,
         "diagnose_requantize(accumulators: TensorLike, expected: QuantizedLike | TensorLike, "
         "**options: Unpack[SumsOptions]) -> Diagnosis",
         "Which rule rescaled the accumulators to the codes in `expected`?", diagnose_sums);
}

}  // namespace zeropoint::python
