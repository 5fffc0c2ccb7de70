// torchao's subclasses of Tensor, each of which keeps its codes and scales as members.

#include <algorithm>

#include "base/sizes.hpp"
#include "io/packings/packer.hpp"

namespace zeropoint::io::packings {
namespace {

using numbers::kScale;

/// (q − z) × s, on int8 or FP8.
Found read_affine(Packer& packer, const Weight& weight, const TorchaoTensor& described) {
  const std::size_t codes =
      weight.require(described.type == "PlainAQTTensorImpl" ? "int_data" : "qdata");
  const std::size_t scales = weight.require("scale");
  const ModelTensor stored = packer.tensor(codes);
  const bool has_block = described.block.size() == stored.shape.size() &&
                         std::count(described.block.begin(), described.block.end(), 0) == 0;
  Encoding encoding =
      packer.elements_as_codes(codes, has_block && element_count(packer.tensor(scales).shape) > 1
                                          ? Tiles(stored.shape, described.block)
                                          : packer.tiles_for(stored.shape, scales));
  if (const std::optional<std::size_t> zeros = weight.find("zero_point")) {
    if (described.has_real_zero_points) {
      fail("its zero points are real values, as those of tinygemm");
    }
    packer.add_term(encoding, numbers::kZeroPoint, *zeros);
  } else if (described.type == "IntxUnpackedToInt8Tensor") {
    weight.require("zero_point");
  }
  packer.add_term(encoding, kScale, scales);
  encoding.scale_codes(numbers::kValue, narrow_type_named(described.dtype));
  return {"torchao", stored.dtype, std::move(encoding)};
}

const numbers::Format& format_of(const TorchaoTensor& described) {
  constexpr std::array<std::array<std::string_view, 2>, 5> kFormats = {{
      {"float8_e4m3fn", "mxfp8_e4m3"},
      {"float8_e5m2", "mxfp8_e5m2"},
      {"fp6_e2m3", "mxfp6_e2m3"},
      {"fp6_e3m2", "mxfp6_e3m2"},
      {"float4_e2m1fn_x2", "mxfp4"},
  }};
  for (const auto& [element, format] : kFormats) {
    if (element == described.element) {
      return numbers::format_named(format);
    }
  }
  fail("its elements are ", quote(described.element), ", which is not supported");
}

/// cuBLAS wants scales in tiles of 128 rows and 4 columns, whose rows are interleaved by 32.
numbers::Locate swizzled(std::size_t columns) {
  return [columns](std::size_t group) {
    const std::uint64_t row = group / columns;
    const std::size_t column = group % columns;
    const std::uint64_t tile = row / 128 * divide_up(columns, 4) + column / 4;
    return numbers::Place{{8 * (512 * tile + row % 32 * 16 + row % 128 / 32 * 4 + column % 4), 8}};
  };
}

Found read_microscaled(Packer& packer, const Weight& weight, const TorchaoTensor& described) {
  const bool is_mx = described.type == "MXTensor";
  const numbers::Format& format = is_mx ? format_of(described) : numbers::format_named("nvfp4");
  const std::size_t codes = weight.require("qdata");
  const std::size_t scales = weight.require("scale");
  Shape shape = packer.tensor(codes).shape;
  const std::vector<std::uint64_t>& strides = packer.contents.placements[codes].strides;
  if (shape.empty() || element_count(shape) == 0 || packer.element_of(codes).bits != 8 ||
      packer.element_of(scales).bits != 8 || (!strides.empty() && strides.back() != 1)) {
    fail("its codes and scales are not rows of bytes");
  }
  shape.back() *= 8 / format.stored_bits;
  const std::size_t block = described.block.size() == 1 && described.block[0] > 0
                                ? described.block[0]
                                : format.block_size;
  Encoding encoding = codes_of(format, shape, Tiles::along_rows(shape, block), packer.part(codes));
  const Shape counts = encoding.groups.counts();
  if (!described.has_swizzled_scales) {
    packer.check_shape(scales, counts);
  } else if (element_count(packer.tensor(scales).shape) !=
             std::uint64_t{round_up(element_count(counts) / counts.back(), 128)} *
                 round_up(counts.back(), 4)) {
    fail("its swizzled scales do not fit its shape, ", shape);
  }
  const std::optional<std::size_t> whole = weight.find("per_tensor_scale");
  const numbers::SmallFloat* const narrow = narrow_type_named(described.dtype);
  const std::size_t own = encoding.stored_by_group(
      whole ? numbers::kBlockScale : kScale, Element::of(is_mx ? numbers::kE8M0 : numbers::kE4M3),
      packer.part(scales),
      described.has_swizzled_scales ? swizzled(counts.back()) : numbers::in_order(8));
  if (whole) {
    // PyTorch gives a tensor with no axes the type of the other operand.
    const numbers::SmallFloat* const type = packer.tensor(*whole).shape.empty() ? narrow : nullptr;
    std::size_t factor = packer.add_term(encoding, numbers::kTensorScale, *whole);
    if (type != nullptr) {
      factor = encoding.compute(numbers::kTensorScale, factor, Operation::multiply,
                                encoding.constant(numbers::kFixed, 1), type);
    }
    encoding.compute(kScale, factor, Operation::multiply, own, type);
  }
  encoding.scale_codes(numbers::kValue, narrow);
  return {"torchao", std::string(format.name), std::move(encoding)};
}

}  // namespace

Found read_torchao(Packer& packer, const Weight& weight, const TorchaoTensor& described) {
  if (is_one_of(described.type, {"MXTensor", "NVFP4Tensor"})) {
    return read_microscaled(packer, weight, described);
  }
  if (!is_one_of(described.type, {"Int8Tensor", "Float8Tensor", "IntxUnpackedToInt8Tensor",
                                  "PlainAQTTensorImpl"})) {
    fail("it is torchao's ", described.type.substr(0, 100), ", whose packing is not supported");
  }
  return read_affine(packer, weight, described);
}

}  // namespace zeropoint::io::packings
