#pragma once

// A *packing* is one library's way of keeping a low-bit tensor in several plain ones, its *parts*:
// codes in words, scales, zero points. Reading it adds the *packed* tensor, which has the logical
// shape and an encoding over those parts.

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/reader.hpp"
#include "io/siblings.hpp"
#include "numbers/format.hpp"

namespace zeropoint::io::packings {

using numbers::Element;
using numbers::Encoding;
using numbers::Operation;
using numbers::Tiles;

/// Collects the parts of one packed tensor.
class Packer {
 public:
  Packer(Contents& read, const PackingOptions& given) : contents(read), options(given) {}

  const ModelTensor& tensor(std::size_t position) const {
    return contents.description.tensors[position];
  }
  /// Its two lengths. Throws unless it is a matrix of this dtype with some elements.
  std::array<std::size_t, 2> matrix(std::size_t position, std::string_view dtype = {}) const;
  /// Throws unless it has this shape, or is flat and as long.
  void check_shape(std::size_t position, const Shape& shape) const;
  /// How its elements are read.
  Element element_of(std::size_t position) const;
  /// Its own type, if that is float16 or bfloat16.
  const numbers::SmallFloat* narrow_type_of(std::size_t position) const;

  /// Makes it a part, and returns that part's number.
  std::size_t part(std::size_t position);
  /// An encoding whose codes are that tensor's elements.
  Encoding elements_as_codes(std::size_t position, Tiles groups);
  /// Adds a term that has an element of this tensor for each group, or one for all.
  std::size_t add_term(Encoding& encoding, const numbers::Role& role, std::size_t position);

  /// The groups that a tensor of scales implies for `shape`.
  Tiles tiles_for(const Shape& shape, std::size_t scales);
  /// The length of each of `count` groups in a row, with a note where several fit. A library whose
  /// last group `may_be_short` most likely used a power of two.
  std::size_t group_length(std::size_t row, std::size_t count, bool may_be_short = false);

  /// Turns the tensor at `target` into the packed one, or else adds one of this name.
  void finish(std::optional<std::size_t> target, const std::string& name, std::string_view packing,
              std::string_view dtype, Encoding encoding);

  Contents& contents;
  const PackingOptions& options;

 private:
  std::vector<PackedPart> parts_;
};

/// Null for a dtype that needs no rounding.
const numbers::SmallFloat* narrow_type_named(std::string_view dtype);

/// The encoding of a weight of a checkpoint, and what to call it.
struct Found {
  std::string_view packing;
  std::string dtype;
  Encoding encoding;
};

/// Reads one weight with `read`. If that throws, the weight is listed with the reason.
void add_weight(Contents& contents, const PackingOptions& options, const Siblings& siblings,
                const std::string& name, const std::function<Found(Packer&)>& read);

/// "fc.weight" has the prefix "fc.".
struct Weight {
  const Siblings& siblings;
  std::string prefix;

  std::optional<std::size_t> find(std::string_view part) const {
    return siblings.find_whole(concat(prefix, part));
  }
  std::size_t require(std::string_view part) const {
    return siblings.require(concat(prefix, part));
  }
};

// Each library's packings. They throw the reason why a weight cannot be read.

/// GPTQ and AWQ, which both have a `qweight`. One reader serves a whole file.
class QweightReader {
 public:
  explicit QweightReader(const OpenOptions& options) : options_(options) {}
  Found read(Packer& packer, const Weight& weight);

 private:
  /// What the JSON beside the file says.
  struct Configuration {
    std::string_view source = {};
    std::optional<int> version = {};
    std::size_t group_size = 0;
  };

  const Configuration& configuration(Contents& contents);
  int version(Packer& packer, std::size_t zeros, unsigned bits);
  Tiles groups_of(Packer& packer, const Weight& weight, const Shape& shape, std::size_t count);

  const OpenOptions& options_;
  std::optional<Configuration> configuration_;
  std::optional<int> version_;
};

/// compressed-tensors' `weight_packed`.
Found read_compressed(Packer& packer, const Weight& weight);
/// A matrix of FP8 with its scales. The prefix is its own name.
Found read_float8(Packer& packer, const Weight& weight);
Found read_modelopt(Packer& packer, const Weight& weight);
/// gpt-oss's NAME_blocks and NAME_scales, whose prefix is NAME.
Found read_mx_blocks(Packer& packer, const Weight& weight);
/// The prefix is the weight's own name.
Found read_bitsandbytes_4bit(Packer& packer, const Weight& weight);
Found read_bitsandbytes_8bit(Packer& packer, const Weight& weight);

/// What a file says of one of torchao's subclasses of Tensor.
struct TorchaoTensor {
  std::string name;
  /// What the names of its members start with.
  std::string prefix;
  std::string type = {};
  /// That of its values.
  std::string dtype = {};
  Shape block = {};
  /// For an MXTensor, such as "fp6_e2m3".
  std::string element = {};
  bool has_swizzled_scales = false;
  /// Its zero points are added to the real values.
  bool has_real_zero_points = false;
};

Found read_torchao(Packer& packer, const Weight& weight, const TorchaoTensor& described);

/// Gives each weight of a model in training the codes that its fake quantizer would.
void read_fake_quantized(Contents& contents, const PackingOptions& options);

/// Gives each tensor of a small float that is not packed yet an encoding with no scale.
void add_small_floats(Contents& contents);

/// All of the above, for a file whose tensors go by PyTorch's names.
void read_packings(Contents& contents, const OpenOptions& options,
                   const std::vector<TorchaoTensor>& subclasses);

}  // namespace zeropoint::io::packings
