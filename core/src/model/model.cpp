#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>
#include <zeropoint/model.hpp>
#include <zeropoint/model_run.hpp>
#include <zeropoint/quantize.hpp>

#include "base/float_bits.hpp"
#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "model/model_state.hpp"

namespace zeropoint {
namespace {

using io::Placement;

DType code_dtype(const ModelTensor& tensor, const Placement& placement) {
  const std::optional<DType> dtype = io::traits_of(placement.type).dtype;
  if (!dtype) {
    fail("the tensor \"", tensor.name, "\" is ", tensor.dtype, ", so it has no integer codes");
  }
  return *dtype;
}

/// What one code of a tensor stands for.
float value_of(std::int32_t code, const ModelTensor& tensor, std::size_t flat, const Rule& rule) {
  if (!tensor.params) {
    return static_cast<float>(code);
  }
  const std::size_t group = tensor.params->group_of(tensor.shape, flat);
  return static_cast<float>(
      explain_dequantize(code, *tensor.params, rule, group).back().result.value);
}

/// Whether a tensor's elements may include this place of its storage.
bool reaches(const Placement& placement, const Shape& shape, std::uint64_t place) {
  const std::size_t count = element_count(shape);
  return count > 0 && place >= placement.offset &&
         place <= io::place_of(placement, shape, count - 1);
}

}  // namespace

std::string hexadecimal(std::uint64_t bits, unsigned width) {
  std::string text = "0x";
  for (unsigned digit = (width + 3) / 4; digit-- > 0;) {
    text += "0123456789abcdef"[bits >> 4 * digit & 15U];
  }
  return text;
}

std::size_t Model::State::readable(std::string_view name) const {
  const std::size_t tensor = tensors.find(name, "tensor");
  if (const std::string& obstacle = contents.placements[tensor].obstacle; !obstacle.empty()) {
    fail("cannot read the tensor \"", name, "\": ", obstacle);
  }
  return tensor;
}

std::string Model::State::gather(const Placement& placement, const Shape& shape, std::size_t first,
                                 std::size_t count) const {
  const std::size_t width = io::bytes_per_element(placement.type);
  if (count > io::max_tensor_bytes / width) {
    fail("a tensor of shape ", shape, " is larger than the limit of ", io::max_tensor_bytes,
         " bytes");
  }
  if (count == 0) {
    return {};
  }
  if (const auto edited = changed.find(placement.storage); edited != changed.end()) {
    return io::gather_elements(edited->second, placement, shape, first, count);
  }
  if (!placement.strides.empty() || io::traits_of(placement.type).bits < 8) {
    return io::gather_elements(contents.container->storage(placement.storage), placement, shape,
                               first, count);
  }
  // Of a file that is read in slices, no more than this is fetched.
  const std::string_view slice = contents.container->slice(
      placement.storage, placement.skipped_bytes + (placement.offset + first) * width,
      count * width);
  return io::gather_elements(slice, {.type = placement.type, .big_endian = placement.big_endian},
                             {count}, 0, count);
}

std::string& Model::State::editable(std::size_t storage) {
  const auto edited = changed.find(storage);
  return edited != changed.end()
             ? edited->second
             : changed.emplace(storage, contents.container->storage(storage)).first->second;
}

std::vector<std::string> Model::State::sharers(std::size_t tensor, const Placement& placement,
                                               std::uint64_t place) const {
  const auto holds = [&](const Placement& its, const Shape& shape) {
    return its.storage == placement.storage &&
           (its.type != placement.type || reaches(its, shape, place));
  };
  const std::vector<ModelTensor>& all = contents.description.tensors;
  std::vector<std::string> names;
  for (std::size_t other = 0; other < all.size(); ++other) {
    const io::PackedTensor* const own = packed(other);
    if (other != tensor && contents.placements[other].obstacle.empty() &&
        (own == nullptr
             ? holds(contents.placements[other], all[other].shape)
             : std::any_of(own->parts.begin(), own->parts.end(), [&](const io::PackedPart& part) {
                 return holds(part.placement, part.shape);
               }))) {
      names.push_back(all[other].name);
    }
  }
  return names;
}

Change Model::State::change(
    std::string_view name, const Index& index,
    const std::function<std::uint64_t(std::uint64_t, const io::ElementTraits&)>& new_bits) {
  const std::vector<ModelTensor>& all = contents.description.tensors;
  const std::size_t position = readable(name);
  const ModelTensor& tensor = all[position];
  const Placement& placement = contents.placements[position];
  const io::ElementTraits& traits = io::traits_of(placement.type);
  if (io::DerivedStorages::is_derived(placement.storage)) {
    fail("cannot change \"", tensor.name, "\": the file does not store these codes as they are");
  }
  const std::size_t flat = flat_index(tensor.shape, index);

  Change done;
  done.tensor = tensor.name;
  done.has_codes = traits.dtype.has_value();
  done.index.assign(index.begin(), index.end());
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - traits.bits);
  const std::uint64_t before = io::little_endian(gather(placement, tensor.shape, flat, 1)) & mask;
  const std::uint64_t after = new_bits(before, traits) & mask;
  const auto describe = [&](std::uint64_t bits) {
    const unsigned unused = 64 - traits.bits;
    const auto whole = traits.kind == 'i' ? static_cast<std::int64_t>(bits << unused) >> unused
                                          : static_cast<std::int64_t>(bits);
    const auto code = static_cast<std::int32_t>(whole);
    std::string element;
    io::append_little_endian(element, static_cast<std::uint64_t>(whole), 8);
    return std::tuple(code,
                      traits.dtype
                          ? value_of(code, tensor, flat, io::rule_of(contents.description))
                          : static_cast<float>(io::decode_element(element.data(), traits.type)),
                      hexadecimal(bits, traits.bits));
  };
  std::tie(done.old_code, done.old_value, done.old_bits) = describe(before);
  std::tie(done.new_code, done.new_value, done.new_bits) = describe(after);

