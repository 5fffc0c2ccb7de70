#include "io/pytorch/catalogue.hpp"

#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"

namespace zeropoint::io::pytorch {
namespace {

/// A path's module, and its last part.
std::pair<std::string_view, std::string_view> split_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return {path.substr(0, dot == std::string_view::npos ? 0 : dot), path.substr(dot + 1)};
}

}  // namespace

void Catalogue::expect_storages(const Pickle& pickle) {
  for (const Node& node : pickle.nodes()) {
    storages_ += is_storage(node) ? 1 : 0;
  }
}

void Catalogue::add_object(const Node& object, const std::string& path) {
  modules_.paths.emplace(&object, path);
  module(path).object = &object;
}

std::string Catalogue::extend(std::string_view path, std::string_view name) {
  if (path.size() + name.size() >= max_name_bytes) {
    fail("a name is longer than the limit of ", max_name_bytes,
         " bytes: ", quote(path.size() > name.size() ? path : name));
  }
  name_bytes_ += path.size() + name.size() + 1;
  if (name_bytes_ > max_metadata_bytes) {
    fail("the names in the pickle add up to more than the limit of ", max_metadata_bytes, " bytes");
  }
  return join_path(path, name);
}

std::size_t Catalogue::module_at(std::string_view path) {
  const auto [place, is_new] = modules_.by_path.emplace(path, modules_.list.size());
  if (is_new) {
    if (modules_.list.size() == max_items) {
      fail("the file holds more than the limit of ", max_items, " modules");
    }
    modules_.list.push_back({.path = place->first});
  }
  return place->second;
}

void Catalogue::report_progress() {
  ++tensors_found_;
  options_.on_progress(static_cast<double>(tensors_found_) /
                       static_cast<double>(std::max(storages_, tensors_found_ + 1)));
}

void Catalogue::add_tensor(const Node& node, const std::string& path) {
  const auto [parent, name] = split_path(path);
  if (name == "_packed_weight") {
    add_packed({Packing::embedding, &node}, path);
    return;
  }
  if (name == "weight" || name == "bias") {
    Module& module = modules_.list[module_at(owner_of(parent))];
    (name == "weight" ? module.weight : module.bias) =
        tensors_.add(node, join_path(module.path, name));
    module.packing = module.path == parent ? module.packing : Packing::linear;
  } else {
    tensors_.add(node, path.empty() ? "tensor" : path);
  }
  report_progress();
}

void Catalogue::add_packed(const PackedParams& params, std::string_view path, const Node* object) {
  const std::size_t position = module_at(owner_of(path));
  Module& module = modules_.list[position];
  module.packing = params.packing;
  module.settings = params.settings;
  module.weight = tensors_.add(*params.weight, join_path(module.path, "weight"));
  if (is_tensor(*params.bias)) {
    module.bias = tensors_.add(*params.bias, join_path(module.path, "bias"));
  }
  if (object != nullptr) {
    modules_.by_packed_params.emplace(object, position);
  }
  report_progress();
}

void Catalogue::read_versions(const Node& metadata, const std::string& path) {
  for (std::size_t key = 0; metadata.is_mapping && key < metadata.items.size(); key += 2) {
    const Node& entry = *metadata.items[key + 1];
    std::string module = extend(path, metadata.items[key]->text);
    if (entry.items.size() <= max_rank && modules_.versions.size() < max_items) {
      modules_.versions.emplace(std::move(module), entry.find("version").integer);
    }
  }
}

}  // namespace zeropoint::io::pytorch
