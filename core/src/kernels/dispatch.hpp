#pragma once

#include <vector>

#include "kernels/kernel.hpp"

namespace zeropoint::kernels {

/// The kernels of this build that this CPU can run, fastest first.
const std::vector<const Kernel*>& runnable_kernels();

// Each is defined in its instruction set's folder, and only in builds for that architecture.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): their definitions are constant
extern const Kernel kScalarKernel;
extern const Kernel kAvx2Kernel;
extern const Kernel kAvxVnniKernel;
extern const Kernel kAvx512BwKernel;
extern const Kernel kAvx512VnniKernel;
extern const Kernel kNeonKernel;
extern const Kernel kNeonDotprodKernel;
extern const Kernel kSimd128Kernel;

/// Null where this engine's relaxed SIMD is not what the kernel needs, or it is not linked in.
const Kernel* relaxed_simd_kernel();

// Shared by the kernels that differ only in their dot product.
extern const ElementwiseKernels kAvx2Elementwise;
extern const ElementwiseKernels kAvx512Elementwise;
extern const ElementwiseKernels kNeonElementwise;
extern const ElementwiseKernels kSimd128Elementwise;
extern const GemmMethod kSimd128Widening;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace zeropoint::kernels
