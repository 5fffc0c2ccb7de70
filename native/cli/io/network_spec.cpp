#include "io/network_spec.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>
#include <zeropoint/error.hpp>
#include <zeropoint/tensor_files.hpp>

#include "fields/options.hpp"
#include "io/files.hpp"
#include "io/values.hpp"

namespace zeropoint::cli {
namespace {

using Json = nlohmann::json;
using Keys = std::vector<std::string_view>;

Json parse_json(const std::string& text) {
  // Json::dump recurses, so depth has a limit.
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    constexpr int deepest = 40;
    if (depth > deepest) {
      throw Error("brackets nest too deeply; the limit is " + std::to_string(deepest));
    }
    return true;
  };
  try {
    return Json::parse(text, limit_depth, true, true);
  } catch (const Json::exception& error) {
    const std::string message = error.what();  // "[json.exception.parse_error.101] parse error…"
    throw Error(message.substr(message.find(' ') + 1));
  }
}

void check_type(const Json& json, Json::value_t type) {
  if (json.type() != type) {
    throw Error(std::string("a JSON ") + Json(type).type_name() + " is needed, not a JSON " +
                json.type_name());
  }
}

/// A misspelt key must not leave a default in its place.
void check_keys(const Json& object, const Keys& known) {
  check_type(object, Json::value_t::object);
  for (const auto& member : object.items()) {
    if (std::find(known.begin(), known.end(), member.key()) == known.end()) {
      std::string names;
      for (const std::string_view key : known) {
        names += (names.empty() ? "" : ", ") + std::string(key);
      }
      throw Error("the key \"" + member.key() + "\" has no meaning here; the keys are " + names);
    }
  }
}

/// Converts a member that must be there. Errors name its key.
template <class Convert>
auto required(const Json& object, const std::string& key, const Convert& convert) {
  if (!object.contains(key)) {
    throw Error("the key \"" + key + "\" is missing");
  }
  return naming(key, [&] { return convert(object.at(key)); });
}

bool is_given(const Json& object, const std::string& key) {
  return object.contains(key) && !object.at(key).is_null();
}

template <class Field, class Convert>
void read_optional(const Json& object, const std::string& key, const Convert& convert,
                   Field& field) {
  if (is_given(object, key)) {
    field = required(object, key, convert);
  }
}

/// Turns a conversion of one item into that of a list.
template <class Convert>
auto list_of(Convert convert) {
  return [convert](const Json& list) {
    check_type(list, Json::value_t::array);
    std::vector<decltype(convert(list))> items;
    for (const Json& item : list) {
      items.push_back(
          naming("item " + std::to_string(items.size()), [&] { return convert(item); }));
    }
    return items;
  };
}

std::string to_text(const Json& json) {
  check_type(json, Json::value_t::string);
  return json.get<std::string>();
}

Tensor<double> to_numbers(const Json& json) { return read_tensor(json.dump()).tensor; }
double to_number(const Json& json) { return as_number(to_numbers(json)); }

template <class T>
T to_field(const Json& json) {
  return numbers_as<T>(to_numbers(json));
}

Params to_params(const Json& json) {
  check_keys(json, {"scale", "zero_point", "dtype"});
  ParamsOptions options{.scale = required(json, "scale", to_number)};
  read_optional(json, "zero_point", to_number, options.zero_point);
  read_optional(
      json, "dtype", [](const Json& name) { return parse_dtype(to_text(name)); }, options.dtype);
  return Params(std::move(options));
}

ActivationParams to_activations(const Json& json) {
  check_keys(json, {"input", "outputs"});
  return {required(json, "input", to_params), required(json, "outputs", list_of(to_params))};
}

Keys keys_of(LayerKind kind) {
  switch (kind) {
    case LayerKind::linear: return {"kind", "weight", "bias"};
    case LayerKind::conv2d:
      return {"kind", "weight", "bias", "stride", "padding", "dilation", "groups"};
    case LayerKind::max_pool: return {"kind", "kernel_size", "stride", "padding", "dilation"};
    default: return {"kind"};
  }
}

class SpecReader {
 public:
  SpecReader(std::filesystem::path folder, Arguments::NoteSink note)
      : folder_(std::move(folder)), note_(std::move(note)) {}

  NetworkSpec spec(const Json& json) const {
    check_keys(json, {"layers", "calibration", "activations", "input", "config"});
    const auto to_floats = [this](const Json& item) { return to_float32(tensor(item)); };
    NetworkSpec spec;
    spec.layers =
        required(json, "layers", list_of([this](const Json& item) { return layer(item); }));
    read_optional(json, "config", to_text, spec.config);
    read_optional(json, "calibration", list_of(to_floats), spec.calibration);
    read_optional(json, "activations", to_activations, spec.activations);
    read_optional(json, "input", to_floats, spec.input);
    if (spec.calibration.empty() != spec.activations.has_value()) {
      throw Error(R"(give either batches under "calibration" or parameters under "activations")");
    }
    return spec;
  }

 private:
  Tensor<double> tensor(const Json& json) const {
    if (!json.is_string()) {
      return to_numbers(json);
    }
    const std::string name = to_text(json);
    const std::string content = read_file(folder_ / name);
    ParsedTensor parsed = naming(name, [&] { return read_tensor(content); });
    const std::string origin = name + ": ";
    for (const std::string& note : parsed.notes) {
      note_(origin + note);
    }
    return std::move(parsed.tensor);
  }

  FloatLayer layer(const Json& json) const {
    check_type(json, Json::value_t::object);
    FloatLayer layer{.kind = parse_layer_kind(required(json, "kind", to_text))};
    check_keys(json, keys_of(layer.kind));
    if (has_weights(layer.kind)) {
      layer.weight =
          required(json, "weight", [this](const Json& item) { return to_float32(tensor(item)); });
      read_optional(
          json, "bias", [this](const Json& item) { return as_floats(as_list(tensor(item))); },
          layer.bias);
    }
    if (layer.kind == LayerKind::linear && layer.weight.shape.size() == 1) {
      layer.weight.shape = {1, layer.weight.values.size()};  // one line of text is one output
    }
    read_optional(json, "kernel_size", to_field<decltype(layer.kernel_size)>, layer.kernel_size);
    fields::for_each_row<ConvGeometry>([&](auto row) {
      read_optional(json, row.name, to_field<typename decltype(row)::Type>, row.of(layer.geometry));
    });
    fields::settle(layer, [&](const char* key) { return is_given(json, key); });
    return layer;
  }

  std::filesystem::path folder_;
  Arguments::NoteSink note_;
};

}  // namespace

NetworkSpec read_network_spec(const std::string& path, const Arguments::NoteSink& note) {
  const bool piped = path == "-";
  const std::string text = piped ? read_standard_input() : read_file(path);
  if (text.starts_with("PK") || text.starts_with('\x80') || text.find("TFL3") == 4 ||
      path.ends_with(".onnx")) {
    throw Error(path +
                " is a model file, and this command takes a network in JSON: use \"zeropoint run\" "
                "or \"zeropoint inspect\"");
  }
  const SpecReader reader(std::filesystem::path(path).parent_path(), note);
  return naming(piped ? "standard input" : path, [&] { return reader.spec(parse_json(text)); });
}

}  // namespace zeropoint::cli
