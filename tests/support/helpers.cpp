#include "support/helpers.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#ifndef __EMSCRIPTEN__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace zeropoint::test {

void for_each_kernel(const std::function<void(Context&)>& body, int threads) {
  for (const std::string_view name : available_kernels()) {
    const std::string kernel(name);
    CAPTURE(kernel);
    Context context({.kernel = kernel, .threads = threads});
    body(context);
  }
}

std::string error_of(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

const Step& step_of(const Steps& steps, std::string_view id) {
  const auto found =
      std::find_if(steps.begin(), steps.end(), [&](const Step& step) { return step.id == id; });
  if (found == steps.end()) {
    throw std::logic_error("no step is called " + std::string(id));
  }
  return *found;
}

std::vector<std::string> ids_of(const Steps& steps) {
  std::vector<std::string> ids(steps.size());
  std::transform(steps.begin(), steps.end(), ids.begin(), [](const Step& step) { return step.id; });
  return ids;
}

Codes codes_of(ConstCodeSpan codes) {
  return codes.visit([&](const auto* first) { return Codes(first, first + codes.size()); });
}

std::vector<std::uint32_t> bits_with_one_nan(Floats values) {
  std::replace_if(values.begin(), values.end(), [](float value) { return std::isnan(value); }, NAN);
  return bits_of(values);
}

std::vector<std::uint32_t> bits_of(std::span<const float> values) {
  std::vector<std::uint32_t> bits(values.size());
  if (!values.empty()) {
    std::memcpy(bits.data(), values.data(), values.size_bytes());
  }
  return bits;
}

std::int32_t Random::between(std::int32_t min, std::int32_t max) {
  const std::int64_t count = std::int64_t{max} - min + 1;
  return static_cast<std::int32_t>(min + static_cast<std::int64_t>(engine_()) % count);
}

float Random::uniform(float min, float max) {
  return min + (max - min) * static_cast<float>(engine_() >> 8) * 0x1p-24F;
}

float Random::gaussian() {
  const float radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
  return radius * std::cos(uniform(0, 6.2831853F));
}

float Random::any_float() {
  const auto bits = static_cast<std::uint32_t>(engine_());
  float value = 0;
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}

Codes Random::codes(DType dtype, std::size_t count) {
  const Range range = range_of(dtype);
  Codes codes(count);
  for (std::int32_t& code : codes) {
    const std::size_t kind = below(8);
    code = kind == 0 ? range.min : (kind == 1 ? range.max : between(range.min, range.max));
  }
  return codes;
}

#ifdef __EMSCRIPTEN__

GuardedBytes::GuardedBytes(std::size_t size, bool /*guard_front*/)
    : block_(new std::byte[size]), block_size_(size), data_(block_) {}

GuardedBytes::~GuardedBytes() { delete[] block_; }

#else

GuardedBytes::GuardedBytes(std::size_t size, bool guard_front) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = (size + page - 1) / page * page;
  block_size_ = usable + 2 * page;
  void* const block = mmap(nullptr, block_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  block_ = static_cast<std::byte*>(block);
  if (block == MAP_FAILED ||
      (usable > 0 && mprotect(block_ + page, usable, PROT_READ | PROT_WRITE) != 0)) {
    throw std::bad_alloc();
  }
  data_ = block_ + page + (guard_front ? 0 : usable - size);
}

GuardedBytes::~GuardedBytes() { munmap(block_, block_size_); }

#endif

GuardedCodes::GuardedCodes(DType dtype, const Codes& codes, bool guard_front)
    : bytes_(CodeSpan(nullptr, codes.size(), dtype).size_bytes(), guard_front),
      span_(bytes_.data(), codes.size(), dtype) {
  span_.visit([&]<class T>(T* target) {
    std::transform(codes.begin(), codes.end(), target,
                   [](std::int32_t code) { return static_cast<T>(code); });
  });
}

}  // namespace zeropoint::test
