#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/graph_builder.hpp"

// The sanitizers have allocators of their own, which this would replace.
#ifndef ZEROPOINT_SANITIZED

namespace {

std::atomic<std::size_t> allocations = 0;

void* counted(void* memory) {
  ++allocations;
  return memory != nullptr ? memory : throw std::bad_alloc();
}

}  // namespace

void* operator new(std::size_t bytes) {
  return counted(std::malloc(std::max<std::size_t>(bytes, 1)));
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return counted(std::aligned_alloc(unit, (bytes / unit + 1) * unit));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

#endif

namespace zeropoint::test {
namespace {

#ifndef ZEROPOINT_SANITIZED

TEST_CASE("a warm run into an earlier result allocates nothing") {
  // The scalar kernel runs each operator's formula, which may allocate.
  if (available_kernels().size() == 1) {
    return;
  }
  Random random(31);
  for (const char* engine : {"tflite", "litert", "onnxruntime", "fbgemm", "qnnpack"}) {
    CAPTURE(engine);
    const GraphBuilder graph = image_network(random, "uint8", 16, 9);
    Session session = graph.session({.like = engine});
    RunResult result;
    const std::size_t at_first = allocations;
    session.run(graph.inputs, result);
    const std::size_t when_warm = allocations;
    session.run(graph.inputs, result);
    const std::size_t at_last = allocations;
    CHECK_GT(when_warm, at_first);
    CHECK_EQ(at_last, when_warm);
  }
}

#endif

TEST_CASE("a profile has each layer in its turn, and an arena near what is alive at once") {
  Random random(32);
  const GraphBuilder graph = image_network(random, "uint8", 16, 20);
  CHECK_FALSE(graph.session({}).run(graph.inputs).profile);
  const RunProfile profile =
      graph.session({.time_layers = true}).run(graph.inputs).profile.value_or(RunProfile{});
  REQUIRE_EQ(profile.layers.size(), 21);
  CHECK_EQ(profile.layers.front().op, "conv2d");
  CHECK_EQ(profile.layers.back().op, "linear");
  CHECK_EQ(profile.kernel, Context().kernel());
  CHECK_GE(profile.arena_bytes, profile.live_bytes);
  CHECK_LE(profile.arena_bytes, 1.2 * profile.live_bytes);
}

}  // namespace
}  // namespace zeropoint::test
