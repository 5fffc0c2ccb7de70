#include "io/packings/packer.hpp"

#include <utility>

#include "base/sizes.hpp"
#include "io/limits.hpp"

namespace zeropoint::io::packings {
namespace {

/// The power of two that cuts `length` into `count` groups, the last of which may be short.
std::optional<std::size_t> power_for(std::size_t length, std::size_t count) {
  for (std::size_t block = 1; block < length; block *= 2) {
    if (divide_up(length, block) == count) {
      return block;
    }
  }
  return std::nullopt;
}

}  // namespace

const numbers::SmallFloat* narrow_type_named(std::string_view dtype) {
  return dtype == "float16"    ? &numbers::kFloat16
         : dtype == "bfloat16" ? &numbers::kBfloat16
                               : nullptr;
}

std::array<std::size_t, 2> Packer::matrix(std::size_t position, std::string_view dtype) const {
  const ModelTensor& found = tensor(position);
  if (found.shape.size() != 2 || element_count(found.shape) == 0 ||
      (!dtype.empty() && found.dtype != dtype)) {
    fail(quote(found.name), " is ", found.dtype, " ", found.shape, ", where a matrix",
         dtype.empty() ? "" : " of ", dtype, " is needed");
  }
  return {found.shape[0], found.shape[1]};
}

void Packer::check_shape(std::size_t position, const Shape& shape) const {
  const ModelTensor& found = tensor(position);
  const auto long_axes = [](Shape lengths) {
    std::erase(lengths, 1);
    return lengths;
  };
  if (long_axes(found.shape) != long_axes(shape) && found.shape != Shape{element_count(shape)}) {
    fail(quote(found.name), " has the shape ", found.shape, ", where ", shape, " is needed");
  }
}

Element Packer::element_of(std::size_t position) const {
  const ElementTraits& traits = traits_of(contents.placements[position].type);
  if (traits.small_float != nullptr) {
    return Element::of(*traits.small_float);
  }
  return {traits.kind == 'f'   ? Element::Kind::ieee_float
          : traits.kind == 'i' ? Element::Kind::integer
                               : Element::Kind::natural,
          traits.bits};
}

const numbers::SmallFloat* Packer::narrow_type_of(std::size_t position) const {
  return narrow_type_named(tensor(position).dtype);
}

std::size_t Packer::part(std::size_t position) {
  PackedPart added{position, contents.placements[position], tensor(position).shape};
  if (!added.placement.obstacle.empty() || contents.has_scales_of_its_own(position)) {
    fail(quote(tensor(position).name), " cannot be read: ",
         added.placement.obstacle.empty() ? "it is packed itself" : added.placement.obstacle);
  }
  if (const unsigned bits = traits_of(added.placement.type).bits; bits < 8) {
    // Its bytes are wanted as they lie. Such a tensor is in order, and starts its storage.
    added.shape = {divide_up(element_count(added.shape), 8 / bits)};
    added.placement.type = ElementType::uint8;
    added.placement.strides.clear();
    check_placement(added.placement, added.shape,
                    contents.container->storage_size(added.placement.storage),
                    tensor(position).name);
  }
  parts_.push_back(std::move(added));
  return parts_.size() - 1;
}

Encoding Packer::elements_as_codes(std::size_t position, Tiles groups) {
  const Element element = element_of(position);
  if (element.bits > 8) {
    fail(quote(tensor(position).name), " is ", tensor(position).dtype, ", which holds no codes");
  }
  return {tensor(position).shape, std::move(groups), element, part(position),
          numbers::in_order(element.bits)};
}

std::size_t Packer::add_term(Encoding& encoding, const numbers::Role& role, std::size_t position) {
  const Element element = element_of(position);
  if (element_count(tensor(position).shape) == 1) {
    const auto first = [bits = element.bits](std::size_t /*flat*/) {
      return numbers::Place{{0, bits}};
    };
    return encoding.stored(role, element, part(position), first, SIZE_MAX);
  }
  check_shape(position, encoding.groups.counts());
  return encoding.stored_by_group(role, element, part(position), numbers::in_order(element.bits));
}

std::size_t Packer::group_length(std::size_t row, std::size_t count, bool may_be_short) {
  if (count > 1 && options.block_size > 0 && divide_up(row, options.block_size) == count) {
    return options.block_size;
  }
  const std::size_t even = count > 0 && row % count == 0 ? row / count : 0;
  const std::size_t power = power_for(row, count).value_or(0);
  if (even == 0 && power == 0) {
    fail("a length of ", row, " does not fill ", count_of(count, "block"));
  }
  const std::size_t length = even == 0 || (may_be_short && power != 0) ? power : even;
  if (options.block_size > 0 && count > 1 && length > 1) {
    contents.note_once(concat("Where a block_size of ", options.block_size,
                              " does not fit the number of scales, it is left out."));
  }
  if (power != 0 && power != even) {
    contents.note_once(concat("The file does not say how many of ", row, " values share each of ",
                              count, " scales. It is taken to be ", length,
                              ", and the option block_size says otherwise."));
  }
  return length;
}

Tiles Packer::tiles_for(const Shape& shape, std::size_t scales) {
  Shape counts = tensor(scales).shape;
  if (element_count(counts) == 1) {
    return {};
  }
  if (counts.size() == 1 && !shape.empty() && counts[0] == shape[0]) {
    counts.resize(shape.size(), 1);
  }
  if (counts.size() != shape.size()) {
    fail("its scales have the shape ", counts, ", which does not fit ", shape);
  }
  // Groups along a row fill it, but tiles that span rows may be cut short at the edges.
  const bool spans_rows = shape.size() > 1 && counts.end()[-2] < shape.end()[-2];
  Shape block(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    block[axis] = group_length(shape[axis], counts[axis], spans_rows);
  }
  return {shape, std::move(block)};
}

void Packer::finish(std::optional<std::size_t> target, const std::string& name,
                    std::string_view packing, std::string_view dtype, Encoding encoding) {
  if (contents.packed.size() >= max_packed_tensors) {
    fail("the file has more packed tensors than the limit of ", max_packed_tensors);
  }
  check_extent(encoding.shape, name);
  if (!target) {
    target =
        contents.add_tensor({.name = name, .shape = {0}}, {.storage = parts_[0].placement.storage});
  }
  ModelTensor& described = contents.description.tensors[*target];
  const Element& code = encoding.code().element;
  described.dtype = dtype;
  described.shape = encoding.shape;
  described.params.reset();
  described.packing = {
      .name = std::string(packing),
      .code_bits = static_cast<int>(code.bits),
      .codes = code.codes(),
      .scales = encoding.find(numbers::kScale) ? element_count(encoding.groups.counts()) : 0,
      .block = encoding.groups.block()};
  contents.packed.insert_or_assign(*target, PackedTensor{std::move(parts_), std::move(encoding)});
}

void add_weight(Contents& contents, const PackingOptions& options, const Siblings& siblings,
                const std::string& name, const std::function<Found(Packer&)>& read) {
  const std::optional<std::size_t> target = siblings.find(name);
  try {
    Packer packer(contents, options);
    Found found = read(packer);
    packer.finish(target, name, found.packing, found.dtype, std::move(found.encoding));
  } catch (const Error& error) {
    contents.refuse(target ? *target
                           : contents.add_tensor({.name = name, .dtype = "unknown"},
                                                 {.obstacle = error.what()}),
                    error.what());
  }
}

void add_small_floats(Contents& contents) {
  for (std::size_t position = 0; position < contents.placements.size(); ++position) {
    const ElementTraits& traits = traits_of(contents.placements[position].type);
    const ModelTensor described = contents.description.tensors[position];
    const bool is_paired = described.dtype == "float4_e2m1fn_x2" && !described.shape.empty();
    if ((!is_paired && (traits.small_float == nullptr || traits.bits > 8)) || described.packing ||
        !contents.placements[position].obstacle.empty()) {
      continue;
    }
    const PackingOptions none;
    Packer packer(contents, none);
    Encoding encoding = packer.elements_as_codes(position, {});
    if (is_paired) {
      encoding.shape.back() *= 2;
      encoding = {encoding.shape, {}, Element::of(numbers::kE2M1), 0, numbers::in_order(4)};
    }
    const std::string_view dtype = encoding.code().element.format->name;
    packer.finish(position, described.name, "plain", dtype, std::move(encoding));
  }
}

}  // namespace zeropoint::io::packings
