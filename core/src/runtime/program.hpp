#pragma once

// The *runtime* runs graphs. A *program* is the part of a graph that is wanted, checked, in order
// and with its constants. A *plan* fits a program to one engine and to its inputs' shapes: it is a
// list of *tasks*, one for each value that is computed. A *session* keeps a plan and its memory.

#include <optional>
#include <vector>
#include <zeropoint/session.hpp>

#include "graph/wiring.hpp"

namespace zeropoint::runtime {

struct Program {
  /// Throws, listing them all, if nodes that are needed cannot run.
  Program(Graph whole, const std::function<AnyTensor(std::size_t)>& constant,
          std::string_view until);

  /// The value of a key, or an error that says what keys are.
  std::size_t value_of(std::string_view key) const;
  std::string key_of(std::size_t value) const { return wiring.key_of(graph, value); }

  Graph graph;
  graph::Wiring wiring;
  /// Values, and nodes.
  std::vector<std::size_t> results;
  std::vector<std::size_t> order;
  /// One for each value.
  std::vector<std::optional<AnyTensor>> constants;
};

}  // namespace zeropoint::runtime
