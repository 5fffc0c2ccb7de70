#include "model/export/other_tensors.hpp"

#include <map>
#include <set>

#include "base/message.hpp"
#include "model/export/stored_arrays.hpp"

namespace zeropoint::model::exports {
namespace {

std::vector<const ModelTensor*> outside_layers(const ModelDescription& description,
                                               bool dequantize) {
  std::set<std::optional<std::size_t>> in_layers;
  for (const ModelLayer& layer : description.layers) {
    in_layers.insert({layer.weight, layer.bias});
  }
  // Dequantizing uses the parts of a packed tensor up.
  std::set<std::string_view> parts;
  for (const ModelTensor& tensor : description.tensors) {
    if (dequantize && tensor.packing) {
      parts.insert(tensor.packing->parts.begin(), tensor.packing->parts.end());
    }
  }
  std::vector<const ModelTensor*> tensors;
  for (std::size_t position = 0; position < description.tensors.size(); ++position) {
    const ModelTensor& tensor = description.tensors[position];
    if ((!in_layers.contains(position) || !tensor.obstacle.empty()) &&
        !parts.contains(tensor.name)) {
      tensors.push_back(&tensor);
    }
  }
  return tensors;
}

bool have_equal_values(const Array& left, const Array& right) {
  if (element_count(left.shape) != element_count(right.shape)) {
    return false;
  }
  const Elements ours(left);
  const Elements theirs(right);
  for (std::size_t flat = 0; flat < ours.size(); ++flat) {
    if (ours.number(flat) != theirs.number(flat)) {
      return false;
    }
  }
  return true;
}

/// A file may keep a scale as a tensor, under the very name that the export gives it anyway.
void drop_copies(Groups& candidates, const Groups& written) {
  std::map<std::string, const Array*> arrays;
  for (const Group& group : written) {
    for (const Array& array : group.arrays) {
      arrays.try_emplace(group.name + array.suffix, &array);
    }
  }
  std::erase_if(candidates, [&](const Group& group) {
    const auto found = arrays.find(group.name);
    return found != arrays.end() && have_equal_values(*found->second, group.arrays.front());
  });
}

}  // namespace

void add_other_tensors(Groups& groups, const Model& model, bool dequantize,
                       std::vector<std::string>& notes) {
  Groups unquantized;
  for (const ModelTensor* tensor : outside_layers(model.description(), dequantize)) {
    try {
      model.elements(tensor->name, 0, 0);  // throws for one that is listed but cannot be read
      (tensor->params ? groups : unquantized).push_back(tensor_group(model, *tensor, dequantize));
    } catch (const Error& error) {
      notes.push_back(concat("left out ", tensor->name, ": ", error.what()));
    }
  }
  drop_copies(unquantized, groups);
  groups.insert(groups.end(), unquantized.begin(), unquantized.end());
}

}  // namespace zeropoint::model::exports
