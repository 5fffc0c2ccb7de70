#include <cmath>
#include <filesystem>

#include "command.hpp"
#include "invocation.hpp"
#include "io/external_data.hpp"
#include "io/values.hpp"
#include "options/common_options.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

/// NAME[INDEX]=CODE or NAME[INDEX]:BIT.
struct Edit {
  std::string tensor;
  std::vector<double> index;
  double number = 0;
};

std::string trimmed(const std::string& text) {
  const std::size_t start = text.find_first_not_of(' ');
  return start == std::string::npos ? ""
                                    : text.substr(start, text.find_last_not_of(' ') + 1 - start);
}

/// Reads from the right, since a name may hold any of the punctuation.
Edit parse_edit(const std::string& word, char separator) {
  const std::size_t close = word.rfind(']');
  const std::size_t open = close == std::string::npos ? close : word.rfind('[', close);
  const std::string rest = open == std::string::npos ? "" : trimmed(word.substr(close + 1));
  if (rest.size() < 2 || rest.front() != separator) {
    throw Error(separator == '=' ? "write it as NAME[INDEX]=CODE, such as fc.weight[0,3]=7"
                                 : "write it as NAME[INDEX]:BIT, such as fc.weight[0,3]:7");
  }
  return {trimmed(word.substr(0, open)),
          as_list(read_tensor(word.substr(open, close + 1 - open)).tensor),
          as_number(read_tensor(rest.substr(1)).tensor)};
}

/// A negative position counts from the end, as in Python.
std::vector<std::size_t> resolve(std::vector<double> index, const Shape& shape) {
  for (std::size_t axis = 0; axis < std::min(index.size(), shape.size()); ++axis) {
    const auto length = static_cast<double>(shape[axis]);
    index[axis] += index[axis] < 0 && index[axis] >= -length ? length : 0;
  }
  return as_sizes(index);
}

Change apply(Model& model, const std::string& option, const std::string& word) {
  const bool sets = option == "--set";
  const Edit edit = parse_edit(word, sets ? '=' : ':');
  const std::vector<std::size_t> index = resolve(edit.index, model.tensor(edit.tensor).shape);
  if (!sets) {
    return model.flip_bit(edit.tensor, index, as_integer(edit.number));
  }
  const std::string& dtype = model.tensor(edit.tensor).dtype;
  if (dtype.find("float") != std::string::npos && !model.tensor(edit.tensor).packing) {
    return model.set_value(edit.tensor, index, edit.number);
  }
  const bool is_wide =
      dtype == "int64" && std::fabs(edit.number) < 0x1p53 && edit.number == std::floor(edit.number);
  return model.set_code(edit.tensor, index,
                        is_wide ? static_cast<std::int64_t>(edit.number) : as_integer(edit.number));
}

void note_tied_layers(Invocation& invocation, const Model& model, const ModelTensor& changed) {
  const auto position = static_cast<std::size_t>(&changed - model.description().tensors.data());
  std::string names;
  std::size_t count = 0;
  for (const ModelLayer& layer : model.description().layers) {
    if (layer.weight == position || layer.bias == position) {
      names.append(count++ > 0 ? ", " : "").append(layer.name);
    }
  }
  if (count > 1) {
    invocation.note("The layers " + names + " share " + changed.name + ", so all of them change.");
  }
}

void run_edit(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  const std::string& output = arguments.text("--output");
  Model model = open_model_argument(invocation);
  std::vector<Change> changes;
  for (const Arguments::Given& given : arguments.in_order({"--set", "--flip"})) {
    changes.push_back(naming(given.name + " " + given.word,
                             [&] { return apply(model, given.name, given.word); }));
    note_tied_layers(invocation, model, model.tensor(changes.back().tensor));
    const std::optional<TensorPacking>& packing = model.tensor(changes.back().tensor).packing;
    for (const std::string& other : changes.back().shared_with) {
      if (!packing || std::count(packing->parts.begin(), packing->parts.end(), other) == 0) {
        invocation.note("The file keeps " + other + " in the same bytes, so it changes too.");
      }
    }
  }
  if (changes.empty()) {
    throw Error("there is nothing to change: give --set or --flip");
  }
  for (const std::string& note :
       carry_external_data(model.description().external_files, arguments.text("MODEL"), output)) {
    invocation.note(note);
  }
  model.save_file(output);
  invocation.report().name("file", output);
  invocation.report().changes(changes);
}

}  // namespace

Command edit_command() {
  const OptionGroup changes = {"Changes, made in the order given",
                               {{.name = "--set",
                                 .value = "NAME[I]=CODE",
                                 .help = "Set one code, or one float",
                                 .repeats = true},
                                {.name = "--flip",
                                 .value = "NAME[I]:BIT",
                                 .help = "Invert one bit of it; 0 is the lowest",
                                 .repeats = true}}};
  return {.name = "edit",
          .summary = "Change stored integers, and save the model with all else unchanged",
          .positionals = {model_argument},
          .groups = {changes,
                     packing_options(),
                     {"Output",
                      {{"--output", "FILE", "Where to save it, in the same format", "-o"},
                       json_option}}},
          .details =
              "NAME is LAYER.weight, LAYER.bias or a tensor's name; I has the framework's order of "
              "axes.",
          .examples = {"edit mlp.pt --set 'linear1.weight[0,3]=7' --flip 'linear2.weight[1,1]:7' "
                       "-o edited.pt"},
          .run = run_edit,
          .saves = Saves::own_file};
}

}  // namespace zeropoint::cli
