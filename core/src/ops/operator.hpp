#pragma once

// An *operator* maps tensors, its *operands*, to tensors. It is given a *setup*: the operands'
// types, shapes and parameters, its attributes, and an engine's rules. From that it *infers* the
// output's shape, and *prepares* a *computation*, which holds whatever can be worked out once.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/explain.hpp>
#include <zeropoint/operators.hpp>

#include "base/buffer.hpp"
#include "base/message.hpp"
#include "kernels/operator_kernels.hpp"
#include "ops/operator_rules.hpp"
#include "ops/port.hpp"

namespace zeropoint::ops {

using Integers = std::vector<std::int64_t>;

struct Operand {
  std::size_t size() const { return element_count(shape); }
  /// These throw unless it holds codes with one scale.
  const Params& grid() const;
  float scale() const { return static_cast<float>(grid().scale()); }
  std::int32_t zero_point() const { return static_cast<std::int32_t>(grid().zero_point()); }

  ValueType type = ValueType::float32;
  Shape shape = {};
  std::optional<Params> params = {};
  /// Set if its elements are known before the run.
  const AnyTensor* constant = nullptr;
  /// The strides that PyTorch would give it; see memory_layout.hpp. Empty means row-major.
  Integers memory_steps = {};
};

/// The values of the attribute `qdq`, which fuse_conversions() sets.
enum class QdqFate : std::uint8_t {
  fused,     ///< an integer kernel runs it
  as_uint8,  ///< one does, once its int8 codes and zero points are raised by 128
  unfused,   ///< it runs in floats, as it is written
  unknown,   ///< the optimizer may move or merge the conversions around it
};

/// One output of one node. The accessors throw for what is missing or of the wrong kind.
struct Setup {
  bool has(std::size_t operand) const { return operand < inputs.size() && inputs[operand]; }
  const Operand& input(std::size_t operand = 0) const;

  bool flag(std::string_view name) const;
  std::string text(std::string_view name, std::string_view fallback) const;
  double number(std::string_view name, double fallback) const;
  std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  /// An attribute, or else the elements of a constant operand: formats use both.
  std::optional<Integers> find_integers(std::string_view name,
                                        std::size_t operand = SIZE_MAX) const;
  Integers integers(std::string_view name, std::size_t operand = SIZE_MAX) const;

  /// Throws unless the output, and the first `count` operands, have one type.
  void check_same_type(std::size_t count = 1) const;
  /// What the engine's optimizer makes of a group of QDQ nodes.
  QdqFate qdq() const;
  /// Null where the context has the scalar kernel, and formulas do all the work.
  const kernels::OperatorKernels* vectors() const;

  const Attributes& attributes;
  const OperatorRules& rules;
  Context& context;
  std::vector<const Operand*> inputs;
  /// Its shape is set once that has been inferred.
  Operand output;
  std::size_t output_position = 0;
  std::size_t output_count = 1;
  bool saturate_pairs = false;
};

/// An axis counted from 0, given one that may count from the end.
std::size_t axis_in(std::int64_t axis, std::size_t rank);

inline constexpr AttributeInfo kAxis = {"axis", AttributeKind::number, "The axis to work along"};
inline constexpr AttributeInfo kAxes = {"axes", AttributeKind::integers,
                                        "The axes to reduce or to squeeze, or their new order"};

inline constexpr AttributeInfo kAlpha = {
    "alpha", AttributeKind::number,
    "leaky_relu's slope below zero (default 0.2), or hard_sigmoid's (default 1/6)"};
inline constexpr AttributeInfo kBeta = {
    "beta", AttributeKind::number,
    "A factor on softmax's input (default 1), or hard_sigmoid's offset (default 0.5)"};
inline constexpr AttributeInfo kKeepDims = {"keep_dims", AttributeKind::flag,
                                            "Keep the input's number of axes"};

/// The attribute `axis`, or else the one element of a constant operand.
std::int64_t axis_of(const Setup& setup, std::int64_t fallback, std::size_t operand);

/// Throws unless the output is int32 or int64.
void check_gives_indices(const Setup& setup);

/// The operands' elements, in the order of the setup.
using Inputs = std::span<const Buffer>;

/// A Linear or Conv2d that has its own traces and slips.
struct PackedLayer {
  struct Input {
    Operand operand;
    /// The layer's own order is channels first.
    bool is_channels_last = false;
    /// The layer works on uint8 codes, which are the graph's int8 codes plus 128.
    bool is_raised = false;
  };

