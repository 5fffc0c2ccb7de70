// bitsandbytes' 4-bit and 8-bit layers.

#include <memory>

#include "base/sizes.hpp"
#include "io/json.hpp"
#include "io/packings/packer.hpp"

namespace zeropoint::io::packings {
namespace {

// clang-format off
constexpr numbers::Role kNestedLevel = {"sub_scale", "S", "The block's scale, quantized", "Its byte picks one of 256 levels."};
constexpr numbers::Role kNestedScale = {"block_scale", "d", "The scale of the scales", "A run of blocks shares it."};
constexpr numbers::Role kNestedProduct = {"nested_product", "s_0", "Dequantize the scale", "The scales were quantized too."};
constexpr numbers::Role kNestedOffset = {"nested_offset", "a", "The mean of the scales", "It was taken away before they were quantized."};
constexpr numbers::Role kRowMaximum = {"block_scale", "a", "The row's largest magnitude", "It has the code 127."};
constexpr numbers::Role kRowScale = {"scale", "s", "The scale", "This is one step. The library multiplies in another order."};
constexpr numbers::Role kRowProduct = {"product", "p", "Scale it", "The division by 127 is still to come."};
// clang-format on

Json state_of(const Packer& packer, const Weight& weight) {
  const std::optional<std::size_t> fp4 = weight.find(".quant_state.bitsandbytes__fp4");
  const std::size_t tensor = fp4 ? *fp4 : weight.require(".quant_state.bitsandbytes__nf4");
  if (packer.tensor(tensor).dtype != "uint8" || element_count(packer.tensor(tensor).shape) > 4096) {
    fail("its quant_state is not a short text");
  }
  std::string text;
  for (const double byte : packer.contents.numbers(tensor)) {
    text += static_cast<char>(static_cast<int>(byte));
  }
  return parse_object(text, "its quant_state");
}

std::size_t block_size_in(const Json& state, const char* key) {
  const std::int64_t size = integer_in(member(state, key)).value_or(0);
  if (size < 1 || size > UINT16_MAX) {
    fail("its quant_state has no valid ", key);
  }
  return static_cast<std::size_t>(size);
}

void add_nested_scales(Packer& packer, const Weight& weight, const Json& state,
                       Encoding& encoding) {
  const std::size_t codes = weight.require(".absmax");
  const std::size_t scales = weight.require(".nested_absmax");
  const std::size_t run = block_size_in(state, "nested_blocksize");
  const std::vector<double> levels = packer.contents.numbers(weight.require(".nested_quant_map"));
  const Json& offset = member(state, "nested_offset");
  if (levels.size() != 256 || packer.tensor(codes).dtype != "uint8" || !offset.is_number()) {
    fail("its quantized scales need bytes, 256 levels and an offset");
  }
  packer.check_shape(scales, {divide_up(encoding.groups.counts()[0], run)});
  encoding.table = std::make_shared<const std::vector<float>>(to_float32({{256}, levels}).values);
  const std::size_t level =
      encoding.stored_by_group(kNestedLevel, Element::in_table(8, encoding.table->data()),
                               packer.part(codes), numbers::in_order(8));
  const Element element = packer.element_of(scales);
  const std::size_t scale = encoding.stored_by_group(
      kNestedScale, element, packer.part(scales),
      [run, at = numbers::in_order(element.bits)](std::size_t group) { return at(group / run); });
  const std::size_t product = encoding.compute(kNestedProduct, level, Operation::multiply, scale);
  encoding.compute(numbers::kScale, product, Operation::add,
                   encoding.constant(kNestedOffset, static_cast<float>(offset.get<double>())));
}

}  // namespace

Found read_bitsandbytes_4bit(Packer& packer, const Weight& weight) {
  const std::size_t codes = weight.require("");
  const Json state = state_of(packer, weight);
  const std::string_view type = text_in(member(state, "quant_type"));
  const auto lengths = integers_in(member(state, "shape"));
  if (!lengths || !is_one_of(type, {"nf4", "fp4"})) {
    fail("its quant_state needs a shape, and a quant_type of nf4 or fp4");
  }
  const numbers::Format& format = numbers::format_named(type == "nf4" ? "nf4" : "bnb_fp4");
  const Shape shape = checked_shape(*lengths, weight.prefix);
  const std::size_t count = element_count(shape);
  // For sharding, the bytes may be kept as a wider type, which pads them.
  const std::size_t width = bytes_per_element(packer.contents.placements[codes].type);
  const std::size_t bytes = element_count(packer.tensor(codes).shape) * width;
  if (bytes != round_up(divide_up(count, 2), width)) {
    fail("its ", count_of(bytes, "byte"), " do not hold the shape ", shape);
  }
  Encoding encoding = codes_of(format, shape, Tiles({count}, {block_size_in(state, "blocksize")}),
                               packer.part(codes));
  const std::size_t scales = weight.require(".absmax");
  packer.check_shape(scales, encoding.groups.counts());
  if (state.contains("nested_offset") || packer.tensor(scales).dtype == "uint8") {
    add_nested_scales(packer, weight, state, encoding);
  } else {
    packer.add_term(encoding, numbers::kScale, scales);
  }
  encoding.scale_codes(numbers::kValue, narrow_type_named(text_in(member(state, "dtype"))));
  for (const char* const ending :
       {".quant_map", ".nested_quant_map", ".quant_state.bitsandbytes__nf4",
        ".quant_state.bitsandbytes__fp4"}) {
    if (const std::optional<std::size_t> described_by = weight.find(ending)) {
      packer.part(*described_by);
    }
  }
  return {"bitsandbytes", std::string(format.name), std::move(encoding)};
}

Found read_bitsandbytes_8bit(Packer& packer, const Weight& weight) {
  const std::size_t codes = weight.require("weight");
  const auto [outputs, inputs] = packer.matrix(codes, "int8");
  if (weight.siblings.number(weight.prefix + "weight_format").value_or(0) != 0) {
    fail("its codes are tiled for one kind of GPU");
  }
  Encoding encoding = packer.elements_as_codes(codes, Tiles::along_rows({outputs, inputs}, inputs));
  const std::size_t largest = packer.add_term(encoding, kRowMaximum, weight.require("SCB"));
  const std::size_t step = encoding.constant(numbers::kFixed, 1.0F / INT8_MAX);
  encoding.compute(kRowScale, largest, Operation::multiply, step);
  encoding.compute(numbers::kValue, encoding.compute(kRowProduct, 0, Operation::multiply, largest),
                   Operation::multiply, step);
  return {"bitsandbytes", "int8", std::move(encoding)};
}

}  // namespace zeropoint::io::packings
