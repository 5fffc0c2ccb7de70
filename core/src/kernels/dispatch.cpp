#include "kernels/dispatch.hpp"

#if defined(ZEROPOINT_X86_KERNELS)
#include <cpuid.h>
#elif defined(ZEROPOINT_ARM_KERNELS) && defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(ZEROPOINT_ARM_KERNELS) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace zeropoint::kernels {
namespace {

struct Candidate {
  const Kernel* kernel;
  bool runs;
};

#if defined(ZEROPOINT_X86_KERNELS)

#ifdef ZEROPOINT_EMULATE_X86
constexpr bool kEmulated = true;
#else
constexpr bool kEmulated = false;
#endif

// Older Clang has no name for this feature in __builtin_cpu_supports.
bool has_avx_vnni() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & (1U << 4)) != 0;
}

std::vector<Candidate> candidates() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  const bool avx512_vnni = avx512 && __builtin_cpu_supports("avx512vnni");
  return {
      {&kAvx512VnniKernel, avx2 && (kEmulated || avx512_vnni)},
      {&kAvxVnniKernel, avx2 && (kEmulated || has_avx_vnni())},
      {&kAvx512BwKernel, avx2 && (kEmulated || avx512)},
      {&kAvx2Kernel, avx2},
  };
}

#elif defined(ZEROPOINT_ARM_KERNELS)

bool has_dotprod() {
#if defined(__APPLE__)
  int present = 0;
  std::size_t size = sizeof(present);
  return sysctlbyname("hw.optional.arm.FEAT_DotProd", &present, &size, nullptr, 0) == 0 && present;
#elif defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

std::vector<Candidate> candidates() {
  return {{&kNeonDotprodKernel, has_dotprod()}, {&kNeonKernel, true}};
}

#elif defined(ZEROPOINT_WASM_KERNELS)

// An engine without SIMD128 refuses the whole module, so there is nothing to ask.
std::vector<Candidate> candidates() {
  const Kernel* const relaxed = relaxed_simd_kernel();
  return {{relaxed, relaxed != nullptr}, {&kSimd128Kernel, true}};
}

#else

std::vector<Candidate> candidates() { return {}; }

#endif

}  // namespace

#ifdef ZEROPOINT_WASM_KERNELS
// Linking zeropoint::relaxed_simd replaces this.
[[gnu::weak]] const Kernel* relaxed_simd_kernel() { return nullptr; }
#endif

const OperatorKernels* operator_kernels_of(const Kernel& kernel) {
  if (&kernel == &kScalarKernel) {
    return nullptr;
  }
#if defined(ZEROPOINT_X86_KERNELS)
  return kernel.elementwise == &kAvx2Elementwise ? &kAvx2Operators : &kAvx512Operators;
#elif defined(ZEROPOINT_ARM_KERNELS)
  return &kNeonOperators;
#elif defined(ZEROPOINT_WASM_KERNELS)
  return &kSimd128Operators;
#else
  return nullptr;
#endif
}

const std::vector<const Kernel*>& runnable_kernels() {
  static const std::vector<const Kernel*> kernels = [] {
    std::vector<const Kernel*> found;
    for (const Candidate& candidate : candidates()) {
      if (candidate.runs) {
        found.push_back(candidate.kernel);
      }
    }
    found.push_back(&kScalarKernel);
    return found;
  }();
  return kernels;
}

}  // namespace zeropoint::kernels
