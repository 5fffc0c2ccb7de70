#pragma once

// What a pickle says of each module, whether it holds the module itself or only its state dict.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/packings/packer.hpp"
#include "io/pytorch/pickle.hpp"
#include "io/pytorch/tensors.hpp"

namespace zeropoint::io::pytorch {

/// A convolution's settings, with an entry for each spatial axis. Empty means not recorded.
struct ConvSettings {
  std::vector<double> stride = {};
  std::vector<double> padding = {};
  std::vector<double> dilation = {};
  std::optional<double> groups = {};
  /// "same" or "valid", in place of `padding`.
  std::string_view named_padding = {};
  std::string_view padding_mode = "zeros";
  bool is_transposed = false;
  std::vector<double> output_padding = {};
};

/// The kind of packed parameters that held a module's weight.
enum class Packing : std::uint8_t { none, linear, conv, embedding, recurrent };

struct Module {
  std::string path = {};
  /// Names the class. It is None in a state dict.
  const Node* object = &none_node();
  /// Positions among the tensors.
  std::optional<std::size_t> weight = {};
  std::optional<std::size_t> bias = {};
  Packing packing = Packing::none;
  /// From packed parameters.
  std::optional<ConvSettings> settings = {};
  /// Only those that bear on a layer.
  std::map<std::string_view, const Node*> attributes = {};

  const Node& attribute(std::string_view name) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? none_node() : *found->second;
  }
};

struct Modules {
  /// In the file's order.
  std::deque<Module> list;
  std::map<std::string, std::size_t, std::less<>> by_path;
  std::map<const Node*, std::size_t> by_packed_params;
  /// Where each object was first met.
  std::map<const Node*, std::string> paths;
  /// The outermost of torchao's tensors.
  std::vector<packings::TorchaoTensor> subclasses;
  /// From a state dict's metadata.
  std::map<std::string, std::int64_t, std::less<>> versions;
};

inline std::string join_path(std::string_view path, std::string_view name) {
  return std::string(path).append(path.empty() || name.empty() ? "" : ".").append(name);
}

/// Looks at the start of a name alone, since a file may make it as long as it likes.
inline bool has_part(std::string_view name, std::string_view part) {
  return name.substr(0, 200).find(part) != std::string_view::npos;
}

/// The name of a module's class if it is one of PyTorch's own, and otherwise nothing.
std::string_view torch_class_of(const Module& module);

/// From its packed parameters, or else from its attributes.
ConvSettings settings_of(const Module& module);

/// The path of the module that a path of packed parameters belongs to.
std::string_view owner_of(std::string_view path);

/// What TorchScript wraps in a call that gives a list or a dict its type.
const Node& without_type_tag(const Node& node);

/// The names of the items of an object whose state is a tuple, if its class is known.
std::vector<std::string_view> names_in_state(const Node& object);

struct PackedParams {
  Packing packing = Packing::none;
  const Node* weight = &none_node();
  const Node* bias = &none_node();
  std::optional<ConvSettings> settings = {};
};

/// The state and the class name of an object of one of PyTorch's C++ classes.
struct NativeObject {
  const Node* state = &none_node();
  std::string_view name = {};
};

NativeObject as_native_object(const Node& node);

/// Reads a LinearPackedParamsBase and its like.
std::optional<PackedParams> read_packed_params(const NativeObject& object, TensorReader& tensors,
                                               std::string_view path);

/// The numbers of a short tuple or list.
std::vector<double> numbers_in(const Node& list);

}  // namespace zeropoint::io::pytorch
