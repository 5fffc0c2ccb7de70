// Quantizes a Linear layer, runs it in integers, and prints how its first output came about.

#include <iostream>
#include <zeropoint/zeropoint.hpp>

int main() try {
  using namespace zeropoint;
  const Tensor<float> input = {{1, 3}, {0.5F, -1, 2}};
  const Tensor<float> weight = {{2, 3}, {0.1F, 0.2F, 0.3F, -1, 0.5F, 0.25F}};

  Context context;
  const Params input_params = calibrate(context, input);
  const Params weight_params =
      calibrate(context, weight, {.dtype = DType::int8, .axis = 0, .symmetric = true});
  const Layer layer = linear(context, {.weight = quantize(context, weight, weight_params),
                                       .bias = {0.1F, 0},
                                       .input = input_params,
                                       .output = Params({.scale = 0.01, .zero_point = 128}),
                                       .rule = like("qnnpack")});

  const QuantizedTensor codes = quantize(context, input, input_params);
  const QuantizedTensor output = layer.run(context, codes);
  std::cout << "codes: " << output.code(0) << ' ' << output.code(1) << '\n';
  for (const Step& step : explain_layer(layer, codes, 0).steps) {
    std::cout << step.title << ": " << step.worked << " = " << step.result.text << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
