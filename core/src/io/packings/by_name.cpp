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
      const bool is_namesake =
          telltale.read == read_mx_blocks &&
          (tensor.dtype != "uint8" || tensor.shape.size() < 3 || tensor.shape.back() != 16);
      if (starts_a_word(telltale, weight.prefix) && !is_namesake &&
          !is_unpacked_already(contents, siblings, telltale, name) && done.insert(name).second) {
        add_weight(contents, options.packing, siblings, name, [&](Packer& packer) {
          return telltale.read != nullptr ? telltale.read(packer, weight)
                                          : qweights.read(packer, weight);
        });
      }
    }
    if (tensor.dtype.starts_with("float8_e") && tensor.shape.size() > 1 &&
        (tensor.name == "weight" || tensor.name.ends_with(".weight")) &&
        siblings.find(tensor.name) == position && done.insert(tensor.name).second) {
      const Weight weight{siblings, tensor.name.substr(0, tensor.name.rfind("weight"))};
      add_weight(contents, options.packing, siblings, tensor.name,
                 [&](Packer& packer) { return read_float8(packer, weight); });
    }
  }
  read_fake_quantized(contents, options.packing);
  add_small_floats(contents);
}

}  // namespace zeropoint::io::packings
