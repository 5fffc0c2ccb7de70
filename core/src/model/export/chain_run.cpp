#include "model/export/chain_run.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/interruption.hpp>

#include "base/message.hpp"
#include "kernels/scalar/reference.hpp"
#include "ops/axes.hpp"
#include "ops/port_parts.hpp"
#include "runtime/fault_sampling.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint::model::exports {
namespace {

/// Where a file leaves an image's sides free, as TorchScript always does, this is the first side
/// that the model takes: of the usual ones, and then of all.
Shape shape_that_works(Context& context, const std::shared_ptr<const runtime::Program>& program,
                       const runtime::Engine& engine, const GraphValue& input) {
  const bool has_free_sides = input.shape.size() == 4 && input.free_axes.size() >= 2 &&
                              input.free_axes.end()[-2] == 2 && input.free_axes.back() == 3;
  if (!has_free_sides || program->wiring.inputs.size() != 1) {
    return input.shape;
  }
  std::vector<std::size_t> sides = {224, 32, 28, 64, 16, 8, 96, 128, 256, 299};
  for (std::size_t side = 1; side <= 320; ++side) {
    sides.push_back(side);
  }
  const ops::Operand operand = runtime::operand_of(input);
  for (const std::size_t side : sides) {
    AnyTensor image = zeros_of(operand.type, checked_result({1, input.shape[1], side, side}));
    image.params = operand.params;
    try {
      const runtime::Plan plan(context, program, engine, {&image, 1}, {});
      const Shape& output = plan.operands[program->results[0]].shape;
      // A view to [-1, features] takes other sizes too, and makes several rows of one image.
      if (output.size() != 2 || output[0] == 1) {
        return image.shape;
      }
    } catch (const Error&) {
      continue;
    }
  }
  return input.shape;
}

/// Codes, and the real values that a first layer quantizes, are spread over all that they can be.
AnyTensor draw_input(const runtime::Program& program, std::size_t value, const Shape& shape,
                     std::uint32_t seed) {
  const ops::Operand operand = runtime::operand_of(program.graph.values[value]);
  AnyTensor tensor = zeros_of(operand.type, checked_result(shape));
  std::optional<Params> grid = operand.params;
  for (const std::size_t node : program.order) {
    const auto& [inputs, outputs] = program.wiring.edges[node];
    if (!grid && program.graph.nodes[node].op == "quantize" && inputs.at(0) == value) {
      grid = runtime::operand_of(program.graph.values[outputs.at(0)]).params;
    }
  }
  runtime::RandomStream stream(seed, static_cast<std::uint32_t>(value), 0);
  for (std::size_t flat = 0; flat < tensor.size(); ++flat) {
    const double uniform = static_cast<double>(stream.next() >> 40) * 0x1p-24;
    // Plain integers may be indices or masks, for which 1 is the likeliest to be valid.
    double number = is_float(operand.type) ? 2 * uniform - 1 : 1;
    if (grid) {
      const Range range = grid->clamp_range();
      const double code = range.min + uniform * (range.max - range.min + 1.0);
      number =
          operand.params ? std::floor(code) : (code - 0.5 - grid->zero_point()) * grid->scale();
    }
    buffer_of(tensor).set(flat, number);
  }
  return tensor;
}

/// A packed layer's output with another rescaling.
void run_narrow(Context& context, const ops::PackedLayer& packed, const Layer& layer,
                const ops::NarrowRescale& narrow, Buffer input, Buffer output) {
  const Tensor<std::int32_t> sums = layer.accumulate(context, packed.codes_of(input));
  const std::size_t channels = sums.shape[1];
  const std::size_t area = sums.shape.size() == 4 ? sums.shape[2] * sums.shape[3] : 1;
  const kernels::Rescale view = narrow.view();
  for (std::size_t flat = 0; flat < sums.values.size(); ++flat) {
    const std::size_t channel = flat / area % channels;
    narrow.plan().check_headroom(channel, sums.values[flat], sums.values[flat]);
    const std::int32_t code = kernels::reference::rescale(sums.values[flat], view, channel).code;
    output.set(packed.input.is_channels_last
                   ? (flat / area / channels * area + flat % area) * channels + channel
                   : flat,
               code - (packed.input.is_raised ? 128 : 0));
  }
}

}  // namespace

