#include <algorithm>
#include <cmath>
#include <zeropoint/session.hpp>

#include "base/context_state.hpp"
#include "runtime/given_tensors.hpp"
#include "runtime/recording_state.hpp"

namespace zeropoint {
using namespace runtime;

struct Session::State {
  /// Plans anew only for inputs of other shapes.
  void run(std::span<const AnyTensor> given, Memory& into, bool keeps_all, RunResult& result,
           const Progress& on_progress) {
    std::vector<std::string> notes;
    std::span<const AnyTensor> inputs = given;
    if (keeps_all || !plan || !plan->takes_as_they_are(given)) {
      inputs = into.inputs = fit_inputs(*context, *program, engine, given, notes);
      if (!plan || !plan->serves(inputs)) {
        plan = std::make_shared<Plan>(*context, program, engine, inputs, options);
      }
    }
    seconds.assign(options.time_layers ? program->graph.nodes.size() : 0, 0);
    plan->run(*context, inputs, into, keeps_all, seconds, on_progress);
    result.like = engine.name;
    result.exact = plan->is_exact;
    result.inexact_layers = plan->inexact_layers;
    result.notes = plan->notes;
    result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
    if (!std::all_of(given.begin(), given.end(),
                     [&](const AnyTensor& tensor) { return is_finite(*context, tensor); })) {
      result.exact = false;
      result.notes.emplace_back(
          "An input has a NaN or an infinity, whose code depends on the engine's CPU.");
    }
    result.outputs.resize(program->results.size());
    for (std::size_t output = 0; output < result.outputs.size(); ++output) {
      const std::size_t value = program->results[output];
      plan->copy_value(value, into, program->graph.values[value].name, result.outputs[output]);
    }
    report_costs(result);
    if (!engine.usual.empty() && options.check_usual_engine.value_or(options.like.empty())) {
      check_usual_engine(given, result);
    }
  }

  void report_costs(RunResult& result) const {
    if (!options.time_layers) {
      result.profile.reset();
      return;
    }
    RunProfile& profile = result.profile.emplace();
    profile.kernel = context->kernel();
    profile.arena_bytes = static_cast<double>(plan->schedule().layout.bytes);
    profile.live_bytes = static_cast<double>(plan->schedule().layout.live_bytes);
    for (const std::size_t position : program->order) {
      const GraphNode& node = program->graph.nodes[position];
      profile.layers.push_back({node.name, node.op, seconds[position]});
      profile.seconds += seconds[position];
    }
  }

  void check_usual_engine(std::span<const AnyTensor> given, RunResult& result) {
    if (!usual) {
      usual = std::make_unique<State>(State{options, engine_named(engine.usual), program, context});
      usual->options.saturate_pairs = false;
    }
    const std::string_view title = usual->engine.title;
    RunResult other;
    try {
      usual->run(given, usual->memory, false, other, {});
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
  std::vector<double> seconds = {};
  std::unique_ptr<State> usual = {};
};

Session::Session(Graph graph, const std::function<AnyTensor(std::size_t)>& constant,
                 const SessionOptions& options)
    : state_(std::make_unique<State>(
          State{options, engine_for(graph, options),
                std::make_shared<Program>(std::move(graph), constant, options.until),
                std::make_shared<Context>(
                    ContextOptions{.kernel = options.kernel, .threads = options.threads})})) {}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

RunResult Session::run(std::span<const AnyTensor> inputs, const Progress& on_progress) {
  RunResult result;
  state_->run(inputs, state_->memory, false, result, on_progress);
  return result;
}

void Session::run(std::span<const AnyTensor> inputs, RunResult& result) {
  state_->run(inputs, state_->memory, false, result, {});
}

Recording Session::record(std::span<const AnyTensor> inputs, const Progress& on_progress) {
  auto kept = std::make_shared<Recording::State>();
  state_->run(inputs, kept->memory, true, kept->result, on_progress);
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
  return state_->plan->tensor_of(value, state_->memory, key);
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
