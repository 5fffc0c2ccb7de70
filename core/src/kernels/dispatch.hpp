#pragma once

#include <vector>

#include "kernels/kernel.hpp"
#include "kernels/operator_kernels.hpp"

namespace zeropoint::kernels {

/// The kernels of this build that this CPU can run, fastest first.
const std::vector<const Kernel*>& runnable_kernels();

/// Null for the scalar kernel, under which an operator runs as its formula. They are not in the
/// Kernel, so that a program which runs no graphs does not link them.
const OperatorKernels* operator_kernels_of(const Kernel& kernel);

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
extern const LayerKernels kAvx2Layers;
extern const LayerKernels kAvx512Layers;
extern const LayerKernels kNeonLayers;
extern const LayerKernels kSimd128Layers;
extern const OperatorKernels kAvx2Operators;
extern const OperatorKernels kAvx512Operators;
extern const OperatorKernels kNeonOperators;
extern const OperatorKernels kSimd128Operators;
extern const GemmMethod kSimd128Widening;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace zeropoint::kernels
