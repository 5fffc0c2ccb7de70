#include "ops/pairs.hpp"

#include "ops/axes.hpp"
#include "ops/port_parts.hpp"
#include "ops/walk.hpp"

namespace zeropoint::ops {
namespace {

/// `combine` is given each kernels::PairRows of these operands.
template <class Combine>
void run_on_rows(const Setup& setup, std::array<std::size_t, 2> operands, const Combine& combine,
                 Computation& computation) {
  const std::size_t rank = setup.output.shape.size();
  const auto run_with = [&](bool is_channels_last) -> Run {
    const auto strides_of = [&](std::size_t operand) {
      Shape shape = setup.input(operand).shape;
      shape.insert(shape.begin(), rank - shape.size(), 1);
      return Strides(stored_shape(shape, is_channels_last))
          .broadcast_to(stored_shape(setup.output.shape, is_channels_last));
    };
    return [=, walk = Walk(strides_of(operands[0]), strides_of(operands[1]))](
               Context& context, Inputs inputs, Buffer output) {
      walk.share(context, 0.5, [&](const WalkedRows& part) {
        const auto operand = [&](std::size_t which) {
          return kernels::PairRows::Operand{
              inputs[operands[which]].from(static_cast<std::size_t>(part.starts[which])).data,
              static_cast<std::size_t>(part.row_steps[which]), part.steps[which] == 0};
        };
        combine({{operand(0), operand(1)}, part.rows, part.length, output.from(part.flat).data});
      });
    };
  };
  computation.run = run_with(false);
  // An operand of fewer axes is not moved, so it must be the same in both orders.
  const auto can_follow = [&](std::size_t operand) {
    Shape shape = setup.input(operand).shape;
    const bool is_image = shape.size() == rank;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return is_image || planes_of(shape, 1).has_one_order();
  };
  if (can_follow(0) && can_follow(1)) {
    computation.channels_last = {.run = run_with(true), .images = 2};
  }
}

/// Scales within these bounds have products and quotients that are normal floats.
bool has_ordinary_scales(const Setup& setup) {
  const auto is_ordinary = [](const Operand& operand) {
    return operand.scale() >= 0x1p-36F && operand.scale() <= 0x1p36F;
  };
  return is_ordinary(setup.input(0)) && is_ordinary(setup.input(1)) && is_ordinary(setup.output);
}

}  // namespace

Computation by_pair(const Setup& setup, const PairFormula& formula, bool swaps_operands) {
  Computation computation =
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
      by_placed_pair(setup,
                     [element = formula.element](double a, double b, std::size_t /*flat*/,
                                                 Steps* steps) { return element(a, b, steps); });
  if (formula.constants) {
    combine_in_vectors(setup, *formula.constants, computation, swaps_operands);
    computation.describe_port = [=, constants = *formula.constants](const Setup& own, Port& port) {
      add_pair(port, own, constants, swaps_operands);
    };
  }
  return computation;
}

kernels::CodePair code_pair(const Setup& setup, kernels::CodePairKind kind,
                            const OutputGrid& output) {
  const std::uint8_t flip = flip_of(setup.output.type);
  return {.kind = kind,
          .flip = flip,
          .origins = {setup.input(0).zero_point() + flip, setup.input(1).zero_point() + flip},
          .zero_point = output.zero_point,
          .range = output.range};
}

void combine_in_vectors(const Setup& setup, const kernels::CodePair& constants,
                        Computation& computation, bool swaps_operands) {
  const kernels::OperatorKernels* const vectors = setup.vectors();
  if (vectors != nullptr && is_byte(setup.output.type) && has_ordinary_scales(setup)) {
    run_on_rows(
        setup, {swaps_operands ? 1U : 0U, swaps_operands ? 0U : 1U},
        [=](const kernels::PairRows& rows) { vectors->combine_codes(rows, constants); },
        computation);
  }
}

void combine_in_vectors(const Setup& setup, kernels::Arithmetic operation, Computation& computation,
                        std::array<std::size_t, 2> operands) {
  const kernels::OperatorKernels* const vectors = setup.vectors();
  if (vectors != nullptr && setup.output.type == ValueType::float32) {
    const std::array<float, 2> bounds = bounds_of(setup);
    run_on_rows(
        setup, operands,
        [=](const kernels::PairRows& rows) {
          vectors->combine_floats(rows, operation, {bounds[0], bounds[1]});
        },
        computation);
  }
}

}  // namespace zeropoint::ops
