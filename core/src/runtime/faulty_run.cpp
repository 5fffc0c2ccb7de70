#include "runtime/faulty_run.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <zeropoint/interruption.hpp>

#include "base/message.hpp"

namespace zeropoint::runtime {
namespace {

std::vector<Buffer> inputs_of(const Schedule::Step& step, std::span<const Buffer> slots) {
  std::vector<Buffer> inputs;
  inputs.reserve(step.inputs.size());
  for (const std::size_t slot : step.inputs) {
    inputs.push_back(slot != Schedule::kNoSlot ? slots[slot] : Buffer{});
  }
  return inputs;
}

void run_step(Context& context, const Plan& plan, const Schedule::Step& step, const ops::Run* run,
              std::span<const Buffer> slots) {
  Interruption::poll();
  const std::vector<Buffer> inputs = inputs_of(step, slots);
  if (run != nullptr) {
    (*run)(context, inputs, slots[step.output]);
  } else {
    ops::move_channels(context, step.planes, step.output >= plan.operands.size(), inputs[0].data,
                       slots[step.output].data);
  }
}

/// A run in the framework's order, made to serve a step that has its images channels last.
ops::Run with_channels_last(const Plan& plan, const Schedule::Step& step, ops::Run run) {
  return [&plan, &step, run = std::move(run)](Context& context, ops::Inputs given, Buffer output) {
    const std::size_t values = plan.operands.size();
    std::deque<AlignedBuffer> memory;
    std::vector<Buffer> inputs(given.begin(), given.end());
    for (std::size_t each = 0; each < inputs.size(); ++each) {
      if (const std::size_t slot = step.inputs[each]; slot != Schedule::kNoSlot && slot >= values) {
        const auto planes =
            ops::planes_of(plan.operands[slot - values].shape, size_of(given[each].type));
        inputs[each].data = memory.emplace_back().reserve<std::byte>(planes.size_bytes());
        ops::move_channels(context, planes, false, given[each].data, inputs[each].data);
      }
    }
    void* const result = memory.emplace_back().reserve<std::byte>(step.planes.size_bytes());
    run(context, inputs, {output.type, result});
    ops::move_channels(context, step.planes, true, result, output.data);
  };
}

/// A plan with some of its operands changed, whose tasks are prepared again as they need it.
class DamagedPlan {
 public:
  DamagedPlan(const Plan& sound, const Damage& damage)
      : plan(sound), operands(sound.operands), is_changed_(operands.size()) {
    for (const auto& [value, constant] : damage.constants) {
      operands[value].constant = &constant;
      is_changed_[value] = true;
    }
    for (const auto& [value, params] : damage.params) {
      operands[value].params = params;
      is_changed_[value] = true;
    }
  }

  bool prepares_again(const Schedule::Step& step) const {
    const auto& inputs = plan.program->wiring.edges[step.task->node].inputs;
    return step.run != nullptr &&
           (is_changed_[step.task->value] ||
            std::any_of(inputs.begin(), inputs.end(),
                        [&](const auto& value) { return value && is_changed_[*value]; }));
  }

  const ops::Run& run_of(Context& context, const Schedule::Step& step) {
    const auto [entry, is_new] = runs_.try_emplace(&step);
    if (is_new) {
      const ops::Computation& sound = step.task->computation;
      const ops::Computation fresh = plan.prepare_for(context, *step.task, operands);
      is_exact = is_exact && (fresh.doubt.empty() || !sound.doubt.empty());
      entry->second = step.run == &sound.run    ? fresh.run
                      : fresh.channels_last.run ? fresh.channels_last.run
                                                : with_channels_last(plan, step, fresh.run);
    }
    return entry->second;
  }

  /// Later tasks may have built in a value that was known before the run.
  void note_difference(std::size_t slot, Buffer elements) {
    if (slot < operands.size() && operands[slot].constant != nullptr) {
      operands[slot].constant = &known_.emplace_back(copy_of(elements, operands[slot].shape));
      is_changed_[slot] = true;
    }
  }

  const Plan& plan;
  std::vector<ops::Operand> operands;
  bool is_exact = true;

