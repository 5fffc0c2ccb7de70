#pragma once

// A *graph* is *nodes*, each one operator, joined by *values*, which they name. Its *wiring* is
// those names resolved to positions: which node produces each value, and which values it takes.

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/graph.hpp>

namespace zeropoint {

/// The framework of a graph that PT2E has quantized.
inline constexpr std::string_view decomposed_framework = "pytorch-decomposed";

}  // namespace zeropoint

namespace zeropoint::graph {

class Wiring {
 public:
  /// Throws for a name that no value has, and for a value with two sources.
  explicit Wiring(const Graph& graph);

  /// The nodes that these values depend on, each after those that feed it, and otherwise in the
  /// file's order. Throws for a cycle, and for a value that nothing produces.
  std::vector<std::size_t> order_for(const Graph& graph,
                                     const std::vector<std::size_t>& wanted) const;

  /// The value of a key; see Recording.
  std::optional<std::size_t> find(std::string_view key) const;
  /// The key that a dump gives a value.
  std::string key_of(const Graph& graph, std::size_t value) const;

  struct Edges {
    std::vector<std::optional<std::size_t>> inputs;
    std::vector<std::size_t> outputs;
  };

  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
  /// One for each node.
  std::vector<Edges> edges;
  /// One for each value.
  std::vector<std::optional<std::size_t>> producers;

 private:
  std::map<std::string, std::size_t, std::less<>> keys_;
};

}  // namespace zeropoint::graph
