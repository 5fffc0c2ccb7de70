#include "runtime/network_accuracy.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace zeropoint {
using namespace runtime;

namespace {

void check_scores(const Shape& shape) {
  if (shape.size() != 2 || shape[1] == 0) {
    fail("the network's output has shape ", shape, ", but a classifier's is [batch, classes]");
  }
}

template <class Score>
std::vector<std::int32_t> greatest_in_rows(const Score* scores, const Shape& shape) {
  check_scores(shape);
  std::vector<std::int32_t> classes(shape[0]);
  for (std::int32_t& greatest : classes) {
    greatest = static_cast<std::int32_t>(std::max_element(scores, scores + shape[1]) - scores);
    scores += shape[1];
  }
  return classes;
}

}  // namespace

std::vector<std::int32_t> runtime::classes_of(const QuantizedTensor& scores) {
  return scores.codes().visit(
      [&](const auto* codes) { return greatest_in_rows(codes, scores.shape()); });
}

void runtime::check_labels(const LabelledInputs& data, const Shape& scores) {
  check_scores(scores);
  if (data.inputs.shape.size() < 2) {
    fail("the inputs have shape ", data.inputs.shape, ", but need a batch axis before their own");
  }
  if (data.labels.size() != scores[0]) {
    fail("got ", count_of(data.labels.size(), "label"), " for ", count_of(scores[0], "input"),
         ": give one for each");
  }
  if (data.labels.empty()) {
    fail("got no inputs: accuracy needs at least one");
  }
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    if (data.labels[i] < 0 || static_cast<std::size_t>(data.labels[i]) >= scores[1]) {
      fail("label ", data.labels[i], " at position ", i,
           " is not valid: the network's classes are 0 to ", scores[1] - 1);
    }
  }
}

Accuracy runtime::accuracy_of(std::span<const std::int32_t> predictions,
                              std::span<const std::int32_t> labels) {
  Accuracy accuracy{.total = labels.size()};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    accuracy.correct += predictions[i] == labels[i] ? 1 : 0;
  }
  return accuracy;
}

std::vector<std::int32_t> QuantizedNetwork::predict(Context& context,
                                                    const Tensor<float>& inputs) const {
  return classes_of(run(context, inputs));
}

Accuracy QuantizedNetwork::accuracy(Context& context, const LabelledInputs& data) const {
  const QuantizedTensor scores = run(context, data.inputs);
  check_labels(data, scores.shape());
  return accuracy_of(classes_of(scores), data.labels);
}

std::vector<std::int32_t> QuantizedNetwork::predict_float(const Tensor<float>& inputs) const {
  const Tensor<float> scores = run_float_layers(inputs);
  return greatest_in_rows(scores.values.data(), scores.shape);
}

Accuracy QuantizedNetwork::accuracy_float(const LabelledInputs& data) const {
  const Tensor<float> scores = run_float_layers(data.inputs);
  check_labels(data, scores.shape);
  return accuracy_of(greatest_in_rows(scores.values.data(), scores.shape), data.labels);
}

}  // namespace zeropoint
