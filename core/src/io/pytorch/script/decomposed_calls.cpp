// The calls of quantized_decomposed, which PT2E puts around float operators. Their tensors are
// plain integers, and each call states the parameters, as ONNX's conversions do.

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "graph/wiring.hpp"
#include "io/pytorch/script/call.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

struct Grid {
  DType dtype;
  Range range;
};

/// quant_min, quant_max and dtype, from a position on.
Grid grid_at(const Call& call, std::size_t position, std::size_t dtype_position) {
  // c10::ScalarType
  constexpr std::array kTypes = {DType::uint8, DType::int8, DType::int16, DType::int32};
  const double type = call.number(dtype_position, "dtype");
  if (!(type >= 0 && type < kTypes.size())) {
    fail("its codes are neither 8-bit nor 16-bit integers");
  }
  const DType dtype = kTypes[static_cast<std::size_t>(type)];
  return {dtype,
          {checked_code(call.number(position, "quant_min"), dtype),
           checked_code(call.number(position + 1, "quant_max"), dtype)}};
}

/// The numbers of an argument that is a number or a constant. None is 0.
std::optional<std::vector<double>> constants_at(const Call& call, std::size_t position) {
  const std::optional<Value> given = call.find(position);
  if (!given || given->as_number()) {
    return std::vector{given ? given->number : 0};
  }
  const std::optional<std::size_t> tensor =
      call.tracer.built.values[call.tracer.tensor(*given)].tensor;
  return tensor ? std::optional(call.tracer.contents.numbers(*tensor)) : std::nullopt;
}

/// Unset if they are computed while the model runs.
std::optional<ParamsOptions> stated_params(const Call& call, DType dtype) {
  const auto scales = constants_at(call, 1);
  const auto zero_points = constants_at(call, 2);
  if (!scales || !zero_points) {
    return std::nullopt;
  }
  ParamsOptions options{.dtype = dtype, .scale = *scales, .zero_point = *zero_points};
  if (call.op.ends_with("_group")) {
    options.axis = -1;
    options.block_size = static_cast<std::size_t>(
        std::max<std::int64_t>(call.integers(6, "group_size", {128})[0], 1));
  } else if (call.op.ends_with("_channel")) {
    options.axis = static_cast<int>(std::clamp(call.number(3, "axis"), -64.0, 64.0));
  }
  return options;
}

GraphValue codes_under(const Params& params) {
  GraphValue codes = plain_value(std::string(name_of(params.dtype())));
  codes.scale = params.scale();
  codes.zero_point = params.zero_point();
  return codes;
}

/// Makes the scale and the zero point operands.
void take_params(Call& call, DType dtype) {
  if (call.op.ends_with("_group")) {
    fail("it has a scale for each block of a tensor that is computed");
  }
  call.node.inputs.emplace_back(call.tracer.operand(call.arguments.get(1), "float32"));
  if (const std::optional<Value> zero_point = call.find(2)) {
    call.node.inputs.emplace_back(call.tracer.operand(*zero_point, std::string(name_of(dtype))));
  }
  if (call.op.ends_with("_channel")) {
    call.set("axis", call.number(3, "axis"));
  }
}

void import_quantize(Call& call, const Grid& grid) {
  const std::optional<ParamsOptions> stated = stated_params(call, grid.dtype);
  // A range that is narrower than the dtype's is a clamp, in the operator's own units.
  double scale = 1;
  double zero_point = 0;
  if (stated && !stated->axis) {
    const Params params(*stated);
    call.output = codes_under(params);
    call.set("fusable", true);
    scale = params.scale();
    zero_point = params.zero_point();
  } else {
    take_params(call, grid.dtype);
    call.output = plain_value(std::string(name_of(grid.dtype)));
  }
  if (grid.range != range_of(grid.dtype)) {
    call.set("min", (grid.range.min - zero_point) * scale);
    call.set("max", (grid.range.max - zero_point) * scale);
  }
}

