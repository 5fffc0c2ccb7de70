#include <array>

#include "ops/operator.hpp"

namespace zeropoint {
namespace ops {
namespace {

constexpr std::array kRegistry = {&kLinear,
                                  &kConv2d,
                                  &kConvTranspose2d,
                                  &kAdd,
                                  &kSub,
                                  &kMul,
                                  &kQuantize,
                                  &kDequantize,
                                  &kRelu,
                                  &kLeakyRelu,
                                  &kHardSwish,
                                  &kSigmoid,
                                  &kTanh,
                                  &kSoftmax,
                                  &kAveragePool,
                                  &kMaxPool,
                                  &kMean,
                                  &kArgmax,
                                  &kResizeNearest,
                                  &kResizeBilinear,
                                  &kConcat,
                                  &kStack,
                                  &kPad,
                                  &kReshape,
                                  &kFlatten,
                                  &kSqueeze,
                                  &kUnsqueeze,
                                  &kTranspose,
                                  &kSlice,
                                  &kStridedSlice,
                                  &kSplit,
                                  &kGather,
                                  &kShape};

}  // namespace

const Operator* find_operator(std::string_view name) {
  for (const Operator* op : kRegistry) {
    if (op->name == name) {
      return op;
    }
  }
  return nullptr;
}

}  // namespace ops

std::vector<OperatorInfo> operators() {
  std::vector<OperatorInfo> all;
  all.reserve(ops::kRegistry.size());
  for (const ops::Operator* op : ops::kRegistry) {
    all.push_back({op->name, op->operands, {op->attributes.begin(), op->attributes.end()}});
  }
  return all;
}

}  // namespace zeropoint
