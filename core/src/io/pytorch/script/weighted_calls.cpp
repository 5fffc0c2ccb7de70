// The calls of Linear and of the convolutions, packed or float.

#include <algorithm>

#include "base/message.hpp"
#include "io/pytorch/script/call.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {
namespace {

void set_window(Call& call, const ConvSettings& settings, std::size_t spatial_axes) {
  call.node.op = settings.is_transposed ? "conv_transpose2d" : "conv2d";
  call.set_spatial_axes(spatial_axes);
  if (settings.stride.empty() || settings.dilation.empty() || !settings.groups) {
    fail("its stride, dilation or groups are not recorded");
  }
  call.set("stride", as_integers(settings.stride));
  call.set("dilation", as_integers(settings.dilation));
  call.set("groups", *settings.groups);
  if (settings.named_padding.empty()) {
    call.set("explicit_padding", as_integers(settings.padding));
  } else {
    call.set("padding", std::string(settings.named_padding == "same" ? "same" : "valid"));
  }
  if (settings.is_transposed && !settings.output_padding.empty()) {
    call.set("output_padding", as_integers(settings.output_padding));
  }
}

}  // namespace

void import_packed(Call& call) {
  const Value packed = call.arguments.get(1);
  if (packed.kind != Value::Kind::packed) {
    fail("the code does not show which weight it takes");
  }
  const Module& module = call.tracer.modules.list[packed.index];
  for (const std::optional<std::size_t> position : {module.weight, module.bias}) {
    call.node.inputs.push_back(position
                                   ? std::optional(call.tracer.built.constant(
                                         *position, call.tracer.description.tensors[*position]))
                                   : std::nullopt);
  }
  if (has_part(call.op, "_relu")) {
    call.set("activation", std::string("relu"));
  }
  if (call.op.starts_with("linear")) {
    call.flag("keep_dims", true);
  } else {
    ConvSettings settings = settings_of(module);
    settings.is_transposed = has_part(call.op, "transpose");
    if (settings.padding_mode != "zeros") {
      fail("its padding mode is ", quote(settings.padding_mode));
    }
    set_window(call, settings, has_part(call.op, "1d") ? 1 : 2);
  }
  if (call.op.ends_with("_dynamic")) {
    call.flag("asymmetric_inputs", true);
    call.flag("reduce_range", call.number(2, "reduce_range", 0) != 0);
  } else {
    call.give_params(2);
  }
}

void import_float_convolution(Call& call) {
  call.take(1, "weight");
  call.take(2, "bias");
  const auto list = [&](std::size_t position, std::string_view name, std::int64_t fallback) {
    const std::vector<std::int64_t> integers = call.integers(position, name, {fallback});
    return std::vector<double>(integers.begin(), integers.end());
  };
  const bool is_general = call.op == "_convolution";
  const bool is_transposed = is_general ? call.number(6) != 0 : has_part(call.op, "transpose");
  const Value padding = call.arguments.get(4, "padding");
  const bool is_named = padding.kind == Value::Kind::text;
  const std::size_t rank = call.tracer.built.values[call.node.inputs[1].value_or(0)].shape.size();
  set_window(call,
             {.stride = list(3, "stride", 1),
              .padding = is_named ? std::vector<double>() : list(4, "padding", 0),
              .dilation = list(is_transposed && !is_general ? 7 : 5, "dilation", 1),
              .groups = call.number(is_general ? 8 : 6, "groups", 1),
              .named_padding = padding.text,
              .is_transposed = is_transposed,
              .output_padding = is_transposed ? list(is_general ? 7 : 5, "output_padding", 0)
                                              : std::vector<double>()},
             std::max<std::size_t>(rank, 2) - 2);
}

}  // namespace zeropoint::io::pytorch::script
