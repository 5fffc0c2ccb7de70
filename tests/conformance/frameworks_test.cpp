#include <filesystem>

#include "conformance/suite.hpp"
#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

TEST_CASE("every kernel reproduces what the real frameworks recorded") {
  std::vector<Context> contexts = conformance::context_per_kernel();
  std::size_t suites = 0;
  for (const auto& entry : std::filesystem::directory_iterator("arithmetic")) {
    const conformance::SuiteResult suite =
        conformance::check_suite(entry.path().string(), contexts);
    CHECK_FALSE(suite.tallies.empty());
    for (const conformance::Tally& tally : suite.tallies) {
      INFO(suite.name, ": ", tally.rule, ": ", tally.first_mismatch);
      CHECK_GT(tally.compared, 0);
      CHECK_EQ(tally.mismatches, 0);
    }
    ++suites;
  }
  CHECK_GE(suites, 14);
}

}  // namespace
}  // namespace zeropoint::test
