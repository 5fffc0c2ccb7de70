#include "io/pytorch/tensors.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/pytorch/numpy_arrays.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// A dtype that has no element type is listed under PyTorch's name for it.
std::string dtype_name(const ScalarType* type, std::string_view written) {
  if (type == nullptr) {
    return std::string(written.empty() ? "unknown" : written.substr(0, 32));
  }
  const bool is_paired = type->name.ends_with("_x2");
  return std::string(type->element && !is_paired ? traits_of(*type->element).name : type->name);
}

}  // namespace

struct TensorReader::Description {
  ModelTensor tensor;
  Placement placement;
  TensorFacts facts;
  bool is_deflated = false;
  const Node* qparams = nullptr;
};

TensorReader::TensorReader(Contents& contents, std::size_t file_size)
    : contents_(contents), readable_bytes_(max_metadata_bytes + std::uint64_t{4} * file_size) {}

void TensorReader::use_storages(const Pickle& pickle, const FindStorage& find) {
  for (const Node& node : pickle.nodes()) {
    if (!is_storage(node) || node.argument(2).text.size() > max_name_bytes) {
      continue;
    }
    if (const std::optional<StorageLocation> location = find(node.argument(2).text)) {
      locations_.emplace(&node, *location);
    }
  }
}

void TensorReader::place(Description& tensor, const Node& persistent, const ScalarType* type,
                         std::string_view name) const {
  if (!is_storage(persistent)) {
    fail("tensor ", quote(name), " is damaged: it has no storage");
  }
  if (type == nullptr || !type->element) {
    tensor.placement.obstacle = concat("its dtype, ", tensor.tensor.dtype, ", is not supported");
    return;
  }
  const auto location = locations_.find(&persistent);
  if (location == locations_.end()) {
    fail("the file lacks the storage ", quote(persistent.argument(2).text), " of tensor ",
         quote(name));
  }
  tensor.placement.type = *type->element;
  tensor.placement.storage = location->second.storage;
  tensor.placement.big_endian = location->second.big_endian;
  tensor.is_deflated = location->second.is_deflated;
  // Early releases let a storage be a view of another: (key, offset, size).
  if (const Node& view = persistent.argument(5); !view.is_none()) {
    tensor.placement.offset += checked_offset(view[1], name);
  }
}

TensorReader::Description TensorReader::describe(const Node& node, std::string_view name) const {
  const Rebuild rebuild = unwrap(node);
  const Node& arguments = *rebuild.arguments;
  const auto shape_from = [&](const Node& size) {
    return checked_shape(integers(size, "size", name), name);
  };
  Description found;
  if (const std::optional<NumpyArray> array = as_numpy_array(node)) {
    found.tensor.shape = array->shape != nullptr ? shape_from(*array->shape) : Shape{};
    const auto [storage, is_new] = numpy_storages_.try_emplace(array->data);
    if (is_new) {
      const auto bytes = std::make_shared<const std::string>(array->bytes());
      storage->second =
          contents_.derive_storage(bytes->size(), [bytes](Container& /*file*/) { return *bytes; });
    }
    found.placement = {
        .type = array->type, .storage = storage->second, .big_endian = array->big_endian};
    for (std::uint64_t stride = 1;
         const std::size_t length : array->is_column_major ? found.tensor.shape : Shape{}) {
      found.placement.strides.push_back(std::exchange(stride, stride * length));
    }
  } else if (is_storage(node)) {
    const Node& view = node.argument(5);
    found.tensor.shape =
        checked_shape({(view.is_none() ? node.argument(4) : view[2]).integer}, name);
    found.tensor.dtype = dtype_name(type_of_storage(node), node.argument(1).text);
    place(found, node, type_of_storage(node), name);
  } else if (rebuild.function == "_rebuild_meta_tensor_no_storage") {
    found.tensor.shape = shape_from(arguments[1]);
    found.tensor.dtype = dtype_name(scalar_type_named(arguments[0].text), arguments[0].text);
    found.placement.obstacle = "it is on the meta device, which holds no data";
  } else if (rebuild.function == "_rebuild_sparse_tensor") {
    // (indices, values, size, ...), or two tensors of indices for the compressed layouts.
    const Node& parts = arguments[1];
    const std::size_t values = is_tensor(parts[2]) ? 2 : 1;
    found.tensor.shape = shape_from(parts[values + 1]);
    found.tensor.dtype = dtype_name(type_of_storage(parts[values].argument(0)), "");
    found.placement.obstacle = "it is sparse";
  } else {
    const bool names_dtype = rebuild.function == "_rebuild_tensor_v3";
    const ScalarType* type =
        names_dtype ? scalar_type_named(arguments[6].text) : type_of_storage(arguments[0]);
    found.tensor.dtype =
        dtype_name(type, (names_dtype ? arguments[6] : arguments[0].argument(1)).text);
    found.tensor.shape = shape_from(arguments[2]);
    found.placement.offset = checked_offset(arguments[1], name);
    found.placement.strides = checked_strides(arguments[3], found.tensor.shape, name);
    place(found, arguments[0], type, name);
    found.facts.is_quantized = rebuild.function == "_rebuild_qtensor";
    found.facts.is_parameter = rebuild.is_parameter;
    found.facts.requires_gradient = arguments[4].integer != 0;
    found.qparams = found.facts.is_quantized ? &arguments[4] : nullptr;
    const Node& flags = arguments[names_dtype ? 7 : 6];
    if (flags.items.size() <= 4 && flags.find("neg").integer != 0) {
      found.placement.obstacle = "it is a negated view";
    } else if (traits_of(found.placement.type).bits < 8 && found.placement.offset != 0) {
      found.placement.obstacle = "it is a view into packed codes";
    }
  }
  return found;
}

