#include "model/export/selection.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/message.hpp"
#include "model/export/golden_run.hpp"
#include "model/export/other_tensors.hpp"
#include "model/export/stored_arrays.hpp"
#include "model/export/test_bench.hpp"

namespace zeropoint::model::exports {
namespace {

using Strings = std::vector<std::string>;

std::string listed(const Strings& names) {
  return join(names, [](const std::string& name) { return name; });
}

/// "they need the input scale, input zero point".
std::string need_for(const Strings& missing) {
  std::string text = "they need the " + listed(missing);
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

bool has_all_scales(const ModelLayer& layer) {
  return layer.form == LayerForm::requantized && layer.input.scale && layer.output.scale &&
         layer.output.zero_point;
}

bool names_array(const ExportOptions& options, const Group& group, const Array& array) {
  return options.array == group.name + array.suffix ||
         (!options.layer.empty() && "." + options.array == array.suffix);
}

class Selection {
 public:
  Selection(Context& context, const Model& model, const ExportOptions& options, bool is_chained,
            Strings& notes)
      : context_(context),
        model_(model),
        options_(options),
        is_chained_(is_chained),
        notes_(notes) {}

  Group named() {
    const ModelDescription& description = model_.description();
    const auto has_the_name = [&](const auto& item) { return item.name == options_.layer; };
    const auto is_its_part = [&](const ModelLayer& layer) {
      return options_.layer == layer.name + ".weight" || options_.layer == layer.name + ".bias";
    };
    const auto& layers = description.layers;
    const bool is_tensor =
        std::none_of(layers.begin(), layers.end(), has_the_name) &&
        (layers.empty() || std::any_of(layers.begin(), layers.end(), is_its_part) ||
         std::any_of(description.tensors.begin(), description.tensors.end(), has_the_name));
    Group group = is_tensor ? named_tensor() : named_layer(model_.layer(options_.layer));
    group.name = options_.rename.empty() ? options_.layer : options_.rename;
    return group;
  }

  Groups everything() {
    if (!options_.rename.empty()) {
      fail("only one layer or tensor can be renamed: say which to export");
    }
    const ModelLayer* described = described_layer();
    Groups groups;
    for (const ModelLayer& layer : model_.description().layers) {
      const bool is_described = &layer == described;
      groups.push_back(is_described ? named_layer(layer) : one_of_many(layer));
    }
    add_other_tensors(groups, model_, options_.dequantize, notes_);
    for (const auto& [reason, layers] : left_out_) {
      notes_.push_back(
          concat("no constants or golden vectors for ", join_some(layers), ": ", reason));
    }
    return groups;
  }

 private:
  /// The layer that options such as the input scale are meant for, where none is named.
  const ModelLayer* described_layer() const {
    const Strings given = layer_options_of(options_);
    if (given.empty()) {
      return nullptr;
    }
    const ModelLayer* described = nullptr;
    Strings candidates;
    for (const ModelLayer& layer : model_.description().layers) {
      if (runs_on_codes(layer)) {
        described = &layer;
        candidates.push_back(layer.name);
      }
    }
    if (candidates.size() != 1) {
      fail("got a layer's ", listed(given), ", but ",
           candidates.empty() ? "no layer of the model runs on codes"
                              : "not which layer: name one of " + join_some(candidates));
    }
    return described;
  }

  Group named_tensor() const {
    const ModelTensor& tensor = model_.tensor(options_.layer);
    if (const Strings given = layer_options_of(options_); !given.empty()) {
      fail("got a layer's ", listed(given), ", but ", options_.layer, " is a tensor");
    }
    return tensor_group(model_, tensor, options_.dequantize);
  }

  /// Where one array is asked for, only a layer that could derive it needs to run.
  bool wants_test_bench(const Group& stored) const {
    if (options_.plain || options_.dequantize) {
      return false;
    }
    const auto is_asked_for = [&](const Array& array) {
      return names_array(options_, stored, array);
    };
    return options_.array.empty() ||
           ((!options_.layer.empty() || options_.array.starts_with(stored.name + ".")) &&
            std::none_of(stored.arrays.begin(), stored.arrays.end(), is_asked_for));
  }

  Group named_layer(const ModelLayer& recorded) {
    const ModelLayer layer = with_options(recorded, options_.run);
    Group stored = layer_group(model_, layer, options_.dequantize);
    if (!wants_test_bench(stored)) {
      return stored;
    }
    const Strings missing = missing_parameters(recorded, options_.run);
    const bool can_run = runs_on_codes(layer) && missing.empty();
    if (can_run && (options_.input || has_room_for_golden_run(model_, layer, options_.run))) {
      return group_with_test_bench(context_, model_, layer, options_, true, notes_);
    }
    const std::string reason = concat(
        has_all_scales(layer) ? "no golden vectors for " : "no constants or golden vectors for ",
        layer.name, ": ",
        can_run                ? "even the smallest input would give millions of outputs"
        : runs_on_codes(layer) ? need_for(missing) + ", which the file lacks and options can supply"
        : layer.obstacle.empty() ? "it is no Linear or Conv2d that takes codes"
                                 : layer.obstacle);
    if (options_.input) {
      fail(reason);
    }
    // The chain has the vectors of any other operator.
    if (runs_on_codes(layer) || !is_chained_) {
      notes_.push_back(reason);
    }
    return has_all_scales(layer) ? group_with_constants(context_, model_, layer, options_) : stored;
  }

  Group one_of_many(const ModelLayer& layer) {
    Group stored = layer_group(model_, layer, options_.dequantize);
    if (!runs_on_codes(layer) || !wants_test_bench(stored)) {
      return stored;
    }
    if (const Strings missing = missing_parameters(layer, options_.run); !missing.empty()) {
      left_out_[need_for(missing) + ", which options can supply for one layer at a time"].push_back(
          layer.name);
      return stored;
    }
    try {
      if (!has_room_for_golden_run(model_, layer, options_.run)) {
        return named_layer(layer);
      }
      return group_with_test_bench(context_, model_, layer, options_, !options_.array.empty(),
                                   notes_);
    } catch (const Error& error) {
      left_out_[error.what()].push_back(layer.name);
      return stored;
    }
  }

  Context& context_;
  const Model& model_;
  const ExportOptions& options_;
  bool is_chained_;
  Strings& notes_;
  /// The layers that have no test bench, by the reason.
  std::map<std::string, Strings> left_out_;
};

Group one_array(const Groups& groups, const ExportOptions& options, const Strings& notes) {
  Strings nearby;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      if (names_array(options, group, array)) {
        return {group.name, group.comments, {array}};
      }
      if (groups.size() == 1 || options.array.starts_with(group.name + ".")) {
        nearby.push_back(group.name + array.suffix);
      }
    }
  }
  fail("the export has no array \"", options.array, "\"",
       nearby.empty() ? ": a name is a tensor's, or such as LAYER.weight"
                      : ": it has " + listed(nearby),
       notes.empty() ? "" : "; " + notes.back());
}

/// Integers that look like weights, and that a dequantized export had to leave as they are.
void report_undequantized(const Groups& groups, Strings& notes) {
  Strings left;
  bool has_dequantized = false;
  for (const Group& group : groups) {
    for (const Array& array : group.arrays) {
      const io::ElementTraits& traits = io::traits_of(array.type);
      has_dequantized = has_dequantized || array.origin == Origin::dequantized;
      if (traits.dtype && array.shape.size() > 1 && array.origin == Origin::stored_without_scale &&
          !group.name.ends_with("zero_point")) {
        left.push_back(group.name + array.suffix);
      }
    }
  }
  const std::string reason = concat(
      join_some(left),
      ": no scale was found for those integers, or they are packed in a way that is not read");
  if (!left.empty() && !has_dequantized) {
    fail("cannot dequantize ", reason);
  }
  if (!left.empty()) {
    notes.push_back("did not dequantize " + reason);
  }
}

/// Layers of one model tend to give rise to the same notes.
void drop_repeats(Strings& notes) {
  std::set<std::string> seen;
  std::erase_if(notes, [&](const std::string& note) { return !seen.insert(note).second; });
}

}  // namespace

