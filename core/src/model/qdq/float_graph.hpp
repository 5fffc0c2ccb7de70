#pragma once

#include <map>
#include <set>
#include <zeropoint/model_quantize.hpp>

#include "runtime/program.hpp"

namespace zeropoint::model::qdq {

/// A graph with its constants, which can be changed together.
struct EditableGraph {
  /// The nodes that the program runs, in that order.
  explicit EditableGraph(const runtime::Program& program);

  std::shared_ptr<const runtime::Program> program() const;

  GraphValue& value(const std::string& name) { return graph.values[positions_.at(name)]; }
  const GraphValue& value(const std::string& name) const {
    return graph.values[positions_.at(name)];
  }
  /// Null unless the value is a constant.
  const AnyTensor* constant(const std::string& name) const;

  /// These two return the name, which is `stem` or else numbered.
  std::string add_value(const std::string& stem, std::string dtype);
  std::string add_constant(const std::string& stem, AnyTensor tensor);

  Graph graph;

 private:
  std::vector<std::shared_ptr<const AnyTensor>> tensors_;
  std::map<std::string, std::size_t> positions_;
};

/// Whether it is a Linear, a convolution or a matrix product whose weight is a constant of floats.
bool has_float_weight(const EditableGraph& model, const GraphNode& node);

/// Folds each batch norm that follows such a layer into it, and returns their number.
std::size_t fold_batch_norms(EditableGraph& model);

/// Makes each ReLU that follows such a layer, or a sum, a part of it.
void fuse_activations(EditableGraph& model);

/// The parameters that calibration chose, by the name of a value.
using Grids = std::map<std::string, Params>;

/// Quantizes these layers with weights. With `spreads`, the operators that follow stay on codes
/// for as long as all of their operands are.
EditableGraph with_quantized_layers(Context& context, EditableGraph model,
                                    const std::set<std::string>& layers, const Grids& grids,
                                    bool reduce_range, bool spreads);

}  // namespace zeropoint::model::qdq
