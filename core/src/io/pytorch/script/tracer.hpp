#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/graph_builder.hpp"
#include "io/pytorch/script/operators.hpp"

namespace zeropoint::io::pytorch::script {

/// Builds the graph as the walk meets calls. A value that it cannot follow, such as one that
/// depends on a condition, has no edge, and a node that takes it cannot run.
class Tracer {
 public:
  Tracer(Heap& values, Operators& known, const Modules& saved, Contents& read)
      : heap(values),
        operators(known),
        modules(saved),
        contents(read),
        description(read.description) {}

  Value input(std::string_view name);
  /// `result` is what is known of the call's result so far, and is returned with its edge.
  Value call(std::string_view name, const Arguments& arguments, const CallSite& site,
             std::optional<std::size_t> layer, Value result);
  /// Heap::item, which also knows the parts of a tensor and the lengths in a shape.
  Value item(const Value& list, std::optional<double> index);
  void finish(const Value& result);

  /// `problem` says why the walk did not finish, if it did not.
  GraphBuilder graph(const std::string& problem) &&;

  // What follows is for the operators' imports.

  /// The edge of a computed or a saved tensor. Throws for anything else.
  Edge tensor(const Value& value);
  /// The same, or a number, as this dtype.
  Edge operand(const Value& value, const std::string& dtype);
  /// A list of sizes, some of which may be computed.
  Edge sizes(const Value& list);

  /// Stands for a list that is known only as its items are asked for.
  struct Sequence {
    enum class Kind : std::uint8_t { shape, outputs, slices };
    Kind kind;
    /// The outputs of a node, or else the one tensor that the items come from.
    std::vector<Edge> edges;
    double axis = 0;
    /// Of each slice.
    double length = 0;
  };
  Edge add_sequence(Sequence sequence);

  /// Notes that a tensor may lie in the memory of another.
  void share_memory(Edge view, Edge base);

  Heap& heap;
  Operators& operators;
  const Modules& modules;
  Contents& contents;
  const ModelDescription& description;
  GraphBuilder built;

 private:
  Edge latest(Edge edge) const;
  Edge memory_of(Edge edge) const;
  void change_in_place(const Value& target, Edge result);
  Edge refuse(std::string_view name, const Arguments& arguments, std::string obstacle);

  std::map<Edge, Sequence> sequences_;
  /// What an operator that works in place has made of a tensor.
  std::map<Edge, Edge> successors_;
  std::map<Edge, Edge> bases_;
  /// For memory that was changed in place, the result of the last change. Older views are stale.
  std::map<Edge, Edge> last_changes_;
};

/// Adds the nodes of a call of "torch.relu", "ops.quantized.add" or the like, and returns its
/// result. Throws the reason why it cannot run, if there is one.
Edge import_call(std::string_view name, const Arguments& arguments, Tracer& tracer);

}  // namespace zeropoint::io::pytorch::script
