#include "io/pytorch/script/values.hpp"

#include <utility>

#include "io/limits.hpp"

namespace zeropoint::io::pytorch::script {

using Kind = Value::Kind;

Value Arguments::get(std::size_t position, std::string_view name) const {
  if (position < positional.size()) {
    return positional[position];
  }
  const auto found = named.find(name);
  return found == named.end() ? Value{} : found->second;
}

ActivationRecord common_part(const ActivationRecord& one, const ActivationRecord& other) {
  if (one.dtype != other.dtype) {
    return {};
  }
  const bool agree = one.scale == other.scale && one.zero_point == other.zero_point;
  return agree ? one : ActivationRecord{.dtype = one.dtype};
}

Value Heap::from_pickle(const Node& tagged) const {
  const Node& node = without_type_tag(tagged);
  if (const std::optional<double> number = node.number()) {
    return Value::of(*number);
  }
  if (node.is_none()) {
    return {.kind = Kind::none};
  }
  if (node.kind == Node::Kind::text) {
    return {.kind = Kind::text, .text = node.text.substr(0, max_name_bytes)};
  }
  const auto packed = modules_.by_packed_params.find(&node);
  return packed == modules_.by_packed_params.end()
             ? Value{.kind = Kind::saved, .node = &node}
             : Value{.kind = Kind::packed, .index = packed->second};
}

std::map<std::string_view, Value>& Heap::attributes_of(const Node& object) {
  const auto [place, is_new] = attributes_.try_emplace(object.state);
  std::map<std::string_view, Value>& attributes = place->second;
  if (!is_new || object.state == nullptr) {
    return attributes;
  }
  const Node& state = *object.state;
  for (std::size_t key = 0; state.is_mapping && key < state.items.size(); key += 2) {
    attributes[state.items[key]->text.substr(0, max_name_bytes)] =
        from_pickle(*state.items[key + 1]);
  }
  const std::vector<std::string_view> names = names_in_state(object);
  for (std::size_t index = 0; index < names.size(); ++index) {
    attributes[names[index]] = from_pickle(state[index]);
  }
  // Such a state holds the weight unpacked, and loading packs it.
  if (const auto path = modules_.paths.find(&object);
      !names.empty() && path != modules_.paths.end()) {
    const auto owner = modules_.by_path.find(owner_of(path->second));
    if (owner != modules_.by_path.end()) {
      attributes["_packed_params"] = {.kind = Kind::packed, .index = owner->second};
    }
  }
  return attributes;
}

Value Heap::attribute(const Value& object, std::string_view name) {
  if (object.kind != Kind::saved) {
    return {};
  }
  const auto& attributes = attributes_of(*object.node);
  const auto found = attributes.find(name);
  return found == attributes.end() || changed_.contains(found->second.node) ? Value{}
                                                                            : found->second;
}

void Heap::forget_attribute(const Value& object, std::string_view name) {
  if (object.kind == Kind::saved) {
    attributes_of(*object.node).erase(name);
  }
}

std::optional<std::size_t> Heap::module_of(const Value& object) const {
  const auto path = modules_.paths.find(object.node);
  if (path == modules_.paths.end()) {
    return std::nullopt;
  }
  return modules_.by_path.at(path->second);
}

Value Heap::make_list(std::vector<Value> items) {
  lists_.emplace_back(std::move(items));
  return {.kind = Kind::list, .index = lists_.size() - 1};
}

std::optional<std::size_t> Heap::length(const Value& list) const {
  if (list.kind == Kind::list) {
    const auto& items = lists_[list.index];
    return items ? std::optional(items->size()) : std::nullopt;
  }
  const bool is_saved = list.kind == Kind::saved && list.node->kind == Node::Kind::sequence;
  return is_saved && !changed_.contains(list.node) ? std::optional(list.node->items.size())
                                                   : std::nullopt;
}

Value Heap::item(const Value& list, std::optional<double> index) const {
  if (list.kind == Kind::pieces) {
    return {.kind = Kind::codes, .index = list.index};
  }
  const auto count = static_cast<double>(length(list).value_or(0));
  if (!index || !(*index >= -count && *index < count)) {
    return {};
  }
  const auto place = static_cast<std::size_t>(*index <= -1 ? *index + count : *index);
  if (list.kind == Kind::saved) {
    return from_pickle((*list.node)[place]);
  }
  const auto& items = lists_[list.index];
  return items ? (*items)[place] : Value{};
}

std::vector<double> Heap::numbers(const Value& list) const {
  std::vector<double> numbers;
  const std::size_t count = length(list).value_or(0);
  for (std::size_t index = 0; index < count && count <= max_rank; ++index) {
    const std::optional<double> number = item(list, static_cast<double>(index)).as_number();
    if (!number) {
      return {};
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Value Heap::make_codes(const ActivationRecord& record) {
  activations_.push_back(record);
  return {.kind = Kind::codes, .index = activations_.size() - 1};
}

ActivationRecord Heap::record(const Value& value) const {
  return value.kind == Kind::codes ? activations_[value.index] : ActivationRecord{};
}

void Heap::forget_content(const Value& value) {
  if (value.kind == Kind::list) {
    lists_[value.index].reset();
  } else if (value.kind == Kind::codes || value.kind == Kind::pieces) {
    activations_[value.index] = {};
  } else if (value.kind == Kind::saved) {
    changed_.insert(value.node);
  }
}

Value Heap::merge(Value one, Value other) {
  if (one.edge != other.edge) {
    one.edge = other.edge = std::nullopt;
  }
  if (one == other) {
    return one;
  }
  if (one.kind != Kind::codes || other.kind != Kind::codes) {
    return {};
  }
  const ActivationRecord first = record(one);
  const ActivationRecord common = common_part(first, record(other));
  const bool loses_nothing =
      common.dtype == first.dtype && common.scale.has_value() == first.scale.has_value();
  return loses_nothing ? one : make_codes(common);
}

}  // namespace zeropoint::io::pytorch::script
