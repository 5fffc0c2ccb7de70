// Finds where a run first parts from a dump. Each layer that differs is run again on the dump's own
// input, which tells a difference that it makes from one that it inherits.

#include <algorithm>
#include <cmath>
#include <deque>

#include "explain/search.hpp"
#include "explain/task_traces.hpp"
#include "runtime/given_tensors.hpp"
#include "runtime/recording_state.hpp"

namespace zeropoint {
namespace {

bool fits(const AnyTensor& tensor, ValueType type) {
  const Buffer elements = buffer_of(tensor);
  for (std::size_t flat = 0, size = tensor.size(); flat < size; ++flat) {
    if (!holds(type, elements[flat])) {
      return false;
    }
  }
  return true;
}

class DumpCheck {
 public:
  DumpCheck(const Recording::State& run, std::span<const AnyTensor> dump)
      : run_(run),
        plan_(*run.plan),
        program_(*plan_.program),
        theirs_(plan_.operands.size()),
        mixed_(run.memory.buffers) {
    std::vector<std::string> unknown;
    std::size_t unused = 0;
    for (const AnyTensor& tensor : dump) {
      const bool is_the_output = dump.size() == 1 && tensor.name.empty();
      const std::optional<std::size_t> value =
          is_the_output ? program_.results.front() : program_.wiring.find(tensor.name);
      if (!value) {
        unknown.push_back(concat("\"", tensor.name, "\""));
      } else if (!run.has(*value) || program_.graph.values[*value].is_constant()) {
        ++unused;
      } else {
        take(*value, tensor);
      }
    }
    report_left_out(unknown, unused);
  }

  DumpComparison finish() && {
    for (const std::size_t value : program_.wiring.inputs) {
      compare(value);
    }
    for (const runtime::Task& task : plan_.tasks) {
      compare(task.value);
    }
    if (found_.differences.empty()) {
      found_.summary = concat("The dump matches ", plan_.engine.title, " in all of its ",
                              count_of(found_.compared, "tensor"), ".");
    }
    return std::move(found_);
  }

  /// Each engine starts from the nearest tensors that the dump has, or else from the inputs.
  Diagnosis diagnose(const runtime::Task& task) const {
    const ops::Operand& output = plan_.operands[task.value];
    const std::vector<const runtime::Task*> lacking = undumped_before(task);
    const auto numbers_in = [&](Buffer buffer) {
      return buffer.visit(
          [&](const auto* first) { return std::vector<double>(first, first + output.size()); });
    };
    const auto attempt = [&](const Rule& candidate, bool saturate_pairs,
                             std::vector<double>& values) {
      const auto prepare = [&](const runtime::Task& each) {
        return plan_.prepare(*run_.context, each, runtime::engine_named(candidate.name),
                             saturate_pairs);
      };
      std::vector<Buffer> buffers = mixed_;
      // The outcome's steps keep these alive, for its slips too.
      const auto kept = std::make_shared<std::deque<AnyTensor>>();
      for (const runtime::Task* earlier : lacking) {
        buffers[earlier->value] =
            buffer_of(kept->emplace_back(rerun(*earlier, prepare(*earlier), buffers)));
      }
      const ops::Computation computation = prepare(task);
      const std::vector<Buffer> inputs = plan_.operands_of(task, buffers);
      const auto steps = [this, computation, inputs, kept](std::size_t flat) {
        return explain::trace_of(*run_.context, computation, inputs, flat).steps;
      };
      values = numbers_in(buffer_of(rerun(task, computation, buffers)));
      return explain::Outcome{output.shape, steps, explain::slips_of(computation, inputs, output)};
    };
    std::vector<Rule> candidates;
    for (const runtime::Engine& engine : runtime::all_engines()) {
      // Many layers take long, so then only the likely engines are tried.
      if (lacking.empty() || &engine == &plan_.engine ||
          (engine.variation_of.empty() && engine.habits.layout == plan_.engine.habits.layout)) {
        candidates.push_back({.name = engine.name,
                              .title = engine.title,
                              .variation_of = engine.variation_of,
                              .layer = engine.uint8.rules.rule.layer});
      }
    }
    return explain::search_rules({.attempt = attempt,
                                  .has_sums = (task.computation.cost > 1 || !lacking.empty()) &&
                                              output.type != ValueType::int16,
                                  .preferred = plan_.engine.name,
                                  .engines = candidates},
                                 {output.shape, numbers_in(dumped_or_ours(task.value))});
  }

