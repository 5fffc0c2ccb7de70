#include "io/pytorch/object_walk.hpp"

#include <array>
#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/pytorch/numpy_arrays.hpp"
#include "io/pytorch/subclasses.hpp"

namespace zeropoint::io::pytorch {
namespace {

using Kind = Node::Kind;

constexpr std::array<std::string_view, 12> layer_attributes{
    "scale",    "zero_point", "dtype",      "version",      "stride",         "padding",
    "dilation", "groups",     "transposed", "padding_mode", "output_padding", "fake_quant_enabled"};

bool may_hold_tensors(const Node& node) {
  return node.kind == Kind::object || node.kind == Kind::persistent || !node.items.empty();
}

bool is_known_class(const Node& object) {
  return object.module.starts_with("torch.") || object.module.starts_with("__torch__") ||
         is_one_of(object.module, {"torch", "collections"});
}

}  // namespace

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
  if (first_unread_array_) {
    notes.push_back(concat(
        "NumPy arrays that are masked, permuted or not of real numbers were left out, such as ",
        quote(*first_unread_array_), "."));
  }
  return notes;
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
    catalogue_.add_tensor(node, path);
    return;
  }
  if (is_numpy_call(node) && !first_unread_array_) {
    first_unread_array_ = path;
  }
  // In a state dict, a Linear's packed parameters are a bare tuple.
  if (node.kind == Kind::sequence && path.ends_with("_packed_params") && is_tensor(node[0]) &&
      node.items.size() <= 3 && owner_of(path) != path) {
    catalogue_.add_packed({Packing::linear, &node[0], &node[1]}, path);
    return;
  }
  if (!may_hold_tensors(node) || !enter(node, path)) {
    return;
  }
  if (++depth_ > max_nesting) {
    fail("the pickle nests its containers deeper than the limit of ", max_nesting);
  }
  const std::size_t found_before = catalogue_.tensors_found();
  if (const NativeObject native = as_native_object(node); !native.name.empty()) {
    visit_native(node, native, path);
  } else {
    visit_items(node, path);
    if (node.kind == Kind::object) {
      visit_object(node, path);
    }
  }
  if (catalogue_.tensors_found() > found_before) {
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
    if (!is_in_subclass_ && name.ends_with(attribute) &&
        (prefix.empty() || prefix.ends_with('.'))) {
      catalogue_.module(catalogue_.extend(path, prefix.substr(0, prefix.size() - 1)))
          .attributes[attribute] = &value;
    }
  }
  if (may_hold_tensors(value)) {
    visit(value, catalogue_.extend(path, name));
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
    std::optional<packings::TorchaoTensor> subclass =
        is_in_subclass_ ? std::nullopt : as_torchao_tensor(object, path);
    const bool was_in_subclass = std::exchange(is_in_subclass_, is_in_subclass_ || subclass);
    visit_state(object.argument(3), path);
    is_in_subclass_ = was_in_subclass;
    if (subclass) {
      catalogue_.add_subclass(std::move(*subclass));
    }
  } else if (object.is_call_of("torch.fx.graph_module", "reduce_graph_module")) {
    visit_state(object.argument(0), path);
  } else if (object.text.starts_with("_rebuild_parameter")) {
    visit(object.argument(0), path);
  } else {
    visit(*object.arguments, path);
  }
  if (object.state == nullptr) {
    return;
  }
  if (!object.is_mapping && object.module != "collections") {
    catalogue_.add_object(object, path);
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
        catalogue_.read_versions(value, path);
      } else if (name != "_flat_weights") {  // a recurrent module's second list of its parameters
        visit_member(name, value, path);
      }
    }
  }
}

void ObjectWalk::visit_native(const Node& node, const NativeObject& object,
                              const std::string& path) {
  if (const std::optional<PackedParams> params = read_packed_params(object, tensors_, path)) {
    catalogue_.add_packed(*params, path, &node);
    return;
  }
  if (object.name == "CellParamsBase") {
    // The last item holds the two Linears of a quantized LSTM or GRU.
    const Node& linears = without_type_tag((*object.state)[4]);
    auto from_input = read_packed_params(as_native_object(linears[0]), tensors_, path);
    auto from_hidden = read_packed_params(as_native_object(linears[1]), tensors_, path);
    if (from_input && from_hidden) {
      from_input->packing = from_hidden->packing = Packing::recurrent;
      catalogue_.add_packed(*from_input, catalogue_.extend(path, "ih"));
      catalogue_.add_packed(*from_hidden, catalogue_.extend(path, "hh"));
      return;
    }
  }
  visit(*object.state, path);
}

// NOLINTEND(misc-no-recursion)

}  // namespace zeropoint::io::pytorch
