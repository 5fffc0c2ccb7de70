#include "io/onnx/packed_weights.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "io/onnx/tensor_proto.hpp"
#include "io/packings/packer.hpp"

namespace zeropoint::io::onnx {
namespace {

using numbers::Element;
using numbers::Encoding;
using numbers::Operation;
using numbers::Tiles;
using packings::Packer;

std::size_t constant_at(const Node& node, std::size_t place, std::string_view what) {
  const std::optional<std::size_t> tensor = constant_of(node.input(place));
  if (!tensor) {
    fail("its ", what, " are missing, or computed while the model runs");
  }
  return *tensor;
}

std::size_t size_in(const Node& node, std::string_view name, std::int64_t fallback = 0) {
  const std::int64_t size = node.attribute(name).integer.value_or(fallback);
  if (size < 1 || size > INT32_MAX) {
    fail("its attribute ", name, " is not valid");
  }
  return static_cast<std::size_t>(size);
}

/// A row's blocks are padded to whole ones, and its zero points to whole bytes.
Encoding read_n_bits(const Node& node, Packer& packer, std::size_t codes) {
  const auto bits = static_cast<unsigned>(size_in(node, "bits", 4));
  const std::size_t block = size_in(node, "block_size");
  const Shape shape = {size_in(node, "N"), size_in(node, "K")};
  if ((bits != 2 && bits != 4 && bits != 8) || block % 8 != 0 ||
      packer.tensor(codes).dtype != "uint8") {
    fail("it has ", bits, " bits in blocks of ", block);
  }
  const std::size_t groups = divide_up(shape[1], block);
  const std::size_t block_bytes = block / 8 * bits;
  if (element_count(packer.tensor(codes).shape) != element_count({shape[0], groups, block_bytes})) {
    fail("its bytes of ", packer.tensor(codes).shape, " do not hold the shape ", shape);
  }
  const auto in_rows = [bits](std::size_t length, std::uint64_t row_bytes) {
    return [=](std::size_t at) {
      return numbers::Place{
          {at / length * row_bytes * 8 + std::uint64_t{at % length} * bits, bits}};
    };
  };
  Tiles tiles = Tiles::along_rows(shape, block);
  if (node.input(4) != nullptr) {
    tiles.assign_columns(packer.contents.numbers(constant_at(node, 4, "groups")));
  }
  Encoding encoding(shape, std::move(tiles), Element::natural(bits), packer.part(codes),
                    in_rows(shape[1], groups * block_bytes));
  const std::size_t scales = constant_at(node, 2, "scales");
  const std::size_t scale = packer.add_term(encoding, numbers::kScale, scales);
  const numbers::SmallFloat* const narrow = packer.narrow_type_of(scales);
  if (node.input(3) == nullptr) {
    encoding.constant(numbers::kZeroPoint, 1U << (bits - 1));
  } else if (const std::size_t zeros = constant_at(node, 3, "zero points");
             packer.tensor(zeros).dtype == "uint8") {
    const std::size_t row_bytes = divide_up(groups, 8 / bits);
    packer.check_shape(zeros, {shape[0], row_bytes});
    encoding.stored_by_group(numbers::kZeroPoint, Element::natural(bits), packer.part(zeros),
                             in_rows(groups, row_bytes));
  } else {
    static constexpr numbers::Role kShift = {"shift", "m", "Scale the zero point",
                                             "A float zero point is scaled apart from the code."};
    const std::size_t zero_point = packer.add_term(encoding, numbers::kZeroPoint, zeros);
    const std::size_t product = encoding.compute(numbers::kScaled, 0, Operation::multiply, scale);
    encoding.compute(numbers::kValue, product, Operation::subtract,
                     encoding.compute(kShift, zero_point, Operation::multiply, scale), narrow);
    return encoding;
  }
  encoding.scale_codes(numbers::kValue, narrow);
  return encoding;
}

Encoding read_small_floats(const Node& node, Packer& packer, std::size_t codes) {
  const std::size_t scales = constant_at(node, 1, "scales");
  const Shape shape = packer.tensor(codes).shape;
  Tiles tiles;
  if (element_count(packer.tensor(scales).shape) != 1) {
    const std::int64_t stated = node.attribute("axis").integer.value_or(1);
    const std::int64_t axis = stated + (stated < 0 ? std::ssize(shape) : 0);
    if (axis < 0 || axis >= std::ssize(shape) || element_count(shape) == 0) {
      fail("its axis ", stated, " does not fit its shape, ", shape);
    }
    const bool has_blocks = node.attribute("block_size").integer.value_or(0) != 0;
    Shape block = has_blocks ? Shape(shape.size(), 1) : shape;
    block[static_cast<std::size_t>(axis)] = has_blocks ? size_in(node, "block_size") : 1;
    tiles = {shape, block};
  }
  if (node.input(2) != nullptr) {
    const std::vector<double> zeros = packer.contents.numbers(constant_at(node, 2, "zero points"));
    if (std::count(zeros.begin(), zeros.end(), 0) != std::ssize(zeros)) {
      fail("its zero points are not 0, which ONNX asks of a float");
    }
  }
  Encoding encoding = packer.elements_as_codes(codes, std::move(tiles));
  packer.add_term(encoding, numbers::kScale, scales);
  const std::int64_t output = node.attribute("output_dtype").integer.value_or(0);
  encoding.scale_codes(numbers::kValue, output != 0 ? packings::narrow_type_named(type_name(output))
                                                    : packer.narrow_type_of(scales));
  return encoding;
}

}  // namespace

void read_packed_weights(const Graph& graph, Contents& contents) {
  const PackingOptions none;
  for (const Node& node : graph.nodes) {
    const bool is_n_bits = node.is("MatMulNBits");
    const std::optional<std::size_t> codes = constant_of(node.input(is_n_bits ? 1 : 0));
    if (!codes || contents.packed.contains(*codes) ||
        !contents.placements[*codes].obstacle.empty()) {
      continue;
    }
    const ModelTensor stored = contents.description.tensors[*codes];
    const ElementTraits& traits = traits_of(contents.placements[*codes].type);
    if (!is_n_bits && !(node.is("DequantizeLinear") && traits.kind == 'f' && traits.bits <= 8)) {
      continue;
    }
    try {
      Packer packer(contents, none);
      Encoding encoding = (is_n_bits ? read_n_bits : read_small_floats)(node, packer, *codes);
      const std::string dtype =
          is_n_bits ? concat("uint", encoding.code().element.bits) : stored.dtype;
      packer.finish(codes, stored.name, is_n_bits ? "matmulnbits" : "onnx", dtype,
                    std::move(encoding));
      if (is_n_bits && node.layer) {
        contents.description.layers[*node.layer].weight = codes;
      }
    } catch (const Error& error) {
      contents.refuse(*codes, error.what());
    }
  }
  packings::add_small_floats(contents);
}

}  // namespace zeropoint::io::onnx
