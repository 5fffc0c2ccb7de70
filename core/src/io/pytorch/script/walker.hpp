#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "io/pytorch/script/code_library.hpp"
#include "io/pytorch/script/operators.hpp"
#include "io/pytorch/script/tracer.hpp"

namespace zeropoint::io::pytorch::script {

/// Steps through functions with what is known of each value. Where a condition is unknown it takes
/// both ways, and keeps what they agree on. It throws when it has gone too far or too deep.
class Walker {
 public:
  Walker(CodeLibrary& library, Heap& heap, Operators& operators, LayerLog& log, Tracer& tracer,
         const Node& constants)
      : library_(library),
        heap_(heap),
        operators_(operators),
        log_(log),
        tracer_(tracer),
        constants_(constants) {}

  void run_forward(const Node& root);

 private:
  /// The variables that a function, or one way through a block of it, has set.
  struct Scope {
    const Scope* outer = nullptr;
    std::optional<std::size_t> module = {};
    std::map<std::string_view, Value> variables = {};
    /// This way ends in an exception, so it leads nowhere.
    bool has_raised = false;
    Value result = {};

    const Value* find(std::string_view name) const;
  };
  class Step;

  void run_block(const std::vector<Statement>& block, Scope& scope);
  void run_branch(const Statement& branch, Scope& scope);
  void run_loop(const Statement& loop, Scope& scope);
  void assign(const Expression& target, const Value& value, Scope& scope);

  Value evaluate(const Expression& expression, Scope& scope);
  Value evaluate_global(std::string_view name) const;
  Value evaluate_call(const Expression& call, Scope& scope);
  Value call_method(const Value& object, std::string_view name, Arguments arguments, Scope& caller);
  Value call_function(const Function* function, const Arguments& arguments,
                      std::optional<std::size_t> module, Scope& caller);

  CodeLibrary& library_;
  Heap& heap_;
  Operators& operators_;
  LayerLog& log_;
  Tracer& tracer_;
  const Node& constants_;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  std::size_t open_loops_ = 0;
  std::size_t open_branches_ = 0;
};

}  // namespace zeropoint::io::pytorch::script
