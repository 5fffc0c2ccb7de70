#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "conformance/case_reader.hpp"

namespace zeropoint::conformance {
namespace {

Tally& tally_for(SuiteResult& result, const std::string& rule) {
  const auto found = std::find_if(result.tallies.begin(), result.tallies.end(),
                                  [&](const Tally& tally) { return tally.rule == rule; });
  return found != result.tallies.end() ? *found : result.tallies.emplace_back(Tally{rule});
}

void run_case(const Json& test, Check check) {
  const auto op = test.at("op").get<std::string>();
  try {
    if (!check_tensor_case(op, test, check) && !check_layer_case(op, test, check)) {
      check.mismatch("unknown operation " + op);
    }
  } catch (const Error& error) {
    check.mismatch(std::string("refused: ") + error.what());
  }
}

}  // namespace

std::vector<Context> context_per_kernel() {
  std::vector<Context> contexts;
  for (const std::string_view kernel : available_kernels()) {
    contexts.emplace_back(ContextOptions{.kernel = std::string(kernel)});
  }
  return contexts;
}

// A live suite is hundreds of megabytes, so it is read as it was written: a line to a case.
SuiteResult check_suite(const std::string& path, std::span<Context> contexts) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) {
    throw std::runtime_error("cannot read " + path);
  }
  const Json header = Json::parse(line + "]}");
  SuiteResult result{header.at("suite"), header.at("framework"), header.at("cpu"), {}};
  while (std::getline(file, line) && line.starts_with('{')) {
    const Json test = Json::parse(line.ends_with(',') ? line.substr(0, line.size() - 1) : line);
    Tally& tally = tally_for(result, test.at("rule"));
    // A value counts once, however many kernels compute it.
    const std::size_t compared_before = tally.compared;
    for (Context& context : contexts) {
      tally.compared = compared_before;
      run_case(test, Check(context, tally));
    }
    ++tally.cases;
  }
  return result;
}

}  // namespace zeropoint::conformance
