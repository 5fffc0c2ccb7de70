// compressed-tensors' packings, and the other checkpoints that keep FP8 or FP4 beside its scales.

#include "io/packings/packer.hpp"
#include "io/packings/words.hpp"

namespace zeropoint::io::packings {
namespace {

using numbers::kBfloat16;
using numbers::kScale;
using numbers::kValue;

constexpr numbers::Role kGlobalScale = {"tensor_scale", "g", "The tensor's scale",
                                        "compressed-tensors keeps its reciprocal."};

/// Fields of 1 to 8 bits, each of which is a signed code raised by half its range.
Found read_integers(Packer& packer, const Weight& weight, std::size_t codes) {
  const auto [outputs, words] = packer.matrix(codes, "int32");
  const std::size_t scales = weight.require("weight_scale");
  const std::vector<double> lengths = packer.contents.numbers(weight.require("weight_shape"));
  if (lengths.size() != 2 || lengths[0] != static_cast<double>(outputs) ||
      !(lengths[1] >= 1 && lengths[1] <= INT32_MAX)) {
    fail("its weight_shape does not fit its packed words, which are ", Shape{outputs, words});
  }
  const auto inputs = static_cast<std::size_t>(lengths[1]);
  unsigned bits = 0;
  // Only a very short row fits several widths, and then the usual ones come first.
  for (const unsigned width : {4U, 8U, 2U, 3U, 5U, 6U, 7U, 1U}) {
    bits = bits == 0 && words_for(inputs, width) == words ? width : bits;
  }
  if (bits == 0) {
    fail("a row of ", inputs, " codes does not fill ", count_of(words, "word"));
  }
  if (words_for(inputs, bits + 1) == words || words_for(inputs, bits - 1) == words) {
    packer.contents.note_once(concat("Rows of ", inputs, " codes are too short to show how wide a ",
                                     "code is, and ", bits, " bits were assumed."));
  }
  const Shape shape = {outputs, inputs};
  Tiles tiles = packer.tiles_for(shape, scales);
  if (const auto order = weight.find("weight_g_idx"); order && tiles.counts().size() == 2) {
    const std::vector<double> groups = packer.contents.numbers(*order);
    // Before calibration has filled it, it is all −1.
    if (std::count(groups.begin(), groups.end(), -1) == 0) {
      tiles.assign_columns(groups);
    }
  }
  const Shape counts = tiles.counts();
  Encoding encoding(shape, std::move(tiles), Element::natural(bits), packer.part(codes),
                    [=, width = words](std::size_t flat) {
                      return along_row(width, flat / inputs, flat % inputs, bits);
                    });
  const std::optional<std::size_t> zeros = weight.find("weight_zero_point");
  if (!zeros) {
    encoding.constant(numbers::kZeroPoint, 1U << (bits - 1));
  } else if (packer.tensor(*zeros).dtype == "int32" && counts.size() == 2) {
    packer.check_shape(*zeros, {words_for(counts[0], bits), counts[1]});
    encoding.stored_by_group(numbers::kZeroPoint, Element::natural(bits), packer.part(*zeros),
                             [bits, row = counts[1]](std::size_t group) {
                               return down_column(row, group % row, group / row, bits);
                             });
  } else {
    static constexpr numbers::Role kSigned = {"stored_zero_point", "z_0", "The signed zero point",
                                              "Unlike the codes, it was not raised."};
    const std::size_t stored = packer.add_term(encoding, kSigned, *zeros);
    encoding.compute(numbers::kZeroPoint, stored, Operation::add,
                     encoding.constant(numbers::kFixed, 1U << (bits - 1)));
  }
  packer.add_term(encoding, kScale, scales);
  encoding.scale_codes(kValue, packer.narrow_type_of(scales));
  return {"compressed-tensors", concat("uint", bits), std::move(encoding)};
}

/// The codes of a matrix of bytes that hold two each.
Encoding fp4_codes(Packer& packer, std::size_t codes, const numbers::Format& format) {
  const auto [rows, bytes] = packer.matrix(codes, "uint8");
  const Shape shape = {rows, 2 * bytes};
  return codes_of(format, shape, Tiles::along_rows(shape, format.block_size), packer.part(codes));
}

void add_powers_of_two(Packer& packer, Encoding& encoding, std::size_t scales) {
  packer.check_shape(scales, encoding.groups.counts());
  encoding.stored_by_group(kScale, Element::of(numbers::kE8M0), packer.part(scales),
                           numbers::in_order(8));
  encoding.scale_codes(kValue, &kBfloat16);
}

bool holds_powers_of_two(const ModelTensor& scales) {
  return is_one_of(scales.dtype, {"uint8", numbers::kE8M0.name});
}

}  // namespace

Found read_compressed(Packer& packer, const Weight& weight) {
  const std::size_t codes = weight.require("weight_packed");
  if (packer.tensor(codes).dtype != "uint8") {
    return read_integers(packer, weight, codes);
  }
  const std::size_t scales = weight.require("weight_scale");
  const bool is_mx = holds_powers_of_two(packer.tensor(scales));
  const numbers::Format& format = numbers::format_named(is_mx ? "mxfp4" : "nvfp4");
  Encoding encoding = fp4_codes(packer, codes, format);
  if (is_mx) {
    add_powers_of_two(packer, encoding, scales);
  } else {
    const std::size_t own = packer.add_term(encoding, numbers::kBlockScale, scales);
    encoding.compute(
        kScale, own, Operation::divide,
        packer.add_term(encoding, kGlobalScale, weight.require("weight_global_scale")));
    encoding.scale_codes(kValue, &kBfloat16);
  }
  return {"compressed-tensors", std::string(format.name), std::move(encoding)};
}

Found read_modelopt(Packer& packer, const Weight& weight) {
  Encoding encoding = fp4_codes(packer, weight.require("weight"), numbers::format_named("nvfp4"));
  const std::size_t own =
      packer.add_term(encoding, numbers::kBlockScale, weight.require("weight_scale"));
  encoding.compute(
      kScale, own, Operation::multiply,
      packer.add_term(encoding, numbers::kTensorScale, weight.require("weight_scale_2")));
  encoding.scale_codes();
  packer.contents.note_once(
      "ModelOpt's NVFP4 is decoded to float32. Its layout is that of its readers' source, and was "
      "not compared with ModelOpt itself.");
  return {"modelopt", "nvfp4", std::move(encoding)};
}

Found read_mx_blocks(Packer& packer, const Weight& weight) {
  const numbers::Format& format = numbers::format_named("mxfp4");
  const std::size_t codes = weight.require("_blocks");
  const std::size_t scales = weight.require("_scales");
  if (!holds_powers_of_two(packer.tensor(scales))) {
    fail("its scales are ", packer.tensor(scales).dtype, ", where bytes are needed");
  }
  Shape shape = packer.tensor(codes).shape;
  shape.pop_back();
  check_extent({shape.back(), format.block_size}, weight.prefix);
  shape.back() *= format.block_size;
  Encoding encoding =
      codes_of(format, shape, Tiles::along_rows(shape, format.block_size), packer.part(codes));
  add_powers_of_two(packer, encoding, scales);
  return {"gpt-oss", "mxfp4", std::move(encoding)};
}

Found read_float8(Packer& packer, const Weight& weight) {
  const std::size_t codes = weight.require("");
  const ModelTensor stored = packer.tensor(codes);
  std::optional<std::size_t> scales;
  // In spite of its name, the second is multiplied by too.
  for (const char* const ending : {"_scale", "_scale_inv"}) {
    scales = scales ? scales : weight.find(ending);
  }
  if (!scales && weight.prefix.ends_with("weight")) {
    scales = weight.siblings.find_whole(weight.prefix.substr(0, weight.prefix.rfind("weight")) +
                                        "scale_weight");
  }
  if (!scales) {
    packer.contents.note_once(
        concat("A matrix of ", stored.dtype, " has no NAME_scale or NAME_scale_inv beside it, ",
               "so its values are those that are stored. Its scale may be in another file."));
    return {"plain", stored.dtype, packer.elements_as_codes(codes, {})};
  }
  if (packer.tensor(*scales).dtype == "uint8") {
    Encoding encoding = packer.elements_as_codes(codes, Tiles::along_rows(stored.shape, 32));
    add_powers_of_two(packer, encoding, *scales);
    return {"compressed-tensors", concat("mxfp8_", stored.dtype.substr(7, 4)), std::move(encoding)};
  }
  Encoding encoding = packer.elements_as_codes(codes, packer.tiles_for(stored.shape, *scales));
  packer.add_term(encoding, kScale, *scales);
  encoding.scale_codes(kValue, packer.narrow_type_of(*scales));
  return {"fp8", stored.dtype, std::move(encoding)};
}

}  // namespace zeropoint::io::packings
