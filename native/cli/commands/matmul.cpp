#include <zeropoint/zeropoint.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/printout.hpp"

namespace zeropoint::cli {
namespace {

QuantizedTensor read_a(Arguments& arguments) {
  Tensor<double> codes = arguments.tensor("A");
  if (codes.shape.size() < 2) {
    codes.shape = {1, codes.values.size()};
  }
  const ParamsOptions options{.dtype = arguments.dtype("--a-dtype", DType::uint8),
                              .zero_point = arguments.number("--a-zero-point").value_or(0)};
  return naming("A", [&] { return QuantizedTensor(Params(options), codes); });
}

QuantizedTensor read_b(Arguments& arguments, std::size_t depth) {
  Tensor<double> codes = arguments.tensor("B");
  if (const std::size_t count = codes.values.size(); codes.shape.size() < 2) {
    codes.shape = depth == 1 ? Shape{1, count} : Shape{count, 1};
  }
  ParamsOptions options{.dtype = arguments.dtype("--b-dtype", DType::int8),
                        .zero_point = arguments.list("--b-zero-point", {0})};
  if (const std::size_t count = options.zero_point.values.size(); count > 1) {
    if (count != codes.shape[1]) {
      throw Error("got " + std::to_string(count) + " zero points for B of shape " +
                  format_shape(codes.shape) + ": give one for each column, or one for all");
    }
    options.axis = 1;
    options.scale = std::vector<double>(count, 1);
  }
  return naming("B", [&] { return QuantizedTensor(Params(options), codes); });
}

void run_matmul(Invocation& invocation) {
  adopt_printed_codes(invocation, "A", {"--a-dtype", "", "--a-zero-point"});
  adopt_printed_codes(invocation, "B", {"--b-dtype", "", "--b-zero-point"}, DType::int8);
  Arguments& arguments = invocation.arguments();
  Report& report = invocation.report();
  const QuantizedTensor a = read_a(arguments);
  const QuantizedTensor b = read_b(arguments, a.shape().back());
  const MatmulOptions options{.saturate_pairs = arguments.has("--saturate-pairs")};
  if (arguments.has("--like")) {
    const Rule& rule = like(arguments.text("--like"));
    report.rule(rule);
    if (options.saturate_pairs && rule.layer.pairing == Pairing::none) {
      throw Error("--saturate-pairs does not go with --like " + std::string(rule.name) +
                  ", whose sums are always exact");
    }
  }
  const Tensor<std::int32_t> product = matmul(invocation.context(), a, b, options);

  report.name("kernel", invocation.context().kernel());
  report.flag("saturate_pairs", options.saturate_pairs);
  report.shape(product.shape);
  invocation.result("accumulators", product.shape, product.values);

  StepSelection(invocation, product.shape).report_traces(report, [&](std::size_t flat) {
    const std::vector<std::size_t> index = unflatten_index(product.shape, flat);
    return explain_matmul(a, b, index[0], index[1], options);
  });
  if (arguments.has("--expect")) {
    invocation.conclude(diagnose_matmul(invocation.context(), a, b, arguments.tensor("--expect")));
  }
}

}  // namespace

Command matmul_command() {
  const OptionGroup operands = {
      "Operands",
      {{"--a-dtype", "TYPE", "uint8 (default) or int8"},
       {"--a-zero-point", "Z", "A's zero point (default 0)"},
       {"--b-dtype", "TYPE", "int8 (default) or uint8"},
       {"--b-zero-point", "T", "B's zero point: one, or one for each column (default 0)"},
       {"--like", "NAME", "A rule. All give the same sums, and only some can saturate pairs"},
       saturate_pairs_option}};
  return {
      .name = "matmul",
      .summary = "Multiply two matrices of 8-bit codes into exact int32 sums",
      .positionals = {{"A", "", "M×K codes; a flat list is one row"},
                      {"B", "", "K×N codes; a flat list is one column"}},
      .groups = {operands, explanation_options(), output_options()},
      .examples = {R"(matmul "[[1, 2], [3, 4]]" "[[5, 6], [7, 8]]" --a-zero-point 1 --trace 1,0)",
                   "matmul 255,255 127,127 --saturate-pairs --steps",
                   "matmul 255,255 127,127 --expect 32767"},
      .run = run_matmul};
}

}  // namespace zeropoint::cli
