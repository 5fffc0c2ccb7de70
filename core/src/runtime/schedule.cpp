#include "runtime/schedule.hpp"

#include <algorithm>

namespace zeropoint::runtime {
namespace {

class Scheduler {
 public:
  Scheduler(const Program& program, std::span<const ops::Operand> operands)
      : program_(program), operands_(operands), is_filled_(2 * operands.size()) {
    for (std::size_t value = 0; value < operands.size(); ++value) {
      is_filled_[value] = !program.wiring.producers[value];
    }
  }

  /// A task follows its operands, so images stay channels last from one convolution to the next.
  void add(const Task& task, bool may_reorder) {
    const std::vector<std::optional<std::size_t>>& inputs = program_.wiring.edges[task.node].inputs;
    const ops::ChannelsLastRun& other = task.computation.channels_last;
    const auto is_image = [&](std::size_t operand) {
      const std::optional<std::size_t>& value = inputs[operand];
      return value && operand < other.images &&
             operands_[*value].shape.size() == operands_[task.value].shape.size();
    };
    bool reorders = other.is_preferred;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
      reorders = reorders || (is_image(operand) && !is_filled_[inputs[operand].value_or(0)]);
    }
    reorders = reorders && may_reorder && other.run && size_of(operands_[task.value].type) <= 4;

    std::vector<std::size_t> slots;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
      const std::optional<std::size_t>& value = inputs[operand];
      slots.push_back(value ? provide(*value, reorders && is_image(operand), task)
                            : Schedule::kNoSlot);
    }
    append(task, reorders ? &other.run : &task.computation.run, std::move(slots),
           slot_of(task.value, reorders));
  }

  /// The slot that has the value in this order, once any move that it needs is made.
  std::size_t provide(std::size_t value, bool is_channels_last, const Task& user) {
    const std::size_t slot = slot_of(value, is_channels_last);
    if (!is_filled_[slot]) {
      append(user, nullptr, {slot_of(value, !is_channels_last)}, slot);
    }
    return slot;
  }

  std::vector<Schedule::Step> steps;

 private:
  ops::Planes planes_of(std::size_t value) const {
    return ops::planes_of(operands_[value].shape, size_of(operands_[value].type));
  }

  std::size_t slot_of(std::size_t value, bool is_channels_last) const {
    return is_channels_last && !planes_of(value).has_one_order() ? operands_.size() + value : value;
  }

  void append(const Task& task, const ops::Run* run, std::vector<std::size_t> inputs,
              std::size_t output) {
    const std::size_t value = output % operands_.size();
    steps.push_back(
        {&task, run, std::move(inputs), output, operands_[value].type, planes_of(value)});
    is_filled_[output] = true;
  }

  const Program& program_;
  std::span<const ops::Operand> operands_;
  std::vector<bool> is_filled_;
};

}  // namespace

Schedule::Schedule(const Program& program, std::span<const ops::Operand> operands,
                   std::span<const Task> tasks, bool keeps_all) {
  Scheduler scheduler(program, operands);
  std::vector<std::size_t> last_use(2 * operands.size(), keeps_all ? SIZE_MAX : 0);
  for (const std::size_t value : program.results) {
    last_use[value] = SIZE_MAX;
  }
  for (const Task& task : tasks) {
    scheduler.add(task, !keeps_all);
    if (last_use[task.value] == SIZE_MAX) {
      scheduler.provide(task.value, false, task);
    }
  }
  steps = std::move(scheduler.steps);
  for (std::size_t position = 0; position < steps.size(); ++position) {
    for (const std::size_t slot : steps[position].inputs) {
      if (slot != kNoSlot) {
        last_use[slot] = std::max(last_use[slot], position);
      }
    }
  }
  std::vector<Lifetime> lifetimes;
  lifetimes.reserve(steps.size());
  for (const Step& step : steps) {
    lifetimes.push_back({step.planes.size_bytes(), lifetimes.size(),
                         std::max(last_use[step.output], lifetimes.size())});
  }
  layout = lay_out(lifetimes);
}

}  // namespace zeropoint::runtime
