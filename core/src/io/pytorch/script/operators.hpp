#pragma once

#include <string_view>

#include "io/pytorch/script/layer_log.hpp"
#include "io/pytorch/script/values.hpp"

namespace zeropoint::io::pytorch::script {

/// What PyTorch's operators do to what is known of a value. An operator that is not listed here
/// gives an unknown one.
class Operators {
 public:
  Operators(Heap& heap, TensorReader& tensors, LayerLog& log)
      : heap_(heap), tensors_(tensors), log_(log) {}

  /// `name` is as in the code: "ops.quantized.add", "torch.relu" or "float".
  Value apply(std::string_view name, const Arguments& arguments, const CallSite& site);

  /// A number, or the element of a saved tensor that has one alone.
  std::optional<double> scalar(const Value& value);
  /// The position of a saved tensor.
  std::optional<std::size_t> tensor_of(const Value& value) const;

 private:
  std::optional<Value> apply_to_constants(std::string_view name, const Arguments& arguments);
  Value apply_quantized(std::string_view op, const Arguments& arguments, const CallSite& site);
  Value apply_packed(std::string_view op, const Arguments& arguments, std::size_t packed);
  Value apply_to_codes(std::string_view op, const Arguments& arguments, const CallSite& site);
  Value quantize(const Arguments& arguments, const CallSite& site);
  void note_float_layer(std::string_view op, const Arguments& arguments);

  /// The codes of the first argument, or of its first item.
  Value first_operand(const Arguments& arguments) const;
  /// From a scale at this position, and the zero point after it.
  ActivationRecord output_at(const Arguments& arguments, std::size_t position);

  Heap& heap_;
  TensorReader& tensors_;
  LayerLog& log_;
};

}  // namespace zeropoint::io::pytorch::script
