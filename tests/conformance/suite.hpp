#pragma once

#include <cstddef>
#include <string>
#include <vector>
#include <zeropoint/zeropoint.hpp>

// Compares zeropoint with a suite that tests/frameworks recorded from a real framework.

namespace zeropoint::conformance {

struct Tally {
  std::string rule;
  std::size_t cases = 0;
  std::size_t compared = 0;
  std::size_t mismatches = 0;
  std::string first_mismatch = {};
  /// For the histogram search: the greatest ratio of our squared error to the framework's.
  double worst_error_ratio = 0;
};

struct SuiteResult {
  std::string name;
  std::string framework;
  std::string cpu;
  std::vector<Tally> tallies;
};

/// Runs every case on each of the contexts.
SuiteResult check_suite(const std::string& path, std::span<Context> contexts);

/// One context for each kernel that this CPU runs.
std::vector<Context> context_per_kernel();

}  // namespace zeropoint::conformance
