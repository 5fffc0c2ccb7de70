#include "support/model_exercise.hpp"

#include <algorithm>
#include <optional>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_export.hpp>
#include <zeropoint/model_run.hpp>

namespace zeropoint::test {
namespace {

/// A few bytes may rightly stand for millions of elements, which would only be slow.
constexpr std::size_t kMostElements = 4096;

bool is_small(const ModelTensor& tensor) {
  std::size_t count = SIZE_MAX;
  succeeds([&] { count = element_count(tensor.shape); });
  return count <= kMostElements;
}

void run_layer(Context& context, const Model& model, const ModelLayer& layer) {
  const Shape shape = example_input_shape(model, layer.name);
  const auto padding = layer.window.padding.value_or(std::array<std::size_t, 4>{});
  if (element_count(shape) <= kMostElements &&
      *std::max_element(padding.begin(), padding.end()) < 8) {
    const LayerRun run(context, model, layer.name, example_input(model, layer.name, shape));
    run.explain(context, 0);
    run.weight_positions(0);
  }
}

void run_whole(const Model& model, std::size_t choice) {
  Graph graph = model.graph_as_run();
  std::vector<AnyTensor> inputs;
  for (GraphValue& value : graph.values) {
    for (const std::size_t axis : value.free_axes) {
      value.shape.at(axis) = axis == 0 ? 1 : 4;
    }
    if (value.has_any_shape && value.shape.empty()) {
      value.shape = {1, 8, 4, 4};
    }
    if (std::find(graph.inputs.begin(), graph.inputs.end(), value.name) != graph.inputs.end() &&
        element_count(value.shape) <= kMostElements) {
      std::vector<double> numbers(element_count(value.shape));
      std::generate(numbers.begin(), numbers.end(),
                    [&] { return static_cast<double>(++choice % 100); });
      inputs.push_back({.shape = value.shape, .elements = std::move(numbers), .name = value.name});
    }
  }
  const Recording recording =
      model
          .session({.like = std::string(engines()[choice % engines().size()]),
                    .max_bytes = 1 << 20,
                    .max_operations = 1 << 18})
          .record(inputs);
  const std::vector<AnyTensor> dump = recording.dump();
  recording.compare(dump);  // which refuses an empty one
  recording.explain(dump[choice % dump.size()].name, 0);
}

}  // namespace

bool exercise_model(const std::string& file) {
  std::optional<Model> opened;
  succeeds([&] { opened.emplace(open_model(file)); });
  if (!opened) {
    return false;
  }
  Model& model = *opened;
  const ModelDescription& description = model.description();
  if (!std::all_of(description.tensors.begin(), description.tensors.end(), is_small)) {
    return true;
  }
  Context context;
  // One layer and one format for each file keep a run short; which ones follows from its bytes.
  std::size_t choice = 0;
  for (const char byte : file) {
    choice += static_cast<unsigned char>(byte);
  }
  if (!description.layers.empty()) {
    const ModelLayer& layer = description.layers[choice % description.layers.size()];
    succeeds([&] { run_layer(context, model, layer); });
  }
  succeeds([&] { run_whole(model, choice); });
  succeeds([&] { audit(model); });
  succeeds([&] {
    const ExportOptions options{.format = static_cast<ExportFormat>(choice % 6), .plain = true};
    export_model(context, model, options, [](std::string_view /*piece*/) {});
  });
  for (const ModelTensor& tensor : description.tensors) {
    succeeds([&] { model.values(tensor.name); });
    if (tensor.packing) {
      succeeds([&] { model.unpack(tensor.name); });
      succeeds([&] {
        const std::size_t count = std::max<std::size_t>(element_count(tensor.shape), 1);
        model.explain_decode(tensor.name, unflatten_index(tensor.shape, choice % count));
      });
    }
    if (tensor.params || tensor.packing) {
      succeeds([&] { model.flip_bit(tensor.name, Shape(tensor.shape.size()), 0); });
    }
  }
  succeeds([&] { model.save(); });
  return true;
}

}  // namespace zeropoint::test
