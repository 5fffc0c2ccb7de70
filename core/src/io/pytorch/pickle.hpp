#pragma once

// A pickle as data. Where Python would import a name or call it, this only writes down the name
// and the arguments.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace zeropoint::io::pytorch {

/// Values in one pickle, counting each mention of a shared one. A tensor takes about 25.
inline constexpr std::size_t max_pickle_values = 4'000'000;

/// Nodes may be shared and may form cycles. Their text lies within the pickle's bytes.
struct Node {
  enum class Kind : std::uint8_t {
    none,
    boolean,
    integer,
    real,
    text,
    bytes,       ///< also an integer beyond 64 bits
    sequence,    ///< a tuple, a list or a set
    dict,        ///< `items` holds each key and then its value
    global,      ///< the name `text` in `module`
    object,      ///< what the global `text` in `module` would have made of `arguments`
    persistent,  ///< a reference to something outside the pickle, described by `arguments`
  };

  Kind kind = Kind::none;
  /// Whether `items` holds keys and values. An object can be a mapping too.
  bool is_mapping = false;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text = {};
  std::string_view module = {};
  std::vector<const Node*> items = {};
  const Node* arguments = nullptr;
  const Node* state = nullptr;

  /// These give None for what is not there, so that they can be chained.
  const Node& operator[](std::size_t index) const;
  const Node& argument(std::size_t index) const;
  /// The value of a key that is text. It takes time in proportion to the items.
  const Node& find(std::string_view key) const;

  bool is_none() const { return kind == Kind::none; }
  bool is_call_of(std::string_view in_module, std::string_view name) const {
    return kind == Kind::object && module == in_module && text == name;
  }
  /// Of an integer, a real number or a boolean.
  std::optional<double> number() const;
};

const Node& none_node();

class Pickle {
 public:
  /// Reads one pickle from the start of `bytes`, which must outlive it. `name` is for errors.
  Pickle(std::string_view bytes, std::string_view name);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Node& root() const { return *root_; }
  /// Every node, whether or not the root leads to it.
  const std::deque<Node>& nodes() const { return nodes_; }
  /// The bytes that follow the pickle.
  std::string_view rest() const { return rest_; }

 private:
  std::deque<Node> nodes_;
  const Node* root_ = nullptr;
  std::string_view rest_;
};

}  // namespace zeropoint::io::pytorch
