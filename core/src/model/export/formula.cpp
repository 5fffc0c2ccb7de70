#include "model/export/formula.hpp"

#include "base/message.hpp"

namespace zeropoint::model::exports {
namespace {

using Lines = std::vector<std::string>;

Lines in_fixed_point(RescaleForm form, const std::string& prefix) {
  const std::string product = "sum * " + prefix + "multiplier[c]";
  const std::string shift = prefix + "shift[c]";
  if (form == RescaleForm::fixed_once) {
    return {concat("bits = 31 - ", shift),
            concat("code = ((", product, " + (1 << (bits - 1))) >> bits) + output_zero_point"),
            "in int64, where >> rounds down"};
  }
  return {concat("bits = 31 - max(", shift, ", 0)"),
          concat("high = (", product, " + (1 << (bits - 1))) >> bits"),
          concat("code = round(high / (1 << max(-", shift, ", 0))) + output_zero_point"),
          concat("in int64, where >> rounds down and round takes ties ",
                 form == RescaleForm::fixed_twice ? "away from zero" : "up")};
}

Lines in_floating_point(const RescaleConstants& constants, std::int32_t offset) {
  const std::string bias = constants.float_bias.empty() ? "" : " + float_bias[c]";
  const std::string scaled = "code = round(biased * float_multiplier[c]) + output_zero_point";
  const std::string precision = "in float32, each operation rounded; round takes ties to even";
  switch (constants.form) {
    case RescaleForm::float32: return {"biased = float(sum)" + bias, scaled, precision};
    case RescaleForm::fused_bias:
      return {"biased = fma(float_bias[c], bias_factor, float(sum))", scaled, precision};
    case RescaleForm::through_real:
      // The zero point joins before rounding, so it matters in which dtype the rule holds it.
      return {"real = float(sum) * input_factor * float_multiplier[c]" + bias,
              offset == 0 ? "code = round(real * output_factor + output_zero_point)"
                          : concat("code = round(real * output_factor + (output_zero_point + ",
                                   offset, ")) - ", offset),
              precision};
    default:
      return {"code = round(sum * float_multiplier[c]) + output_zero_point",
              "in float64, where round takes ties away from zero"};
  }
}

}  // namespace

std::string_view name_of(RescaleForm form) {
  switch (form) {
    case RescaleForm::fixed_twice: return "fixed_twice";
    case RescaleForm::fixed_twice_up: return "fixed_twice_up";
    case RescaleForm::fixed_once: return "fixed_once";
    case RescaleForm::float32: return "float32";
    case RescaleForm::fused_bias: return "fused_bias";
    case RescaleForm::through_real: return "through_real";
    default: return "float64";
  }
}

Lines formula_of(const RescaleConstants& constants, std::int32_t offset,
                 const std::string& prefix) {
  Lines lines = constants.multipliers.empty() ? in_fixed_point(constants.form, prefix)
                                              : in_floating_point(constants, offset);
  const std::string bias = constants.float_bias.empty() ? " + " + prefix + "integer_bias[c]" : "";
  lines.insert(lines.begin(), "sum = accumulator" + bias);
  lines.insert(lines.end() - 1, "output = clamp(code, output_min, output_max)");
  for (std::string& line : lines) {
    line.insert(0, "  ");
  }
  return lines;
}

}  // namespace zeropoint::model::exports
