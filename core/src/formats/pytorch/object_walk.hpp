#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "formats/model/limits.hpp"
#include "formats/pytorch/modules.hpp"

namespace zeropoint::formats::pytorch {

/// Finds and names the tensors in a pickle, and collects what it says of their modules. Each
/// container is entered once, so sharing and cycles cost nothing.
class ObjectWalk {
 public:
  ObjectWalk(TensorReader& tensors, Modules& modules, const OpenOptions& options)
      : tensors_(tensors), modules_(modules), options_(options) {}

  void walk(const Pickle& pickle, const Node& root, const std::string& path);

  /// What was passed over, one sentence each.
  std::vector<std::string> notes() const;

 private:
  void visit(const Node& node, const std::string& path);
  void visit_member(std::string_view name, const Node& value, const std::string& path);
  void visit_items(const Node& container, const std::string& path);
  void visit_object(const Node& object, const std::string& path);
  void visit_state(const Node& state, const std::string& path);
  void visit_native(const Node& node, const NativeObject& object, const std::string& path);

  void add_tensor(const Node& node, const std::string& path);
  std::size_t add_packed(const PackedParams& params, std::string_view path);
  void read_versions(const Node& metadata, const std::string& path);
  std::size_t module_at(std::string_view path);
  std::string extend(std::string_view path, std::string_view name);
  bool enter(const Node& node, const std::string& path);
  void report_progress();

  TensorReader& tensors_;
  Modules& modules_;
  const OpenOptions& options_;
  /// For each container that was entered, whether it turned out to hold a tensor.
  std::map<const Node*, bool> entered_;
  std::set<std::string> unknown_classes_;
  std::string first_repeat_;
  std::size_t depth_ = 0;
  std::size_t tensors_found_ = 0;
  std::size_t storages_ = 0;
  std::uint64_t name_bytes_ = 0;
};

}  // namespace zeropoint::formats::pytorch
