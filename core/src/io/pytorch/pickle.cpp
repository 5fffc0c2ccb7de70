#include "io/pytorch/pickle.hpp"

#include "io/pytorch/pickle_machine.hpp"

namespace zeropoint::io::pytorch {

const Node& none_node() {
  static const Node none;
  return none;
}

const Node& Node::operator[](std::size_t index) const {
  return index < items.size() && !is_mapping ? *items[index] : none_node();
}

const Node& Node::argument(std::size_t index) const {
  return arguments != nullptr ? (*arguments)[index] : none_node();
}

const Node& Node::find(std::string_view key) const {
  // From the end, since a later value replaces an earlier one.
  for (std::size_t end = is_mapping ? items.size() : 0; end >= 2; end -= 2) {
    if (items[end - 2]->kind == Kind::text && items[end - 2]->text == key) {
      return *items[end - 1];
    }
  }
  return none_node();
}

std::optional<double> Node::number() const {
  if (kind == Kind::integer || kind == Kind::boolean) {
    return static_cast<double>(integer);
  }
  return kind == Kind::real ? std::optional(real) : std::nullopt;
}

Pickle::Pickle(std::string_view bytes, std::string_view name) {
  PickleMachine machine(bytes, name, nodes_);
  root_ = &run_opcodes(machine);
  rest_ = machine.rest();
}

}  // namespace zeropoint::io::pytorch