  const std::uint64_t place = io::place_of(placement, tensor.shape, flat);
  done.shared_with = sharers(position, placement, place);
  io::store_bits(editable(placement.storage), placement, place, after);
  return done;
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

const Model::State& state_of(const Model& model) { return *model.state_; }

const ModelDescription& Model::description() const { return state_->contents.description; }

const ModelTensor& Model::tensor(std::string_view name) const {
  return description().tensors[state_->tensors.find(name, "tensor")];
}

const ModelLayer& Model::layer(std::string_view name) const {
  return description().layers[state_->layers.find(name, "layer")];
}

std::string Model::bytes(std::string_view name) const {
  const std::size_t position = state_->readable(name);
  const Shape& shape = description().tensors[position].shape;
  const Placement& placement = state_->contents.placements[position];
  const std::size_t count = element_count(shape);
  if (count >
      io::max_tensor_bytes /
          (state_->packed(position) != nullptr ? 1 : io::bytes_per_element(placement.type))) {
    fail("the tensor \"", name, "\" of shape ", shape, " is larger than the limit of ",
         io::max_tensor_bytes, " bytes");
  }
  const io::PackedTensor* const packed = state_->packed(position);
  if (packed == nullptr) {
    return state_->gather(placement, shape, 0, count);
  }
  numbers::Parts parts = state_->parts_of(*packed, count);
  const std::vector<std::int32_t> codes = numbers::read_codes(packed->encoding, parts, 0, count);
  std::string narrow(count, '\0');
  std::transform(codes.begin(), codes.end(), narrow.begin(),
                 [](std::int32_t code) { return static_cast<char>(code); });
  return narrow;
}

std::vector<double> Model::elements(std::string_view name, std::size_t first,
                                    std::size_t count) const {
  const std::size_t position = state_->readable(name);
  const Shape& shape = description().tensors[position].shape;
  const std::size_t left = element_count(shape) - std::min(first, element_count(shape));
  count = std::min(count, left);
  if (const io::PackedTensor* const packed = state_->packed(position)) {
    numbers::Parts parts = state_->parts_of(*packed, count);
    const std::vector<std::int32_t> codes =
        numbers::read_codes(packed->encoding, parts, first, count);
    return {codes.begin(), codes.end()};
  }
  const Placement& placement = state_->contents.placements[position];
  return io::decode_elements(state_->gather(placement, shape, first, count), placement.type);
}

QuantizedTensor Model::codes(std::string_view name) const {
  const std::size_t position = state_->readable(name);
  const ModelTensor& described = description().tensors[position];
  if (described.packing) {
    fail("the tensor \"", name,
         "\" is packed, so its codes need more than a scale and a zero point: unpack gives them");
  }
  const DType dtype = code_dtype(described, state_->contents.placements[position]);
  const std::string stored = bytes(name);
  QuantizedTensor tensor(described.params.value_or(Params({.dtype = dtype})), described.shape);
  // Every target that the kernels support is little-endian.
  std::copy(stored.begin(), stored.end(), static_cast<char*>(tensor.codes().data()));
  return tensor;
}

Tensor<float> Model::values(std::string_view name) const {
  const std::size_t position = state_->readable(name);
  const ModelTensor& described = description().tensors[position];
  if (const io::PackedTensor* const packed = state_->packed(position)) {
    Context context;
    Tensor<float> tensor{described.shape,
                         std::vector<float>(element_count(checked_result(described.shape)))};
    numbers::Parts parts = state_->parts_of(*packed, tensor.values.size());
    numbers::decode_values(context, packed->encoding, parts, 0, tensor.values);
    return tensor;
  }
  if (described.params) {
    Context context;
    return dequantize(context, codes(name), rule_of(*this));
  }
  if (described.has_negative_scales) {
    const auto& [params, is_negative] = state_->contents.signed_params.at(position);
    Context context;
    Tensor<float> tensor =
        dequantize(context, {params, described.shape, codes(name).codes()}, rule_of(*this));
    for (std::size_t flat = 0; flat < tensor.values.size(); ++flat) {
      tensor.values[flat] *= is_negative[params.group_of(tensor.shape, flat)] ? -1.0F : 1.0F;
    }
    return tensor;
  }
  const io::ElementType type = state_->contents.placements[position].type;
  const std::size_t size = io::bytes_per_element(type);
  const std::string stored = bytes(name);
  Tensor<float> tensor{described.shape, std::vector<float>(stored.size() / size)};
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    tensor.values[i] = static_cast<float>(io::decode_element(&stored[i * size], type));
  }
  return tensor;
}

