#pragma once

// Learns what a task does by running it on made-up operands. That is exact under every engine, and
// needs nothing of the operator.

#include "model/export/chain_run.hpp"

namespace zeropoint::model::exports {

/// Whether its output is some of its first operand's elements, or padding.
bool only_moves_elements(const GraphNode& node);

/// The element at an index of the output is the input's at the sum of one offset for each axis. A
/// negative offset means padding.
struct Moves {
  std::vector<std::vector<std::int32_t>> offsets;
  /// Set if there is padding.
  std::optional<double> padding = {};
  bool is_identity = false;
};

/// Throws if the task does something else.
Moves probe_moves(Context& context, const ChainRun& chain, const runtime::Task& task);

/// Where one operand's elements go: each of its rows to a part of one of the output's.
struct RowPlaces {
  std::size_t length;
  std::size_t step;
  std::size_t first;
};

/// A function of one 8-bit code. An engine's vector loop and its tail may differ, so there may be
/// several tables, each for some runs of the operand's elements.
struct LookUp {
  /// 256 entries each, from the lowest code on.
  AnyTensor tables;
  std::vector<std::int32_t> run_ends = {};
  std::vector<std::int32_t> run_tables = {};
  bool is_identity = false;
};

LookUp probe_tables(Context& context, const ChainRun& chain, const runtime::Task& task,
                    std::size_t operand, RowPlaces places);

}  // namespace zeropoint::model::exports
