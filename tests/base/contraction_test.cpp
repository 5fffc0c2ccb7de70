#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

TEST_CASE("the compiler does not fuse a multiply and an add") {
  // The square is 1 + 2^−11 + 2^−24, whose last bit only a fused operation would keep.
  const volatile float factor = 1 + 0x1p-12F;
  const volatile float addend = -(1 + 0x1p-11F);
  CHECK_EQ(factor * factor + addend, 0.0F);
}

}  // namespace
}  // namespace zeropoint::test
