#include <optional>
#include <string>

#include "workload.hpp"

namespace zeropoint::bench {
namespace {

struct Case {
  const char* name;
  Shape shape;
  std::optional<int> axis = {};
  const char* rule = "pytorch";
};

void quantize_values(benchmark::State& state, const Case& given) {
  Context context;
  const Tensor<float> data = gaussian(given.shape);
  const Rule& rule = like(given.rule);
  QuantizedTensor codes(calibrate(context, data, {.axis = given.axis}), given.shape);
  measure(state, context, "values", static_cast<double>(codes.size()),
          [&] { quantize(context, data.values, data.shape, codes.params(), codes.codes(), rule); });
}

void dequantize_codes(benchmark::State& state, const Case& given) {
  Context context;
  Tensor<float> data = gaussian(given.shape);
  const Rule& rule = like(given.rule);
  const QuantizedTensor codes =
      quantize(context, data, calibrate(context, data, {.axis = given.axis}));
  measure(state, context, "values", static_cast<double>(codes.size()), [&] {
    dequantize(context, codes.codes(), data.shape, codes.params(), data.values, rule);
  });
}

void min_max(benchmark::State& state, const Case& given) {
  Context context;
  const Tensor<float> data = gaussian(given.shape);
  Observer observer({.axis = given.axis});
  measure(state, context, "values", static_cast<double>(data.values.size()),
          [&] { observer.observe(context, data); });
}

void add(const std::string& name, void (*function)(benchmark::State&, const Case&),
         const Case& given) {
  const std::string full_name =
      name + "/" + given.name + "/" + std::to_string(element_count(given.shape));
  add_benchmark(full_name, function, given);
}

}  // namespace

void add_elementwise_benchmarks() {
  const Shape small = {256, 256};
  for (const Case& given : {Case{"per_tensor", small}, Case{"first_axis", small, 0},
                            Case{"last_axis", small, 1}, Case{"per_tensor", {4096, 4096}}}) {
    add("quantize", quantize_values, given);
    add("dequantize", dequantize_codes, given);
    add("min_max", min_max, given);
  }
  for (const char* rule : {"onnxruntime", "tflite"}) {
    add("quantize", quantize_values, {rule, small, std::nullopt, rule});
  }
}

}  // namespace zeropoint::bench
