#pragma once

// In ONNX's *QDQ* form every operator works on floats, between a DequantizeLinear for each operand
// of codes and a QuantizeLinear for its result. This folder writes a graph in that form, and
// quantizes a float graph for it.

#include <map>

#include "io/onnx/model_writer.hpp"
#include "model/export/chain_run.hpp"
#include "model/export/names.hpp"

namespace zeropoint::model::qdq {

using Attributes = io::onnx::NewNode::Attributes;

/// Keeps track of what the file calls each value of a graph.
class Builder {
 public:
  Builder(const exports::ChainRun& run, bool keeps_biases_real);

  /// Starts on a task. With `moves_channels`, its images have their channels last, and are
  /// transposed for ONNX's operators, which take them first.
  void begin(const runtime::Task& task, bool moves_channels);

  /// An operand of the task as floats, or as it is if it has no scale.
  std::string real(std::size_t operand);
  /// The same for a constant, with its axes in another order.
  std::string real(const AnyTensor& constant);
  /// Operand 0 of a layer with this weight.
  std::string layer_input(const AnyTensor& weight);
  /// Operand 2, or nothing.
  std::string bias(const AnyTensor& weight);

  /// These two give the name of what they add.
  std::string constant(AnyTensor tensor);
  std::string add(const std::string& op, std::vector<std::string> inputs,
                  Attributes attributes = {});

  std::string number(float value) { return constant({{}, std::vector{value}}); }
  std::string integers(const ops::Integers& list) { return constant({{list.size()}, list}); }

  /// Quantizes and dequantizes as `operand` is, so that the nodes on both sides can be fused.
  std::string keep_params(const std::string& input, const ops::Operand& operand);

  /// Gives the last node the layer's own name.
  void mark_main();

  /// Ends the task with this as its real result.
  void end(const std::string& result);

  /// The name of a value in its own order of axes, which the graph's outputs need.
  std::string stored(std::size_t value, bool is_moved = false);

  const exports::ChainRun& chain;
  io::onnx::NewModel model;

 private:
  std::string tensor_name(const std::string& wanted);
  std::string convert(const char* op, const std::string& input, const Params& params);
  std::size_t value_of(std::size_t operand) const;

  bool keeps_biases_real_;
  exports::UniqueNames tensor_names_{'#'};
  exports::UniqueNames node_names_{'#'};
  /// What each value is to be called, and each layer.
  std::vector<std::string> own_names_;
  std::vector<std::string> layer_names_;
  /// By value, and by whether its channels were moved.
  std::map<std::pair<std::size_t, bool>, std::string> stored_;
  std::map<std::pair<std::size_t, bool>, std::string> real_;
  const runtime::Task* task_ = nullptr;
  bool moves_channels_ = false;
  bool has_main_ = false;
  std::string stem_ = "graph";
};

/// Adds one task's nodes, or throws the reason why it has none.
void add_task(Context& context, Builder& builder, const runtime::Task& task);

/// An operator that only moves elements, as slices, a transposition and padding.
std::string add_moves(Context& context, Builder& builder, const runtime::Task& task);

/// Gives a tensor of shape `from` the shape `to`, for any length of a first axis that both have.
std::string add_reshape(Builder& builder, const std::string& input, const Shape& from,
                        const Shape& to);

/// The whole file. An axis that the model leaves free stays so if the nodes do not depend on it.
std::string write_qdq(Context& context, const exports::ChainRun& chain,
                      const SessionOptions& options, bool keeps_biases_real,
                      std::vector<std::string>& notes, bool frees_axes = true);

}  // namespace zeropoint::model::qdq
