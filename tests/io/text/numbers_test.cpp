#include <cmath>
#include <limits>

#include "io/reading.hpp"

namespace zeropoint::testing {

TEST_CASE("text: numbers in every spelling") {
  check_reads("+1 -2 .5 5. 1e3 1E-2 −3 –4", {8}, {1, -2, 0.5, 5, 1000, 0.01, -3, -4});
  check_reads("0x7F -0x80 0Xff 0b101", {4}, {127, -128, 255, 5});
  check_reads("0x1.8p+1 -0x1p-2 0x1.8cccccp+0f", {3}, {3, -0.25, 0x1.8cccccp+0});
  check_reads("{0.5f, 1.F, 1e-1f, 7u, 8UL, 0xFFu}", {6}, {0.5, 1, 0.1, 7, 8, 255});
  check_reads("－０．５", {}, {-0.5});
  check_reads("1e-999", {}, {0});
}

TEST_CASE("text: infinities, NaN and negative zero") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  check_reads("inf -inf Infinity -∞", {4}, {infinity, -infinity, infinity, -infinity});
  check_reads(R"(["inf", "-inf"])", {2}, {infinity, -infinity});
  CHECK(std::isnan(read_tensor("NaN").tensor.values.at(0)));
  CHECK(std::isnan(read_tensor("nan,1\n2,3").tensor.values.at(0)));
  CHECK(std::signbit(read_tensor("-0").tensor.values.at(0)));
}

TEST_CASE("text: a number that a double cannot hold is refused") {
  check_reads("9007199254740992 -9223372036854775808", {2}, {0x1p53, -0x1p63});
  check_refuses("9007199254740993", "\"9007199254740993\" cannot be held exactly");
  check_refuses("0xFFFFFFFFFFFFFFFF", "cannot be held exactly");
  check_refuses("1e999", "\"1e999\" is too large");
}

TEST_CASE("text: what only resembles a number is refused") {
  for (const char* text : {"1.2.3", "1e", "--1", "+-1", "0x", "0x-1", "1f", "5%", "$5", "01/02",
                           "-", ".", "1_000", "infinite", "1\u00A0000"}) {
    check_refuses(text, "is not a number");
  }
}

TEST_CASE("text: columns count characters, not bytes") {
  check_refuses("∞, x", "line 1, column 4: \"x\"");
}

}  // namespace zeropoint::testing
