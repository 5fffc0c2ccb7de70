#include "to_js.hpp"

#include "camel_case.hpp"

namespace zeropoint::js {

val copy_out(const val& view, const val& out) {
  if (out.isUndefined()) {
    return view.call<val>("slice");
  }
  const val type = view[key("constructor")];
  const auto length = view[key("length")].as<std::size_t>();
  if (!out.instanceof(type) || out[key("length")].as<std::size_t>() != length) {
    throw Error("the option out does not fit the result, which is " +
                type[key("name")].as<std::string>() + " of length " + std::to_string(length));
  }
  out.call<void>("set", view);
  return out;
}

val text_to_js(std::string_view text) { return val(std::string(text)); }

void set_field(val& object, const char* name, const val& value) { object.set(key(name), value); }

void set_custom(val& object, const Params& params) {
  const bool is_one = params.is_per_tensor();
  set_field(object, "scale", is_one ? val(params.scale()) : plain_array(params.scales()));
  set_field(object, "zero_point",
            is_one ? val(params.zero_point()) : plain_array(params.zero_points()));
}

void set_custom(val& object, const QuantizedTensor& tensor, const val& out) {
  set_field(object, "codes", tensor.codes().visit([&](const auto* first) {
    return typed_array(std::span(first, tensor.size()), out);
  }));
}

void set_custom(val& object, const ParsedTensor& parsed) {
  if (parsed.params) {
    set_field(object, "params", to_js(*parsed.params));
  }
  if (parsed.dtype) {
    set_field(object, "dtype", to_js(*parsed.dtype));
  }
}

void set_custom(val& object, const AnyTensor& tensor) {
  const auto elements = []<class T>(const std::vector<T>& all) {
    // Indices are numbers in JavaScript, not BigInts.
    if constexpr (std::is_same_v<T, std::int64_t>) {
      return typed_array(std::vector<double>(all.begin(), all.end()));
    } else {
      return typed_array(all);
    }
  };
  set_field(object, tensor.params ? "codes" : "values", std::visit(elements, tensor.elements));
  if (tensor.params) {
    set_fields(object, *tensor.params);
    set_custom(object, *tensor.params);
  }
}

void set_custom(val& object, const EncodedTensor& tensor) {
  object.set(key("packed"), typed_array(tensor.packed));
}

void set_custom(val& object, const GraphNode& node) {
  val attributes = val::object();
  for (const auto& [name, attribute] : node.attributes) {
    attributes.set(camel_case(name),
                   std::visit(
                       []<class T>(const T& value) {
                         if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
                           return to_js(std::vector<double>(value.begin(), value.end()));
                         } else {
                           return to_js(value);
                         }
                       },
                       attribute));
  }
  set_field(object, "attributes", attributes);
}

// The scales themselves cross when they are asked for: a model in blocks has millions.
void set_custom(val& object, const ModelTensor& tensor) {
  set_field(object, "scales", to_js(tensor.params ? tensor.params->scales().size() : 0));
}

}  // namespace zeropoint::js