  /// The input in the layer's own shape, order of axes and dtype.
  QuantizedTensor codes_of(Buffer codes) const;

  /// A run keeps its weights only as they are packed, so the whole layer is made anew for a trace.
  std::function<std::variant<Layer, DynamicLinear>()> make_layer;
  Input input;
};

using Run = std::function<void(Context&, Inputs, Buffer output)>;

/// A run on images that have axis 1, their channels, last in memory.
struct ChannelsLastRun {
  Run run = {};
  /// The output is so, and those among this many first operands that have as many axes.
  std::size_t images = 1;
  /// It is the quicker even if its operands must be transposed for it.
  bool is_preferred = false;
};

/// Is given the setup again, and throws if this case has no port.
using DescribePort = std::function<void(const Setup&, Port&)>;

struct Computation {
  /// For a run that treats every element alike, and so serves any order of axes.
  void run_in_any_order(const Run& any) { run = channels_last.run = any; }

  Run run;
  /// The element at a row-major position. Where `packed` is set, this is not.
  std::function<Trace(Inputs, std::size_t)> explain = {};
  std::optional<PackedLayer> packed = {};
  /// Roughly the multiplications or comparisons for each element.
  double cost = 1;
  /// Why the engine's own bits may differ, if they may.
  std::string_view doubt = {};
  /// A condition under which they are the engine's.
  std::string_view remark = {};
  ChannelsLastRun channels_last = {};
  /// Unset where an export can learn all by running it, or where it has no port.
  DescribePort describe_port = {};
};

inline constexpr std::string_view kNoKernelDoubt =
    "the engine has no kernel for such an operator on these types, so a close one stood in";
inline constexpr std::string_view kFloatDoubt =
    "the engine's floats depend on its order of sums, and on how it approximates functions";

/// What an operator's output is, where the caller does not say.
enum class Gives : std::uint8_t {
  like_input,
  probabilities,
  minus_one_to_one,
  reals,
  integers,
  codes_scale_and_zero_point,
};

struct Operator {
  std::string_view name;
  /// Such as "input, weight, bias". "..." stands for any number like the first.
  std::string_view operands = "input";
  std::span<const AttributeInfo> attributes = {};
  Gives gives = Gives::like_input;
  /// It does not read its operand, so its result is known before the run.
  bool reads_only_shapes = false;
  bool has_many_outputs = false;
  Shape (*infer)(const Setup&);
  Computation (*prepare)(const Setup&);
  /// The output's Operand::memory_steps. Null means row-major.
  Integers (*lay_out)(const Setup&) = nullptr;
};

inline Shape shape_of_input(const Setup& setup) { return setup.input().shape; }

/// Null for a name that is not in the registry.
const Operator* find_operator(std::string_view name);
/// For what people type: it also takes the frameworks' own names, such as "HardSwish" and
/// "avg_pool2d". The error lists the valid ones.
const Operator& operator_named(std::string_view name);

// The registry's rows, each defined in the file of its family.
extern const Operator kLinear, kMatmul, kConv2d, kConvTranspose2d, kAdd, kSub, kMul, kDiv, kPow,
    kAddScalar, kMulScalar, kQuantize, kDynamicQuantize, kDequantize, kCast, kRelu, kClamp,
    kLeakyRelu, kHardSwish, kHardSigmoid, kSigmoid, kTanh, kGelu, kErf, kExp, kLog, kSqrt, kSoftmax,
    kBatchNorm, kLayerNorm, kAveragePool, kMaxPool, kAdaptiveAveragePool, kAdaptiveMaxPool, kMean,
    kSum, kArgmax, kResizeNearest, kResizeBilinear, kConcat, kStack, kPad, kIdentity, kReshape,
    kFlatten, kSqueeze, kUnsqueeze, kExpand, kTranspose, kSlice, kStridedSlice, kSplit, kGather,
    kShape;

}  // namespace zeropoint::ops
