// GPTQ and AWQ. Both keep a weight of N outputs and K inputs as `qweight`, with `scales` and
// `qzeros` for each of G groups of inputs; GPTQ packs along K, and AWQ along N.

#include <algorithm>
#include <array>

#include "base/sizes.hpp"
#include "io/json.hpp"
#include "io/packings/packer.hpp"
#include "io/packings/words.hpp"

namespace zeropoint::io::packings {
namespace {

// clang-format off
constexpr numbers::Role kLoweredZeroPoint = {"stored_zero_point", "z_0", "The stored zero point", "GPTQ's first version stores one less than it means."};
constexpr numbers::Role kRaisedZeroPoint = {"zero_point", "z", "The zero point", "Left out, this 1 is what turns a model's output into nonsense."};
constexpr numbers::Role kWrappedZeroPoint = {"zero_point", "z", "Wrap it", "A zero point of 0 was stored as all ones."};
// clang-format on

/// The scales lie as [G, N], and groups count as [N, G].
void add_scales_by_input(Packer& packer, Encoding& encoding, std::size_t scales) {
  const Element element = packer.element_of(scales);
  const auto locate = [counts = encoding.groups.counts(),
                       stored = numbers::in_order(element.bits)](std::size_t group) {
    return stored(group % counts[1] * counts[0] + group / counts[1]);
  };
  encoding.stored_by_group(numbers::kScale, element, packer.part(scales), locate);
  encoding.scale_codes(numbers::kValue, packer.narrow_type_of(scales));
}

Found read_awq(Packer& packer, std::size_t codes, std::size_t scales, std::size_t zeros) {
  static constexpr std::array<std::size_t, 8> kNibbleOf = {0, 4, 1, 5, 2, 6, 3, 7};
  const auto [inputs, words] = packer.matrix(codes);
  const auto [groups, outputs] = packer.matrix(scales);
  packer.check_shape(zeros, {groups, words});
  const auto locate = [columns = words](std::size_t row, std::size_t output) {
    return along_row(columns, row, output / 8 * 8 + kNibbleOf[output % 8], 4);
  };
  const Shape shape = {outputs, inputs};
  Encoding encoding(
      shape, Tiles::along_rows(shape, packer.group_length(inputs, groups)), Element::natural(4),
      packer.part(codes),
      [locate, row = inputs](std::size_t flat) { return locate(flat % row, flat / row); });
  encoding.stored_by_group(
      numbers::kZeroPoint, Element::natural(4), packer.part(zeros),
      [locate, row = groups](std::size_t group) { return locate(group % row, group / row); });
  add_scales_by_input(packer, encoding, scales);
  return {"awq", "uint4", std::move(encoding)};
}

/// Whether every field of the first words is `wanted`.
bool starts_with_only(const Contents& contents, std::size_t zeros, unsigned bits, unsigned wanted) {
  const Shape& shape = contents.description.tensors[zeros].shape;
  const Placement& placement = contents.placements[zeros];
  const std::string words =
      gather_elements(contents.container->storage(placement.storage), placement, shape, 0,
                      std::min<std::size_t>(element_count(shape), 3072));
  numbers::Parts parts({reinterpret_cast<const std::uint8_t*>(words.data()), words.size()});
  for (std::uint64_t bit = 0; bit + bits <= 8 * words.size(); bit += bits) {
    if (parts.read(0, numbers::Place{{bit, bits}}) != wanted) {
      return false;
    }
  }
  return true;
}

}  // namespace

const QweightReader::Configuration& QweightReader::configuration(Contents& contents) {
  if (configuration_) {
    return *configuration_;
  }
  for (const char* const name : {"quantize_config.json", "config.json"}) {
    std::optional<FileBytes> file;
    try {
      const Json whole = parse_object(file.emplace(options_.open_external(name)).content, name);
      const Json& nested = member(whole, "quantization_config");
      const Json& config = nested.is_null() ? whole : nested;
      const Json& stated = member(config, "checkpoint_format");
      const std::string_view format = text_in(stated.is_null() ? member(config, "format") : stated);
      if (config.contains("bits") && is_one_of(format, {"", "gptq", "gptq_v2"})) {
        const std::int64_t size = integer_in(member(config, "group_size")).value_or(0);
        return configuration_.emplace(
            Configuration{name, format == "gptq_v2" ? 2 : 1,
                          static_cast<std::size_t>(std::clamp<std::int64_t>(size, 0, INT32_MAX))});
      }
    } catch (const Error& error) {
      if (file) {
        contents.note_once(
            concat("The configuration beside the file was left out: ", error.what(), "."));
      }
    }
  }
  return configuration_.emplace(Configuration{});
}

Tiles QweightReader::groups_of(Packer& packer, const Weight& weight, const Shape& shape,
                               std::size_t count) {
  const std::optional<std::size_t> order = weight.find("g_idx");
  const std::vector<double> groups =
      order ? packer.contents.numbers(*order) : std::vector<double>();
  const std::size_t stated =
      order ? static_cast<std::size_t>(std::count(groups.begin(), groups.end(), 0))
      : options_.packing.block_size > 0 ? 0
                                        : configuration(packer.contents).group_size;
  Tiles tiles = Tiles::along_rows(shape, stated > 0 && divide_up(shape[1], stated) == count
                                             ? stated
                                             : packer.group_length(shape[1], count, true));
  if (order) {
    tiles.assign_columns(groups);
  } else {
    packer.contents.note_once(
        "Where a GPTQ layer has no g_idx, neighbouring inputs are taken to share a scale. That is "
        "wrong for a model that was made with desc_act.");
  }
  return tiles;
}

int QweightReader::version(Packer& packer, std::size_t zeros, unsigned bits) {
  if (!version_) {
    version_ = options_.packing.gptq_version;
  }
  if (version_) {
    return *version_;
  }
  const unsigned middle = 1U << (bits - 1);
  const std::optional<int> configured = configuration(packer.contents).version;
  const bool looks_first = starts_with_only(packer.contents, zeros, bits, middle - 1);
  const bool looks_second = starts_with_only(packer.contents, zeros, bits, middle);
  const int chosen = configured.value_or(looks_second ? 2 : 1);
  packer.contents.note_once(concat(
      "The file does not record its version of GPTQ. It is read as version ", chosen,
      chosen == 1 ? ", which stores each zero point less 1"
                  : ", which stores zero points as they are",
      configured ? concat(", as ", configuration(packer.contents).source, " says.")
      : looks_first || looks_second ? ", since its zero points are then those of a symmetric model."
                                    : ": that is a guess, and with the other every value is one "
                                      "step off. Its config.json beside it would settle that.",
      " The option gptq_version overrides this."));
  version_ = chosen;
  return chosen;
}

Found QweightReader::read(Packer& packer, const Weight& weight) {
  const std::size_t codes = weight.require("qweight");
  const std::size_t scales = weight.require("scales");
  const std::size_t zeros = weight.require("qzeros");
  const auto [rows, columns] = packer.matrix(codes, "int32");
  const auto [groups, outputs] = packer.matrix(scales);
  const auto [zero_rows, zero_words] = packer.matrix(zeros, "int32");
  if (columns * 8 == outputs) {
    return read_awq(packer, codes, scales, zeros);
  }
  const auto bits = static_cast<unsigned>(
      std::min<std::uint64_t>(std::uint64_t{zero_words} * kWordBits / outputs, kWordBits));
  if (columns != outputs || zero_rows != groups || !(bits == 8 || (bits >= 2 && bits <= 4)) ||
      words_for(outputs, bits) != zero_words || std::uint64_t{rows} * kWordBits % bits != 0 ||
      rows > INT32_MAX / kWordBits || rows * kWordBits / bits == 8 * groups) {
    fail("its qweight of ", Shape{rows, columns}, " and scales of ", Shape{groups, outputs},
         " are laid out neither as GPTQ's nor as those of AWQ's GEMM");
  }
  const std::size_t inputs = rows * kWordBits / bits;
  const Shape shape = {outputs, inputs};
  Tiles tiles = groups_of(packer, weight, shape, groups);
  Encoding encoding(shape, std::move(tiles), Element::natural(bits), packer.part(codes),
                    [=, width = columns](std::size_t flat) {
                      return down_column(width, flat / inputs, flat % inputs, bits);
                    });
  const bool is_lowered = version(packer, zeros, bits) == 1;
  const std::size_t stored = encoding.stored_by_group(
      is_lowered ? kLoweredZeroPoint : numbers::kZeroPoint, Element::natural(bits),
      packer.part(zeros), [bits, row = groups, width = zero_words](std::size_t group) {
        return along_row(width, group % row, group / row, bits);
      });
  if (is_lowered) {
    const std::size_t raised = encoding.compute(kRaisedZeroPoint, stored, Operation::add,
                                                encoding.constant(numbers::kFixed, 1));
    if (options_.packing.gptq_wraps) {
      encoding.compute(kWrappedZeroPoint, raised, Operation::wrap,
                       encoding.constant(numbers::kFixed, 1U << bits));
    }
  }
  add_scales_by_input(packer, encoding, scales);
  return {"gptq", concat("uint", bits), std::move(encoding)};
}

}  // namespace zeropoint::io::packings
