#include "io/pytorch/script/walker.hpp"

#include <utility>

#include "base/message.hpp"
#include "io/limits.hpp"
#include "io/text/number_text.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

/// A traced GoogLeNet takes a few thousand.
constexpr std::size_t max_steps = 2'000'000;

}  // namespace

/// Counts one step, and one level of recursion while it lasts.
class Walker::Step {
 public:
  explicit Step(Walker& walker) : walker_(walker) {
    if (++walker.steps_ > max_steps) {
      fail("it takes more than ", max_steps, " steps");
    }
    if (++walker.depth_ > max_nesting) {
      fail("it nests calls deeper than ", max_nesting);
    }
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { --walker_.depth_; }

 private:
  Walker& walker_;
};

const Value* Walker::Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (const auto found = scope->variables.find(name); found != scope->variables.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

void Walker::run_forward(const Node& root) {
  const Value self = heap_.from_pickle(root);
  const Function* forward = library_.find(root.module, root.text, "forward");
  Scope outside;
  Arguments arguments{.positional = {self}, .named = {}};
  for (std::size_t index = 1; forward != nullptr && index < forward->parameters.size() &&
                              forward->parameters[index].default_value == nullptr;
       ++index) {
    arguments.positional.push_back(tracer_.input(forward->parameters[index].name));
  }
  tracer_.finish(call_function(forward, arguments, heap_.module_of(self), outside));
}

Value Walker::evaluate_global(std::string_view name) const {
  constexpr std::string_view constant = "CONSTANTS.c";
  if (name.starts_with(constant)) {
    return heap_.item(heap_.from_pickle(constants_),
                      text::try_number(name.substr(constant.size())));
  }
  return {.kind = Value::Kind::function, .text = name};
}

// NOLINTBEGIN(misc-no-recursion): each Step bounds the depth

void Walker::run_block(const std::vector<Statement>& block, Scope& scope) {
  const Step step(*this);
  for (const Statement& statement : block) {
    if (scope.has_raised) {
      return;
    }
    if (statement.kind == Statement::Kind::branch) {
      run_branch(statement, scope);
      continue;
    }
    const Value value = evaluate(*statement.value, scope);
    if (statement.kind == Statement::Kind::result) {
      scope.result = value;
      return;
    }
    for (std::size_t index = 0; index < statement.targets.size(); ++index) {
      const bool unpacks = statement.kind == Statement::Kind::unpack;
      const bool takes_value = statement.kind == Statement::Kind::assign;
      assign(*statement.targets[index],
             unpacks       ? tracer_.item(value, static_cast<double>(index))
             : takes_value ? value
                           : Value{},
             scope);
    }
    if (statement.kind == Statement::Kind::loop) {
      run_loop(statement, scope);
    } else if (statement.kind == Statement::Kind::scope) {
      run_block(statement.body, scope);
    }
  }
}

void Walker::run_branch(const Statement& branch, Scope& scope) {
  if (const std::optional<double> condition = evaluate(*branch.value, scope).as_number()) {
    run_block(*condition != 0 ? branch.body : branch.otherwise, scope);
    return;
  }
  Scope one{.outer = &scope, .module = scope.module};
  Scope other = one;
  ++open_branches_;
  run_block(branch.body, one);
  run_block(branch.otherwise, other);
  --open_branches_;
  scope.has_raised = one.has_raised && other.has_raised;
  std::map<std::string_view, Value> merged;
  for (const auto& [way, opposite] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    for (const auto& [name, value] : way->variables) {
      const Step step(*this);
      const Value* rival = opposite->has_raised ? nullptr : opposite->find(name);
      if (!way->has_raised && !merged.contains(name)) {
        merged[name] = rival == nullptr ? value : heap_.merge(value, *rival);
      }
    }
  }
  for (const auto& [name, value] : merged) {
    scope.variables[name] = value;
  }
}

void Walker::run_loop(const Statement& loop, Scope& scope) {
  // A round can only take knowledge away, so this ends. The second sees what the first changed in
  // place.
  ++open_loops_;
  bool has_changed = true;
  for (int round = 0; has_changed || round < 2; ++round) {
    Scope inner{.outer = &scope, .module = scope.module};
    run_block(loop.body, inner);
    has_changed = false;
    for (const auto& [name, value] : inner.variables) {
      if (const Value* before = scope.find(name)) {
        const Value merged = heap_.merge(*before, value);
        has_changed = has_changed || !(merged == *before);
        scope.variables[name] = merged;
      }
    }
  }
  --open_loops_;
}

void Walker::assign(const Expression& target, const Value& value, Scope& scope) {
  const Step step(*this);
  if (target.kind == Expression::Kind::variable) {
    scope.variables[target.text] = value;
  } else if (target.kind == Expression::Kind::attribute) {
    heap_.forget_attribute(evaluate(*target.operands.front(), scope), target.text);
  } else if (target.kind == Expression::Kind::subscript) {
    heap_.forget_content(evaluate(*target.operands.front(), scope));
  }
}

Value Walker::evaluate(const Expression& expression, Scope& scope) {
  using Kind = Expression::Kind;
  const Step step(*this);
  if (expression.kind == Kind::call) {
    return evaluate_call(expression, scope);
  }
  std::vector<Value> operands;
  operands.reserve(expression.operands.size());
  for (const Expression* operand : expression.operands) {
    operands.push_back(evaluate(*operand, scope));
  }
  switch (expression.kind) {
    case Kind::number: return Value::of(expression.number);
    case Kind::text: return {.kind = Value::Kind::text, .text = expression.text};
    case Kind::none: return {.kind = Value::Kind::none};
    case Kind::global: return evaluate_global(expression.text);
    case Kind::attribute: return heap_.attribute(operands.front(), expression.text);
    case Kind::subscript: return tracer_.item(operands.front(), operands.back().as_number());
    case Kind::list: return heap_.make_list(std::move(operands));
    case Kind::variable: {
      const Value* value = scope.find(expression.text);
      return value == nullptr ? Value{} : *value;
    }
    default: return {};
  }
}

Value Walker::evaluate_call(const Expression& call, Scope& scope) {
  const Expression& callee = *call.operands.front();
  const bool is_method = callee.kind == Expression::Kind::attribute;
  const Value target = evaluate(is_method ? *callee.operands.front() : callee, scope);
  Arguments arguments;
  for (const Expression* operand : std::span(call.operands).subspan(1)) {
    const Value value = evaluate(*operand, scope);
    if (operand->keyword.empty()) {
      arguments.positional.push_back(value);
    } else {
      arguments.named[operand->keyword] = value;
    }
  }
  if (is_method) {
    return call_method(target, callee.text, std::move(arguments), scope);
  }
  // A name that is no variable is a builtin, such as getattr.
  const std::string_view name = target.kind == Value::Kind::function ? target.text
                                : scope.find(callee.text) == nullptr ? callee.text
                                                                     : "";
  const CallSite site{scope.module, open_loops_ > 0 ? &call : nullptr,
                      open_loops_ + open_branches_ > 0};
  Value result;
  if (name.starts_with("__torch__.")) {
    const std::size_t dot = name.rfind('.');
    const Function* function = library_.find(name.substr(0, dot), "", name.substr(dot + 1));
    result = call_function(function, arguments, scope.module, scope);
  } else {
    scope.has_raised = scope.has_raised || name == "ops.prim.RaiseException";
    log_.take_latest();
    result = operators_.apply(name, arguments, site);
  }
  return tracer_.call(name, arguments, site, log_.take_latest(), result);
}

Value Walker::call_method(const Value& object, std::string_view name, Arguments arguments,
                          Scope& caller) {
  const std::optional<std::size_t> module = heap_.module_of(object);
  const Function* method = nullptr;
  if (module) {
    log_.note_method_call(*module, caller.module);
    method = library_.find(object.node->module, object.node->text, name);
  }
  arguments.positional.insert(arguments.positional.begin(), object);
  return call_function(method, arguments, module, caller);
}

Value Walker::call_function(const Function* function, const Arguments& arguments,
                            std::optional<std::size_t> module, Scope& caller) {
  if (function == nullptr) {
    return {};
  }
  Scope scope{.module = module};
  for (std::size_t index = 0; index < function->parameters.size(); ++index) {
    const Step step(*this);
    const Function::Parameter& parameter = function->parameters[index];
    // What the model's own caller passes is unknown, default or not.
    const bool takes_default = parameter.default_value != nullptr && caller.module &&
                               !arguments.has(index, parameter.name);
    scope.variables[parameter.name] = takes_default ? evaluate(*parameter.default_value, scope)
                                                    : arguments.get(index, parameter.name);
  }
  run_block(function->body, scope);
  caller.has_raised = caller.has_raised || scope.has_raised;
  return scope.result;
}

// NOLINTEND(misc-no-recursion)

}  // namespace zeropoint::io::pytorch::script
