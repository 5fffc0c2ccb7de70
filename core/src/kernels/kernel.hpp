#pragma once

#include <cstddef>
#include <cstdint>
#include <zeropoint/dtype.hpp>
#include <zeropoint/rule.hpp>

// A *kernel* is one instruction set's implementation of every inner loop: quantizing, dequantizing,
// and the GEMM's *tile*, a block of outputs that is summed in registers. A *driver* is the portable
// code that cuts a call into such pieces. *Dispatch* picks the kernel at run time.
//
// This is the contract between the two. It is plain data on purpose: an inline function
// compiled in an AVX file could be the copy that the linker keeps, and would crash an older CPU.

namespace zeropoint::kernels {

/// No vector is wider than this many 32-bit lanes. Per-column arrays carry as much padding.
constexpr std::size_t kWidestVector = 16;

/// Scales and zero points for a run of values: one of each, or one for every value.
template <class T>
struct RunParams {
  const T* scales;
  const T* zero_points;
  bool per_element;
  /// The tensor is too large for the caches, so its output may as well go around them.
  bool streams = false;
};

struct QuantizeMode {
  /// Otherwise the run's scales are reciprocals to multiply by.
  bool divide;
  Ties ties;
  ZeroPointOrder order;
  std::int32_t min;
  std::int32_t max;
  DType storage;
};

struct Extremes {
  float min;
  float max;
  bool all_finite;
};

enum class RescaleKind : std::uint8_t {
  accumulators,  ///< none: int32 out
  scaled,        ///< round((f32(acc + bias) + addend) × multiplier) + z
  fused_bias,    ///< round(fma(addend, factor, f32(acc)) × multiplier) + z
  two_stage,     ///< round((f32(acc) × multiplier + addend) × factor + z)
  wide,          ///< round((acc + bias) × multiplier) + z in double precision, ties away
  fixed_point,   ///< TFLite's integer multiplier and shift
  real,          ///< f32(acc) × multiplier + addend: float out
  fused_real,    ///< the same in one multiply-add
};

/// How sums become outputs. Arrays have one entry per column, then padding.
struct Rescale {
  RescaleKind kind;
  const std::int32_t* biases;
  const float* multipliers;
  const float* addends;
  float factor;
  /// The kinds that pass through a real value multiply f32(acc) by this first. It is mostly 1.
  float first_multiplier;
  const double* wide_multipliers;
  const std::int32_t* fixed_multipliers;
  const std::int32_t* shifts;
  /// One of the fixed kinds.
  Rescaling rounding;
  std::int32_t zero_point;
  std::int32_t min;
  std::int32_t max;
  /// Of one output: 1 or 2 for codes, 4 for accumulators and floats.
  std::size_t output_bytes;
  /// For float outputs. Codes have it in `min`.
  bool relu;
};

/// What turns raw sums into Σ (a − za)(b − zb), which is raw − za × Σ (b − zb) − zb × Σ a.
/// All of it wraps modulo 2^32, which is exact because the true result fits.
struct ZeroPointTerms {
  std::int32_t input_zero_point;
  /// Σ (b − zb) per column, padded. Null where the sums are final already.
  const std::int32_t* column_sums;
  /// Per column, padded. Null where all are 0, and then `row_sums` is not read.
  const std::int32_t* weight_zero_points;
  const std::int32_t* row_sums;
};

/// Where a block of rows and one panel of columns go.
struct Destination {
  ZeroPointTerms terms;
  const Rescale* rescale;
  /// The panel's first column in the arrays of `rescale`.
  std::size_t first_column;
  std::size_t columns;
  /// The output of the first row and column, and the bytes from one row to the next.
  std::uint8_t* data;
  std::size_t stride;
};

/// Raw sums for some rows of a block. Rows are padded to whole vectors.
struct Tile {
  const std::int32_t* sums;
  std::size_t stride;
  std::size_t first_row;
  std::size_t rows;
};

struct ElementwiseKernels {
  void (*quantize)(const float* values, std::size_t count, const RunParams<float>& params,
                   const QuantizeMode& mode, void* codes);
  /// Dequantizing::float32.
  void (*dequantize)(const void* codes, DType storage, std::size_t count,
                     const RunParams<float>& params, float* values);
  /// The other kinds, which need double precision.
  void (*dequantize_wide)(const void* codes, DType storage, std::size_t count,
                          const RunParams<double>& params, Dequantizing kind, float* values);
  Extremes (*extremes)(const float* values, std::size_t count);
  /// Widens mins[i] and maxs[i] to take in values[i]. Returns whether all values are finite.
  bool (*extremes_each)(const float* values, std::size_t count, float* mins, float* maxs);
  void (*store_tile)(const Tile& tile, const Destination& destination);
};

/// Weights taken out of a pair that could saturate 16 bits, to be multiplied on their own.
struct SplitGroup {
  std::uint32_t group;
  std::int8_t weights[4];
};

/// Up to GemmMethod::panel_columns columns of int8 weights, as [group][column][k within group].
/// The columns are padded with zeros to whole vectors, and K to whole groups.
struct Panel {
  const std::int8_t* weights;
  std::size_t groups;
  /// Column c owns the splits from split_starts[c] up to split_starts[c + 1].
  const SplitGroup* splits;
  const std::uint32_t* split_starts;
  /// What the driver will need after this panel, to fetch ahead.
  const void* upcoming;
  std::size_t upcoming_bytes;
};

/// Rows of activations. `stride` is in bytes, and means what the path's packing says.
struct Rows {
  const std::uint8_t* data;
  std::size_t stride;
  std::size_t count;
};

/// One way through a panel, with the form of input that it wants.
struct GemmPath {
  std::size_t tile_rows;
  /// Bytes per packed activation.
  std::size_t input_bytes;
  /// Whether rows of the right signedness and whole groups need no packing.
  bool reads_in_place;
  /// Packs rows of `depth` codes, each XORed with `flip`, and pads with zeros to `stride` bytes.
  void (*pack)(const Rows& rows, std::size_t depth, std::uint8_t flip, std::size_t stride,
               std::uint8_t* packed);
  void (*multiply)(const Rows& packed, const Panel& panel, const Destination& destination);
};

/// A layout of packed weights, and the paths that read it.
struct GemmMethod {
  /// The consecutive K values that one lane multiplies at a time.
  std::size_t group;
  std::size_t lanes;
  std::size_t panel_columns;
  bool signed_input;
  /// Set where unsafe pairs must be split: the method for weights that have too many of them.
  const GemmMethod* unsplit;
  GemmPath path;
  /// Where set, takes over from `many_rows` rows up.
  const GemmPath* many_rows_path;
  std::size_t many_rows;
};

struct Kernel {
  const char* name;
  const ElementwiseKernels* elementwise;
  const GemmMethod* gemm;
};

}  // namespace zeropoint::kernels
