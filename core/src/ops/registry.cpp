#include <array>
#include <string>

#include "base/message.hpp"
#include "ops/operator.hpp"

namespace zeropoint {
namespace ops {
namespace {

// clang-format off
constexpr std::array kRegistry = {
    &kLinear, &kMatmul, &kConv2d, &kConvTranspose2d, &kAdd, &kSub,
    &kMul, &kDiv, &kPow, &kAddScalar, &kMulScalar, &kQuantize,
    &kDynamicQuantize, &kDequantize, &kCast, &kRelu, &kClamp, &kLeakyRelu,
    &kHardSwish, &kHardSigmoid, &kSigmoid, &kTanh, &kGelu, &kErf,
    &kExp, &kLog, &kSqrt, &kSoftmax, &kBatchNorm, &kLayerNorm,
    &kAveragePool, &kMaxPool, &kAdaptiveAveragePool, &kAdaptiveMaxPool, &kMean, &kSum,
    &kArgmax, &kResizeNearest, &kResizeBilinear, &kConcat, &kStack, &kPad,
    &kIdentity, &kReshape, &kFlatten, &kSqueeze, &kUnsqueeze, &kExpand,
    &kTranspose, &kSlice, &kStridedSlice, &kSplit, &kGather, &kShape,
};
// clang-format on

}  // namespace

const Operator* find_operator(std::string_view name) {
  for (const Operator* op : kRegistry) {
    if (op->name == name) {
      return op;
    }
  }
  return nullptr;
}

const Operator& operator_named(std::string_view name) {
  constexpr std::array<std::array<std::string_view, 2>, 14> kSynonyms = {{
      {"adaptiveavgpool2d", "adaptive_average_pool"},
      {"averagepool2d", "average_pool"},
      {"avgpool2d", "average_pool"},
      {"cat", "concat"},
      {"clip", "clamp"},
      {"concatenation", "concat"},
      {"conv", "conv2d"},
      {"conv1d", "conv2d"},
      {"fullyconnected", "linear"},
      {"globalaveragepool", "adaptive_average_pool"},
      {"hardtanh", "clamp"},
      {"logistic", "sigmoid"},
      {"maxpool2d", "max_pool"},
      {"permute", "transpose"},
  }};
  const auto letters_of = [](std::string_view word) {
    std::string letters;
    for (const char letter : word) {
      if (letter != '_' && letter != '-') {
        letters += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
      }
    }
    return letters;
  };
  std::string wanted = letters_of(name);
  for (const auto& [synonym, own] : kSynonyms) {
    wanted = wanted == synonym ? letters_of(own) : wanted;
  }
  for (const Operator* op : kRegistry) {
    if (letters_of(op->name) == wanted) {
      return *op;
    }
  }
  return *find_operator(find_named(operators(), name, "operator").name);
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
