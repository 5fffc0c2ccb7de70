#pragma once

// What the walk through the code knows of a value.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "io/pytorch/modules.hpp"
#include "io/pytorch/script/syntax.hpp"

namespace zeropoint::io::pytorch::script {

struct Value {
  enum class Kind : std::uint8_t {
    unknown,
    none,
    number,
    text,
    function,  ///< named `text`
    saved,     ///< an object, a tensor or a list of the pickle
    packed,    ///< the packed parameters of module `index`
    list,      ///< list `index`
    codes,     ///< a quantized tensor, with the parameters of activation `index`
    pieces,    ///< a list of any number of those
  };

  Kind kind = Kind::unknown;
  double number = 0;
  std::string_view text = {};
  const Node* node = nullptr;
  std::size_t index = 0;
  /// For a tensor or a size that is computed, its place in the graph.
  std::optional<std::size_t> edge = {};

  bool operator==(const Value&) const = default;

  static Value of(double number) { return {.kind = Kind::number, .number = number}; }
  std::optional<double> as_number() const {
    return kind == Kind::number ? std::optional(number) : std::nullopt;
  }
};

struct Arguments {
  std::vector<Value> positional;
  std::map<std::string_view, Value> named;

  /// Unknown if it was not passed.
  Value get(std::size_t position, std::string_view name = {}) const;
  bool has(std::size_t position, std::string_view name) const {
    return position < positional.size() || named.contains(name);
  }
};

/// What two records of one activation agree on.
ActivationRecord common_part(const ActivationRecord& one, const ActivationRecord& other);

/// The objects, lists and activations that values refer to.
class Heap {
 public:
  explicit Heap(const Modules& modules) : modules_(modules) {}

  Value from_pickle(const Node& node) const;
  Value attribute(const Value& object, std::string_view name);
  /// After an assignment, the pickle no longer says what the attribute holds.
  void forget_attribute(const Value& object, std::string_view name);
  /// The position of the module that an object is.
  std::optional<std::size_t> module_of(const Value& object) const;

  Value make_list(std::vector<Value> items);
  std::optional<std::size_t> length(const Value& list) const;
  /// A negative index counts from the end.
  Value item(const Value& list, std::optional<double> index) const;
  /// Empty unless it is a short list of known numbers.
  std::vector<double> numbers(const Value& list) const;

  Value make_codes(const ActivationRecord& record);
  /// Empty for anything but codes.
  ActivationRecord record(const Value& value) const;

  /// For a list or a tensor that was changed in place, under whichever names it has.
  void forget_content(const Value& value);

  /// What is known of a value that may be either.
  Value merge(Value one, Value other);

 private:
  std::map<std::string_view, Value>& attributes_of(const Node& object);

  const Modules& modules_;
  std::map<const Node*, std::map<std::string_view, Value>> attributes_;
  std::deque<std::optional<std::vector<Value>>> lists_;
  std::deque<ActivationRecord> activations_;
  std::set<const Node*> changed_;
};

}  // namespace zeropoint::io::pytorch::script
