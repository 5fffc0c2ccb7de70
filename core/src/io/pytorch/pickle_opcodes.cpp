#include "io/pytorch/pickle_opcodes.hpp"

#include <charconv>
#include <cstring>
#include <utility>

#include "io/bytes.hpp"
#include "io/pytorch/pickle_machine.hpp"
#include "io/text/number_text.hpp"

namespace zeropoint::io::pytorch {
namespace {

using Kind = Node::Kind;
using Items = std::vector<const Node*>;

constexpr std::uint64_t highest_protocol = 5;

Node integer(std::uint64_t bits) {
  return {.kind = Kind::integer, .integer = static_cast<std::int64_t>(bits)};
}

Node boolean(bool value) { return {.kind = Kind::boolean, .integer = value ? 1 : 0}; }
Node text(std::string_view content) { return {.kind = Kind::text, .text = content}; }
Node bytes(std::string_view content) { return {.kind = Kind::bytes, .text = content}; }
Node sequence(Items items) { return {.kind = Kind::sequence, .items = std::move(items)}; }

Node twos_complement(std::string_view digits) {
  if (digits.size() > 8) {
    return bytes(digits);
  }
  const bool is_negative = !digits.empty() && static_cast<unsigned char>(digits.back()) >= 0x80;
  const bool extends = is_negative && digits.size() < 8;
  return integer(little_endian(digits) | (extends ? ~std::uint64_t{0} << (8 * digits.size()) : 0));
}

Node decimal(std::string_view line) {
  if (line == "00" || line == "01") {
    return boolean(line == "01");
  }
  Node node = integer(0);
  const auto result = std::from_chars(line.data(), line.data() + line.size(), node.integer);
  return result.ec == std::errc() ? node : bytes(line);
}

Node big_endian_real(std::string_view digits) {
  const std::uint64_t bits = little_endian(std::string(digits.rbegin(), digits.rend()));
  Node node{.kind = Kind::real};
  std::memcpy(&node.real, &bits, sizeof bits);
  return node;
}

/// The value of an opcode that takes nothing from the stack.
std::optional<Node> read_literal(PickleMachine& machine, Opcode opcode) {
  const auto counted = [&](std::size_t size) { return machine.read(machine.read_unsigned(size)); };
  switch (opcode) {
    case Opcode::none: return Node{};
    case Opcode::newtrue: return boolean(true);
    case Opcode::newfalse: return boolean(false);
    case Opcode::binint1: return integer(machine.read_unsigned(1));
    case Opcode::binint2: return integer(machine.read_unsigned(2));
    case Opcode::binint: return twos_complement(machine.read(4));
    case Opcode::long1: return twos_complement(counted(1));
    case Opcode::long4: return twos_complement(counted(4));
    case Opcode::int_line:
    case Opcode::long_line: return decimal(machine.read_line());
    case Opcode::binfloat: return big_endian_real(machine.read(8));
    case Opcode::float_line: {
      const std::optional<double> real = text::try_number(machine.read_line());
      return real ? Node{.kind = Kind::real, .real = *real} : Node{};
    }
    case Opcode::short_binstring:
    case Opcode::short_binunicode: return text(counted(1));
    case Opcode::binstring:
    case Opcode::binunicode: return text(counted(4));
    case Opcode::binunicode8: return text(counted(8));
    // Protocol 0 cannot hold a tensor, so the escapes in its text may stay as they are.
    case Opcode::string_line:
    case Opcode::unicode_line:
    case Opcode::persid: return text(machine.read_line());
    case Opcode::short_binbytes: return bytes(counted(1));
    case Opcode::binbytes: return bytes(counted(4));
    case Opcode::binbytes8:
    case Opcode::bytearray8: return bytes(counted(8));
    case Opcode::next_buffer: return bytes({});
    case Opcode::empty_tuple:
    case Opcode::empty_list:
    case Opcode::empty_set: return sequence({});
    case Opcode::empty_dict: return Node{.kind = Kind::dict, .is_mapping = true};
    case Opcode::global: {
      const std::string_view module = machine.read_line();
      return Node{.kind = Kind::global, .text = machine.read_line(), .module = module};
    }
    // These name a global by its number in a registry that the file does not hold.
    case Opcode::ext1: machine.read(1); return Node{.kind = Kind::global};
    case Opcode::ext2: machine.read(2); return Node{.kind = Kind::global};
    case Opcode::ext4: machine.read(4); return Node{.kind = Kind::global};
    default: return std::nullopt;
  }
}

void add_items(PickleMachine& machine, const Items& items, bool are_pairs) {
  Node& target = machine.top();
  if (target.kind == Kind::object && target.items.empty()) {
    target.is_mapping = are_pairs;
  }
  const bool holds_items =
      target.kind == Kind::sequence || target.kind == Kind::dict || target.kind == Kind::object;
  if (!holds_items || target.is_mapping != are_pairs) {
    machine.refuse("items are added to something that is no ", are_pairs ? "mapping" : "list");
  }
  if (are_pairs && items.size() % 2 != 0) {
    machine.refuse("a key has no value");
  }
  target.items.insert(target.items.end(), items.begin(), items.end());
}

/// Replaces the arguments on top of the stack with the record of a call.
void push_call(PickleMachine& machine, const Node& callee) {
  const Node& arguments = machine.pop();
  Node object{.kind = Kind::object, .arguments = &arguments};
  // Protocol 1 makes every instance through this function, which takes the class first.
  const bool is_indirect = callee.text == "_reconstructor" && callee.module == "copy_reg";
  const Node& type = is_indirect ? arguments[0] : callee;
  // The legacy container writes a module's class as ("module", class, source file, source).
  const Node& named = type.kind == Kind::persistent ? type.argument(1) : type;
  if (named.kind == Kind::global) {
    object.module = named.module;
    object.text = named.text;
  }
  machine.push_new(std::move(object));
}

void reduce(PickleMachine& machine) {
  Node& arguments = machine.pop();
  const Node& callee = machine.pop();
  machine.push(arguments);
  push_call(machine, callee);
}

void instantiate(PickleMachine& machine, Opcode opcode) {
  Items items = machine.pop_to_mark();
  if (opcode == Opcode::inst) {
    machine.push_new(read_literal(machine, Opcode::global).value_or(Node{}));
    items.insert(items.begin(), &machine.pop());
  } else if (items.empty()) {
    machine.refuse("an instance has no class");
  }
  machine.push_new(sequence({items.begin() + 1, items.end()}));
  push_call(machine, *items.front());
}

std::uint64_t read_memo_line(PickleMachine& machine) {
  const Node index = decimal(machine.read_line());
  if (index.kind != Kind::integer) {
    machine.refuse("a memo entry has no number");
  }
  return static_cast<std::uint64_t>(index.integer);
}

void run_stack_opcode(PickleMachine& machine, Opcode opcode) {
  switch (opcode) {
    case Opcode::proto:
      if (const std::uint64_t protocol = machine.read_unsigned(1); protocol > highest_protocol) {
        machine.refuse("pickle protocol ", protocol, " is unknown");
      }
      break;
    case Opcode::frame: machine.read(8); break;
    case Opcode::readonly_buffer: break;
    case Opcode::mark: machine.mark(); break;
    case Opcode::pop_mark: machine.pop_to_mark(); break;
    case Opcode::pop: machine.is_mark_on_top() ? machine.pop_to_mark() : machine.pop_many(1); break;
    case Opcode::dup: machine.push(machine.top()); break;
    case Opcode::put: machine.remember(read_memo_line(machine)); break;
    case Opcode::binput: machine.remember(machine.read_unsigned(1)); break;
    case Opcode::long_binput: machine.remember(machine.read_unsigned(4)); break;
    case Opcode::memoize: machine.remember_next(); break;
    case Opcode::get: machine.recall(read_memo_line(machine)); break;
    case Opcode::binget: machine.recall(machine.read_unsigned(1)); break;
    case Opcode::long_binget: machine.recall(machine.read_unsigned(4)); break;
    case Opcode::tuple:
    case Opcode::list:
    case Opcode::frozenset: machine.push_new(sequence(machine.pop_to_mark())); break;
    case Opcode::tuple1: machine.push_new(sequence(machine.pop_many(1))); break;
    case Opcode::tuple2: machine.push_new(sequence(machine.pop_many(2))); break;
    case Opcode::tuple3: machine.push_new(sequence(machine.pop_many(3))); break;
    case Opcode::append: add_items(machine, machine.pop_many(1), false); break;
    case Opcode::appends:
    case Opcode::additems: add_items(machine, machine.pop_to_mark(), false); break;
    case Opcode::setitem: add_items(machine, machine.pop_many(2), true); break;
    case Opcode::setitems: add_items(machine, machine.pop_to_mark(), true); break;
    case Opcode::dict: {
      const Items items = machine.pop_to_mark();
      machine.push_new({.kind = Kind::dict, .is_mapping = true});
      add_items(machine, items, true);
      break;
    }
    case Opcode::stack_global: {
      const Items parts = machine.pop_many(2);
      machine.push_new({.kind = Kind::global, .text = parts[1]->text, .module = parts[0]->text});
      break;
    }
    case Opcode::reduce:
    case Opcode::newobj: reduce(machine); break;
    case Opcode::newobj_ex: {
      // The keyword arguments become the last positional one.
      const Node& keywords = machine.pop();
      add_items(machine, {&keywords}, false);
      reduce(machine);
      break;
    }
    case Opcode::inst:
    case Opcode::obj: instantiate(machine, opcode); break;
    case Opcode::build: {
      const Node& state = machine.pop();
      machine.top().state = &state;
      break;
    }
    case Opcode::binpersid:
      machine.push_new({.kind = Kind::persistent, .arguments = &machine.pop()});
      break;
    default: machine.refuse(static_cast<unsigned>(opcode), " is no pickle opcode");
  }
}

}  // namespace

const Node& run_opcodes(PickleMachine& machine) {
  while (true) {
    const auto opcode = static_cast<Opcode>(machine.read_opcode());
    if (opcode == Opcode::stop) {
      return machine.pop();
    }
    if (std::optional<Node> literal = read_literal(machine, opcode)) {
      machine.push_new(std::move(*literal));
    } else {
      run_stack_opcode(machine, opcode);
    }
  }
}

}  // namespace zeropoint::io::pytorch
