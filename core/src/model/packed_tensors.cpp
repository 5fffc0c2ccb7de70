// Reads and changes a model's packed tensors through their encodings.

#include <algorithm>
#include <tuple>

#include "base/message.hpp"
#include "model/model_state.hpp"

namespace zeropoint {
namespace {

/// A few values are read in windows of this size, and more with their whole parts.
constexpr std::size_t kWindowBytes = 4096;
constexpr std::size_t kFewValues = 16384;

const io::PackedTensor& packed_at(const Model::State& state, std::size_t tensor) {
  const io::PackedTensor* const packed = state.packed(tensor);
  if (packed == nullptr) {
    fail("the tensor \"", state.contents.description.tensors[tensor].name,
         "\" is not packed: its codes and params say all");
  }
  return *packed;
}

}  // namespace

const io::PackedTensor* Model::State::packed(std::size_t tensor) const {
  const auto found = contents.packed.find(tensor);
  return found == contents.packed.end() ? nullptr : &found->second;
}

numbers::Parts Model::State::parts_of(const io::PackedTensor& tensor, std::size_t values) const {
  std::vector<std::string> names;
  names.reserve(tensor.parts.size());
  for (const io::PackedPart& part : tensor.parts) {
    names.push_back(contents.description.tensors[part.tensor].name);
  }
  const auto fetch = [this, &tensor, values](std::size_t number, std::uint64_t first,
                                             std::size_t count) -> numbers::Parts::Window {
    const io::PackedPart& part = tensor.parts[number];
    const std::size_t width = io::bytes_per_element(part.placement.type);
    const std::uint64_t size = std::uint64_t{element_count(part.shape)} * width;
    if (first + count > size) {
      fail("the file is damaged: \"", contents.description.tensors[part.tensor].name,
           "\" is too short for the tensor that is packed in it");
    }
    const bool is_whole = values > kFewValues;
    const std::uint64_t start = is_whole ? 0 : first / kWindowBytes * kWindowBytes;
    const std::uint64_t end =
        is_whole ? size
                 : std::min(size, (first + count) / kWindowBytes * kWindowBytes + kWindowBytes);
    return {start, gather(part.placement, part.shape, static_cast<std::size_t>(start / width),
                          static_cast<std::size_t>((end - start) / width))};
  };
  return {std::move(names), fetch};
}

Change Model::State::change_packed(
    std::size_t position, const Index& index,
    const std::function<std::uint64_t(const numbers::Element&, std::uint64_t)>& new_bits) {
  const ModelTensor& tensor = contents.description.tensors[position];
  const io::PackedTensor& own = packed_at(*this, position);
  const numbers::Term& code = own.encoding.code();
  const io::PackedPart& part = own.parts[code.part];
  if (io::DerivedStorages::is_derived(part.placement.storage)) {
    fail("cannot change \"", tensor.name, "\": the file does not store these codes as they are");
  }
  const std::size_t flat = flat_index(tensor.shape, index);
  const numbers::Place place = code.locate(flat);
  const auto describe = [&] {
    numbers::Parts parts = parts_of(own, 1);
    const Decoding decoding = numbers::explain(own.encoding, parts, flat);
    return std::tuple(decoding.code, decoding.value,
                      hexadecimal(parts.read(code.part, place), code.element.bits));
  };
  Change done;
  done.tensor = tensor.name;
  done.index = index;
  std::tie(done.old_code, done.old_value, done.old_bits) = describe();
  const std::uint64_t pattern = new_bits(code.element, parts_of(own, 1).read(code.part, place));

  std::string& copy = editable(part.placement.storage);
  const std::size_t width = io::bytes_per_element(part.placement.type);
  numbers::write_bits(place, pattern, [&](std::uint64_t byte) -> std::uint8_t& {
    const std::uint64_t element =
        io::place_of(part.placement, part.shape, static_cast<std::size_t>(byte / width));
    const std::uint64_t within =
        part.placement.big_endian ? width - 1 - byte % width : byte % width;
    return reinterpret_cast<std::uint8_t&>(
        copy[static_cast<std::size_t>(part.placement.skipped_bytes + element * width + within)]);
  });
  std::tie(done.new_code, done.new_value, done.new_bits) = describe();
  done.shared_with = sharers(position, part.placement,
                             io::place_of(part.placement, part.shape,
                                          static_cast<std::size_t>(place.low.first / 8 / width)));
  return done;
}

UnpackedTensor Model::unpack(std::string_view name, bool with_codes) const {
  const io::PackedTensor& packed = packed_at(*state_, state_->readable(name));
  numbers::Parts parts = state_->parts_of(packed, SIZE_MAX);
  return numbers::unpack(packed.encoding, parts, with_codes);
}

Decoding Model::explain_decode(std::string_view name, const Index& index) const {
  const io::PackedTensor& packed = packed_at(*state_, state_->readable(name));
  numbers::Parts parts = state_->parts_of(packed, 1);
  return numbers::explain(packed.encoding, parts, flat_index(packed.encoding.shape, index));
}

}  // namespace zeropoint
