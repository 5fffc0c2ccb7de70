// Tells the packings of a checkpoint apart by the names of its tensors.

#include <array>
#include <set>

#include "io/packings/packer.hpp"

namespace zeropoint::io::packings {
namespace {

/// A tensor whose name ends so gives a weight away, even if the rest of that weight is missing.
struct Telltale {
  std::string_view ending;
  /// What follows the prefix in the weight's name.
  std::string_view weight;
  /// Null for GPTQ and AWQ.
  Found (*read)(Packer&, const Weight&);
};

constexpr std::array<Telltale, 9> kTelltales = {{
    {"qweight", "weight", nullptr},
    {"qzeros", "weight", nullptr},
    {"weight_packed", "weight", read_compressed},
    {"weight_scale_2", "weight", read_modelopt},
    {"SCB", "weight", read_bitsandbytes_8bit},
    {".quant_state.bitsandbytes__nf4", "", read_bitsandbytes_4bit},
    {".quant_state.bitsandbytes__fp4", "", read_bitsandbytes_4bit},
    {".quant_map", "", read_bitsandbytes_4bit},
    {"_blocks", "", read_mx_blocks},
}};

bool starts_a_word(const Telltale& telltale, std::string_view prefix) {
  return telltale.weight.empty() ? !prefix.empty() : prefix.empty() || prefix.ends_with('.');
}

/// Whether an ordinary tensor merely has such a name.
bool is_namesake(const Telltale& telltale, const ModelTensor& tensor, const ModelTensor* weight) {
  if (telltale.read == read_mx_blocks) {
    return tensor.dtype != "uint8" || tensor.shape.size() < 3 || tensor.shape.back() != 16;
  }
  if (telltale.ending == ".quant_map") {
    return weight != nullptr && weight->dtype != "uint8" &&
           (weight->shape.empty() || weight->shape.back() != 1);
  }
  return (telltale.read == nullptr || telltale.read == read_compressed) &&
         tensor.dtype.find("int") == std::string::npos;
}

/// These come last, since FP8 may also be another packing's codes or scales.
void read_float8_matrices(Contents& contents, const PackingOptions& options,
                          const Siblings& siblings, std::size_t count) {
  std::set<std::size_t> parts;
  for (const auto& [position, packed] : contents.packed) {
    for (const PackedPart& part : packed.parts) {
      parts.insert(part.tensor);
    }
  }
  for (std::size_t position = 0; position < count; ++position) {
    const ModelTensor tensor = contents.description.tensors[position];
    const std::string_view last = std::string_view(tensor.name).substr(tensor.name.rfind('.') + 1);
    if (tensor.dtype.starts_with("float8_e") && tensor.shape.size() > 1 &&
        last.find("scale") == std::string_view::npos && !parts.contains(position) &&
        contents.placements[position].obstacle.empty() && siblings.find(tensor.name) == position) {
      add_weight(contents, options, siblings, tensor.name,
                 [&](Packer& packer) { return read_float8(packer, {siblings, tensor.name}); });
    }
  }
}

/// An export keeps the parts beside the codes that it has taken out of them.
bool is_unpacked_already(const Contents& contents, const Siblings& siblings,
                         const Telltale& telltale, const std::string& name) {
  const std::optional<std::size_t> there = siblings.find(name);
  const bool takes_its_place = telltale.read == read_modelopt ||
                               telltale.read == read_bitsandbytes_4bit ||
                               telltale.read == read_bitsandbytes_8bit;
  return there && (!takes_its_place || siblings.find(name + "_levels") ||
                   (telltale.read != read_bitsandbytes_4bit &&
                    !contents.description.tensors[*there].dtype.ends_with("int8")));
}

}  // namespace

void read_packings(Contents& contents, const OpenOptions& options,
                   const std::vector<TorchaoTensor>& subclasses) {
  const Siblings siblings(contents);
  const std::size_t count = contents.placements.size();
  std::set<std::string> done;
  for (const TorchaoTensor& subclass : subclasses) {
    if (!siblings.find(subclass.name) && done.insert(subclass.name).second) {
      add_weight(contents, options.packing, siblings, subclass.name, [&](Packer& packer) {
        return read_torchao(packer, {siblings, subclass.prefix}, subclass);
      });
    }
  }

  QweightReader qweights(options);
  for (std::size_t position = 0; position < count; ++position) {
    const ModelTensor tensor = contents.description.tensors[position];
    for (const Telltale& telltale : kTelltales) {
      if (!tensor.name.ends_with(telltale.ending)) {
        continue;
      }
      const Weight weight{siblings,
                          tensor.name.substr(0, tensor.name.size() - telltale.ending.size())};
      const std::string name = concat(weight.prefix, telltale.weight);
      const std::optional<std::size_t> there = siblings.find(name);
      if (starts_a_word(telltale, weight.prefix) &&
          !is_namesake(telltale, tensor, there ? &contents.description.tensors[*there] : nullptr) &&
          !is_unpacked_already(contents, siblings, telltale, name) && done.insert(name).second) {
        add_weight(contents, options.packing, siblings, name, [&](Packer& packer) {
          return telltale.read != nullptr ? telltale.read(packer, weight)
                                          : qweights.read(packer, weight);
        });
      }
    }
  }
  read_float8_matrices(contents, options.packing, siblings, count);
  if (!contents.graph && siblings.find("_frozen_param0")) {
    contents.note_once(
        "This looks like the state dict of a PT2E model. That computes with the _frozen_param "
        "tensors, and not with the float weights. Its graph has the rest: save it with "
        "torch.export.save.");
  }
  read_fake_quantized(contents, options.packing);
  add_small_floats(contents);
}

}  // namespace zeropoint::io::packings
