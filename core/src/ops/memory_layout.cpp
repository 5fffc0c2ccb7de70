#include "ops/memory_layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/context_state.hpp"
#include "ops/axes.hpp"

namespace zeropoint::ops {
namespace {

Integers channels_last_steps(const Shape& shape) {
  Integers steps = Strides(shape).steps;
  if (shape.size() == 3 || shape.size() == 4) {
    for (std::size_t axis = 2; axis < shape.size(); ++axis) {
      steps[axis] *= static_cast<std::int64_t>(shape[1]);
    }
    steps[1] = 1;
  }
  return steps;
}

/// The stride of an axis of length 1 makes no difference.
bool has_steps(const Operand& operand, const Integers& steps) {
  const Strides memory = memory_of(operand);
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    if (operand.shape[axis] != 1 && memory.steps[axis] != steps[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace

Strides memory_of(const Operand& operand) {
  Strides memory(operand.shape);
  if (!operand.memory_steps.empty()) {
    memory.steps = operand.memory_steps;
  }
  return memory;
}

bool is_row_major(const Operand& operand) {
  return has_steps(operand, Strides(operand.shape).steps);
}

bool is_channels_last(const Operand& operand) {
  return operand.shape.size() == 4 && has_steps(operand, channels_last_steps(operand.shape));
}

bool prefers_channels_last(const Operand& operand) {
  const Integers steps = memory_of(operand).steps;
  if (steps.size() != 4 || steps[1] == 0) {
    return false;
  }
  std::int64_t least = 0;
  for (const std::size_t axis : {1, 3, 2, 0}) {
    // One pixel of one image, with equal strides, counts as row-major.
    if (steps[axis] < least || (axis == 0 && least == steps[1])) {
      return false;
    }
    least = steps[axis] * static_cast<std::int64_t>(operand.shape[axis]);
  }
  return true;
}

Integers lay_out_channels_last(const Setup& setup) {
  return channels_last_steps(setup.output.shape);
}

Integers lay_out_like_input(const Setup& setup) {
  const Operand& input = setup.input();
  if (setup.flag("in_place") && input.shape == setup.output.shape) {
    return input.memory_steps;
  }
  return prefers_channels_last(input) && setup.output.shape.size() == 4
             ? lay_out_channels_last(setup)
             : Integers{};
}

Integers lay_out_reshaped(const Setup& setup) {
  const Strides from = memory_of(setup.input());
  const Shape& shape = setup.output.shape;
  if (setup.input().memory_steps.empty() || setup.output.size() == 0) {
    return {};
  }
  // Axes that follow one another in memory form a chunk, which the new axes must fill exactly.
  Integers steps(shape.size(), 1);
  std::size_t next = shape.size();
  std::int64_t base = from.steps.back();
  std::int64_t chunk = 1;
  for (std::size_t axis = from.shape.size(); axis-- > 0;) {
    chunk *= static_cast<std::int64_t>(from.shape[axis]);
    if (axis > 0 && (from.shape[axis - 1] == 1 || from.steps[axis - 1] == chunk * base)) {
      continue;
    }
    std::int64_t filled = 1;
    for (; next > 0 && (filled < chunk || shape[next - 1] == 1); --next) {
      steps[next - 1] = filled * base;
      filled *= static_cast<std::int64_t>(shape[next - 1]);
    }
    if (filled != chunk) {
      return {};
    }
    base = axis > 0 ? from.steps[axis - 1] : base;
    chunk = 1;
  }
  return steps;
}

VectorLoop::VectorLoop(const Setup& setup, std::size_t operands)
    : place_in_run_(setup.output.shape) {
  const Shape& shape = setup.output.shape;
  std::vector<Integers> steps = {memory_of(setup.output).steps};
  for (std::size_t operand = 0; operand < operands; ++operand) {
    steps.push_back(memory_of(setup.input(operand)).broadcast_to(shape).steps);
  }
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::erase_if(axes, [&](std::size_t axis) { return shape[axis] <= 1; });
  std::sort(axes.begin(), axes.end(),
            [&](std::size_t a, std::size_t b) { return steps[0][a] < steps[0][b]; });

  // A run goes on over the next axis as long as every tensor does.
  std::fill(place_in_run_.steps.begin(), place_in_run_.steps.end(), 0);
  for (const std::size_t axis : axes) {
    const auto run = static_cast<std::int64_t>(run_);
    if (!std::all_of(steps.begin(), steps.end(),
                     [&](const Integers& each) { return each[axis] == each[axes[0]] * run; })) {
      break;
    }
    place_in_run_.steps[axis] = run;
    run_ *= shape[axis];
  }
  const auto count_with = [&](std::int64_t step) {
    return std::count_if(steps.begin(), steps.end(),
                         [&](const Integers& each) { return each[axes[0]] == step; });
  };
  // One operand may be the same all along the run.
  if (!axes.empty() && count_with(1) + std::min<std::ptrdiff_t>(count_with(0), 1) ==
                           static_cast<std::ptrdiff_t>(steps.size())) {
    taken_ = run_ / 64 * 64;
  }
}

void VectorLoop::choose_runs(const Computation& inside, const Computation& outside,
                             Computation& computation) const {
  const Computation& usual = taken_ == 0 ? outside : inside;
  computation.run = usual.run;
  computation.channels_last = usual.channels_last;
  if (taken_ == 0 || taken_ == run_) {
    return;
  }
  // The two differ in very few codes, so both run, and only those few are looked up.
  const auto merged = [&](const Run& in, const Run& out, Planes planes) -> Run {
    return [in, out, planes, loop = *this](Context& context, Inputs inputs, Buffer output) {
      const std::size_t size = planes.size_bytes();
      auto* const own = output.as<std::uint8_t>();
      auto* const other = state_of(context).handed.reserve<std::uint8_t>(size);
      in(context, inputs, output);
      out(context, inputs, {output.type, other});
      constexpr std::size_t kStretch = 256;
      for (std::size_t first = 0; first < size; first += kStretch) {
        const std::size_t end = std::min(size, first + kStretch);
        const bool differs = !std::equal(own + first, own + end, other + first);
        for (std::size_t at = first; differs && at < end; ++at) {
          const std::size_t pixel = at / planes.channels;
          const std::size_t flat =
              (pixel / planes.area * planes.channels + at % planes.channels) * planes.area +
              pixel % planes.area;
          own[at] = loop.takes(flat) ? own[at] : other[at];
        }
      }
    };
  };
  const Shape& shape = place_in_run_.shape;
  computation.run = merged(inside.run, outside.run, {1, 1, element_count(shape), 1});
  if (usual.channels_last.run) {
    computation.channels_last.run =
        merged(inside.channels_last.run, outside.channels_last.run, planes_of(shape, 1));
  }
}

std::string_view VectorLoop::remark() const {
  constexpr std::size_t kGrainOfThreads = 32768;
  return taken_ > 0 && element_count(place_in_run_.shape) > kGrainOfThreads
             ? "This is PyTorch's result on one thread. More threads can move the ends of its "
               "vector loops, and with them a code that is near a tie."
             : "";
}

}  // namespace zeropoint::ops
