// Tensors in a number format: checking, encoding, decoding and editing them.

#include <algorithm>
#include <cmath>
#include <utility>
#include <zeropoint/interruption.hpp>

#include "base/context_state.hpp"
#include "base/message.hpp"
#include "kernels/dispatch.hpp"
#include "numbers/format.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
namespace numbers {
namespace {

/// A tensor with no bytes yet, whose options have been checked and filled in.
EncodedTensor settled(const Format& format, Shape shape, std::size_t block_size,
                      std::optional<double> tensor_scale) {
  const bool is_usual = block_size == 0 || block_size == format.block_size;
  if (!is_usual && format.block_size == 0) {
    fail(format.name, " has no blocks; the MX formats are small floats with them");
  }
  if (!is_usual && !format.has_free_blocks) {
    fail("the blocks of ", format.name, " always have ", format.block_size, " values");
  }
  if (tensor_scale && format.block_size > 0 && format.tensor_scale_divisor == 0) {
    fail(format.name, " takes no scale, since each of its blocks chooses its own");
  }
  if (tensor_scale) {
    const auto narrow = static_cast<float>(*tensor_scale);
    if (!std::isfinite(narrow) || narrow <= 0) {
      fail("the scale ", *tensor_scale, " is not valid: it must be a finite float32 above 0");
    }
    tensor_scale = narrow;
  }
  const std::size_t row = shape.empty() ? 1 : shape.back();
  if (format.block_size > 0 && !format.has_free_blocks && row % format.block_size != 0) {
    fail("a row of ", count_of(row, "value"), " does not fill whole blocks of ", format.name,
         ", which have ", format.block_size, ": pad it to ", round_up(row, format.block_size));
  }
  return {.format = std::string(format.name),
          .shape = checked_result(std::move(shape)),
          .block_size = is_usual ? format.block_size : block_size,
          .tensor_scale = tensor_scale};
}

std::uint64_t packed_size(const Format& format, std::size_t count, std::size_t block_size) {
  const std::uint64_t blocks = block_size > 0 ? divide_up(count, block_size) : 0;
  return format.code_bytes(count) + blocks * format.block_bytes;
}

/// A caller may have changed any field.
Encoding checked_encoding(const EncodedTensor& given, std::size_t bytes) {
  const Format& format = format_named(given.format);
  const EncodedTensor tensor = settled(format, given.shape, given.block_size, given.tensor_scale);
  if (format.tensor_scale_divisor != 0 && !tensor.tensor_scale) {
    fail(format.name, " needs the tensor's scale, which its bytes do not hold; give 1 for none");
  }
  const std::uint64_t needed = packed_size(format, element_count(tensor.shape), tensor.block_size);
  if (bytes != needed) {
    fail("the shape ", tensor.shape, " takes ", needed, " bytes of ", format.name,
         ", but there are ", bytes);
  }
  return format.lay_out(format, tensor);
}

/// The number of values that fill these bytes.
std::size_t count_in(const Format& format, std::size_t block_size, std::size_t bytes) {
  const std::size_t unit = block_size > 0 ? block_size : format.stored_bits == 4 ? 2 : 1;
  const std::uint64_t unit_bytes = packed_size(format, unit, block_size);
  if (bytes % unit_bytes != 0) {
    fail(count_of(bytes, "byte"), " do not fill whole ", block_size > 0 ? "blocks" : "codes",
         " of ", format.name, ", which take ", unit_bytes, " each");
  }
  return static_cast<std::size_t>(bytes / unit_bytes) * unit;
}

void put(EncodedTensor& tensor, const Place& place, std::uint64_t pattern) {
  write_bits(place, pattern, [&](std::uint64_t byte) -> std::uint8_t& {
    return tensor.packed[static_cast<std::size_t>(byte)];
  });
}

const Recipe& recipe_named(const Format& format, std::string_view name) {
  if (format.recipes.empty()) {
    fail(format.name, " is only decoded here",
         format.block_size > 0 ? ", since llama.cpp searches for its scales" : "");
  }
  return name.empty() ? format.recipes.front()
                      : find_named(format.recipes, name, concat("rule of ", format.name));
}

/// Encodes one tensor, whole or a block of it.
class Encoder {
 public:
  Encoder(std::span<const float> values, const Shape& shape, const EncodeOptions& options)
      : recipe_(recipe_named(format_named(options.format), options.like)),
        format_(format_named(recipe_.writes.empty() ? options.format : recipe_.writes)),
        values_(values),
        blank_(settled(format_, shape, options.block_size, options.tensor_scale)) {
    check_size(values.size(), shape, "the tensor");
    if (!format_.takes_any_value) {
      refuse_what_is_not_finite();
    }
    if (format_.tensor_scale_divisor != 0 && !blank_.tensor_scale) {
      largest_ = largest_magnitude(values, nullptr);
      const float scale = *largest_ / format_.tensor_scale_divisor;
      blank_.tensor_scale = scale > 0 ? scale : 1;
    }
  }

