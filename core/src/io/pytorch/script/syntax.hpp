#pragma once

// The subset of Python that TorchScript prints. Every operator is printed as a call.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace zeropoint::io::pytorch::script {

struct Expression {
  enum class Kind : std::uint8_t {
    number,     ///< True and False too
    text,       ///< a string
    none,       ///< None
    variable,   ///< named `text`
    global,     ///< a dotted name under torch, ops, __torch__ or CONSTANTS
    attribute,  ///< `text` of the one operand
    call,       ///< the callee, then the arguments
    subscript,  ///< the container, then the indices
    list,       ///< a tuple too
    other,      ///< a dict, or a number that no double holds
  };

  Kind kind = Kind::none;
  double number = 0;
  std::string_view text = {};
  /// Set on an argument that is passed by name.
  std::string_view keyword = {};
  std::vector<const Expression*> operands = {};
};

struct Statement {
  enum class Kind : std::uint8_t {
    assign,  ///< to one target, or to none
    unpack,  ///< to each target
    result,  ///< return
    branch,  ///< if
    loop,    ///< for and while; the targets count the rounds
    scope,   ///< with
  };

  Kind kind = Kind::assign;
  std::vector<const Expression*> targets = {};
  const Expression* value = nullptr;
  std::vector<Statement> body = {};
  std::vector<Statement> otherwise = {};
};

struct Function {
  struct Parameter {
    std::string_view name;
    const Expression* default_value = nullptr;
  };

  std::vector<Parameter> parameters;
  std::vector<Statement> body;
};

/// One statement's text, which spans lines while a bracket is open.
struct Line {
  std::size_t indent = 0;
  std::string_view text;
};

/// Holds what functions point to, so that freeing a deep expression does not recurse.
struct SyntaxArena {
  std::deque<Expression> expressions;
  std::deque<std::string> strings;
};

/// Leaves out blank lines and comments.
std::vector<Line> split_lines(std::string_view code);

/// The first line is the `def`. Throws for syntax that it does not know.
Function parse_function(std::span<const Line> lines, SyntaxArena& arena);

}  // namespace zeropoint::io::pytorch::script
