#include "formats/pytorch/object_walk.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/message.hpp"

namespace zeropoint::formats::pytorch {
namespace {

using Kind = Node::Kind;

constexpr std::array<std::string_view, 11> layer_attributes{
    "scale",  "zero_point", "dtype",        "version",           "stride", "padding", "dilation",
    "groups", "transposed", "padding_mode", "fake_quant_enabled"};

/// A path's module, and its last part.
std::pair<std::string_view, std::string_view> split_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return {path.substr(0, dot == std::string_view::npos ? 0 : dot), path.substr(dot + 1)};
}

bool may_hold_tensors(const Node& node) {
  return node.kind == Kind::object || node.kind == Kind::persistent || !node.items.empty();
}

bool is_known_class(const Node& object) {
  return object.module.starts_with("torch.") || object.module.starts_with("__torch__") ||
         is_one_of(object.module, {"torch", "collections"});
}

}  // namespace

void ObjectWalk::walk(const Pickle& pickle, const Node& root, const std::string& path) {
  if (storages_ == 0) {
    storages_ = static_cast<std::size_t>(
        std::count_if(pickle.nodes().begin(), pickle.nodes().end(),
                      [](const Node& node) { return node.kind == Kind::persistent; }));
  }
  visit(root, path);
}

std::vector<std::string> ObjectWalk::notes() const {
  std::vector<std::string> notes;
  if (!unknown_classes_.empty()) {
    notes.push_back(concat("Tensors were found inside classes that were not run, such as ",
                           join(unknown_classes_, quote), "."));
  }
  if (!first_repeat_.empty()) {
    notes.push_back(concat("A container that the file holds twice, as at ", quote(first_repeat_),
                           ", is listed under its first name alone."));
  }
  return notes;
}

