#pragma once

// A *reader* recognises a model file by its content, and fills in one description; nothing after it
// knows the format. The file's *container* hands out its *storages*, the runs of bytes that hold
// tensors. A tensor's *placement* is its element type, offset and strides within one storage.

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>
#include <zeropoint/model.hpp>
#include <zeropoint/rule.hpp>

#include "io/container.hpp"
#include "io/derived_storages.hpp"
#include "io/elements.hpp"
#include "io/file.hpp"
#include "io/graph_builder.hpp"
#include "numbers/encoding.hpp"

namespace zeropoint::io {

/// A plain tensor that holds part of a packed one, as it was before that may have taken its place.
struct PackedPart {
  std::size_t tensor = 0;
  Placement placement = {};
  Shape shape = {};
};

/// The encoding counts in the little-endian, row-major bytes of each part.
struct PackedTensor {
  std::vector<PackedPart> parts;
  numbers::Encoding encoding;
};

/// What a reader makes of a file. open_model() then makes the names unique and valid UTF-8.
struct Contents {
  /// Checks the placement against the container, takes the dtype from it unless the tensor has one,
  /// and returns the tensor's position.
  std::size_t add_tensor(ModelTensor tensor, Placement placement);

  /// Adds a storage whose bytes are worked out from the file, and returns its number.
  std::size_t derive_storage(std::uint64_t size, DerivedStorages::Derive derive);

  /// Gives a tensor its parameters, with the dtype of its own. Invalid ones cost a note and not the
  /// file.
  void set_params(std::size_t tensor, ParamsOptions options);

  /// Reads a small tensor, such as a list of scales. The placement is checked first.
  std::vector<double> numbers(const Placement& placement, const Shape& shape,
                              std::string_view name) const;
  std::vector<double> numbers(std::size_t tensor) const;

  /// Whether it is packed, and more than a plain small float.
  bool has_scales_of_its_own(std::size_t tensor) const;

  /// Leaves a tensor listed but unreadable. open_model() names those of one reason in one note.
  void refuse(std::size_t tensor, const std::string& reason);
  void note_once(const std::string& note);

  ModelDescription description;
  /// One for each tensor.
  std::vector<Placement> placements;
  std::unique_ptr<Container> container;
  /// It becomes the description's graph once the names are settled.
  std::optional<GraphBuilder> graph;
  /// For each tensor with negative scales: their magnitudes, and which they are.
  std::map<std::size_t, std::pair<Params, std::vector<bool>>> signed_params;

  /// By position. The placement of such a tensor says nothing of its elements.
  std::map<std::size_t, PackedTensor> packed;
  /// Positions, by the reason.
  std::map<std::string, std::vector<std::size_t>> refused;
  /// The storages that numbers() has read, and that the description therefore rests on.
  mutable std::set<std::size_t> described_storages;

 private:
  /// The container, once it is of this kind.
  DerivedStorages* derived_ = nullptr;
  /// Views can make a few bytes stand for gigabytes.
  std::set<std::size_t> storages_;
  std::set<std::string> noted_;
  double stored_bytes_ = 0;
  double viewed_bytes_ = 0;
};

/// `file` and `options` outlive what `open` returns. All of the options' functions are set. A
/// reader reports progress once for each tensor or node, which is also when mapped pages are let
/// go.
struct Reader {
  bool (*recognises)(std::string_view file);
  Contents (*open)(std::string_view file, const OpenOptions& options);
};

/// The same for a format that can be read without all of the file in memory.
struct SliceReader {
  bool (*recognises)(std::string_view start);
  Contents (*open)(File& file, const OpenOptions& options);
};

// clang-format off
/// torch.save in its ZIP and legacy containers, TorchScript and .pt2.
namespace pytorch { Reader reader(); }
namespace onnx { Reader reader(); }
namespace tflite { Reader reader(); }
namespace gguf { SliceReader reader(); }
namespace safetensors { SliceReader reader(); }
/// .npy and .npz.
namespace npy { Reader array_reader(); Reader archive_reader(); }
// clang-format on

/// The rule of the file's framework, or the default.
const Rule& rule_of(const ModelDescription& description);

inline constexpr std::string_view training_obstacle =
    "it is fake-quantized for training: convert() the model, and save that";

/// For a format with no graph: makes a layer of each "NAME.weight" that no layer has yet, with its
/// "NAME.bias" and, for codes, its "NAME.weight_scale" and the like.
void add_layers_by_name(Contents& contents);

}  // namespace zeropoint::io
