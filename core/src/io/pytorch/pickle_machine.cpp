#include "io/pytorch/pickle_machine.hpp"

#include <utility>

#include "io/bytes.hpp"

namespace zeropoint::io::pytorch {

unsigned char PickleMachine::read_opcode() {
  opcode_position_ = position_;
  return static_cast<unsigned char>(read(1).front());
}

std::string_view PickleMachine::read(std::uint64_t count) {
  if (count > rest().size()) {
    fail(name_, " is cut short: it needs ", count, " more at byte ", position_, " of ",
         bytes_.size());
  }
  const std::string_view part = rest().substr(0, static_cast<std::size_t>(count));
  position_ += part.size();
  return part;
}

std::uint64_t PickleMachine::read_unsigned(std::size_t size) { return little_endian(read(size)); }

std::string_view PickleMachine::read_line() {
  const std::size_t length = rest().find('\n');
  if (length == std::string_view::npos) {
    fail(name_, " is cut short: the line at byte ", position_, " has no end");
  }
  return read(length + 1).substr(0, length);
}

void PickleMachine::count_value() {
  if (++values_ > max_pickle_values) {
    fail(name_, " holds more than the limit of ", max_pickle_values, " values");
  }
}

void PickleMachine::require(std::size_t count) const {
  if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) {
    refuse("an opcode takes more values than the stack holds");
  }
}

void PickleMachine::push_new(Node node) { push(nodes_.emplace_back(std::move(node))); }

void PickleMachine::push(Node& node) {
  count_value();
  stack_.push_back(&node);
}

Node& PickleMachine::top() {
  require(1);
  return *stack_.back();
}

Node& PickleMachine::pop() {
  Node& node = top();
  stack_.pop_back();
  return node;
}

std::vector<const Node*> PickleMachine::pop_many(std::size_t count) {
  require(count);
  std::vector<const Node*> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
  stack_.resize(stack_.size() - count);
  return items;
}

void PickleMachine::mark() {
  count_value();
  marks_.push_back(stack_.size());
}

std::vector<const Node*> PickleMachine::pop_to_mark() {
  if (marks_.empty()) {
    refuse("an opcode needs a mark, and there is none");
  }
  std::vector<const Node*> items = pop_many(stack_.size() - marks_.back());
  marks_.pop_back();
  return items;
}

void PickleMachine::remember(std::uint64_t index) {
  if (index >= max_pickle_values) {
    refuse("memo entry ", index, " is beyond the limit of ", max_pickle_values, " values");
  }
  const auto place = static_cast<std::size_t>(index);
  if (place >= memo_.size()) {
    memo_.resize(place + 1);
  }
  remembered_ += memo_[place] == nullptr ? 1 : 0;
  memo_[place] = &top();
}

void PickleMachine::recall(std::uint64_t index) {
  if (index >= memo_.size() || memo_[static_cast<std::size_t>(index)] == nullptr) {
    refuse("memo entry ", index, " was never stored");
  }
  push(*memo_[static_cast<std::size_t>(index)]);
}

}  // namespace zeropoint::io::pytorch