void give_to_constant(Call& call, std::size_t tensor, const ParamsOptions& stated) {
  Contents& contents = call.tracer.contents;
  const std::optional<Params> earlier = contents.description.tensors[tensor].params;
  contents.set_params(tensor, stated);
  std::optional<Params>& params = contents.description.tensors[tensor].params;
  if (!params || (earlier && earlier != params)) {
    params = earlier;
    fail("its parameters are not valid, or an earlier call gives those codes others");
  }
  if (const std::optional<int> axis = params->axis()) {
    call.set("axis", static_cast<double>(*axis));
  }
  if (params->block_size() > 0) {
    call.set("block_size", static_cast<double>(params->block_size()));
  }
}

void import_dequantize(Call& call, const Grid& grid) {
  constexpr double kFloat32 = 6;  // c10::ScalarType
  if (call.number(SIZE_MAX, "out_dtype", kFloat32) != kFloat32 ||
      (call.op.ends_with("_group") && call.number(7, "output_dtype", kFloat32) != kFloat32)) {
    fail("its output is not float32");
  }
  GraphBuilder& built = call.tracer.built;
  const Edge edge = call.node.inputs[0].value_or(0);
  const std::optional<ParamsOptions> stated = stated_params(call, grid.dtype);
  call.output = plain_value("float32");
  if (const std::optional<std::size_t> tensor = built.values[edge].tensor; stated && tensor) {
    ParamsOptions ranged = *stated;
    ranged.quant_min = grid.range.min;
    ranged.quant_max = grid.range.max;
    give_to_constant(call, *tensor, ranged);
    call.output.shape = built.values[edge].shape;
  } else if (stated && !stated->axis) {
    const GraphValue wanted = codes_under(Params(*stated));
    GraphValue& codes = built.values[edge];
    if (!codes.scale && std::count(built.inputs.begin(), built.inputs.end(), edge) > 0) {
      codes.dtype = wanted.dtype;
      codes.scale = wanted.scale;
      codes.zero_point = wanted.zero_point;
    } else if (codes.scale != wanted.scale || codes.zero_point != wanted.zero_point) {
      call.node.inputs[0] = built.add({"identity", {edge}}, wanted);
    }
  } else {
    return take_params(call, grid.dtype);
  }
  call.set("fusable", true);
}

void import_choice(Call& call) {
  const Grid grid = grid_at(call, 1, 4);
  GraphBuilder& built = call.tracer.built;
  const std::string dtype(name_of(grid.dtype));
  call.node.op = "dynamic_quantize";
  call.set("min", static_cast<double>(grid.range.min));
  call.set("max", static_cast<double>(grid.range.max));
  call.set("eps", call.number(3, "eps"));
  call.node.outputs = {built.add_value(plain_value(dtype)), built.add_value(plain_value("float32")),
                       built.add_value(plain_value(dtype))};
  built.nodes.push_back(call.node);
  call.result = call.tracer.add_sequence(
      {Tracer::Sequence::Kind::outputs, {call.node.outputs[1], call.node.outputs[2]}});
}

}  // namespace

void import_decomposed(Call& call) {
  call.tracer.built.framework = decomposed_framework;
  call.node.inputs = {call.tracer.tensor(call.arguments.get(0, "input"))};
  if (call.op == "choose_qparams") {
    return import_choice(call);
  }
  const bool quantizes = call.op.starts_with("quantize_");
  if (!is_one_of(call.op.substr(quantizes ? 0 : std::min<std::size_t>(call.op.size(), 2)),
                 {"quantize_per_tensor", "quantize_per_channel", "quantize_per_channel_group"})) {
    fail("the operator quantized_decomposed.", call.op, " is not supported");
  }
  const std::size_t range = call.op.ends_with("_channel") ? 4 : 3;
  call.node.op = quantizes ? "quantize" : "dequantize";
  (quantizes ? import_quantize : import_dequantize)(call, grid_at(call, range, range + 2));
}

}  // namespace zeropoint::io::pytorch::script
