#include <algorithm>
#include <cfloat>
#include <cmath>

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
    if (storages_.insert(placement.storage).second) {
      stored_bytes_ += static_cast<double>(container->storage_size(placement.storage));
    }
    const double bytes = static_cast<double>(element_count(tensor.shape)) *
                         static_cast<double>(bytes_per_element(placement.type));
    if (viewed_bytes_ + bytes > max_metadata_bytes + 16 * stored_bytes_) {
      placement.obstacle = "the file's tensors repeat their data until they far exceed its size";
    } else {
      viewed_bytes_ += bytes;
    }
  }
  if (tensor.dtype.empty()) {
    tensor.dtype = traits_of(placement.type).name;
  }
  description.tensors.push_back(std::move(tensor));
  placements.push_back(std::move(placement));
  return placements.size() - 1;
}

std::size_t Contents::derive_storage(std::uint64_t size, DerivedStorages::Derive derive) {
  if (derived_ == nullptr) {
    auto wider = std::make_unique<DerivedStorages>(std::move(container));
    derived_ = wider.get();
    container = std::move(wider);
  }
  return derived_->add(size, std::move(derive));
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
    std::vector<double>& scales = options.scale.values;
    // A tensor whose every scale is 0 is one that is not quantized.
    const auto dead = std::count(scales.begin(), scales.end(), 0.0);
    const bool has_dead_channels = dead > 0 && dead < std::ssize(scales);
    std::vector<bool> is_negative;
    for (double& scale : scales) {
      is_negative.push_back(scale < 0);
      scale = scale == 0 && has_dead_channels ? FLT_MIN
              : options.block_size > 0        ? std::abs(scale)
                                              : scale;
    }
    Params params(std::move(options));
    params.check_fits(described.shape);
    if (has_dead_channels) {
      description.notes.push_back(concat(quote(described.name), " has ",
                                         count_of(static_cast<std::size_t>(dead), "scale"),
                                         " of 0, for which the least normal float32 stands in."));
    }
    described.has_negative_scales = std::count(is_negative.begin(), is_negative.end(), true) > 0;
    if (described.has_negative_scales) {
      signed_params.insert_or_assign(tensor, std::pair(std::move(params), std::move(is_negative)));
    } else {
      described.params = std::move(params);
    }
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
  described_storages.insert(placement.storage);
  return gather_numbers(container->storage(placement.storage), placement, shape, 0, count);
}

bool Contents::has_scales_of_its_own(std::size_t tensor) const {
  const auto found = packed.find(tensor);
  return found != packed.end() && found->second.encoding.terms.size() > 1;
}

void Contents::refuse(std::size_t tensor, const std::string& reason) {
  placements[tensor].obstacle = reason;
  refused[reason].push_back(tensor);
}

void Contents::note_once(const std::string& note) {
  if (noted_.insert(note).second) {
    description.notes.push_back(note);
  }
}

std::vector<double> Contents::numbers(std::size_t tensor) const {
  const ModelTensor& described = description.tensors[tensor];
  if (has_scales_of_its_own(tensor)) {
    fail("the tensor ", quote(described.name), " is packed, and so cannot be parameters");
  }
  return numbers(placements[tensor], described.shape, described.name);
}

const Rule& rule_of(const ModelDescription& description) {
  return description.framework.empty() ? default_rule() : like(description.framework);
}

}  // namespace zeropoint::io
