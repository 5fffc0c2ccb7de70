#include <array>
#include <utility>
#include <zeropoint/model.hpp>

#include "io/limits.hpp"
#include "io/unrecognised.hpp"
#include "io/zip/inflate.hpp"
#include "model/model_state.hpp"

namespace zeropoint {
namespace {

io::Contents read_by_content(io::File& source, const OpenOptions& options) {
  const std::string start(source.read(0, std::min<std::uint64_t>(source.size(), 128), "the file"));
  for (const io::SliceReader& reader : {io::gguf::reader(), io::safetensors::reader()}) {
    if (reader.recognises(start)) {
      return reader.open(source, options);
    }
  }
  const std::string_view file = source.whole();
  // Formats with a signature come first. ONNX has none, and takes what looks like it.
  const std::array readers = {io::npy::array_reader(), io::npy::archive_reader(),
                              io::tflite::reader(), io::pytorch::reader(), io::onnx::reader()};

  for (const io::Reader& reader : readers) {
    if (reader.recognises(file)) {
      return reader.open(file, options);
    }
  }
  io::refuse_unrecognised(file);
}

OpenOptions with_defaults(OpenOptions options) {
  if (const int version = options.packing.gptq_version.value_or(1); version != 1 && version != 2) {
    fail("gptq_version ", version, " is not valid: it must be 1 or 2");
  }
  if (!options.inflate) {
    options.inflate = io::zip::inflate_with_zlib;
  }
  if (!options.open_external) {
    options.open_external = [](std::string_view name) -> FileBytes {
      fail("its data is in another file, \"", name, "\", which was not given");
    };
  }
  if (!options.on_progress) {
    options.on_progress = [](double /*fraction*/) {};
  }
  return options;
}

/// Readers quote the file, which may hold any bytes.
void make_text_valid(ModelDescription& description) {
  const auto mend = [](std::string& text) { text = io::as_utf8(text); };
  for (ModelTensor& tensor : description.tensors) {
    mend(tensor.dtype);
  }
  for (ModelLayer& layer : description.layers) {
    mend(layer.op);
    mend(layer.source_op);
    mend(layer.obstacle);
  }
  for (Evidence& evidence : description.evidence) {
    mend(evidence.text);
  }
  for (std::string& note : description.notes) {
    mend(note);
  }
}

/// Parameters that cannot be count as unknown, and cost a note.
void drop_invalid(ActivationRecord& record, std::string_view role, const ModelLayer& layer,
                  std::vector<std::string>& notes) {
  try {
    const Params checked({.dtype = record.dtype.value_or(DType::int32),
                          .scale = record.scale.value_or(1),
                          .zero_point = record.zero_point.value_or(0)});
  } catch (const Error& error) {
    notes.push_back(concat("The parameters of the ", role, " of \"", layer.name,
                           "\" were left out: ", error.what(), "."));
    record.scale = record.zero_point = std::nullopt;
  }
}

/// A layer can run only on a weight that has the right axes, and its parameters.
void demote_unrunnable(ModelLayer& layer, const ModelDescription& description) {
  const ModelTensor* weight = layer.weight ? &description.tensors.at(*layer.weight) : nullptr;
  const bool is_packed = weight != nullptr && weight->packing;
  if (layer.form == LayerForm::listed && !is_packed) {
    return;
  }
  if (is_packed) {
    layer.obstacle = concat("its ", weight->dtype, " weights are only decoded");
  } else if (weight == nullptr) {
    layer.obstacle = "its weight is not in the file";
  } else if (weight->shape.size() != (layer.op == "conv2d" ? 4U : 2U)) {
    layer.obstacle = concat("its weight has the shape ", weight->shape);
  } else if (!weight->params && layer.form != LayerForm::floating &&
             layer.form != LayerForm::accumulated) {
    layer.obstacle = "its weight has no valid scale";
  } else {
    return;
  }
  layer.form = LayerForm::listed;
}

/// What could not be written into the tensors until they had their final names.
void describe_storage(io::Contents& contents) {
  constexpr std::size_t kMostReasons = 20;
  std::vector<ModelTensor>& tensors = contents.description.tensors;
  for (std::size_t position = 0; position < tensors.size(); ++position) {
    tensors[position].obstacle = io::as_utf8(contents.placements[position].obstacle);
  }
  for (const auto& [position, packed] : contents.packed) {
    std::optional<TensorPacking>& packing = tensors[position].packing;
    for (const io::PackedPart& part : packed.parts) {
      if (packing && part.tensor != position) {
        packing->parts.push_back(tensors[part.tensor].name);
      }
    }
  }
  std::size_t told = 0;
  for (const auto& [reason, positions] : contents.refused) {
    if (++told > kMostReasons) {
      contents.note_once("More tensors cannot be read, and each has its obstacle.");
      break;
    }
    std::vector<std::string> names;
    names.reserve(positions.size());
    for (const std::size_t position : positions) {
      names.push_back(tensors[position].name);
    }
    contents.note_once(concat("Cannot read ", join_some(names), ": ", io::as_utf8(reason), "."));
  }
}

std::unique_ptr<Model::State> open_state(io::File file, OpenOptions options) {
  auto state = std::make_unique<Model::State>();
  state->file = std::move(file);
  state->options = with_defaults(std::move(options));
  try {
    state->contents = read_by_content(state->file, state->options);
  } catch (const Error& error) {
    throw Error(io::as_utf8(error.what()));
  }

  ModelDescription& description = state->contents.description;
  if (description.layers.size() > io::max_items) {
    fail("the file has more layers than the limit of ", io::max_items);
  }
  make_text_valid(description);
  for (std::size_t i = 0; i < description.tensors.size(); ++i) {
    description.tensors[i].name = state->tensors.add(description.tensors[i].name, i);
  }
  describe_storage(state->contents);
  for (std::size_t i = 0; i < description.layers.size(); ++i) {
    ModelLayer& layer = description.layers[i];
    layer.name = state->layers.add(layer.name, i);
    demote_unrunnable(layer, description);
    drop_invalid(layer.input, "input", layer, description.notes);
    drop_invalid(layer.output, "output", layer, description.notes);
    if (layer.weight) {
      state->tensors.add_alias(layer.name + ".weight", *layer.weight);
    }
    if (layer.bias) {
      state->tensors.add_alias(layer.name + ".bias", *layer.bias);
    }
  }
  if (const std::optional<io::GraphBuilder> graph = std::exchange(state->contents.graph, {})) {
    try {
      description.graph = graph->finish(description);
    } catch (const Error& error) {
      description.notes.push_back(concat("The graph was left out: ", error.what(), "."));
    }
  }
  state->options.on_progress(1);
  return state;
}

}  // namespace

Model open_model(FileBytes file, OpenOptions options) {
  return Model(open_state(io::File(std::move(file)), std::move(options)));
}

Model open_model_in_slices(FileSlices file, OpenOptions options) {
  if (!file.read) {
    fail("a file in slices needs a function that reads them");
  }
  return Model(open_state(io::File(std::move(file)), std::move(options)));
}

Model open_again(const Model& model, std::string_view file) {
  OpenOptions options = state_of(model).options;
  options.on_progress = {};
  return open_model(FileBytes{file}, std::move(options));
}

Model open_model(std::string content, OpenOptions options) {
  const auto owner = std::make_shared<const std::string>(std::move(content));
  return open_model(FileBytes{*owner, owner}, std::move(options));
}

}  // namespace zeropoint
