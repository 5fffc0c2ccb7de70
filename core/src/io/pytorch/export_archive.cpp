// A .pt2 archive: raw storages that JSON describes, and a graph of ATen's calls as JSON too. The
// calls go through the same imports as those of TorchScript's code.

#include "io/pytorch/export_archive.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "io/json.hpp"
#include "io/limits.hpp"
#include "io/packings/packer.hpp"
#include "io/pytorch/graph_layers.hpp"
#include "io/pytorch/scalar_types.hpp"
#include "io/pytorch/script/tracer.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch {
namespace {

using script::Value;

/// By the schema's number, which up to float64 is one more than c10's.
std::string_view exported_dtype(const Json& number) {
  constexpr std::array<std::string_view, 14> kFirst = {
      "",        "uint8",   "int8", "int16",     "int32",      "int64", "float16",
      "float32", "float64", "",     "complex64", "complex128", "bool",  "bfloat16"};
  constexpr std::array<std::string_view, 5> kFrom28 = {"uint16", "float8_e4m3fn", "float8_e5m2",
                                                       "float8_e4m3fnuz", "float8_e5m2fnuz"};
  const auto code =
      static_cast<std::size_t>(std::clamp<std::int64_t>(integer_in(number).value_or(0), 0, 99));
  const std::string_view name = code < kFirst.size()         ? kFirst[code]
                                : code - 28 < kFrom28.size() ? kFrom28[code - 28]
                                                             : "";
  return name.empty() ? "unknown" : name;
}

const Json& list_in(const Json& object, std::string_view key) {
  static const Json empty = Json::array();
  const Json& list = member(object, key);
  return list.is_array() ? list : empty;
}

/// A size that is a symbol counts as its example's, and is added to `free_axes`.
std::vector<std::int64_t> sizes_of(const Json& meta, std::string_view key,
                                   std::vector<std::size_t>& free_axes) {
  std::vector<std::int64_t> sizes;
  for (const Json& size : list_in(meta, key)) {
    const Json& symbol = member(size, "as_expr");
    if (!symbol.is_null()) {
      free_axes.push_back(sizes.size());
    }
    sizes.push_back(integer_in(member(symbol.is_null() ? size : member(symbol, "hint"), "as_int"))
                        .value_or(symbol.is_null() ? -1 : 1));
  }
  return sizes;
}

class ExportArchive {
 public:
  ExportArchive(zip::ZipArchive& archive, std::string_view folder, Contents& contents)
      : archive_(archive), folder_(folder), contents_(contents) {}

  std::optional<Json> json(const std::string& name) {
    const std::optional<std::size_t> entry = archive_.find(folder_ + name);
    return entry ? std::optional(parse_object(archive_.read_metadata(*entry), name)) : std::nullopt;
  }

  /// `kind` is "weights" or "constants".
  void add_tensors(const std::string& model, const std::string& kind, const OpenOptions& options) {
    const Json all =
        json(concat("data/", kind, "/", model, "_", kind, "_config.json")).value_or(Json());
    const Json& config = member(all, "config");
    const std::optional<std::size_t> order = archive_.find(folder_ + "byteorder");
    const bool is_big_endian = order && archive_.read_metadata(*order) == "big";
    for (const auto& item : config.items()) {
      options.on_progress(0.5);
      const Json& meta = member(item.value(), "tensor_meta");
      std::vector<std::size_t> unused;
      ModelTensor tensor{.name = item.key(),
                         .dtype = std::string(exported_dtype(member(meta, "dtype"))),
                         .shape = checked_shape(sizes_of(meta, "sizes", unused), item.key())};
      Placement placement{.big_endian = is_big_endian};
      const ScalarType* const type = scalar_type_named(tensor.dtype);
      const std::string path =
          concat("data/", kind, "/", text_in(member(item.value(), "path_name")));
      const std::optional<std::size_t> entry = archive_.find(folder_ + path);
      std::string obstacle;
      if (member(item.value(), "use_pickle") == true) {
        obstacle = "it is a pickled object, such as a subclass of Tensor: save the state_dict()";
      } else if (type == nullptr || !type->element) {
        obstacle = concat("its dtype, ", tensor.dtype, ", is not supported");
      } else if (!entry) {
        obstacle = concat("the archive lacks its data, ", quote(path));
      } else {
        placement.type = *type->element;
        placement.storage = *entry;
        placement.offset = static_cast<std::uint64_t>(
            integer_in(member(member(meta, "storage_offset"), "as_int")).value_or(0));
        for (const std::int64_t stride : sizes_of(meta, "strides", unused)) {
          placement.strides.push_back(static_cast<std::uint64_t>(stride));
        }
      }
      placement.obstacle = obstacle;
      const std::size_t position = contents_.add_tensor(std::move(tensor), std::move(placement));
      positions.emplace(item.key(), position);
      if (!obstacle.empty()) {
        contents_.refuse(position, obstacle);
      }
    }
  }

  std::map<std::string, std::size_t, std::less<>> positions;

