#pragma once

#include <optional>
#include <string>
#include <vector>
#include <zeropoint/network.hpp>

#include "arguments.hpp"

namespace zeropoint::cli {

/// A sequential float network and its data. It has calibration batches or activations, not both.
struct NetworkSpec {
  std::string config = "default_qconfig";
  std::vector<FloatLayer> layers = {};
  std::vector<Tensor<float>> calibration = {};
  std::optional<ActivationParams> activations = {};
  std::optional<Tensor<float>> input = {};
};

/// Reads the JSON file at `path`, or standard input for "-", and the tensor files that it names.
NetworkSpec read_network_spec(const std::string& path, const Arguments::NoteSink& note);

}  // namespace zeropoint::cli