 private:
  void take(std::size_t value, const AnyTensor& tensor) {
    const std::string what = concat("the dump's \"", program_.key_of(value), "\"");
    if (theirs_[value]) {
      fail(what, " is there twice, the second time as \"", tensor.name, "\"");
    }
    // Floats that are whole numbers are more likely codes that were cast than real values.
    AnyTensor given = tensor;
    const Buffer elements = buffer_of(tensor);
    const ops::Operand& wanted = plan_.operands[value];
    bool are_whole = wanted.params && elements.type == ValueType::float32;
    bool is_on_grid = are_whole;
    for (std::size_t flat = 0; are_whole && flat < tensor.size(); ++flat) {
      const double steps = elements[flat] / wanted.scale();
      are_whole = holds(wanted.type, elements[flat]);
      is_on_grid = is_on_grid && std::fabs(steps - std::round(steps)) < 0.01 &&
                   holds(wanted.type, std::round(steps) + wanted.zero_point());
    }
    if (are_whole && !is_on_grid) {
      const auto& floats = std::get<std::vector<float>>(tensor.elements);
      given.elements = std::vector<double>(floats.begin(), floats.end());
    }
    // Numbers beyond the dtype are kept, since a port that does not clamp gives them.
    const bool keeps_numbers = run_.task_of(value) != nullptr && wanted.params && !tensor.params &&
                               buffer_of(given).type != ValueType::float32 &&
                               !is_byte(elements.type) && fits(given, ValueType::int64);
    AnyTensor fitted = runtime::fit_tensor(
        *run_.context, given, keeps_numbers ? ops::Operand{ValueType::int64, wanted.shape} : wanted,
        {}, plan_.engine, what, found_.notes);
    if (keeps_numbers && fits(fitted, wanted.type)) {
      fitted =
          runtime::fit_tensor(*run_.context, fitted, wanted, {}, plan_.engine, what, found_.notes);
    }
    const Buffer kept = buffer_of(theirs_[value].emplace(std::move(fitted)));
    // Only a tensor of the right type can be a later layer's input.
    if (kept.type == wanted.type) {
      mixed_[value] = kept;
    }
    ++found_.compared;
  }

  void report_left_out(std::vector<std::string> unknown, std::size_t unused) {
    constexpr std::size_t kMostNamed = 5;
    const std::size_t count = unknown.size();
    unknown.resize(std::min(count, kMostNamed));
    const std::string names = join(unknown, [](const std::string& name) { return name; }) +
                              (count > kMostNamed ? ", …" : "");
    if (found_.compared == 0) {
      fail("the dump has no tensor that this run computed",
           count > 0 ? concat(", but ", names) : "", ". Name each after its layer, such as \"",
           program_.key_of(program_.results.front()),
           "\", after its tensor, or by its tensor's index");
    }
    if (count > 0) {
      found_.notes.push_back(concat("Left out ", count_of(count, "tensor"),
                                    " of the dump that the model does not have: ", names, "."));
    }
    if (unused > 0) {
      found_.notes.push_back(concat("Left out ", count_of(unused, "tensor"),
                                    " of the dump that are constants, or were not computed."));
    }
  }

  Buffer dumped_or_ours(std::size_t value) const {
    const std::optional<AnyTensor>& dumped = theirs_[value];
    return dumped ? buffer_of(*dumped) : run_.memory.buffers[value];
  }

  /// The tasks, in order, that lead from the dump's tensors or the inputs to this one's operands.
  std::vector<const runtime::Task*> undumped_before(const runtime::Task& task) const {
    std::vector<bool> is_needed(mixed_.size());
    const auto need_operands_of = [&](const runtime::Task& each) {
      for (const std::optional<std::size_t>& value : program_.wiring.edges[each.node].inputs) {
        if (value && !is_dumped(*value)) {
          is_needed[*value] = true;
        }
      }
    };
    need_operands_of(task);
    std::vector<const runtime::Task*> tasks;
    for (auto each = plan_.tasks.rbegin(); each != plan_.tasks.rend(); ++each) {
      if (is_needed[each->value]) {
        need_operands_of(*each);
        tasks.push_back(&*each);
      }
    }
    return {tasks.rbegin(), tasks.rend()};
  }