 private:
  zip::ZipArchive& archive_;
  std::string folder_;
  Contents& contents_;
};

/// The name by which TorchScript's code would make the call.
std::string script_name(std::string_view target) {
  constexpr std::array<std::array<std::string_view, 2>, 8> kOtherNames = {{
      {"sym_size", "size"},
      {"convolution", "_convolution"},
      {"_unsafe_view", "view"},
      {"_softmax", "softmax"},
      {"_log_softmax", "log_softmax"},
      {"_adaptive_avg_pool2d", "adaptive_avg_pool2d"},
      {"alias", "detach"},
      {"lift_fresh_copy", "detach"},
  }};
  constexpr std::string_view kAten = "torch.ops.aten.";
  constexpr std::string_view kPython = "_operator.";
  target = target.substr(0, 200);
  if (target.starts_with(kPython)) {
    return concat("torch.", target.substr(kPython.size()));
  }
  // The last part is the overload.
  target = target.substr(0, target.rfind('.'));
  if (!target.starts_with(kAten)) {
    return concat("ops.", target.substr(target.starts_with("torch.ops.") ? 10 : 0));
  }
  std::string_view op = target.substr(kAten.size());
  for (const auto& [own, other] : kOtherNames) {
    op = op == own ? other : op;
  }
  return concat("torch.", op);
}

/// The path of the module that made a call, if it is one of PyTorch's own.
std::string_view module_path(const Json& node) {
  // "key,path,class" for each module that the call is within.
  std::string_view stack = text_in(member(member(node, "metadata"), "nn_module_stack"));
  stack = stack.substr(stack.rfind(';') + 1);
  const std::size_t start = stack.find(',') + 1;
  const std::size_t end = stack.rfind(",torch.");
  return end != std::string_view::npos && end > start ? stack.substr(start, end - start) : "";
}

class ExportedGraph {
 public:
  ExportedGraph(const Json& module, Contents& contents)
      : graph_(member(module, "graph")),
        signature_(member(module, "signature")),
        tensors_(contents, 0),
        log_(modules_, unreached_, contents.description),
        operators_(heap_, tensors_, log_),
        tracer_(heap_, operators_, modules_, contents) {}

  GraphBuilder read(const ExportArchive& archive) && {
    for (const Json& spec : list_in(signature_, "input_specs")) {
      add_input(spec, archive);
    }
    for (const Json& node : list_in(graph_, "nodes")) {
      add_call(node);
    }
    std::vector<Value> outputs;
    for (const Json& spec : list_in(signature_, "output_specs")) {
      if (const Json& output = member(spec, "user_output"); !output.is_null()) {
        outputs.push_back(value_of(member(output, "arg")));
      }
    }
    tracer_.finish(heap_.make_list(std::move(outputs)));
    return std::move(tracer_).graph("");
  }

 private:
  void add_input(const Json& spec, const ExportArchive& archive) {
    const Json& given = member(member(member(spec, "user_input"), "arg"), "as_tensor");
    if (const std::string_view name = text_in(member(given, "name")); !name.empty()) {
      const Value input = tracer_.input(name);
      tracer_.built.values.back().dtype =
          exported_dtype(member(member(member(graph_, "tensor_values"), name), "dtype"));
      keep(name, input, 0);
    }
    for (const std::string_view kind : {"parameter", "buffer", "tensor_constant"}) {
      const Json& constant = member(spec, kind);
      const auto found = archive.positions.find(text_in(member(constant, concat(kind, "_name"))));
      if (found != archive.positions.end()) {
        values_[text_in(member(member(constant, "arg"), "name"))] = {
            .edge =
                tracer_.built.constant(found->second, tracer_.description.tensors[found->second])};
      }
    }
  }

  /// An edge from `first_new` on also gets the shape that the file records.
  void keep(std::string_view name, const Value& value, Edge first_new) {
    values_[name] = value;
    const Json& meta = member(member(graph_, "tensor_values"), name);
    if (value.edge && *value.edge >= first_new && !meta.is_null()) {
      GraphValue& edge = tracer_.built.values[*value.edge];
      edge.free_axes.clear();
      edge.name = name;
      edge.shape = checked_shape(sizes_of(meta, "sizes", edge.free_axes), name);
      edge.has_any_shape = false;
    }
  }

  Value named(const Json& name) const {
    const auto found = values_.find(text_in(name));
    return found == values_.end() ? Value{} : found->second;
  }

  /// A number, a tensor or a size, within a list or not.
  Value item_of(const Json& item) const {
    if (item.is_number() || item.is_boolean()) {
      return Value::of(item.is_boolean() ? (item == true ? 1 : 0) : item.get<double>());
    }
    if (item == "Infinity" || item == "-Infinity") {
      return Value::of(item == "Infinity" ? HUGE_VAL : -HUGE_VAL);
    }
    if (const std::optional<std::int64_t> size = integer_in(member(item, "as_int"))) {
      return Value::of(static_cast<double>(*size));
    }
    return named(member(item, item.contains("as_name") ? "as_name" : "name"));
  }

