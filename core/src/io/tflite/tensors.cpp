#include "io/tflite/tensors.hpp"

#include <algorithm>
#include <memory>

#include "base/message.hpp"
#include "io/bytes.hpp"
#include "io/limits.hpp"
#include "io/tflite/schema.hpp"

namespace zeropoint::io::tflite {
namespace {

template <class T>
std::vector<double> widened(const std::vector<T>& numbers) {
  return {numbers.begin(), numbers.end()};
}

FlatTable quantization_of(const FlatTable& tensor) {
  return tensor.table(TensorField::quantization, "a tensor's parameters");
}

std::optional<ParamsOptions> params_of(const FlatTable& tensor, std::size_t rank) {
  const FlatTable quantization = quantization_of(tensor);
  ParamsOptions options{
      .scale = widened(quantization.list<float>(QuantizationField::scale)),
      .zero_point = widened(quantization.list<std::int64_t>(QuantizationField::zero_point))};
  if (options.scale.values.empty()) {
    return std::nullopt;
  }
  if (options.zero_point.values.empty()) {
    options.zero_point = 0.0;
  }
  if (options.scale.values.size() > 1) {
    // Older converters give a depthwise convolution's bias the axis of its weight.
    options.axis = rank == 1 ? 0 : quantization.scalar<std::int32_t>(QuantizationField::axis);
  }
  return options;
}

std::string obstacle_of(const FlatTable& tensor, const std::string& type) {
  if (!element_type_named(type)) {
    return concat("its type is ", type);
  }
  if (tensor.table(TensorField::sparsity, "a tensor's sparsity")) {
    return "it is sparse";
  }
  if (tensor.scalar<std::uint32_t>(TensorField::external_buffer) != 0) {
    return "its data is in another file";
  }
  return "";
}

}  // namespace

TensorReader::TensorReader(std::string_view file, const FlatTable& model, Contents& contents)
    : file_(file), buffers_(model.tables(ModelField::buffers, "a buffer")), contents_(contents) {
  auto container = std::make_unique<PlainContainer>(file);
  container_ = container.get();
  contents.container = std::move(container);
}

std::string_view TensorReader::data_of(const FlatTable& tensor, std::string_view name) const {
  const auto number = tensor.scalar<std::uint32_t>(TensorField::buffer);
  if (number == 0) {
    return {};
  }
  if (number >= buffers_.size()) {
    fail("the TFLite file is damaged: the tensor \"", name, "\" is in buffer ", number,
         ", but the file has ", count_of(buffers_.size(), "buffer"));
  }
  const FlatTable& buffer = buffers_[number];
  // A large model keeps its data behind the tables. An offset of 1 is a writer's placeholder.
  if (const auto offset = buffer.scalar<std::uint64_t>(BufferField::offset); offset > 1) {
    return part_of(file_, offset, buffer.scalar<std::uint64_t>(BufferField::size),
                   concat("the tensor \"", name, "\""));
  }
  return buffer.bytes(BufferField::data);
}

Value TensorReader::read(const FlatTable& tensor, std::size_t index, bool is_computed) {
  std::string name(tensor.text(TensorField::name).substr(0, max_name_bytes));
  if (name.empty()) {
    name = concat("tensor_", index);
  }
  const std::string_view data = data_of(tensor, name);
  const std::vector<std::int32_t> stated = tensor.list<std::int32_t>(TensorField::shape);
  // An empty list, such as the shape of a scalar, has no data to show that it is a constant.
  const bool is_empty_list = !is_computed && stated == std::vector<std::int32_t>{0};
  const bool is_constant = !data.empty() || is_empty_list ||
                           tensor.scalar<std::uint32_t>(TensorField::external_buffer) != 0;

  std::vector<std::int64_t> lengths;
  lengths.reserve(stated.size());
  for (const std::int32_t length : stated) {
    lengths.push_back(length == -1 && !is_constant ? 1 : length);
  }
  const Shape shape = checked_shape(lengths, name);

  Value value{.name = name, .type = type_name(tensor.scalar<std::int8_t>(TensorField::type))};
  const std::optional<ElementType> type = element_type_named(value.type);
  const std::optional<DType> dtype = type ? traits_of(*type).dtype : std::nullopt;
  const std::optional<ParamsOptions> params = params_of(tensor, shape.size());
  value.record.shape = shape;
  value.has_channel_scales = params && params->axis;
  const auto signature = tensor.list<std::int32_t>(TensorField::shape_signature);
  for (std::size_t axis = 0; axis < std::min(signature.size(), shape.size()); ++axis) {
    if (signature[axis] == -1) {
      value.free_axes.push_back(axis);
    }
  }
  // An int32 without a scale is an index or a length.
  if (dtype && (params || dtype != DType::int32)) {
    value.record.dtype = dtype;
  }
  if (dtype && params && !params->axis) {
    value.record.scale = params->scale.values.front();
    value.record.zero_point = params->zero_point.values.front();
  }

  if (is_constant) {
    value.constant =
        contents_.add_tensor({.name = name, .dtype = value.type, .shape = shape},
                             {.type = type.value_or(ElementType::uint8),
                              .storage = container_->add(data.empty() ? file_.substr(0, 0) : data),
                              .obstacle = obstacle_of(tensor, value.type)});
    if (dtype && params) {
      contents_.set_params(*value.constant, *params);
    }
  }
  return value;
}

void TensorReader::set_blockwise_params(const FlatTable& tensor, const Value& value,
                                        const std::vector<Value>& values) {
  const FlatTable quantization = quantization_of(tensor);
  if (!value.constant || !value.record.dtype ||
      quantization.scalar<std::uint8_t>(QuantizationField::details_type) != kBlockwiseDetails) {
    return;
  }
  const FlatTable blocks = quantization.table(QuantizationField::details, "a tensor's blocks");
  const std::string& name = contents_.description.tensors[*value.constant].name;
  const auto numbers_at = [&](std::int32_t index) {
    const bool exists = index >= 0 && static_cast<std::size_t>(index) < values.size();
    const std::optional<std::size_t> constant = exists ? values[index].constant : std::nullopt;
    if (!constant) {
      fail("the TFLite file is damaged: \"", name, "\" takes its parameters from tensor ", index,
           ", which is not a constant");
    }
    blockwise_scales_ += element_count(contents_.description.tensors[*constant].shape);
    if (blockwise_scales_ > file_.size()) {
      fail("the TFLite file is damaged: its tensors have more scales than the file has bytes");
    }
    return contents_.numbers(*constant);
  };
  const auto block_size = blocks.scalar<std::int32_t>(BlockwiseField::block_size);
  if (block_size < 1) {
    fail("the TFLite file is damaged: \"", name, "\" has blocks of ", block_size, " elements");
  }
  ParamsOptions options{.scale = numbers_at(blocks.scalar<std::int32_t>(BlockwiseField::scales)),
                        .block_size = static_cast<std::size_t>(block_size)};
  if (const auto index = blocks.scalar<std::int32_t>(BlockwiseField::zero_points); index >= 0) {
    options.zero_point = numbers_at(index);
  }
  contents_.set_params(*value.constant, std::move(options));
}

}  // namespace zeropoint::io::tflite