Strings layer_options_of(const ExportOptions& options) {
  const RunOptions& run = options.run;
  Strings names;
  const auto add = [&](const auto& value, const char* name) {
    if (value) {
      names.emplace_back(name);
    }
  };
  add(run.input_dtype, "input dtype");
  add(run.input_scale, "input scale");
  add(run.input_zero_point, "input zero point");
  add(run.output_scale, "output scale");
  add(run.output_zero_point, "output zero point");
  add(run.stride, "stride");
  add(run.padding, "padding");
  add(run.dilation, "dilation");
  add(run.relu, "ReLU");
  add(options.input, "golden input");
  return names;
}

bool runs_on_codes(const ModelLayer& layer) {
  return layer.form == LayerForm::requantized || layer.form == LayerForm::accumulated;
}

Groups select_groups(Context& context, const Model& model, const ExportOptions& options,
                     const Groups& chain, Strings& notes) {
  if (options.input && (options.plain || options.dequantize)) {
    fail("got a golden input, but a plain or dequantized export has no golden vectors");
  }
  Selection selection(context, model, options, !chain.empty(), notes);
  Groups groups = options.layer.empty() ? selection.everything() : Groups{selection.named()};
  groups.insert(groups.end(), chain.begin(), chain.end());
  std::erase_if(groups, [](const Group& group) { return group.arrays.empty(); });
  if (groups.empty()) {
    fail("there is nothing to export: the file records no tensors or parameters",
         options.layer.empty() ? "" : " for " + options.layer,
         notes.empty() ? "" : " that can be read; " + notes.back());
  }
  drop_repeats(notes);
  if (!options.array.empty()) {
    groups = {one_array(groups, options, notes)};
  }
  if (options.dequantize) {
    report_undequantized(groups, notes);
  }
  return groups;
}

}  // namespace zeropoint::model::exports
