#include "runtime/given_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <zeropoint/quantize.hpp>

#include "base/context_state.hpp"

namespace zeropoint::runtime {
namespace {

std::string describe(const ops::Operand& wanted, std::span<const std::size_t> free_axes) {
  std::string lengths;
  for (std::size_t axis = 0; axis < wanted.shape.size(); ++axis) {
    const bool is_free = std::find(free_axes.begin(), free_axes.end(), axis) != free_axes.end();
    lengths += concat(axis == 0 ? "" : ", ", is_free ? "any" : concat(wanted.shape[axis]));
  }
  return concat(type_name(wanted.type), wanted.params ? " codes" : "", " of shape [", lengths, "]");
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1U);
  return shape;
}

/// The shape that `given` stands for. Axes of length 1 may be left out, or all axes.
std::optional<Shape> shape_for(Shape given, const Shape& wanted,
                               std::span<const std::size_t> free_axes) {
  if ((given.size() <= 1 && element_count(given) == element_count(wanted)) ||
      (given.size() < wanted.size() && squeezed(given) == squeezed(wanted))) {
    return wanted;
  }
  if (given.size() < wanted.size()) {
    given.insert(given.begin(), wanted.size() - given.size(), 1);
  }
  Shape allowed = wanted;
  for (const std::size_t axis : free_axes) {
    if (axis < allowed.size()) {
      allowed[axis] = given[axis];
    }
  }
  return given == allowed ? std::optional(given) : std::nullopt;
}

/// Whether it has numbers of no stated type that cannot all be codes.
bool has_fraction(const AnyTensor& tensor) {
  const auto* const numbers = std::get_if<std::vector<double>>(&tensor.elements);
  return numbers != nullptr && std::any_of(numbers->begin(), numbers->end(),
                                           [](double x) { return !holds(ValueType::int64, x); });
}

}  // namespace

ops::Operand operand_of(const GraphValue& value) {
  const std::optional<ValueType> type = value_type_named(value.dtype);
  if (!type || type == ValueType::float64) {
    fail("the tensor \"", value.name, "\" is ", value.dtype, ", which is not supported");
  }
  ops::Operand operand{*type, value.shape};
  if (value.scale && !is_float(*type) && size_of(*type) <= 2) {
    operand.params = Params({.dtype = parse_dtype(value.dtype),
                             .scale = *value.scale,
                             .zero_point = value.zero_point.value_or(0)});
  }
  return operand;
}

AnyTensor fit_tensor(Context& context, const AnyTensor& given, const ops::Operand& wanted,
                     std::span<const std::size_t> free_axes, const Engine& engine,
                     const std::string& what, std::vector<std::string>& notes) {
  check_size(given.size(), given.shape, what);
  const std::optional<Shape> shape = shape_for(given.shape, wanted.shape, free_axes);
  if (!shape) {
    fail(what, " has the shape ", given.shape, ", but it must be ", describe(wanted, free_axes));
  }
  const Buffer source = buffer_of(given);
  const std::size_t size = given.size();
  if (wanted.params && is_byte(source.type) && source.type != wanted.type) {
    fail(what, " is ", given.dtype(), ", but it must be ", describe(wanted, free_axes),
         ", or else floats");
  }
  std::size_t misfit = 0;
  while (misfit < size && (source.type == wanted.type || holds(wanted.type, source[misfit]))) {
    misfit = source.type == wanted.type ? size : misfit + 1;
  }
  const bool is_real = wanted.params && (source.type == ValueType::float32 || has_fraction(given));
  if (misfit < size && !is_real) {
    fail(what, " has ", source[misfit], " at ", unflatten_index(*shape, misfit),
         ", but it must be ", describe(wanted, free_axes), wanted.params ? ", or else floats" : "");
  }
  if (given.params && wanted.params && !is_float(source.type) &&
      (given.params->scales().size() != 1 ||
       static_cast<float>(given.params->scales()[0]) != wanted.scale() ||
       given.params->zero_points()[0] != wanted.zero_point())) {
    fail(what, " has a scale or zero point of its own, but the model's are ", wanted.scale(),
         " and ", wanted.zero_point());
  }
  if (given.params && is_float(wanted.type) && !is_float(source.type)) {
    fail(what, " holds codes, but it must be ", describe(wanted, free_axes),
         ": dequantize it first");
  }

  AnyTensor fitted = zeros_of(is_real ? ValueType::float32 : wanted.type, *shape);
  const Buffer target = buffer_of(fitted);
  if (source.type == target.type) {
    fitted.elements = given.elements;
  } else {
    for (std::size_t flat = 0; flat < size; ++flat) {
      target.set(flat, source[flat]);
    }
  }
  if (is_real) {
    const Params& grid = wanted.grid();
    AnyTensor codes = zeros_of(wanted.type, *shape);
    quantize(context, std::get<std::vector<float>>(fitted.elements), *shape, grid,
             {buffer_of(codes).data, size, grid.dtype()}, engine.on(wanted.type).rules.rule);
    fitted = std::move(codes);
    notes.push_back(concat("Took ", what, " as real values, and quantized them with the scale ",
                           wanted.scale(), " and the zero point ", wanted.zero_point(), "."));
  } else if (wanted.params && source.type == ValueType::float64) {
    notes.push_back(concat("Took the whole numbers of ", what, " as ", type_name(wanted.type),
                           " codes, not as real values."));
  }
  fitted.params = wanted.params;
  return fitted;
}