Change Model::set_code(std::string_view name, const Index& index, std::int64_t code) {
  if (tensor(name).packing) {
    return state_->change_packed(state_->readable(name), index,
                                 [&](const numbers::Element& element, std::uint64_t /*old*/) {
                                   return numbers::pattern_of(element, code);
                                 });
  }
  return state_->change(name, index, [&](std::uint64_t /*old*/, const io::ElementTraits& traits) {
    if (traits.type != io::ElementType::int64) {
      checked_code(static_cast<double>(code), code_dtype(tensor(name), {traits.type}));
    }
    return static_cast<std::uint64_t>(code);
  });
}

Change Model::flip_bit(std::string_view name, const Index& index, int bit) {
  if (tensor(name).packing) {
    return state_->change_packed(state_->readable(name), index,
                                 [&](const numbers::Element& element, std::uint64_t old) {
                                   return numbers::with_bit_flipped(element, old, bit);
                                 });
  }
  return state_->change(name, index, [&](std::uint64_t old, const io::ElementTraits& traits) {
    const unsigned bits = traits.kind == 'b' ? 1 : traits.bits;
    if (traits.dtype) {
      zeropoint::flip_bit(0, bit, *traits.dtype);  // checks the bit
    } else if (static_cast<unsigned>(bit) >= bits) {
      fail("bit ", bit, " is not valid: those of ", traits.name, " are 0 to ", bits - 1);
    }
    return old ^ std::uint64_t{1} << static_cast<unsigned>(bit);
  });
}

Change Model::set_value(std::string_view name, const Index& index, double value) {
  if (tensor(name).packing) {
    fail("the tensor \"", name, "\" is ", tensor(name).dtype,
         ", and only float32 and float64 take a value: set a code");
  }
  return state_->change(name, index, [&](std::uint64_t /*old*/, const io::ElementTraits& traits) {
    if (traits.kind != 'f' || traits.bits < 32) {
      fail("the tensor \"", name, "\" is ", traits.name,
           ", and only float32 and float64 take a value: ",
           traits.kind == 'f' ? "flip its bits" : "set a code");
    }
    if (traits.bits == 32 && std::isfinite(value) && std::isinf(static_cast<float>(value))) {
      fail("the value ", value, " is too large for the float32 of \"", name, "\"");
    }
    return traits.bits == 64 ? bits_of_double(value) : bits_of_float(static_cast<float>(value));
  });
}

void Model::check_described() const {
  const io::Contents& contents = state_->contents;
  for (std::size_t tensor = 0; !state_->changed.empty() && tensor < contents.placements.size();
       ++tensor) {
    const std::size_t storage = contents.placements[tensor].storage;
    const auto edited = state_->changed.find(storage);
    if (edited != state_->changed.end() && contents.described_storages.contains(storage) &&
        contents.placements[tensor].obstacle.empty() &&
        edited->second != contents.container->storage(storage)) {
      fail("\"", description().tensors[tensor].name,
           "\" was changed, and the model's parameters were read from it: save the model, and open "
           "that file");
    }
  }
}

void Model::save(const Sink& write) const {
  std::vector<io::Splice> splices;
  if (!state_->changed.empty()) {
    splices = state_->contents.container->rewrite(state_->changed);
  }
  std::stable_sort(splices.begin(), splices.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
  std::uint64_t done = 0;
  for (const io::Splice& splice : splices) {
    if (splice.offset < done) {
      fail("cannot save the changes: the file keeps them in parts that overlap");
    }
    done = splice.offset + splice.length;
  }

  done = 0;
  for (const io::Splice& splice : splices) {
    state_->file.copy(done, splice.offset - done, write);
    write(splice.bytes);
    done = splice.offset + splice.length;
  }
  state_->file.copy(done, state_->file.size() - done, write);
}

std::string Model::save() const {
  std::string file;
  file.reserve(static_cast<std::size_t>(std::min<std::uint64_t>(state_->file.size(), SIZE_MAX)));
  save([&file](std::string_view piece) { file += piece; });
  return file;
}

std::string_view name_of(WeightAxes axes) {
  switch (axes) {
    case WeightAxes::inputs_first: return "inputs_first";
    case WeightAxes::channels_last: return "channels_last";
    case WeightAxes::depthwise: return "depthwise";
    default: return "outputs_first";
  }
}

std::string_view name_of(LayerForm form) {
  switch (form) {
    case LayerForm::floating: return "floating";
    case LayerForm::requantized: return "requantized";
    case LayerForm::dynamic: return "dynamic";
    case LayerForm::accumulated: return "accumulated";
    default: return "listed";
  }
}

const Rule& rule_of(const Model& model) { return io::rule_of(model.description()); }

}  // namespace zeropoint
