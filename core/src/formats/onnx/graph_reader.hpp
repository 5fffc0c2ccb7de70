#pragma once

#include <functional>
#include <string_view>

#include "formats/model/reader.hpp"
#include "formats/onnx/graph.hpp"
#include "formats/onnx/onnx_container.hpp"
#include "formats/onnx/wire.hpp"

namespace zeropoint::formats::onnx {

/// Reads a model's GraphProto, and adds its constants to `contents`. `progress` is told from 0
/// to 1.
void read_graph(const Field& field, OnnxContainer& container, Contents& contents, Graph& graph,
                const std::function<void(double)>& progress);

}  // namespace zeropoint::formats::onnx
