#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "io/pytorch/modules.hpp"
#include "io/reader.hpp"

namespace zeropoint::io::pytorch {

/// By the position of their module.
using ModuleLayers = std::map<std::size_t, ModelLayer>;

/// The layers that the modules' saved state describes. Float layers whose class is not recorded
/// are left to add_layers_by_name().
ModuleLayers layers_of_modules(const Modules& modules, TensorReader& tensors, Contents& contents);

inline constexpr std::string_view embedding_obstacle = "it looks rows up, and multiplies nothing";

inline void only_list(ModelLayer& layer, std::string_view obstacle) {
  layer.form = LayerForm::listed;
  layer.obstacle = obstacle;
}

/// Makes a layer a convolution, as far as its weight's shape and these settings allow.
void describe_convolution(ModelLayer& layer, const Shape& weight, const ConvSettings& settings);

/// Gives a dtype to each activation that has parameters and lacks one.
void settle_activation_dtypes(std::vector<ModelLayer>& layers);

/// Float weights beside fake quantization, or in PT2E's state dict, are quantized all the same.
void mark_unconverted_layers(Contents& contents);

}  // namespace zeropoint::io::pytorch
