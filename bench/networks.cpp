// What bench/peers times beside the frameworks: convolutions and whole models.

#include <utility>
#include <zeropoint/model.hpp>
#include <zeropoint/zeropoint.hpp>

#include "peers/contender.hpp"

namespace {

using namespace zeropoint;

class Convolution : public Contender {
 public:
  Convolution(Layer layer, Shape shape, const std::uint8_t* input, std::uint8_t* output,
              bool is_channels_last)
      : layer_(std::move(layer)),
        shape_(is_channels_last ? Shape{shape[0], shape[2], shape[3], shape[1]} : shape),
        input_(input, element_count(shape)),
        output_(output, element_count(layer_.output_shape(shape))),
        is_channels_last_(is_channels_last) {}

  void run() override {
    is_channels_last_ ? layer_.run_channels_last(context_, input_, shape_, output_)
                      : layer_.run(context_, input_, shape_, output_);
  }

 private:
  Context context_;
  Layer layer_;
  Shape shape_;
  std::span<const std::uint8_t> input_;
  std::span<std::uint8_t> output_;
  bool is_channels_last_;
};

class WholeModel : public Contender {
 public:
  WholeModel(const char* model, const char* inputs, const SessionOptions& options)
      : session_(open_model_file(model).session(options)),
        inputs_(read_dump(open_model_file(inputs))) {}

  void run() override { session_.run(inputs_, result); }

  RunResult result;

 private:
  Session session_;
  std::vector<AnyTensor> inputs_;
};

}  // namespace

extern "C" {

/// Per channel, like fbgemm. Input and output have the scale 1 and the zero point 64.
Contender* make_convolution(std::size_t channels, std::size_t side, std::size_t filters,
                            std::size_t kernel, std::size_t stride, std::size_t groups,
                            const std::int8_t* weights, const double* scales, const float* bias,
                            const std::uint8_t* input, std::uint8_t* output,
                            std::size_t is_channels_last) {
  const Params activations({.zero_point = 64});
  const Shape shape = {filters, channels / groups, kernel, kernel};
  const std::size_t padding = kernel / 2;
  const Layer layer = conv2d(
      Context(),
      {.weight = {Params({.dtype = DType::int8, .scale = std::span(scales, filters), .axis = 0}),
                  shape, std::span(weights, element_count(shape))},
       .bias = {bias, bias + filters},
       .input = activations,
       .output = activations,
       .rule = like("fbgemm")},
      {.stride = {stride, stride},
       .padding = {padding, padding, padding, padding},
       .groups = groups});
  return new Convolution(layer, {1, channels, side, side}, input, output, is_channels_last != 0);
}

/// `inputs` is an .npz file.
Contender* make_session(const char* model, const char* inputs, const char* like,
                        std::size_t threads, std::size_t saturates, const char* kernel,
                        std::size_t is_profiled) {
  return new WholeModel(model, inputs,
                        {.like = like,
                         .saturate_pairs = saturates != 0,
                         .threads = static_cast<int>(threads),
                         .kernel = kernel,
                         .time_layers = is_profiled != 0});
}

/// Of the last run. `values` may be null, to ask only for their count.
std::size_t first_output(const Contender* model, double* values) {
  const AnyTensor& output = static_cast<const WholeModel*>(model)->result.outputs.at(0);
  for (std::size_t flat = 0; values != nullptr && flat < output.size(); ++flat) {
    values[flat] = output[flat];
  }
  return output.size();
}

/// The arena's bytes, and the most that are alive at once.
void arena_bytes(const Contender* model, double* bytes) {
  const RunProfile profile =
      static_cast<const WholeModel*>(model)->result.profile.value_or(RunProfile{});
  bytes[0] = profile.arena_bytes;
  bytes[1] = profile.live_bytes;
}

const char* kernel_name() {
  static const std::string name(Context().kernel());
  return name.c_str();
}
}
