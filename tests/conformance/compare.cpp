#include <cstdio>
#include <exception>

#include "conformance/suite.hpp"

// Checks recorded suites on every kernel, and prints a Markdown row for each rule.

namespace {

using namespace zeropoint::conformance;

bool report(const SuiteResult& suite) {
  std::printf("\n%s: %s on %s\n\n| Rule | Cases | Values | Mismatches |\n|---|---|---|---|\n",
              suite.name.c_str(), suite.framework.c_str(), suite.cpu.c_str());
  bool all_match = !suite.tallies.empty();
  for (const Tally& tally : suite.tallies) {
    std::printf("| %s | %zu | %zu | %zu", tally.rule.c_str(), tally.cases, tally.compared,
                tally.mismatches);
    if (tally.worst_error_ratio > 0) {
      std::printf(" (error at most %.4f of the framework's)", tally.worst_error_ratio);
    }
    if (tally.mismatches > 0) {
      std::printf(" (%s)", tally.first_mismatch.c_str());
      all_match = false;
    }
    std::printf(" |\n");
  }
  std::fflush(stdout);
  return all_match;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) {
    std::fprintf(stderr, "usage: zeropoint_compare SUITE.json...\n");
    return 2;
  }
  std::vector<zeropoint::Context> contexts = context_per_kernel();
  bool all_match = true;
  for (int i = 1; i < argc; ++i) {
    all_match = report(check_suite(argv[i], contexts)) && all_match;
  }
  return all_match ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "zeropoint_compare: %s\n", error.what());
  return 2;
}