  EncodedTensor whole(Context& context) const {
    const auto* const fast = kernels::operator_kernels_of(state_of(context).kernel);
    const std::optional<kernels::ByteCast> plain =
        format_.block_size > 0 || blank_.tensor_scale
            ? std::nullopt
            : byte_cast_of(*format_.code.format, recipe_.cast);
    if (fast == nullptr || !plain) {
      return pack(values_, blank_, nullptr, 0);
    }
    EncodedTensor tensor = blank_;
    tensor.packed.resize(values_.size());
    share_out(context, values_.size(), 1,
              [&, cast = *plain](std::size_t begin, std::size_t end, Scratch&) {
                fast->cast_to_bytes(values_.data() + begin, end - begin, cast,
                                    tensor.packed.data() + begin);
              });
    return tensor;
  }

  Steps explain(std::size_t flat) const {
    using steps::float32;
    check_position(flat, blank_.shape);
    Steps all;
    if (largest_) {
      const bool is_zero = *largest_ / format_.tensor_scale_divisor == 0;
      all.push_back(steps::make_step(
          kTensorScale.id, kTensorScale.title,
          is_zero ? "" : concat("{0} / ", format_.tensor_scale_divisor), {float32("A", *largest_)},
          float32("t", blank_.tensor_scale.value_or(1)),
          is_zero ? "The tensor is all but zero, which would make every value NaN, so 1 stands in."
                  : "The tensor's largest magnitude A gets the largest level and block scale."));
    }
    const std::size_t length = std::max<std::size_t>(blank_.block_size, 1);
    const std::size_t within = flat % length;
    const std::size_t first = flat - within;
    const auto block = values_.subspan(first, std::min(length, values_.size() - first));
    EncodedTensor alone = blank_;
    alone.shape = {block.size()};
    const Steps back = explain_decode(pack(block, alone, &all, within), within).steps;
    // What leads up to the last step, and is not shown yet.
    std::copy_if(back.begin(), back.end(), std::back_inserter(all), [](const Step& step) {
      return step.id == kCentred.id || step.id == kScaled.id || step.id == kValue.id;
    });
    const Quantity value = all.back().result;
    all.push_back(
        steps::make_step("error", "The error", "{0} − {1}", {value, float32("x", values_[flat])},
                         float32("error", static_cast<float>(value.value) - values_[flat]),
                         "This is what the format has cost."));
    return all;
  }

 private:
  void refuse_what_is_not_finite() const {
    const auto found =
        std::find_if(values_.begin(), values_.end(), [](float x) { return !std::isfinite(x); });
    if (found != values_.end()) {
      fail("the value at ",
           unflatten_index(blank_.shape, static_cast<std::size_t>(found - values_.begin())), " is ",
           *found, ", so no scale of ", format_.name, " fits its block");
    }
  }

  EncodedTensor pack(std::span<const float> values, EncodedTensor tensor, Steps* steps,
                     std::size_t told) const {
    constexpr std::size_t kFloatsAtOnce = 256;
    tensor.packed.resize(
        static_cast<std::size_t>(packed_size(format_, values.size(), tensor.block_size)));
    const Encoding encoding = format_.lay_out(format_, tensor);
    const std::size_t length = tensor.block_size > 0 ? tensor.block_size : kFloatsAtOnce;
    std::vector<std::uint32_t> patterns(std::min(length, values.size()));
    for (std::size_t first = 0; first < values.size(); first += patterns.size()) {
      Interruption::poll();
      Block block{.format = format_,
                  .recipe = recipe_,
                  .tensor = tensor,
                  .values = values.subspan(first, std::min(length, values.size() - first)),
                  .patterns = patterns,
                  .steps = steps,
                  .told = told};
      format_.quantize(block);
      add_bits_step(format_.code, patterns[told], steps);
      for (std::size_t at = 0; at < block.values.size(); ++at) {
        put(tensor, encoding.code().locate(first + at), patterns[at]);
      }
      for (const Term& term : std::span(encoding.terms).subspan(1)) {
        if (term.operation == Operation::stored) {
          put(tensor, term.locate(first), term.role == &kOffset ? block.offset : block.scale);
        }
      }
    }
    if (format_.has_free_blocks && values.size() % 2 == 1) {
      // bitsandbytes fills the last byte with the code of zero.
      const std::vector<float> levels = format_.code.levels();
      put(tensor, encoding.code().locate(values.size()),
          static_cast<std::uint64_t>(std::find(levels.begin(), levels.end(), 0) - levels.begin()));
    }
    return tensor;
  }

