#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/pytorch/modules.hpp"

namespace zeropoint::io::pytorch {

/// Names what a walk through a pickle finds, and files it under its module.
class Catalogue {
 public:
  Catalogue(TensorReader& tensors, Modules& modules, const OpenOptions& options)
      : tensors_(tensors), modules_(modules), options_(options) {}

  /// Progress is measured against their number.
  void expect_storages(const Pickle& pickle);

  /// Joins a path and a name, within the limits on one name and on all of them.
  std::string extend(std::string_view path, std::string_view name);

  /// Makes it if it is new.
  Module& module(std::string_view path) { return modules_.list[module_at(path)]; }

  void add_object(const Node& object, const std::string& path);
  void add_subclass(packings::TorchaoTensor subclass) {
    modules_.subclasses.push_back(std::move(subclass));
  }
  void add_tensor(const Node& node, const std::string& path);
  /// `object` is the node by which code may refer to them.
  void add_packed(const PackedParams& params, std::string_view path, const Node* object = nullptr);
  void read_versions(const Node& metadata, const std::string& path);

  std::size_t tensors_found() const { return tensors_found_; }

 private:
  std::size_t module_at(std::string_view path);
  void report_progress();

  TensorReader& tensors_;
  Modules& modules_;
  const OpenOptions& options_;
  std::size_t tensors_found_ = 0;
  std::size_t storages_ = 0;
  std::uint64_t name_bytes_ = 0;
};

}  // namespace zeropoint::io::pytorch
