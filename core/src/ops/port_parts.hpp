#pragma once

// The parts that several operators' ports have.

#include <zeropoint/layers.hpp>

#include "kernels/operator_kernels.hpp"
#include "ops/averages.hpp"
#include "ops/image_window.hpp"
#include "ops/operator.hpp"
#include "ops/rescale_plan.hpp"

namespace zeropoint::ops {

/// Makes a computation's port go on with `more`. One that has no port gets none.
void extend_port(Computation& computation, DescribePort more);

/// A layer's rescaling in integers alone, with multipliers of `bits` bits besides their sign.
class NarrowRescale {
 public:
  NarrowRescale(const Layer& layer, int bits);

  const RescalePlan& plan() const { return plan_; }
  kernels::Rescale view() const;

 private:
  RescalePlan plan_;
  std::vector<std::int32_t> multipliers_;
  std::vector<std::int32_t> shifts_;
};

/// All but the bias. `rounding` overrides that of a rescaling in fixed point.
void add_rescaling(Port& port, const kernels::Rescale& rescale, std::size_t channels,
                   std::string_view rounding = {});

/// Operand 1, with the zero points of the input and of each of its channels.
void add_weights(Port& port, const Setup& setup, std::size_t channels);

/// The lengths of the input and the output, and the distances between neighbours in them.
void add_images(Port& port, const Image& input, const Image& output);

/// Which elements of the port's two operands each output takes.
void add_broadcasting(Port& port, const Setup& setup);

/// For two operands of codes.
void add_pair(Port& port, const Setup& setup, const kernels::CodePair& constants,
              bool swaps_operands = false);

/// For each code but the lowest, the least sum of the input's codes whose average is that or more.
std::vector<std::int32_t> thresholds_of(const Setup& setup, const AverageOf& average,
                                        Summed summed);

}  // namespace zeropoint::ops