std::vector<AnyTensor> fit_inputs(Context& context, const Program& program, const Engine& engine,
                                  std::span<const AnyTensor> given,
                                  std::vector<std::string>& notes) {
  const std::vector<std::size_t>& inputs = program.wiring.inputs;
  std::vector<const AnyTensor*> by_key(program.graph.values.size());
  bool goes_by_key = false;
  for (const AnyTensor& tensor : given) {
    if (const std::optional<std::size_t> value = program.wiring.find(tensor.name)) {
      by_key[*value] = &tensor;
      goes_by_key = goes_by_key || std::count(inputs.begin(), inputs.end(), *value) > 0;
    }
  }
  // Several names that are not the inputs' say nothing of their order.
  const bool goes_by_position = !goes_by_key && given.size() == inputs.size() &&
                                (given.size() <= 1 || given.front().name.empty());
  std::vector<AnyTensor> fitted;
  for (const std::size_t value : inputs) {
    const GraphValue& input = program.graph.values[value];
    const AnyTensor* const tensor = goes_by_position ? &given[fitted.size()] : by_key[value];
    if (tensor == nullptr) {
      fail("got ", count_of(given.size(), "tensor"),
           goes_by_key ? concat(" but none for \"", input.name, "\"") : "",
           ", and the model takes ", join(inputs, [&](std::size_t each) {
             const GraphValue& wanted = program.graph.values[each];
             return concat("\"", wanted.name, "\" (",
                           wanted.has_any_shape ? wanted.dtype
                                                : describe(operand_of(wanted), wanted.free_axes),
                           ")");
           }));
    }
    ops::Operand wanted = operand_of(input);
    wanted.shape = input.has_any_shape ? tensor->shape : wanted.shape;
    fitted.push_back(fit_tensor(context, *tensor, wanted, input.free_axes, engine,
                                concat("the input \"", input.name, "\""), notes));
  }
  return fitted;
}

bool is_finite(const Context& context, const AnyTensor& tensor) {
  if (const auto* const floats = std::get_if<std::vector<float>>(&tensor.elements)) {
    return state_of(context)
        .kernel.elementwise->extremes(floats->data(), floats->size())
        .all_finite;
  }
  const auto* const doubles = std::get_if<std::vector<double>>(&tensor.elements);
  return doubles == nullptr ||
         std::all_of(doubles->begin(), doubles->end(), [](double x) { return std::isfinite(x); });
}

std::vector<std::vector<AnyTensor>> fit_samples(Context& context, const Program& program,
                                                const Engine& engine,
                                                std::span<const AnyTensor> given,
                                                std::vector<std::string>& notes) {
  for (const AnyTensor& tensor : given) {
    check_size(tensor.size(), tensor.shape, "the data");
    if (tensor.size() == 0) {
      fail("the data of shape ", tensor.shape, " is empty");
    }
    for (std::size_t flat = is_finite(context, tensor) ? SIZE_MAX : 0; flat < tensor.size();
         ++flat) {
      if (!std::isfinite(tensor[flat])) {
        fail("the data has ", tensor[flat], " at ", unflatten_index(tensor.shape, flat),
             ", but must be finite");
      }
    }
  }
  const std::size_t count = given.empty() || given[0].shape.empty() ? 0 : given[0].shape[0];
  try {
    return {fit_inputs(context, program, engine, given, notes)};
  } catch (const Error&) {
    if (count == 0 || given.size() != program.wiring.inputs.size()) {
      throw;
    }
  }
  // Pasted numbers are codes, or else real values, all together.
  std::vector<bool> are_real(given.size());
  std::transform(given.begin(), given.end(), are_real.begin(), has_fraction);
  std::vector<std::vector<AnyTensor>> runs;
  for (std::size_t sample = 0; sample < count; ++sample) {
    std::vector<AnyTensor> parts;
    for (const AnyTensor& tensor : given) {
      if (tensor.shape.empty() || tensor.shape[0] != count) {
        fail("the tensors have the shapes ", given[0].shape, " and ", tensor.shape,
             ", but each needs the same number of samples along its first axis");
      }
      AnyTensor& part = parts.emplace_back(samples_of(tensor, sample, 1));
      part.shape.erase(part.shape.begin());
      if (are_real[parts.size() - 1]) {
        const auto& numbers = std::get<std::vector<double>>(part.elements);
        part.elements = std::vector<float>(numbers.begin(), numbers.end());
      }
    }
    try {
      std::vector<std::string> own;
      runs.push_back(fit_inputs(context, program, engine, parts, sample == 0 ? notes : own));
    } catch (const Error& error) {
      fail("the data of shape ", given[0].shape, " fits the model neither as a whole nor as ",
           count_of(count, "sample"), ": in sample ", sample, ", ", error.what());
    }
  }
  return runs;
}

AnyTensor samples_of(const AnyTensor& batch, std::size_t first, std::size_t count) {
  Shape shape = batch.shape;
  shape[0] = count;
  AnyTensor part = copy_of(buffer_of(batch).from(first * (batch.size() / batch.shape[0])), shape);
  part.params = batch.params;
  part.name = batch.name;
  return part;
}

}  // namespace zeropoint::runtime
