#pragma once

// Python's QuantizedTensor, and how the calls on tensors get their parameters.

#include <optional>
#include <variant>
#include <zeropoint/calibration.hpp>
#include <zeropoint/quantized_tensor.hpp>

#include "from_python.hpp"

namespace zeropoint::python {

/// Unlike the core's tensor, its codes may lie in any array. They never move, so views stay good.
/// Copy and destroy it with the GIL.
class Quantized : public Params {
 public:
  /// The codes are left for the caller to write.
  Quantized(Params params, Shape shape, nb::handle out = {});
  explicit Quantized(QuantizedTensor tensor);

  const Params& params() const { return *this; }
  const Shape& shape() const { return shape_; }
  CodeSpan codes() const { return {data_, element_count(shape_), dtype()}; }
  nb::object view() const;

  /// For a copy of a model's codes, in which a change would be lost.
  void make_read_only() { is_read_only_ = true; }
  /// The codes, or an error if they are read-only.
  CodeSpan editable_codes() const;

  /// Throws if a view has written a code that a narrow dtype does not hold.
  QuantizedTensor copy() const { return {params(), shape_, codes()}; }

 private:
  Shape shape_;
  void* data_ = nullptr;
  nb::object owner_;
  bool is_read_only_ = false;
};

/// One of ours, or a quantized tensor of PyTorch's.
std::optional<Quantized> as_quantized(nb::handle value);
/// The same, or an error.
Quantized quantized_from(nb::handle value);

/// The caller's `params`, or else the options that describe some. Codes name their own dtype.
Params params_from(nb::handle params, Options& options, const Array* codes = nullptr);

QuantizedTensor tensor_of_codes(Params params, const Array& codes);

/// The parameters that are given, or else how to calibrate them. Half of each is refused.
std::variant<Params, CalibrationOptions> params_or_calibration(nb::handle params, Options& options);

/// What the caller saw elsewhere: plain numbers, or the codes of a quantized tensor.
Tensor<double> seen_from(nb::handle expected);

/// The data of a call, in the shape that its options give.
Array data_from(nb::handle values, Options& options);

}  // namespace zeropoint::python
