#include "io/onnx/operands.hpp"

#include <algorithm>
#include <limits>

#include "base/message.hpp"
#include "io/limits.hpp"

namespace zeropoint::io::onnx {
namespace {

/// Tensors may share their scales, so a small file can ask for many.
constexpr std::uint64_t kMaxParameters = max_metadata_bytes;

std::optional<DType> dtype_of(const Value* value) {
  const auto type = value != nullptr ? element_type_named(value->type) : std::nullopt;
  return type ? traits_of(*type).dtype : std::nullopt;
}

}  // namespace

Operand operand_of(const Node& conversion) {
  const bool quantizes = conversion.is("QuantizeLinear");
  return {.codes = quantizes ? conversion.output() : conversion.input(0),
          .scale = conversion.input(1),
          .zero_point = conversion.input(2),
          .real = quantizes ? conversion.input(0) : conversion.output(),
          .axis = conversion.attribute("axis").integer.value_or(1),
          .block_size = conversion.attribute("block_size").integer.value_or(0)};
}

Operand operand_at(const Node& node, std::size_t place) {
  return {node.input(place), node.input(place + 1), node.input(place + 2)};
}

const ModelTensor& Operands::tensor(std::size_t position) const {
  return contents_.description.tensors[position];
}

const std::string& Operands::obstacle(std::size_t position) const {
  return contents_.placements[position].obstacle;
}

std::size_t Operands::count(const Value* value) const {
  const std::optional<std::size_t> constant = constant_of(value);
  return constant ? element_count(tensor(*constant).shape) : 0;
}

std::optional<std::vector<double>> Operands::numbers(const Value* value) {
  const std::optional<std::size_t> constant = constant_of(value);
  if (!constant || !obstacle(*constant).empty()) {
    return std::nullopt;
  }
  numbers_read_ += count(value);
  if (numbers_read_ > kMaxParameters) {
    fail("the ONNX file has more scales and zero points than the limit of ", kMaxParameters);
  }
  try {
    return contents_.numbers(*constant);
  } catch (const Error& error) {
    // The model opens without its data file. The first failure explains the rest.
    if (!has_unread_constant_) {
      note(concat("Some parameters were left out: ", error.what(), "."));
    }
    has_unread_constant_ = true;
    return std::nullopt;
  }
}

std::optional<double> Operands::scalar(const Value* value) {
  const auto all = count(value) == 1 ? numbers(value) : std::nullopt;
  return all ? std::optional(all->front()) : std::nullopt;
}

ActivationRecord Operands::record(const Operand& operand) {
  ActivationRecord record;
  for (const Value* value : {operand.real, operand.codes}) {
    if (const std::optional<std::size_t> constant = constant_of(value)) {
      record.shape = tensor(*constant).shape;
    } else if (value != nullptr && value->shape) {
      record.shape = value->shape;
    }
  }
  record.dtype = dtype_of(operand.codes) ? dtype_of(operand.codes) : dtype_of(operand.zero_point);
  record.scale = scalar(operand.scale);
  record.zero_point = scalar(operand.zero_point);
  if (operand.zero_point == nullptr && operand.scale != nullptr && count(operand.scale) <= 1) {
    record.zero_point = 0;
  }
  return record;
}

bool Operands::are_alike(const Value* one, const Value* other) {
  if (one == nullptr || other == nullptr || one == other) {
    return one == other;
  }
  return constant_of(one) && (one->constant == other->constant || numbers(one) == numbers(other));
}

bool Operands::give_params(const Operand& operand) {
  const std::optional<std::size_t> codes = constant_of(operand.codes);
  if (!codes || !dtype_of(operand.codes)) {
    return true;
  }
  const auto rank = static_cast<std::int64_t>(tensor(*codes).shape.size());
  const bool has_axis =
      operand.block_size != 0 || std::max(count(operand.scale), count(operand.zero_point)) > 1;
  Operand given = operand;
  given.axis = !has_axis ? 0 : operand.axis + (operand.axis < 0 ? rank : 0);
  if (const auto [first, is_new] = given_.emplace(*codes, given); !is_new) {
    const Operand& earlier = first->second;
    return earlier.axis == given.axis && earlier.block_size == given.block_size &&
           are_alike(earlier.scale, given.scale) && are_alike(earlier.zero_point, given.zero_point);
  }

  if (has_axis && (given.axis < 0 || given.axis >= rank || given.block_size < 0 ||
                   given.block_size > std::numeric_limits<std::int32_t>::max())) {
    note(concat("The parameters of \"", tensor(*codes).name, "\" are left out: axis ", operand.axis,
                " and block size ", operand.block_size, " do not fit its shape, ",
                tensor(*codes).shape, "."));
    return true;
  }
  // The zero point of an int32 is 0 by definition, though PyTorch's exporter computes it.
  const bool is_zero = operand.zero_point == nullptr ||
                       (operand.codes->type == "int32" && !constant_of(operand.zero_point));
  auto zero_points = is_zero ? std::vector<double>{0} : numbers(operand.zero_point);
  auto scales = operand.scale == nullptr && zero_points
                    ? std::vector<double>(zero_points->size(), 1)
                    : numbers(operand.scale);
  if (!scales || !zero_points) {
    return true;
  }
  if (scales->size() == 1 && zero_points->size() > 1) {
    scales->resize(zero_points->size(), double{scales->front()});
  }
  contents_.set_params(
      *codes, {.scale = std::move(*scales),
               .zero_point = std::move(*zero_points),
               .axis = has_axis ? std::optional(static_cast<int>(given.axis)) : std::nullopt,
               .block_size = static_cast<std::size_t>(given.block_size)});
  return true;
}

void Operands::note(const std::string& text) { contents_.note_once(text); }

}  // namespace zeropoint::io::onnx