  Value value_of(const Json& argument) {
    if (!argument.is_object() || argument.empty()) {
      return {};
    }
    const std::string& kind = argument.begin().key();
    const Json& content = argument.begin().value();
    if (kind == "as_none") {
      return {.kind = Value::Kind::none};
    }
    if (kind == "as_string") {
      return {.kind = Value::Kind::text, .text = text_in(content)};
    }
    const auto number = static_cast<double>(integer_in(content).value_or(0));
    if (kind == "as_scalar_type") {
      return Value::of(number <= 8 ? number - 1 : -1);
    }
    if (kind == "as_memory_format") {
      return Value::of(number == 1 ? 0 : number == 4 ? 1 : number);
    }
    if (!content.is_array()) {
      return item_of(content);
    }
    std::vector<Value> items;
    items.reserve(content.size());
    for (const Json& item : content) {
      items.push_back(item_of(item));
    }
    return heap_.make_list(std::move(items));
  }

  void add_call(const Json& node) {
    script::Arguments arguments;
    for (const Json& input : list_in(node, "inputs")) {
      const Value value = value_of(member(input, "arg"));
      if (member(input, "kind") == 2) {
        arguments.named[text_in(member(input, "name"))] = value;
      } else {
        arguments.positional.push_back(value);
      }
    }
    std::vector<std::string_view> names;
    bool is_list = list_in(node, "outputs").size() > 1;
    for (const Json& output : list_in(node, "outputs")) {
      for (const Json& item : list_in(output, "as_tensors")) {
        names.push_back(text_in(member(item, "name")));
        is_list = true;
      }
      if (!output.contains("as_tensors")) {
        names.push_back(text_in(output.contains("as_sym_int")
                                    ? member(member(output, "as_sym_int"), "as_name")
                                    : member(member(output, "as_tensor"), "name")));
      }
    }
    GraphBuilder& built = tracer_.built;
    const std::size_t nodes_before = built.nodes.size();
    const Edge first_new = built.values.size();
    const std::string name = script_name(text_in(member(node, "target")));
    const Value result = tracer_.call(name, arguments, {}, std::nullopt, {});
    const bool is_refused =
        built.nodes.size() > nodes_before && !built.nodes.back().obstacle.empty();
    if (built.nodes.size() > nodes_before && !names.empty()) {
      const std::string_view path = name.starts_with("ops.") ? "" : module_path(node);
      // A module may pad or transpose first, and its name belongs to its main call.
      const bool is_preparation =
          is_one_of(name, {"torch.pad", "torch.permute", "torch.t", "torch.view"});
      built.nodes.back().name =
          (path.empty() || is_preparation ? names.front() : path).substr(0, max_name_bytes);
    }
    for (std::size_t position = 0; position < names.size(); ++position) {
      keep(names[position],
           is_list && !is_refused ? tracer_.item(result, static_cast<double>(position)) : result,
           first_new);
    }
  }

  const Json& graph_;
  const Json& signature_;
  /// The archive has no pickle, so these stay empty.
  Modules modules_;
  ModuleLayers unreached_;
  TensorReader tensors_;
  script::Heap heap_{modules_};
  script::LayerLog log_;
  script::Operators operators_;
  script::Tracer tracer_;
  std::map<std::string_view, Value> values_;
};

}  // namespace

Contents open_export_archive(std::unique_ptr<zip::ZipArchive> archive, std::string_view folder,
                             const OpenOptions& options) {
  const std::string models = concat(folder, "models/");
  std::vector<std::string> names;
  for (const zip::ZipEntry& entry : archive->entries()) {
    if (entry.name.starts_with(models) && entry.name.ends_with(".json")) {
      names.emplace_back(entry.name.substr(models.size(), entry.name.size() - models.size() - 5));
    }
  }
  if (names.empty()) {
    fail("this torch.export archive has no exported program, as when it holds only compiled code");
  }
  const std::string& name = names.front();
  if (!archive->find(concat(folder, "data/weights/", name, "_weights_config.json"))) {
    fail("this torch.export archive is from before PyTorch 2.9, or damaged: load it with ",
         "torch.export.load and save it again");
  }
  Contents contents;
  contents.description.format = "pt2";
  contents.description.framework = "pytorch";
  if (names.size() > 1) {
    contents.note_once(
        concat("Of the archive's ", names.size(), " programs, only ", quote(name), " was read."));
  }
  ExportArchive reader(*archive, folder, contents);
  contents.container = std::move(archive);
  reader.add_tensors(name, "weights", options);
  reader.add_tensors(name, "constants", options);
  const Json program = reader.json(concat("models/", name, ".json")).value_or(Json());
  GraphBuilder graph = ExportedGraph(member(program, "graph_module"), contents).read(reader);
  add_layers_of_graph(graph, contents);
  contents.graph = std::move(graph);
  packings::add_small_floats(contents);
  return contents;
}

}  // namespace zeropoint::io::pytorch