 private:
  std::vector<bool> is_changed_;
  std::map<const Schedule::Step*, ops::Run> runs_;
  std::deque<AnyTensor> known_;
};

void hit_activation(const Damage::Hit& hit, const Schedule::Step& step, bool is_channels_last,
                    Buffer output) {
  const std::size_t size = step.planes.size_bytes() / size_of(step.type);
  const std::size_t channels = step.planes.channels;
  const std::size_t area = step.planes.area;
  for (std::size_t flat = hit.flat; flat < size; flat += hit.sample_size) {
    const std::size_t image = flat / (channels * area);
    hit.fault.apply(output, is_channels_last
                                ? (image * area + flat % area) * channels + flat / area % channels
                                : flat);
  }
}

}  // namespace

bool BitFault::apply(Buffer elements, std::size_t flat) const {
  std::uint8_t& byte = elements.from(flat).as<std::uint8_t>()[bit / 8];
  const bool changes = stuck_at != (byte >> bit % 8 & 1);
  byte = static_cast<std::uint8_t>(changes ? byte ^ 1 << bit % 8 : byte);
  return changes;
}

CleanRuns::CleanRuns(Context& context, const std::shared_ptr<const Program>& program,
                     const Engine& engine, std::vector<std::vector<AnyTensor>> runs,
                     const SessionOptions& options)
    : runs_(runs.size()) {
  std::shared_ptr<const Plan> plan;
  for (std::size_t position = 0; position < runs.size(); ++position) {
    Run& run = runs_[position];
    run.inputs = std::move(runs[position]);
    if (!plan || !plan->serves(run.inputs)) {
      plan = std::make_shared<Plan>(context, program, engine, run.inputs, options);
    }
    run.plan = plan;
    const std::vector<Schedule::Step>& steps = plan->schedule().steps;
    double bytes = 0;
    for (const Schedule::Step& step : steps) {
      bytes += static_cast<double>(step.planes.size_bytes()) * static_cast<double>(runs.size());
    }
    if (bytes > options.max_bytes) {
      fail("keeping every tensor for all inputs needs ", bytes, " bytes, and the limit is ",
           options.max_bytes, ": give fewer inputs, or raise max_bytes");
    }
    plan->place_given(run.inputs, run.slots);
    run.memory = std::vector<AlignedBuffer>(steps.size());
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const Schedule::Step& step = steps[at];
      run.slots[step.output] = {step.type,
                                run.memory[at].reserve<std::byte>(step.planes.size_bytes())};
      run_step(context, *plan, step, step.run, run.slots);
    }
  }
}

bool CleanRuns::run_damaged(Context& context, const Damage& damage, const Visit& visit) {
  std::optional<DamagedPlan> damaged;
  bool is_exact = true;
  for (std::size_t position = 0; position < runs_.size(); ++position) {
    const Run& clean = runs_[position];
    const Plan& plan = *clean.plan;
    if (!damaged || &damaged->plan != &plan) {
      damaged.emplace(plan, damage);
    }
    const Schedule& schedule = plan.schedule();
    auto* const arena = arena_.reserve<std::byte>(static_cast<std::size_t>(schedule.layout.bytes));
    std::vector<Buffer> slots = clean.slots;
    for (const auto& [value, constant] : damage.constants) {
      slots[value] = buffer_of(constant);
    }
    const auto differs = [&](std::size_t slot) {
      return slot != Schedule::kNoSlot && slots[slot].data != clean.slots[slot].data;
    };
    for (std::size_t at = 0; at < schedule.steps.size(); ++at) {
      const Schedule::Step& step = schedule.steps[at];
      const bool is_fresh = damaged->prepares_again(step);
      const bool runs = is_fresh || std::any_of(step.inputs.begin(), step.inputs.end(), differs);
      const auto [first_hit, last_hit] =
          damage.activations.equal_range(step.run != nullptr ? step.task->value : SIZE_MAX);
      if (!runs && first_hit == last_hit) {
        continue;
      }
      const Buffer sound = clean.slots[step.output];
      const Buffer output = slots[step.output] = {step.type, arena + schedule.layout.offsets[at]};
      const auto bytes = static_cast<std::size_t>(step.planes.size_bytes());
      if (runs) {
        run_step(context, plan, step, is_fresh ? &damaged->run_of(context, step) : step.run, slots);
      } else {
        std::memcpy(output.data, sound.data, bytes);
      }
      for (auto hit = first_hit; hit != last_hit; ++hit) {
        hit_activation(hit->second, step, step.output >= plan.operands.size(), output);
      }
      if (bytes == 0 || std::memcmp(output.data, sound.data, bytes) == 0) {
        slots[step.output] = sound;
      } else {
        damaged->note_difference(step.output, output);
      }
    }
    is_exact = is_exact && damaged->is_exact;
    visit(position, slots, damaged->operands);
  }
  return is_exact;
}

}  // namespace zeropoint::runtime
