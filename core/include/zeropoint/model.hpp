#pragma once

// zeropoint::formats: model files, read as data and never executed.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/files.hpp>
#include <zeropoint/model_description.hpp>
#include <zeropoint/number_formats.hpp>
#include <zeropoint/quantized_tensor.hpp>
#include <zeropoint/session.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// The content of a file, and whatever keeps it in memory.
struct FileBytes {
  std::string_view content = {};
  std::shared_ptr<const void> owner = {};
};

/// A file that is too large for memory.
struct FileSlices {
  std::uint64_t size = 0;
  /// Fills `slice` from an offset on, or throws an Error.
  std::function<void(std::uint64_t offset, std::span<char> slice)> read = {};
};

/// What a low-bit checkpoint does not record. Without these, a note says what was assumed.
struct PackingOptions {
  /// 1 stores each zero point less one, and 2 as it is.
  std::optional<int> gptq_version = {};
  /// In version 1, a zero point that is stored as all ones means 0, and not one more than that.
  bool gptq_wraps = false;
  /// The length of a group or a tile of scales, where their number fits several.
  std::size_t block_size = 0;
  /// The range of the weights' codes in a checkpoint of quantization-aware training.
  std::optional<std::int64_t> quant_min = {};
  std::optional<std::int64_t> quant_max = {};
};

/// What the readers ask of the program around them.
struct OpenOptions {
  /// Inflates the start of a raw deflate stream until `inflated` is full, or throws an Error. Unset
  /// means zlib, where the library was built with it.
  std::function<void(std::string_view deflated, std::span<char> inflated)> inflate = {};
  /// Opens a file beside the model: an ONNX model's data, or a GPTQ checkpoint's configuration. The
  /// name is relative, and has no "..".
  std::function<FileBytes(std::string_view name)> open_external = {};
  /// Is told, from 0 to 1, how far reading has come.
  std::function<void(double)> on_progress = {};
  PackingOptions packing = {};
};

/// One stored element that was changed.
struct Change {
  std::string tensor;
  Index index;
  /// For a float they are its bits, and for a 64-bit element their lower half.
  std::int32_t old_code = 0;
  std::int32_t new_code = 0;
  /// What the two codes stand for; the codes themselves where the tensor has no scale.
  float old_value = 0;
  float new_value = 0;
  /// Other tensors that the file keeps in the same bytes, and that changed with it.
  std::vector<std::string> shared_with;
  /// All of the element's bits, such as "0x3f800000".
  std::string old_bits = {};
  std::string new_bits = {};
  /// False for floats, and for integers that int32 may not hold.
  bool has_codes = true;
};

/// An open model file. A tensor's data is read when it is asked for. Use it from one thread at a
/// time.
///
/// A tensor goes by its name in the file, or as "LAYER.weight" or "LAYER.bias". It comes in the
/// framework's shape and in row-major order, whatever its strides.
class Model {
 public:
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  /// Its tensors and layers, without their data.
  const ModelDescription& description() const;

  /// The error for an unknown name suggests those that are close to it.
  const ModelTensor& tensor(std::string_view name) const;
  const ModelLayer& layer(std::string_view name) const;

  /// The integers of a tensor. Where the file gives them no scale, it is 1. A tensor that has a
  /// `packing` takes unpack().
  QuantizedTensor codes(std::string_view name) const;

  /// A tensor as float32, dequantized as its framework does if it has a scale.
  Tensor<float> values(std::string_view name) const;

  /// Up to `count` elements as they are stored, codes or floats, from a row-major position on.
  std::vector<double> elements(std::string_view name, std::size_t first, std::size_t count) const;

  /// Every element in the tensor's own dtype, little-endian. Narrow codes get a byte each.
  std::string bytes(std::string_view name) const;

  /// A tensor in its own dtype. Narrow codes get a byte each, and narrow floats become float32.
  AnyTensor stored(std::string_view name) const;

  /// For a tensor that has a `packing`: its codes and scales, and one value's way out of its bytes.
  UnpackedTensor unpack(std::string_view name, bool with_codes = true) const;
  Decoding explain_decode(std::string_view name, const Index& index) const;

  /// Throws if a zero point, or another tensor that the description rests on, has been changed.
  /// Such a model can be saved, but must be opened again to be run, audited or exported.
  void check_described() const;

  /// The graph that a session runs: the file's after fuse_conversions(), or the one that
  /// SessionOptions::order gives.
  Graph graph_as_run(const SessionOptions& options = {}) const;

  /// Makes the whole model ready to run, with the changes so far. The session may outlive it.
  Session session(const SessionOptions& options = {}) const;

  /// These change the model in memory; save() gives the file.
  Change set_code(std::string_view name, const Index& index, std::int64_t code);
  /// It takes an element of any type. Bit 0 is the lowest.
  Change flip_bit(std::string_view name, const Index& index, int bit);
  /// For a tensor of float32 or float64.
  Change set_value(std::string_view name, const Index& index, double value);

  /// The file in its own format, with the changes and nothing else changed.
  void save(const Sink& write) const;
  std::string save() const;
  /// The same through write_file, so `path` may be the file that is open.
  void save_file(const std::string& path) const;

  /// Opaque outside the library.
  struct State;

 private:
  friend Model open_model(FileBytes, OpenOptions);
  friend Model open_model_in_slices(FileSlices, OpenOptions);
  friend const State& state_of(const Model& model);
  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Opens a PyTorch, TorchScript, .pt2, ONNX, TFLite, GGUF, safetensors, .npy or .npz file,
/// recognised by its content.
Model open_model(FileBytes file, OpenOptions options = {});
Model open_model(std::string content, OpenOptions options = {});

/// The same from a path. The file is mapped, not loaded, and external data is looked for beside it.
Model open_model_file(const std::string& path);
Model open_model_file(const std::string& path, const PackingOptions& packing);

/// Reads only what is asked for of a GGUF or safetensors file, and any other whole.
Model open_model_in_slices(FileSlices file, OpenOptions options = {});

/// Every tensor of an archive such as an .npz file, for Session::run and Recording::compare.
std::vector<AnyTensor> read_dump(const Model& archive);

/// Writes tensors as an .npz file, under their names.
void write_dump(std::span<const AnyTensor> tensors, const Sink& write);

}  // namespace zeropoint
