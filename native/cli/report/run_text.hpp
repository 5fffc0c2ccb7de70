#pragma once

// Graphs, their results and comparisons with dumps, for people.

#include <string>
#include <zeropoint/session.hpp>

namespace zeropoint::cli {

std::string format_graph(const Graph& graph);
std::string format_output(const AnyTensor& output);
std::string format_profile(const RunProfile& profile);
std::string format_comparison(const DumpComparison& comparison);

}  // namespace zeropoint::cli
