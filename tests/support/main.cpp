#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <filesystem>

// Only this file knows where the checkout is, so a compiler cache serves the rest to any checkout.
int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  std::filesystem::current_path(ZEROPOINT_FIXTURES);
  return doctest::Context(count, words).run();
}