  const Recipe& recipe_;
  const Format& format_;
  std::span<const float> values_;
  EncodedTensor blank_;
  /// Set where the tensor's scale was chosen from it.
  std::optional<float> largest_;
};

template <class Change>
void change_code(EncodedTensor& tensor, std::size_t flat, const Change& change) {
  const Encoding encoding = checked_encoding(tensor, tensor.packed.size());
  check_position(flat, tensor.shape);
  const Place place = encoding.code().locate(flat);
  put(tensor, place, change(encoding.code().element, Parts(tensor.packed).read(0, place)));
}

}  // namespace
}  // namespace numbers

EncodedTensor encode(Context& context, std::span<const float> values, const Shape& shape,
                     const EncodeOptions& options) {
  return numbers::Encoder(values, shape, options).whole(context);
}

EncodedTensor encode(Context& context, const Tensor<float>& tensor, const EncodeOptions& options) {
  return encode(context, tensor.values, tensor.shape, options);
}

Steps explain_encode(const Tensor<float>& tensor, const EncodeOptions& options, std::size_t flat) {
  return numbers::Encoder(tensor.values, tensor.shape, options).explain(flat);
}

EncodedTensor from_packed(std::vector<std::uint8_t> packed, const EncodeOptions& options,
                          const std::optional<Shape>& shape) {
  const numbers::Format* format = &numbers::format_named(options.format);
  if (!options.like.empty()) {
    const std::string_view written = numbers::recipe_named(*format, options.like).writes;
    format = written.empty() ? format : &numbers::format_named(written);
  }
  EncodedTensor tensor =
      numbers::settled(*format, shape.value_or(Shape{0}), options.block_size, options.tensor_scale);
  if (!shape) {
    tensor.shape = {numbers::count_in(*format, tensor.block_size, packed.size())};
  }
  tensor.packed = std::move(packed);
  numbers::checked_encoding(tensor, tensor.packed.size());
  return tensor;
}

void decode(Context& context, const EncodedTensor& tensor, std::span<const std::uint8_t> packed,
            std::span<float> values) {
  const numbers::Encoding encoding = numbers::checked_encoding(tensor, packed.size());
  check_size(values.size(), tensor.shape, "the buffer for the values");
  numbers::Parts parts(packed);
  decode_values(context, encoding, parts, 0, values);
}

Tensor<float> decode(Context& context, const EncodedTensor& tensor) {
  numbers::checked_encoding(tensor, tensor.packed.size());  // before memory is set aside
  Tensor<float> decoded{tensor.shape, std::vector<float>(element_count(tensor.shape))};
  decode(context, tensor, tensor.packed, decoded.values);
  return decoded;
}

UnpackedTensor unpack(const EncodedTensor& tensor) {
  numbers::Parts parts(tensor.packed);
  return numbers::unpack(numbers::checked_encoding(tensor, tensor.packed.size()), parts);
}

Decoding explain_decode(const EncodedTensor& tensor, std::size_t flat) {
  numbers::Parts parts(tensor.packed);
  return numbers::explain(numbers::checked_encoding(tensor, tensor.packed.size()), parts, flat);
}

void set_code(EncodedTensor& tensor, std::size_t flat, std::int64_t code) {
  numbers::change_code(tensor, flat, [&](const numbers::Element& element, std::uint64_t /*old*/) {
    return numbers::pattern_of(element, code);
  });
}

void flip_bit(EncodedTensor& tensor, std::size_t flat, int bit) {
  numbers::change_code(tensor, flat, [&](const numbers::Element& element, std::uint64_t old) {
    return numbers::with_bit_flipped(element, old, bit);
  });
}

}  // namespace zeropoint
