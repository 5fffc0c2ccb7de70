#include "options/any_tensors.hpp"

#include <zeropoint/model.hpp>

#include "io/values.hpp"

namespace zeropoint::cli {

std::vector<AnyTensor> read_any_tensors(Arguments& arguments, std::string_view name,
                                        const std::string& word, std::string_view dtype) {
  if (word.ends_with(".npz") || word.ends_with(".safetensors") || word.ends_with(".pt")) {
    return naming(word, [&] { return read_dump(open_model_file(word)); });
  }
  const bool is_signed = dtype == "int8" || dtype == "int16";
  ParsedTensor parsed = arguments.parse(
      name, word, {.dtype = is_signed ? std::optional(parse_dtype(dtype)) : std::nullopt});
  AnyTensor tensor{parsed.tensor.shape};
  // The printout of a quantized tensor shows real values.
  if (parsed.is_float || parsed.params) {
    tensor.elements = to_float32(parsed.tensor).values;
  } else if (parsed.dtype && parsed.dtype != DType::uint16) {
    const QuantizedTensor codes = naming(
        name, [&] { return QuantizedTensor(Params({.dtype = *parsed.dtype}), parsed.tensor); });
    codes.codes().visit([&]<class Code>(const Code* first) {
      if constexpr (!std::is_same_v<Code, std::uint16_t>) {
        tensor.elements = std::vector<Code>(first, first + codes.size());
      }
    });
  } else {
    tensor.elements = std::move(parsed.tensor.values);
  }
  return {std::move(tensor)};
}

std::string_view dtype_at(const Graph& graph, const std::vector<std::string>& names,
                          std::size_t position) {
  for (const GraphValue& value : graph.values) {
    if (position < names.size() && value.name == names[position]) {
      return value.dtype;
    }
  }
  return {};
}

std::vector<AnyTensor> read_model_inputs(Arguments& arguments, std::string_view name,
                                         const Graph& graph) {
  std::vector<AnyTensor> inputs;
  for (const std::string& word : arguments.words(name)) {
    for (AnyTensor& tensor :
         read_any_tensors(arguments, name, word, dtype_at(graph, graph.inputs, inputs.size()))) {
      inputs.push_back(std::move(tensor));
    }
  }
  return inputs;
}

}  // namespace zeropoint::cli
