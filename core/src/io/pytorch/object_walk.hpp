#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/pytorch/catalogue.hpp"

namespace zeropoint::io::pytorch {

/// Finds the tensors in a pickle, and what it says of their modules. Each container is entered
/// once, so sharing and cycles cost nothing.
class ObjectWalk {
 public:
  ObjectWalk(TensorReader& tensors, Catalogue& catalogue)
      : tensors_(tensors), catalogue_(catalogue) {}

  void visit(const Node& tagged, const std::string& path);

  /// What was passed over, one sentence each.
  std::vector<std::string> notes() const;

 private:
  void visit_member(std::string_view name, const Node& value, const std::string& path);
  void visit_items(const Node& container, const std::string& path);
  void visit_object(const Node& object, const std::string& path);
  void visit_state(const Node& state, const std::string& path);
  void visit_native(const Node& node, const NativeObject& object, const std::string& path);
  bool enter(const Node& node, const std::string& path);

  TensorReader& tensors_;
  Catalogue& catalogue_;
  /// For each container that was entered, whether it turned out to hold a tensor.
  std::map<const Node*, bool> entered_;
  std::set<std::string> unknown_classes_;
  std::string first_repeat_;
  std::optional<std::string> first_unread_array_;
  std::size_t depth_ = 0;
  bool is_in_subclass_ = false;
};

}  // namespace zeropoint::io::pytorch
