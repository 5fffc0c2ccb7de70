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

/// Raw sums for some rows of a block, which storing may spoil. Rows are padded to whole vectors.
struct Tile {
  std::int32_t* sums;
  std::size_t stride;
  std::size_t first_row;
  std::size_t rows;
};

/// A matrix of elements of 1, 2 or 4 bytes, and where its transpose goes. Strides are in bytes.
struct Transposition {
  const std::uint8_t* source;
  std::size_t source_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t element_bytes;
  std::uint8_t* target;
  std::size_t target_stride;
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
  void (*transpose)(const Transposition& matrix);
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

/// Rows of codes as they are found. Each is in `per_row` pieces of `length` bytes, as a window lies
/// in several rows of an image.
struct Pieces {
  const std::uint8_t* const* starts;
  std::size_t rows;
  std::size_t per_row;
  std::size_t length;
};

/// One way through a panel, with the form of input that it wants.
struct GemmPath {
  std::size_t tile_rows;
  /// Bytes per packed activation.
  std::size_t input_bytes;
  /// Whether rows of the right signedness and whole groups need no packing.
  bool reads_in_place;
  /// Packs the codes, each XORed with `flip`, and pads each row with zeros to `stride` bytes.
  void (*pack)(const Pieces& pieces, std::uint8_t flip, std::size_t stride, std::uint8_t* packed);
  void (*multiply)(const Rows& packed, const Panel& panel, const Destination& destination);
};

/// Part of an image as int16, channels last, padding included. A vector's worth may be read past
/// it.
struct StagedImage {
  const std::int16_t* data;
  std::size_t channels;
  /// The elements from one row to the next.
  std::size_t row_step;
};

/// A block of outputs of a 3 × 3 convolution, in *patches* of 2 × 2; see vector/winograd.hpp.
struct WinogradBlock {
  StagedImage image;
  std::size_t height;
  std::size_t width;
  /// Room for 16 matrices each: patches by `input_stride`, which is the channels padded to whole
  /// vectors; two more than the channels by a panel's columns; and patches by those columns.
  std::int16_t* inputs;
  std::size_t input_stride;
  std::int16_t* weights;
  std::int32_t* products;
};

struct WinogradKernels {
  void (*transform_inputs)(const WinogradBlock& block);
  /// Gives each output a row of GemmMethod::panel_columns final sums. `zero_points` may be null.
  void (*multiply)(const WinogradBlock& block, const Panel& panel, std::size_t columns,
                   const std::int32_t* zero_points, std::int32_t* sums);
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
  /// Set where the method multiplies in 16 bits anyway, so that fewer products are a gain.
  const WinogradKernels* winograd;
};

/// One block of channels of a depthwise convolution, at some positions.
struct DepthwiseBlock {
  const std::int16_t* input;
  /// Where each position's window starts, and each tap within a window. Taps come in pairs.
  const std::size_t* windows;
  std::size_t positions;
  const std::size_t* taps;
  std::size_t pairs;
  /// For each pair, two vectors of both weights: channels 0 to 3 of every 8, and then 4 to 7.
  const std::int16_t* weights;
  /// Clips each pair's sum to 16 bits.
  bool saturates;
};

/// What layers use beside the exact GEMM.
struct LayerKernels {
  /// Clips the sum of each two products to 16 bits, as x86 does without VNNI.
  const GemmMethod* saturating_gemm;
  /// The channels of a DepthwiseBlock, which are those of one vector of int16.
  std::size_t block_channels;
  /// Gives (code ^ flip) − zero_point.
  void (*widen)(const std::uint8_t* codes, std::size_t count, std::uint8_t flip,
                std::int16_t zero_point, std::int16_t* target);
  /// Gives each position a row of `block_channels` sums. Their count is rounded up to a multiple
  /// of 4.
  void (*depthwise)(const DepthwiseBlock& block, std::int32_t* sums);
};

struct Kernel {
  const char* name;
  const ElementwiseKernels* elementwise;
  const GemmMethod* gemm;
  /// Null in the scalar kernel, which then takes the way of the reference.
  const LayerKernels* layers;
};

}  // namespace zeropoint::kernels
