#include <algorithm>
#include <cmath>
#include <zeropoint/session.hpp>

#include "runtime/given_tensors.hpp"
#include "runtime/recording_state.hpp"

namespace zeropoint {
using namespace runtime;
namespace {

bool is_finite(const AnyTensor& tensor) {
  return std::visit(
      [](const auto& all) {
        return std::all_of(all.begin(), all.end(), [](auto x) { return std::isfinite(x); });
      },
      tensor.elements);
}

}  // namespace

struct Session::State {
  /// Plans anew only for inputs of other shapes.
  RunResult run(std::span<const AnyTensor> given, Memory& into, bool keeps_all) {
    RunResult result{.like = std::string(engine.name)};
    into.inputs = fit_inputs(*context, *program, engine, given, result.notes);
    if (!plan || !plan->serves(into.inputs)) {
      plan = std::make_shared<Plan>(*context, program, engine, into.inputs, options);
    }
    plan->run(*context, into, keeps_all);
    result.exact = plan->is_exact;
    result.inexact_layers = plan->inexact_layers;
    result.notes.insert(result.notes.end(), plan->notes.begin(), plan->notes.end());
    if (!std::all_of(given.begin(), given.end(), is_finite)) {
      result.exact = false;
      result.notes.emplace_back(
          "An input has a NaN or an infinity, whose code depends on the engine's CPU.");
    }
    for (const std::size_t value : program->results) {
      result.outputs.push_back(plan->tensor_of(value, into, program->graph.values[value].name));
    }
    if (!engine.usual.empty() && options.checks_usual_engine.value_or(options.like.empty())) {
      check_usual_engine(given, result);
    }
    return result;
  }

  void check_usual_engine(std::span<const AnyTensor> given, RunResult& result) {
    if (!usual) {
      usual = std::make_unique<State>(State{options, engine_named(engine.usual), program, context});
      usual->options.saturate_pairs = false;
    }
    const std::string_view title = usual->engine.title;
    RunResult other;
    try {
      other = usual->run(given, usual->memory, false);
    } catch (const Error& error) {
      result.notes.push_back(
          concat("This could not be compared with ", title, ": ", error.what(), "."));
      return;
    }
    std::size_t total = 0;
    std::size_t differing = 0;
    for (std::size_t output = 0; output < other.outputs.size(); ++output) {
      const AnyTensor& ours = result.outputs[output];
      total += ours.size();
      differing +=
          differences(buffer_of(ours), buffer_of(other.outputs[output]), ours.size()).count;
    }
    if (differing > 0) {
      result.notes.push_back(concat("This is the result of ", engine.title, ". In ", title, ", ",
                                    usual->engine.why_usual, ", ", differing, " of the ",
                                    count_of(total, "output"),
                                    other.exact ? " would differ" : " may differ",
                                    ": for that, use the engine ", usual->engine.name, "."));
    }
  }

  SessionOptions options;
  const Engine& engine;
  std::shared_ptr<const Program> program;
  std::shared_ptr<Context> context;
  std::shared_ptr<const Plan> plan = {};
  Memory memory = {};
  std::unique_ptr<State> usual = {};
};

Session::Session(Graph graph, const std::function<AnyTensor(std::size_t)>& constant,
                 const SessionOptions& options)
    : state_(std::make_unique<State>(
          State{options, options.like.empty() ? default_engine(graph) : engine_named(options.like),
                std::make_shared<Program>(std::move(graph), constant, options.until),
                std::make_shared<Context>(ContextOptions{.threads = options.threads})})) {
  if (options.saturate_pairs && state_->engine.uint8.rules.rule.layer.pairing == Pairing::none) {
    fail("pair saturation does not arise in ", state_->engine.title);
  }
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

RunResult Session::run(std::span<const AnyTensor> inputs) {
  return state_->run(inputs, state_->memory, false);
}

Recording Session::record(std::span<const AnyTensor> inputs) {
  auto kept = std::make_shared<Recording::State>();
  kept->result = state_->run(inputs, kept->memory, true);
  kept->context = state_->context;
  kept->plan = state_->plan;
  const Program& program = *state_->program;
  kept->tasks_by_value.resize(program.graph.values.size());
  for (const std::optional<AnyTensor>& constant : program.constants) {
    kept->is_kept.push_back(constant.has_value());
  }
  for (const std::size_t value : program.wiring.inputs) {
    kept->is_kept[value] = true;
  }
  for (const Task& task : kept->plan->tasks) {
    kept->tasks_by_value[task.value] = &task;
    kept->is_kept[task.value] = true;
  }
  Recording recording;
  recording.state_ = std::move(kept);
  return recording;
}

const RunResult& Recording::result() const { return state_->result; }

AnyTensor Recording::tensor(std::string_view key) const {
  const std::size_t value = state_->plan->program->value_of(key);
  if (!state_->has(value)) {
    fail("\"", key,
         "\" was not computed, since the result does not depend on it, or it lies within a fused "
         "layer");
  }
  return state_->plan->tensor_of(value, state_->memory, std::string(key));
}

std::vector<AnyTensor> Recording::dump() const {
  const Plan& plan = *state_->plan;
  std::vector<std::size_t> values = plan.program->wiring.inputs;
  for (const Task& task : plan.tasks) {
    values.push_back(task.value);
  }
  std::vector<AnyTensor> tensors;
  tensors.reserve(values.size());
  for (const std::size_t value : values) {
    tensors.push_back(plan.tensor_of(value, state_->memory, plan.program->key_of(value)));
  }
  return tensors;
}

}  // namespace zeropoint
