#include "io/limits.hpp"
#include "io/reader.hpp"

namespace zeropoint::io {

std::size_t Contents::add_tensor(ModelTensor tensor, Placement placement) {
  if (placements.size() >= max_items) {
    fail("the file has more tensors than the limit of ", max_items);
  }
  if (tensor.name.size() > max_name_bytes) {
    fail("the name ", quote(tensor.name), " is longer than the limit of ", max_name_bytes,
         " bytes");
  }
  if (placement.obstacle.empty()) {
    check_placement(placement, tensor.shape, container->storage_size(placement.storage),
                    tensor.name);
  }
  if (tensor.dtype.empty()) {
    tensor.dtype = traits_of(placement.type).name;
  }
  description.tensors.push_back(std::move(tensor));
  placements.push_back(std::move(placement));
  return placements.size() - 1;
}

void Contents::set_params(std::size_t tensor, ParamsOptions options) {
  ModelTensor& described = description.tensors[tensor];
  try {
    const std::optional<DType> dtype = traits_of(placements[tensor].type).dtype;
    if (!dtype) {
      fail(described.dtype, " holds no codes");
    }
    options.dtype = *dtype;
    if (options.axis && *options.axis < 0) {
      *options.axis += static_cast<int>(described.shape.size());
    }
    Params params(std::move(options));
    params.check_fits(described.shape);
    described.params = std::move(params);
  } catch (const Error& error) {
    description.notes.push_back(
        concat("The parameters of ", quote(described.name), " were left out: ", error.what(), "."));
  }
}

std::vector<double> Contents::numbers(const Placement& placement, const Shape& shape,
                                      std::string_view name) const {
  if (!placement.obstacle.empty()) {
    fail("cannot read the tensor ", quote(name), ": ", placement.obstacle);
  }
  check_placement(placement, shape, container->storage_size(placement.storage), name);
  const std::size_t count = element_count(shape);
  if (count > max_metadata_bytes / sizeof(float)) {
    fail("the tensor ", quote(name), " of shape ", shape, " is too large to be parameters");
  }
  if (count == 0) {
    return {};
  }
  return gather_numbers(container->storage(placement.storage), placement, shape, 0, count);
}

std::vector<double> Contents::numbers(std::size_t tensor) const {
  const ModelTensor& described = description.tensors[tensor];
  return numbers(placements[tensor], described.shape, described.name);
}

const Rule& rule_of(const ModelDescription& description) {
  return description.framework.empty() ? default_rule() : like(description.framework);
}

}  // namespace zeropoint::io