  bool is_dumped(std::size_t value) const {
    return mixed_[value].data != run_.memory.buffers[value].data;
  }

  /// Whether the dump has each operand that an earlier layer computes.
  bool has_inputs_of(const runtime::Task& task) const {
    const auto& inputs = program_.wiring.edges[task.node].inputs;
    return std::all_of(inputs.begin(), inputs.end(), [&](std::optional<std::size_t> value) {
      return !value || is_dumped(*value) || run_.task_of(*value) == nullptr;
    });
  }

  AnyTensor rerun(const runtime::Task& task, const ops::Computation& computation,
                  std::span<const Buffer> buffers) const {
    const ops::Operand& output = plan_.operands[task.value];
    AnyTensor result = zeros_of(output.type, output.shape);
    computation.run(*run_.context, plan_.operands_of(task, buffers), buffer_of(result));
    return result;
  }

  void compare(std::size_t value) {
    const Shape& shape = plan_.operands[value].shape;
    const std::size_t size = element_count(shape);
    const Buffer ours = run_.memory.buffers[value];
    const Buffer dumped = dumped_or_ours(value);
    const Differences differing = differences(ours, dumped, theirs_[value] ? size : 0);
    if (differing.count == 0) {
      return;
    }
    Difference difference{.layer = program_.key_of(value),
                          .index = unflatten_index(shape, differing.first),
                          .expected = dumped[differing.first],
                          .got = ours[differing.first],
                          .count = differing.count};
    const runtime::Task* const task = run_.task_of(value);
    if (task != nullptr && has_inputs_of(*task)) {
      difference.own_count =
          differences(buffer_of(rerun(*task, task->computation, mixed_)), dumped, size).count;
    }
    if (found_.differences.empty()) {
      found_.first_difference = difference;
      describe(difference, task, value);
    }
    found_.differences.push_back(std::move(difference));
  }

  void describe(const Difference& first, const runtime::Task* task, std::size_t value) {
    const ops::Operand& output = plan_.operands[value];
    const auto text = [&](double number) {
      return is_float(output.type) ? concat(static_cast<float>(number)) : concat(number);
    };
    found_.summary =
        concat("The first difference is in ", first.layer, ", in ", first.count, " of ",
               count_of(output.size(), "element"), ". At ", first.index, " the dump has ",
               text(first.expected), ", and ", plan_.engine.title, " ", text(first.got), ".");
    if (task == nullptr) {
      found_.summary += " That is an input, so the dump was not made from the one that ran here.";
      return;
    }
    found_.diagnosis = diagnose(*task);
    if (!first.own_count) {
      found_.summary +=
          " The dump lacks this layer's input, so the difference may have begun earlier. Each "
          "engine was run from the last tensors that the dump has, but a slip is sought in this "
          "layer alone.";
    } else if (first.own_count == 0U) {
      found_.summary += " On the dump's own input this layer matches.";
    }
    if (!task->computation.doubt.empty()) {
      found_.summary +=
          concat(" This layer is not modelled to the bit, since ", task->computation.doubt, ".");
    }
  }

  const Recording::State& run_;
  const runtime::Plan& plan_;
  const runtime::Program& program_;
  /// One for each value: the dump's tensor, and a view of that or else of ours.
  std::vector<std::optional<AnyTensor>> theirs_;
  std::vector<Buffer> mixed_;
  DumpComparison found_;
};

}  // namespace

DumpComparison Recording::compare(std::span<const AnyTensor> dump) const {
  return DumpCheck(*state_, dump).finish();
}

Diagnosis Recording::diagnose(std::string_view key, const AnyTensor& expected) const {
  AnyTensor named = expected;
  named.name = key;
  return DumpCheck(*state_, {&named, 1}).diagnose(state_->task_named(key));
}

}  // namespace zeropoint
