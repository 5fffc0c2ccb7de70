#include "ops/operator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/context_state.hpp"
#include "kernels/dispatch.hpp"

namespace zeropoint::ops {
namespace {

template <class T>
const T* attribute_named(const Attributes& attributes, std::string_view name, const char* kind) {
  const auto found = attributes.find(name);
  if (found != attributes.end() && !std::holds_alternative<T>(found->second)) {
    fail("the attribute ", name, " must be ", kind);
  }
  return found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
}

/// Within int32, so that sums and products of two cannot overflow. Slices end at INT64_MAX.
std::int64_t as_size_or_index(double number, std::string_view name) {
  if (number != std::trunc(number)) {
    fail(name, " has ", number, ", where a whole number is needed");
  }
  return static_cast<std::int64_t>(std::clamp<double>(number, -INT32_MAX, INT32_MAX));
}

}  // namespace

const Params& Operand::grid() const {
  if (!params || !params->is_per_tensor()) {
    fail("its ", type_name(type), " tensor of shape ", shape, " needs one scale, and has ",
         params ? params->scales().size() : 0);
  }
  return *params;
}

const Operand& Setup::input(std::size_t operand) const {
  if (!has(operand)) {
    fail("it needs at least ", count_of(operand + 1, "operand"));
  }
  return *inputs[operand];
}

bool Setup::flag(std::string_view name) const {
  const bool* const given = attribute_named<bool>(attributes, name, "true or false");
  return given != nullptr && *given;
}

std::string Setup::text(std::string_view name, std::string_view fallback) const {
  const auto* const given = attribute_named<std::string>(attributes, name, "a word");
  return given != nullptr ? *given : std::string(fallback);
}

double Setup::number(std::string_view name, double fallback) const {
  const auto* const given = attribute_named<double>(attributes, name, "a number");
  if (given != nullptr && !std::isfinite(static_cast<float>(*given))) {
    fail("the attribute ", name, " is ", *given, ", but it must be finite");
  }
  return given != nullptr ? *given : fallback;
}

std::int64_t Setup::integer(std::string_view name, std::int64_t fallback) const {
  return as_size_or_index(number(name, static_cast<double>(fallback)), name);
}

std::optional<Integers> Setup::find_integers(std::string_view name, std::size_t operand) const {
  constexpr std::size_t kMostIntegers = 4096;
  Integers found;
  if (const auto* given = attribute_named<Integers>(attributes, name, "a list of integers")) {
    for (const std::int64_t number : *given) {
      found.push_back(as_size_or_index(static_cast<double>(number), name));
    }
    return found;
  }
  if (!has(operand)) {
    return std::nullopt;
  }
  const AnyTensor* const known = inputs[operand]->constant;
  if (known == nullptr || known->size() > kMostIntegers) {
    fail("its operand ", operand, " must be a short list that does not depend on the data");
  }
  for (std::size_t flat = 0; flat < known->size(); ++flat) {
    found.push_back(as_size_or_index((*known)[flat], "an operand"));
  }
  return found;
}

Integers Setup::integers(std::string_view name, std::size_t operand) const {
  std::optional<Integers> found = find_integers(name, operand);
  if (!found) {
    fail("it needs the attribute ", name);
  }
  return std::move(*found);
}

void Setup::check_same_type(std::size_t count) const {
  for (std::size_t operand = 0; operand < count; ++operand) {
    if (input(operand).type != output.type) {
      fail("it takes ", type_name(input(operand).type), " and gives ", type_name(output.type),
           ", but both must have one type");
    }
  }
}

const kernels::OperatorKernels* Setup::vectors() const {
  return kernels::operator_kernels_of(state_of(context).kernel);
}

QdqFate Setup::qdq() const {
  struct Named {
    std::string_view name;
    QdqFate fate;
  };
  constexpr std::array<Named, 4> kFates = {{{"fused", QdqFate::fused},
                                            {"as_uint8", QdqFate::as_uint8},
                                            {"unfused", QdqFate::unfused},
                                            {"unknown", QdqFate::unknown}}};
  if (rules.computes_in_floats) {
    return QdqFate::unfused;
  }
  return rules.heeds_qdq ? find_named(kFates, text("qdq", "fused"), "qdq").fate : QdqFate::fused;
}

std::int64_t axis_of(const Setup& setup, std::int64_t fallback, std::size_t operand) {
  const Integers given = setup.find_integers("", operand).value_or(Integers{fallback});
  if (given.size() != 1) {
    fail("its axis must be one number");
  }
  return setup.integer("axis", given.front());
}

void check_gives_indices(const Setup& setup) {
  if (setup.output.type != ValueType::int32 && setup.output.type != ValueType::int64) {
    fail("it gives int32 or int64, not ", type_name(setup.output.type));
  }
}

std::size_t axis_in(std::int64_t axis, std::size_t rank) {
  const auto axes = static_cast<std::int64_t>(rank);
  if (axis < -axes || axis >= axes) {
    fail("there is no axis ", axis, " in a tensor of ", rank, rank == 1 ? " axis" : " axes");
  }
  return static_cast<std::size_t>(axis < 0 ? axis + axes : axis);
}

}  // namespace zeropoint::ops