std::string ObjectWalk::extend(std::string_view path, std::string_view name) {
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

std::size_t ObjectWalk::module_at(std::string_view path) {
  const auto [place, is_new] = modules_.by_path.emplace(path, modules_.list.size());
  if (is_new) {
    if (modules_.list.size() == max_items) {
      fail("the file holds more than the limit of ", max_items, " modules");
    }
    modules_.list.push_back({.path = place->first});
  }
  return place->second;
}

void ObjectWalk::report_progress() {
  ++tensors_found_;
  options_.progress(static_cast<double>(tensors_found_) /
                    static_cast<double>(std::max(storages_, tensors_found_ + 1)));
}

void ObjectWalk::add_tensor(const Node& node, const std::string& path) {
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

std::size_t ObjectWalk::add_packed(const PackedParams& params, std::string_view path) {
  const std::size_t position = module_at(owner_of(path));
  Module& module = modules_.list[position];
  module.packing = params.packing;
  module.settings = params.settings;
  module.weight = tensors_.add(*params.weight, join_path(module.path, "weight"));
  if (is_tensor(*params.bias)) {
    module.bias = tensors_.add(*params.bias, join_path(module.path, "bias"));
  }
  report_progress();
  return position;
}

void ObjectWalk::read_versions(const Node& metadata, const std::string& path) {
  for (std::size_t key = 0; metadata.is_mapping && key < metadata.items.size(); key += 2) {
    const Node& entry = *metadata.items[key + 1];
    std::string module = extend(path, metadata.items[key]->text);
    if (entry.items.size() <= max_rank && modules_.versions.size() < max_items) {
      modules_.versions.emplace(std::move(module), entry.find("version").integer);
    }
  }
}

bool ObjectWalk::enter(const Node& node, const std::string& path) {
  const auto [place, is_new] = entered_.emplace(&node, false);
  if (place->second && first_repeat_.empty()) {
    first_repeat_ = path;
  }
  return is_new;
}

// NOLINTBEGIN(misc-no-recursion): visit() bounds the depth

void ObjectWalk::visit(const Node& tagged, const std::string& path) {
  const Node& node = without_type_tag(tagged);
  if (is_tensor(node)) {
    add_tensor(node, path);
    return;
  }
  // In a state dict, a Linear's packed parameters are a bare tuple.
  if (node.kind == Kind::sequence && path.ends_with("_packed_params") && is_tensor(node[0]) &&
      node.items.size() <= 3 && owner_of(path) != path) {
    add_packed({Packing::linear, &node[0], &node[1]}, path);
    return;
  }
  if (!may_hold_tensors(node) || !enter(node, path)) {
    return;
  }
  if (++depth_ > max_nesting) {
    fail("the pickle nests its containers deeper than the limit of ", max_nesting);
  }
  const std::size_t found_before = tensors_found_;
  if (const NativeObject native = as_native_object(node); !native.name.empty()) {
    visit_native(node, native, path);
  } else {
    visit_items(node, path);
    if (node.kind == Kind::object) {
      visit_object(node, path);
    }
  }
  if (tensors_found_ > found_before) {
    entered_[&node] = true;
    if (node.kind == Kind::object && !is_known_class(node) && unknown_classes_.size() < 3) {
      unknown_classes_.insert(join_path(node.module.substr(0, 100), node.text.substr(0, 100)));
    }
  }
  --depth_;
}

void ObjectWalk::visit_member(std::string_view name, const Node& value, const std::string& path) {
  for (const std::string_view attribute : layer_attributes) {
    // A state dict's keys start with the path of their module.
    const std::string_view prefix = name.substr(0, name.size() - attribute.size());
    if (name.ends_with(attribute) && (prefix.empty() || prefix.ends_with('.'))) {
      const std::string module = extend(path, prefix.substr(0, prefix.size() - 1));
      modules_.list[module_at(module)].attributes[attribute] = &value;
    }
  }
  if (may_hold_tensors(value)) {
    visit(value, extend(path, name));
  }
}

void ObjectWalk::visit_items(const Node& container, const std::string& path) {
  const std::size_t step = container.is_mapping ? 2 : 1;
  for (std::size_t index = 0; index < container.items.size(); index += step) {
    const Node& key = container.is_mapping ? *container.items[index] : none_node();
    const Node& value = *container.items[index + step - 1];
    if (key.kind == Kind::text) {
      visit_member(key.text, value, path);
    } else if (may_hold_tensors(value)) {
      // A key that is neither text nor an integer goes by its position.
      visit_member(key.kind == Kind::integer ? concat(key.integer) : concat(index / step), value,
                   path);
    }
  }
}

void ObjectWalk::visit_object(const Node& object, const std::string& path) {
  if (object.is_call_of("collections", "OrderedDict")) {
    // Python 2 passed the items as a list of pairs.
    if (const Node& pairs = object.argument(0); enter(pairs, path)) {
      for (const Node* pair : pairs.items) {
        const Node& key = (*pair)[0];
        visit_member(key.kind == Kind::integer ? concat(key.integer)
                                               : std::string(key.text.substr(0, max_name_bytes)),
                     (*pair)[1], path);
      }
    }
  } else if (object.text.starts_with("_rebuild_from_type")) {
    // A subclass of Tensor that only wraps others keeps them in its state, the last argument.
    visit_state(object.argument(3), path);
  } else if (object.text.starts_with("_rebuild_parameter")) {
    visit(object.argument(0), path);
  } else {
    visit(*object.arguments, path);
  }
  if (object.state == nullptr) {
    return;
  }
  if (!object.is_mapping && object.module != "collections") {
    modules_.paths.emplace(&object, path);
    modules_.list[module_at(path)].object = &object;
  }
  const std::vector<std::string_view> names = names_in_state(object);
  for (std::size_t index = 0; index < names.size(); ++index) {
    visit_member(names[index], (*object.state)[index], path);
  }
  if (names.empty()) {
    visit_state(*object.state, path);
  }
}

void ObjectWalk::visit_state(const Node& state, const std::string& path) {
  // A class with slots has a pair of dicts.
  const bool has_slots = state.items.size() == 2 && state[1].kind == Kind::dict &&
                         (state[0].is_none() || state[0].kind == Kind::dict);
  if (has_slots) {
    visit(state[0], path);
    visit(state[1], path);
  } else if (state.kind != Kind::dict) {
    visit(state, path);
  } else if (enter(state, path)) {
    for (std::size_t key = 0; key < state.items.size(); key += 2) {
      const std::string_view name = state.items[key]->text;
      const Node& value = *state.items[key + 1];
      if (is_one_of(name, {"_modules", "_parameters", "_buffers"})) {
        visit(value, path);
      } else if (name == "_metadata" && value.is_call_of("collections", "OrderedDict")) {
        read_versions(value, path);
      } else if (name != "_flat_weights") {  // a recurrent module's second list of its parameters
        visit_member(name, value, path);
      }
    }
  }
}

void ObjectWalk::visit_native(const Node& node, const NativeObject& object,
                              const std::string& path) {
  if (const std::optional<PackedParams> params = read_packed_params(object, tensors_, path)) {
    modules_.by_packed_params.emplace(&node, add_packed(*params, path));
    return;
  }
  if (object.name == "CellParamsBase") {
    // The last item holds the two Linears of a quantized LSTM or GRU.
    const Node& linears = without_type_tag((*object.state)[4]);
    auto from_input = read_packed_params(as_native_object(linears[0]), tensors_, path);
    auto from_hidden = read_packed_params(as_native_object(linears[1]), tensors_, path);
    if (from_input && from_hidden) {
      from_input->packing = from_hidden->packing = Packing::recurrent;
      add_packed(*from_input, extend(path, "ih"));
      add_packed(*from_hidden, extend(path, "hh"));
      return;
    }
  }
  visit(*object.state, path);
}

// NOLINTEND(misc-no-recursion)

}  // namespace zeropoint::formats::pytorch