ChainRun::ChainRun(Context& context, const std::shared_ptr<const runtime::Program>& program,
                   const SessionOptions& options, std::span<const AnyTensor> given,
                   std::uint32_t seed) {
  const runtime::Engine& engine = runtime::engine_for(program->graph, options);
  if (!given.empty()) {
    std::vector<std::vector<AnyTensor>> runs =
        runtime::fit_samples(context, *program, engine, given, notes);
    if (runs.size() > 1) {
      fail("got ", runs.size(), " inputs, but the model takes one at a time");
    }
    memory.inputs = std::move(runs[0]);
  }
  for (const std::size_t value :
       given.empty() ? program->wiring.inputs : std::vector<std::size_t>()) {
    const GraphValue& input = program->graph.values[value];
    const Shape shape = shape_that_works(context, program, engine, input);
    memory.inputs.push_back(draw_input(*program, value, shape, seed));
    memory.inputs.back().params = runtime::operand_of(input).params;
    if (input.has_any_shape || (!input.free_axes.empty() && input.free_axes.back() > 0)) {
      notes.push_back(concat("The file fixes no shape for \"", input.name, "\", so ", shape,
                             " was taken: give an input for another."));
    }
  }
  try {
    plan = std::make_shared<runtime::Plan>(context, program, engine, memory.inputs, options);
  } catch (const Error& error) {
    fail(error.what(), given.empty() ? "; that was on a drawn input, so give one of your own" : "");
  }
  plan->run(context, memory.inputs, memory, true, {}, {});
  notes.insert(notes.end(), plan->notes.begin(), plan->notes.end());
}

std::vector<PortCost> ChainRun::narrow(Context& context, int multiplier_bits) {
  std::vector<AnyTensor> exact(plan->operands.size());
  std::vector<Buffer> exact_buffers = memory.buffers;
  for (const runtime::Task& task : plan->tasks) {
    exact_buffers[task.value] = buffer_of(exact[task.value] = tensor(task.value));
  }
  std::vector<PortCost> costs;
  for (const runtime::Task& task : plan->tasks) {
    Interruption::poll();
    const std::vector<Buffer> chained = plan->operands_of(task, memory.buffers);
    const Buffer output = buffer(task.value);
    const std::size_t size = plan->operands[task.value].size();
    const auto differing = [&] {
      return differences(output, exact_buffers[task.value], size).count;
    };
    PortCost cost{.layer = program().key_of(task.value), .outputs = size};
    const std::optional<ops::PackedLayer>& packed = task.computation.packed;
    if (packed && plan->operands[task.value].params) {
      const Layer layer = std::get<Layer>(packed->make_layer());
      const ops::NarrowRescale rescale(layer, multiplier_bits);
      run_narrow(context, *packed, layer, rescale, plan->operands_of(task, exact_buffers)[0],
                 output);
      cost.differing_alone = differing();
      run_narrow(context, *packed, layer, rescale, chained[0], output);
    } else {
      task.computation.run(context, chained, output);
    }
    cost.differing_in_chain = differing();
    for (std::size_t flat = 0; flat < size; ++flat) {
      cost.largest_difference =
          std::max(cost.largest_difference, std::fabs(output[flat] - exact[task.value][flat]));
    }
    costs.push_back(std::move(cost));
  }
  if (std::none_of(costs.begin(), costs.end(),
                   [](const PortCost& c) { return c.differing_alone; })) {
    fail("got a width of multipliers, but the model has no 8-bit Linear or Conv2d");
  }
  notes.push_back(concat("In the chain, each 8-bit Linear and Conv2d rescales in integers, with ",
                         multiplier_bits, "-bit multipliers. The other operators are as in ",
                         plan->engine.title, "."));
  return costs;
}

SessionOptions session_of(const Model& model, const ExportOptions& options) {
  const std::string_view rule = options.run.rule.value_or(rule_of(model)).name;
  return {.like = !options.engine.empty()       ? options.engine
                  : rule == rule_of(model).name ? ""
                                                : std::string(rule),
          .order = options.order,
          .saturate_pairs = options.run.saturate_pairs};
}

std::vector<AnyTensor> inputs_of(const ExportOptions& options) {
  if (options.input && !options.inputs.empty()) {
    fail("got both input and inputs: give one or the other");
  }
  return options.input ? std::vector<AnyTensor>{{options.input->shape, options.input->values}}
                       : options.inputs;
}

void for_all_tasks(const runtime::Plan& plan, std::string_view work,
                   const std::function<void(const runtime::Task&)>& attempt) {
  constexpr std::size_t kMostListed = 50;
  std::size_t refused = 0;
  std::string reasons;
  for (const runtime::Task& task : plan.tasks) {
    Interruption::poll();
    try {
      attempt(task);
    } catch (const Error& error) {
      const std::string& name = plan.program->graph.nodes[task.node].name;
      reasons += ++refused <= kMostListed ? concat("\n  ", name, ": ", error.what()) : "";
    }
  }
  if (refused > 0) {
    fail(count_of(refused, "layer"), " of the model cannot be ", work, ":", reasons,
         refused > kMostListed ? concat("\n  and ", refused - kMostListed, " more") : "");
  }
}

}  // namespace zeropoint::model::exports
