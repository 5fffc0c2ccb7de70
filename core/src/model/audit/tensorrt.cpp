// What TensorRT would refuse. This is read from the table of operators of NVIDIA's ONNX parser, and
// from its guide to explicit quantization. It was never run.

#include <algorithm>
#include <map>

#include "base/message.hpp"
#include "model/audit/findings.hpp"

namespace zeropoint::model::audit {

std::vector<std::string> tensorrt_obstacles(const ModelDescription& model) {
  std::map<std::string, std::vector<std::string>> found;
  const auto check = [&](const std::string& name, std::string_view dtype,
                         std::span<const double> zero_points) {
    if (dtype != "int8" && dtype != "int4") {
      found[concat("It dequantizes no ", dtype,
                   dtype == "int32" ? ", so a bias must be real" : ", only int8")]
          .push_back(name);
    }
    if (std::any_of(zero_points.begin(), zero_points.end(),
                    [](double each) { return each != 0; })) {
      found["Its zero points must be 0"].push_back(name);
    }
  };
  for (const ModelTensor& tensor : model.tensors) {
    if (tensor.params) {
      check(tensor.name, tensor.dtype, tensor.params->zero_points());
    }
  }
  for (const ModelLayer& layer : model.layers) {
    if (layer.output.scale && layer.output.dtype) {
      const double zero_point = layer.output.zero_point.value_or(0);
      check(layer.name, name_of(*layer.output.dtype), {&zero_point, 1});
    }
    const std::string& op = layer.source_op;
    if (model.format == "onnx" && (op.starts_with("QLinear") || op.ends_with("Integer") ||
                                   op == "QGemm" || op == "DynamicQuantizeLinear")) {
      found[concat("It has no ", op, ", and takes only the QDQ form")].push_back(layer.name);
    }
  }
  std::vector<std::string> obstacles;
  if (model.format != "onnx") {
    obstacles.emplace_back("It reads ONNX, which export writes with the same codes.");
  }
  for (const auto& [reason, names] : found) {
    obstacles.push_back(concat(reason, ": ", join_some(names), "."));
  }
  return obstacles;
}

}  // namespace zeropoint::model::audit
