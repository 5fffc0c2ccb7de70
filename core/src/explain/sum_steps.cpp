#include <array>

#include "base/message.hpp"
#include "explain/traces.hpp"
#include "steps/step_builder.hpp"

namespace zeropoint {
using namespace explain;
using namespace steps;

namespace {

Quantity whole(std::string_view symbol, std::int64_t value) {
  return integer(symbol, static_cast<double>(value));
}

Step products_step(const std::vector<Term>& terms, std::int64_t total) {
  constexpr std::size_t kMostShown = 6;
  Step step =
      make_step("products", "Multiply and add the codes", "Σ q_x × q_w", {}, whole("P", total),
                concat("The ", count_of(terms.size(), "product"),
                       " of stored codes are summed in 32 bits, zero points left for later."));
  const auto signed_text = [](std::int32_t value) {
    return value < 0 ? concat("(", value, ")") : concat(value);
  };
  step.worked = terms.empty() ? "0" : "";
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (terms.size() <= kMostShown || k < 3 || k + 1 == terms.size()) {
      step.worked += concat(k == 0 ? "" : " + ", signed_text(terms[k].input), " × ",
                            signed_text(terms[k].weight));
    } else if (k == 3) {
      step.worked += " + …";
    }
  }
  return step;
}

Step saturation_step(const std::vector<ProductPair>& pairs, const gemm::Sum& sum) {
  constexpr std::size_t kMostNamed = 8;
  std::size_t clipped = 0;
  std::string named;
  for (const ProductPair& pair : pairs) {
    if (pair.exact != pair.kept && ++clipped <= kMostNamed) {
      named += concat(named.empty() ? "" : " ", "Terms ", pair.first, " and ", pair.first + 1,
                      " sum to ", pair.exact, ", kept as ", pair.kept, ": ", pair.exact - pair.kept,
                      " lost.");
    }
  }
  if (clipped > kMostNamed) {
    named += concat(" And ", clipped - kMostNamed, " more.");
  }
  Step step = make_step(
      "saturation", "Saturate the pairs", "{0} − {1}",
      {whole("P", sum.products), whole("lost", sum.lost)}, whole("P_sat", sum.products - sum.lost),
      concat("Without VNNI, x86 first adds neighbouring products in 16 bits, and ",
             clipped == 0 ? "none" : concat(clipped), " of ", count_of(pairs.size(), "pair"),
             " clipped."));
  step.event = clipped > 0 ? "saturated" : "";
  step.note = named;
  return step;
}

}  // namespace

Trace explain::trace_sum(const gemm::SumOperands& operands, bool saturate_pairs) {
  const gemm::Sum sum = gemm::reference_sum(operands);
  const std::int32_t accumulator = gemm::checked_accumulator(sum);
  Trace trace;
  std::int64_t running_sum = 0;
  for (std::size_t k = 0; k < operands.inputs.size(); ++k) {
    const std::int32_t product = operands.inputs[k] * operands.weights[k];
    running_sum += product;
    trace.terms.push_back({operands.inputs[k], operands.weights[k], product, running_sum});
  }
  trace.steps.push_back(products_step(trace.terms, sum.products));
  if (saturate_pairs) {
    trace.pairs = gemm::pairs_of(operands);
    trace.steps.push_back(saturation_step(trace.pairs, sum));
  }

  const Quantity products = trace.steps.back().result;
  const Quantity input_zero = whole("z_x", operands.input_zero_point);
  const Quantity weight_zero = whole("z_w", operands.weight_zero_point);
  const Quantity depth = whole("K", static_cast<std::int64_t>(operands.inputs.size()));
  const Quantity input_term = whole("T_x", sum.input_term);
  const Quantity weight_term = whole("T_w", sum.weight_term);
  const Quantity both_term = whole("T_z", sum.both_term);
  append_steps(
      trace.steps,
      {make_step(
           "input_zero_point", "The input's zero point", "{0} × {1}",
           {input_zero, whole("S_w", sum.weights)}, input_term,
           "Each input code is too large by its zero point, which adds that much times the sum "
           "of the weights."),
       make_step("weight_zero_point", "The weights' zero point", "{0} × {1}",
                 {weight_zero, whole("S_x", sum.inputs)}, weight_term,
                 "Likewise the weights' zero point adds that much times the sum of the inputs."),
       make_step(
           "both_zero_points", "Both zero points", "{0} × {1} × {2}",
           {depth, input_zero, weight_zero}, both_term,
           "Those two terms both hold the product of the zero points, so it is given back once."),
       make_step(
           "accumulator", "The accumulator", "{0} − {1} − {2} + {3}",
           {products, input_term, weight_term, both_term}, whole("acc", accumulator),
           sum.lost == 0
               ? "This is exactly the sum of products with the zero points taken out."
               : concat("Without saturation it would be ", sum.accumulator + sum.lost, "."))});
  return trace;
}

void explain::take_inputs_from_row(Trace& trace, std::size_t row) {
  for (std::size_t k = 0; k < trace.terms.size(); ++k) {
    trace.input_positions.emplace_back(row * trace.terms.size() + k);
  }
}

Trace explain_matmul(const QuantizedTensor& a, const QuantizedTensor& b, std::size_t row,
                     std::size_t column, const MatmulOptions& options) {
  gemm::check_matmul(a, b, options);
  flat_index({a.shape()[0], b.shape()[1]}, {row, column});
  gemm::SumOperands operands;
  gemm::gather_operands(a, b, row, column, options, operands);
  Trace trace = trace_sum(operands, options.saturate_pairs);
  take_inputs_from_row(trace, row);
  return trace;
}

}  // namespace zeropoint
