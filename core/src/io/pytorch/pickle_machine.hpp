#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "io/pytorch/pickle.hpp"

namespace zeropoint::io::pytorch {

/// The input, stack and memo that a pickle's opcodes work on. Every access is checked.
class PickleMachine {
 public:
  PickleMachine(std::string_view bytes, std::string_view name, std::deque<Node>& nodes)
      : bytes_(bytes), name_(name), nodes_(nodes) {}

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... problem) const {
    fail(name_, " is damaged at byte ", opcode_position_, ": ", problem...);
  }

  unsigned char read_opcode();
  std::string_view read(std::uint64_t count);
  std::uint64_t read_unsigned(std::size_t size);
  /// Without its newline.
  std::string_view read_line();
  std::string_view rest() const { return bytes_.substr(position_); }

  void push_new(Node node);
  void push(Node& node);
  Node& top();
  Node& pop();
  std::vector<const Node*> pop_many(std::size_t count);

  void mark();
  bool is_mark_on_top() const { return !marks_.empty() && marks_.back() == stack_.size(); }
  std::vector<const Node*> pop_to_mark();

  /// Puts the top of the stack in the memo.
  void remember(std::uint64_t index);
  void remember_next() { remember(remembered_); }
  void recall(std::uint64_t index);

 private:
  void count_value();
  void require(std::size_t count) const;

  std::string_view bytes_;
  std::string_view name_;
  std::deque<Node>& nodes_;
  std::size_t position_ = 0;
  std::size_t opcode_position_ = 0;
  std::size_t values_ = 0;
  std::size_t remembered_ = 0;
  std::vector<Node*> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Node*> memo_;
};

/// Runs up to the STOP opcode, and returns the root.
const Node& run_opcodes(PickleMachine& machine);

}  // namespace zeropoint::io::pytorch
