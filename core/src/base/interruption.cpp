#include <utility>
#include <zeropoint/interruption.hpp>

namespace zeropoint {
namespace {

thread_local Interruption* newest_interruption = nullptr;

}  // namespace

Interruption::Interruption(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(newest_interruption, this)) {}

Interruption::~Interruption() { newest_interruption = outer_; }

void Interruption::poll() {
  if (newest_interruption != nullptr) {
    newest_interruption->check_();
  }
}

}  // namespace zeropoint
