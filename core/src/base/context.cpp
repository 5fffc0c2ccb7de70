#include <cstdlib>
#include <zeropoint/context.hpp>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "kernels/dispatch.hpp"

namespace zeropoint {
namespace {

constexpr int kMostThreads = kHasThreads ? 1024 : 1;

const kernels::Kernel& choose_kernel(std::string_view name) {
  if (name.empty()) {
    const char* forced = std::getenv("ZEROPOINT_KERNEL");
    name = forced != nullptr ? forced : "";
  }
  for (const kernels::Kernel* kernel : kernels::runnable_kernels()) {
    if (name.empty() || name == kernel->name) {
      return *kernel;
    }
  }
  fail("kernel \"", name, "\" is not available: this CPU runs ",
       join(kernels::runnable_kernels(),
            [](const kernels::Kernel* kernel) { return kernel->name; }));
}

}  // namespace

std::vector<std::string_view> available_kernels() {
  std::vector<std::string_view> names;
  for (const kernels::Kernel* kernel : kernels::runnable_kernels()) {
    names.emplace_back(kernel->name);
  }
  return names;
}

Context::Context(const ContextOptions& options) {
  if (options.threads < 1 || options.threads > kMostThreads) {
    fail("a thread count of ", options.threads, " is not valid: it must be from 1 to ",
         kMostThreads);
  }
  state_ = std::make_unique<State>(choose_kernel(options.kernel), options.threads);
}

Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

std::string_view Context::kernel() const { return state_->kernel.name; }

int Context::threads() const { return static_cast<int>(state_->pool.workers()); }

std::size_t Context::scratch_bytes() const {
  std::size_t bytes = state_->layer_input.size_bytes() + state_->layer_output.size_bytes() +
                      state_->handed.size_bytes();
  for (const Scratch& scratch : state_->scratch) {
    for (const AlignedBuffer* buffer :
         {&scratch.packed_input, &scratch.packed_weights, &scratch.places, &scratch.staged,
          &scratch.sums, &scratch.products, &scratch.group_table}) {
      bytes += buffer->size_bytes();
    }
  }
  return bytes;
}

}  // namespace zeropoint
