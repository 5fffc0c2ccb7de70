#include "description.hpp"

#include <array>
#include <optional>

namespace zeropoint::js {
namespace {

template <class Enum, std::size_t N>
val name_among(const std::array<std::string_view, N>& names, Enum value) {
  return to_js(names.at(static_cast<std::size_t>(value)));
}

template <class T, class Convert>
val or_null(const std::optional<T>& value, Convert convert) {
  return value ? convert(*value) : val::null();
}

template <class T>
val value_or_null(const std::optional<T>& value) {
  return value ? val(*value) : val::null();
}

template <class T>
val array_or_null(const std::optional<T>& values) {
  return values ? plain_array(*values) : val::null();
}

template <class Items, class Convert>
val each_of(const Items& items, Convert convert) {
  val list = val::array();
  for (const auto& item : items) {
    list.call<void>("push", convert(item));
  }
  return list;
}

// The scales themselves cross when they are asked for: a model in blocks has millions.
val tensor_to_js(const ModelTensor& tensor) {
  val object = val::object();
  object.set(key("name"), tensor.name);
  object.set(key("dtype"), tensor.dtype);
  object.set(key("shape"), plain_array(tensor.shape));
  object.set(key("scales"), tensor.params ? tensor.params->scales().size() : 0);
  return object;
}

val activation_to_js(const ActivationRecord& record) {
  val object = val::object();
  object.set(key("dtype"), record.dtype ? to_js(name_of(*record.dtype)) : val::null());
  object.set(key("scale"), value_or_null(record.scale));
  object.set(key("zeroPoint"), value_or_null(record.zero_point));
  object.set(key("isFixed"), record.is_fixed);
  object.set(key("shape"), array_or_null(record.shape));
  return object;
}

template <class Interval>
val interval_to_js(const Interval& interval) {
  val object = val::object();
  object.set(key("min"), interval.min);
  object.set(key("max"), interval.max);
  return object;
}

val window_to_js(const WindowRecord& window) {
  constexpr std::array<std::string_view, 3> kPaddings = {"none", "extra-last", "extra-first"};
  val object = val::object();
  object.set(key("stride"), array_or_null(window.stride));
  object.set(key("padding"), array_or_null(window.padding));
  object.set(key("samePadding"), name_among(kPaddings, window.same_padding));
  object.set(key("dilation"), array_or_null(window.dilation));
  object.set(key("groups"), value_or_null(window.groups));
  object.set(key("channelsLast"), window.channels_last);
  return object;
}

val layer_to_js(const ModelLayer& layer, const std::vector<ModelTensor>& tensors) {
  const auto tensor_name = [&](std::size_t position) { return val(tensors.at(position).name); };
  val object = val::object();
  object.set(key("name"), layer.name);
  object.set(key("op"), layer.op);
  object.set(key("sourceOp"), layer.source_op);
  object.set(key("form"), to_js(name_of(layer.form)));
  object.set(key("obstacle"), layer.obstacle);
  object.set(key("weight"), or_null(layer.weight, tensor_name));
  object.set(key("bias"), or_null(layer.bias, tensor_name));
  object.set(key("weightAxes"), to_js(name_of(layer.weight_axes)));
  object.set(key("input"), activation_to_js(layer.input));
  object.set(key("output"), activation_to_js(layer.output));
  object.set(key("clamp"), or_null(layer.clamp, interval_to_js<OutputClamp>));
  object.set(key("window"), window_to_js(layer.window));
  object.set(key("reduceRange"), value_or_null(layer.reduce_range));
  return object;
}

val layer_audit_to_js(const LayerAudit& layer) {
  val object = val::object();
  object.set(key("name"), layer.name);
  object.set(key("pairs"), layer.pairs);
  object.set(key("unsafePairs"), layer.unsafe_pairs);
  object.set(key("unsafePairsOnednn"), layer.unsafe_pairs_onednn);
  object.set(key("greatestSum"), static_cast<double>(layer.greatest_sum));
  object.set(key("sumOverflows"), plain_array(layer.sum_overflows));
  object.set(key("biasOverflows"), array_or_null(layer.bias_overflows));
  object.set(key("assumesInputScale"), layer.assumes_input_scale);
  object.set(key("narrowChannels"), plain_array(layer.narrow_channels));
  return object;
}

val evidence_to_js(const Evidence& evidence) {
  val object = val::object();
  object.set(key("isProof"), evidence.is_proof);
  object.set(key("subject"), evidence.subject);
  object.set(key("text"), evidence.text);
  object.set(key("engines"), list_of(evidence.engines));
  return object;
}

val verdict_to_js(const Verdict& verdict) {
  val object = val::object();
  object.set(key("where"), verdict.where);
  object.set(key("safety"), verdict.safety);
  object.set(key("reason"), verdict.reason);
  return object;
}

}  // namespace

val describe(const ModelDescription& description) {
  val object = val::object();
  object.set(key("format"), description.format);
  object.set(key("framework"), description.framework);
  object.set(key("tensors"), each_of(description.tensors, tensor_to_js));
  object.set(key("layers"), each_of(description.layers, [&](const ModelLayer& layer) {
               return layer_to_js(layer, description.tensors);
             }));
  object.set(key("externalFiles"), list_of(description.external_files));
  object.set(key("notes"), list_of(description.notes));
  return object;
}

val describe(const Change& change) {
  val object = val::object();
  object.set(key("tensor"), change.tensor);
  object.set(key("index"), plain_array(change.index));
  object.set(key("oldCode"), change.old_code);
  object.set(key("newCode"), change.new_code);
  object.set(key("oldValue"), change.old_value);
  object.set(key("newValue"), change.new_value);
  object.set(key("sharedWith"), list_of(change.shared_with));
  return object;
}

val describe(const Audit& audit) {
  val object = val::object();
  object.set(key("layers"), each_of(audit.layers, layer_audit_to_js));
  object.set(key("reduceRange"), audit.reduce_range);
  object.set(key("activationRange"), or_null(audit.activation_range, interval_to_js<Range>));
  object.set(key("weightRange"), or_null(audit.weight_range, interval_to_js<Range>));
  object.set(key("engines"), list_of(audit.engines));
  object.set(key("evidence"), each_of(audit.evidence, evidence_to_js));
  object.set(key("verdicts"), each_of(audit.verdicts, verdict_to_js));
  object.set(key("summary"), audit.summary);
  return object;
}

val describe(const ExportReport& report) {
  val object = val::object();
  object.set(key("arrays"), each_of(report.arrays, tensor_to_js));
  object.set(key("notes"), list_of(report.notes));
  return object;
}

val describe(const ConvGeometry& geometry) {
  val object = val::object();
  object.set(key("stride"), plain_array(geometry.stride));
  object.set(key("padding"), plain_array(geometry.padding));
  object.set(key("dilation"), plain_array(geometry.dilation));
  object.set(key("groups"), geometry.groups);
  return object;
}

}  // namespace zeropoint::js
