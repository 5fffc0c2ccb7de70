#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <zeropoint/codes.hpp>
#include <zeropoint/context.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// Two neighbouring products that share a 16-bit lane on x86 without VNNI.
struct ProductPair {
  /// The position of the first of the two among the terms.
  std::size_t first = 0;
  std::int32_t exact = 0;
  /// What the lane holds after saturating. `exact - kept` is lost.
  std::int32_t kept = 0;
};

/// How a matrix of weights lies in memory.
enum class WeightLayout : std::uint8_t {
  k_by_n,  ///< one column per output, as in A × B
  n_by_k,  ///< one row per output, as in PyTorch's Linear
};

/// Describes the codes that are packed.
struct PackOptions {
  /// [K, N], or [N, K] with WeightLayout::n_by_k.
  Shape shape = {};
  WeightLayout layout = WeightLayout::k_by_n;
  /// One, or one for each of the N outputs.
  OneOrMany zero_point = 0.0;
};

/// Weights rearranged once for one kernel. They never change, so threads and copies share them.
class PackedWeights {
 public:
  /// Packs int8 or uint8 codes for the kernel of `context`.
  PackedWeights(const Context& context, ConstCodeSpan codes, const PackOptions& options);

  std::size_t depth() const;    ///< K
  std::size_t columns() const;  ///< N
  /// The memory that they take.
  std::size_t size_bytes() const;
  /// The kernel that they were packed for.
  std::string_view kernel() const;

  /// Opaque outside the library.
  struct State;

 private:
  std::shared_ptr<const State> state_;
};

/// Describes the left side of a product.
struct InputOptions {
  /// [M, K].
  Shape shape = {};
  double zero_point = 0;
};

/// accumulators[m][n] = Σ (a[m][k] − za)(b[k][n] − zb[n]), exactly, for int8 or uint8 codes.
/// Throws if some input could take a sum over these weights beyond int32.
void matmul(Context& context, ConstCodeSpan input, const InputOptions& options,
            const PackedWeights& weights, std::span<std::int32_t> accumulators);

/// For a product of two tensors.
struct MatmulOptions {
  /// Clips each sum of two neighbouring products to 16 bits, as fast libraries do on x86 without
  /// VNNI. It needs uint8 × int8.
  bool saturate_pairs = false;
};

/// The same for M×K by K×N tensors, packing `b` on the way. Scales play no part. `b` may have a
/// zero point per column (axis 1).
Tensor<std::int32_t> matmul(Context& context, const QuantizedTensor& a, const QuantizedTensor& b,
                            const MatmulOptions& options = {});

}  // namespace zeropoint