std::size_t TensorReader::add(const Node& node, const std::string& name) {
  Description found = describe(node, name);
  found.tensor.name = name;
  const bool has_params = found.qparams != nullptr && found.placement.obstacle.empty();
  const std::size_t tensor =
      contents_.add_tensor(std::move(found.tensor), std::move(found.placement));
  facts_.resize(tensor + 1);
  facts_[tensor] = found.facts;
  positions_.emplace(&node, tensor);
  if (has_params) {
    add_params(tensor, *found.qparams, name);
  }
  return tensor;
}

void TensorReader::add_params(std::size_t tensor, const Node& qparams, const std::string& name) {
  const auto list_of = [&](const Node& node) {
    if (is_tensor(node)) {
      return numbers(node, name);
    }
    // Early releases wrote lists where there are now tensors.
    spend(node.items.size() * sizeof(double));
    std::vector<double> list;
    for (const Node* item : node.items.empty() ? std::vector{&node} : node.items) {
      if (const std::optional<double> number = item->number()) {
        list.push_back(*number);
      }
    }
    return list;
  };
  ParamsOptions options{.scale = list_of(qparams[1]), .zero_point = list_of(qparams[2])};
  if (qparams[0].text.starts_with("per_channel")) {
    const auto limit = static_cast<std::int64_t>(max_rank);
    options.axis = static_cast<int>(std::clamp(qparams[3].integer, -limit - 1, limit));
    // torch.save labels float zero points as it does integer ones: only their dtype tells.
    options.float_zero_point =
        is_tensor(qparams[2]) && traits_of(describe(qparams[2], name).placement.type).kind == 'f';
  }
  contents_.set_params(tensor, std::move(options));
}

std::optional<std::size_t> TensorReader::position_of(const Node& node) const {
  const auto found = positions_.find(&node);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

void TensorReader::spend(std::uint64_t bytes) {
  if (bytes > readable_bytes_) {
    fail("the file's scales and zero points repeat until they far exceed its size");
  }
  readable_bytes_ -= bytes;
}

std::vector<double> TensorReader::numbers(const Node& node, std::string_view name) {
  if (!is_tensor(node)) {
    return {};
  }
  const Description found = describe(node, name);
  if (!found.placement.obstacle.empty()) {
    return {};
  }
  spend(std::uint64_t{element_count(found.tensor.shape)} * sizeof(double));
  spend(found.is_deflated ? contents_.container->storage_size(found.placement.storage) : 0);
  return contents_.numbers(found.placement, found.tensor.shape, name);
}

std::optional<double> TensorReader::scalar(const Node& node, std::string_view name) {
  if (!is_tensor(node)) {
    return node.number();
  }
  if (element_count(describe(node, name).tensor.shape) != 1) {
    return std::nullopt;
  }
  const std::vector<double> list = numbers(node, name);
  return list.empty() ? std::nullopt : std::optional(list.front());
}

}  // namespace zeropoint::io::pytorch
