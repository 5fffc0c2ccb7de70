#include "model/faults/sites.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/message.hpp"
#include "base/word_list.hpp"
#include "io/strings.hpp"
#include "model/model_state.hpp"

namespace zeropoint::model::faults {
namespace {

constexpr std::array<std::string_view, 5> kKindNames = {"weights", "biases", "scales",
                                                        "zero_points", "activations"};

/// What a constant is to the node that takes it, if it is either.
std::optional<SiteKind> role_of(const GraphNode& node, std::size_t operand,
                                const ops::Operand& constant) {
  if (is_listed(node.op, "linear matmul conv2d conv_transpose2d batch_norm layer_norm") &&
      operand <= 2) {
    return operand == 2 ? SiteKind::biases : SiteKind::weights;
  }
  if (constant.params || (is_listed(node.op, "dequantize gather") && operand == 0)) {
    return constant.type == ValueType::int32 || constant.type == ValueType::int64
               ? (constant.params ? std::optional(SiteKind::biases) : std::nullopt)
               : SiteKind::weights;
  }
  return node.op == "add" && is_float(constant.type) && constant.size() > 1
             ? std::optional(SiteKind::biases)
             : std::nullopt;
}

std::vector<Site> constant_sites(const Model& model, const runtime::Plan& plan) {
  const runtime::Program& program = *plan.program;
  std::vector<Site> sites;
  // A file may keep equal tensors in the same bytes, and a fault there is in all of them.
  std::map<std::tuple<std::size_t, std::uint64_t, Shape>, std::size_t> by_place;
  for (const std::size_t position : program.order) {
    const GraphNode& node = program.graph.nodes[position];
    const auto& inputs = program.wiring.edges[position].inputs;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
      const std::size_t value = inputs[operand].value_or(0);
      const std::optional<std::size_t> tensor = program.graph.values[value].tensor;
      const auto kind =
          inputs[operand] && tensor ? role_of(node, operand, plan.operands[value]) : std::nullopt;
      if (!kind || !tensor) {
        continue;
      }
      const ModelTensor& stored = model.description().tensors[*tensor];
      const io::Placement& placement = state_of(model).contents.placements[*tensor];
      const io::ElementTraits& traits = io::traits_of(placement.type);
      // A run has narrow floats as float32, whose bits are others.
      if ((traits.kind == 'f' && traits.bits != 32) || stored.packing) {
        continue;
      }
      const auto [entry, is_new] =
          by_place.try_emplace({placement.storage, placement.offset, stored.shape}, sites.size());
      if (is_new) {
        sites.push_back(
            {stored.name, node.name, *kind, stored.shape, static_cast<int>(traits.bits), {}});
      }
      std::vector<std::size_t>& values = sites[entry->second].values;
      if (std::find(values.begin(), values.end(), value) == values.end()) {
        values.push_back(value);
      }
    }
  }
  return sites;
}

void narrow_weights(Site& site, const ops::Operand& weights, int bits) {
  if (bits < 2 || bits > 8) {
    fail("weights of ", bits, " bits are not valid: their width must be from 2 to 8");
  }
  const bool is_signed = weights.type == ValueType::int8;
  if (site.bits <= bits || (!is_signed && weights.type != ValueType::uint8)) {
    return;
  }
  const int least = is_signed ? -(1 << (bits - 1)) : 0;
  for (std::size_t flat = 0; flat < site.size(); ++flat) {
    if (const double code = (*weights.constant)[flat];
        code < least || code >= least + (1 << bits)) {
      fail("\"", site.name, "\" has the code ", code, ", which does not fit in ", bits, " bits");
    }
  }
  site.bits = bits;
}

std::vector<Site> activation_sites(const runtime::Plan& plan, std::size_t samples) {
  std::vector<Site> sites;
  for (const runtime::Task& task : plan.tasks) {
    const ops::Operand& operand = plan.operands[task.value];
    if (operand.constant == nullptr && (operand.params || is_float(operand.type))) {
      Shape shape = operand.shape;
      if (!shape.empty() && shape[0] == samples) {
        shape[0] = 1;
      }
      sites.push_back({plan.program->key_of(task.value) + ".output",
                       layer_of(plan, task.value),
                       SiteKind::activations,
                       shape,
                       static_cast<int>(8 * size_of(operand.type)),
                       {task.value}});
    }
  }
  return sites;
}

/// It also takes "bias", "zero-points" and the like.
bool names_kind(std::string word, SiteKind kind) {
  std::replace_if(word.begin(), word.end(), [](char c) { return c == '-' || c == ' '; }, '_');
  const std::string_view name = name_of(kind);
  return word == "all" || word == name || word + "s" == name || word + "es" == name;
}

bool names_site(const std::string& word, const Site& site) {
  const bool is_weight = site.kind == SiteKind::weights;
  if (names_kind(word, site.kind) || word == site.name || (is_weight && word == site.layer)) {
    return true;
  }
  return site.kind <= SiteKind::biases && word == site.layer + (is_weight ? ".weight" : ".bias");
}

std::vector<std::string> words_of(const Model& model, const std::string& target) {
  const auto& tensors = model.description().tensors;
  if (std::any_of(tensors.begin(), tensors.end(),
                  [&](const auto& t) { return t.name == target; })) {
    return {target};
  }
  std::vector<std::string> words;
  for (std::size_t start = 0; start <= target.size();) {
    const std::size_t end = std::min(target.find(',', start), target.size());
    words.emplace_back(io::trim(std::string_view(target).substr(start, end - start)));
    start = end + 1;
  }
  return words;
}

void change_constant(runtime::Damage& damage, const Site& site, const runtime::Plan& plan,
                     std::size_t flat, runtime::BitFault fault, bool& is_changed) {
  for (const std::size_t value : site.values) {
    const Buffer elements = buffer_of(
        damage.constants.try_emplace(value, *plan.operands[value].constant).first->second);
    is_changed = fault.apply(elements, flat);
    // A narrow code has a byte to itself, which its sign fills.
    if (site.bits < 8 && elements.type == ValueType::int8) {
      const int unused = 8 - site.bits;
      std::int8_t& code = elements.as<std::int8_t>()[flat];
      code = static_cast<std::int8_t>(static_cast<std::int8_t>(code << unused) >> unused);
    }
  }
}

void change_params(runtime::Damage& damage, const Site& site, const runtime::Plan& plan,
                   const AnyTensor& numbers) {
  for (const std::size_t value : site.values) {
    const Params& before =
        damage.params.try_emplace(value, plan.operands[value].params.value_or(Params()))
            .first->second;
    ParamsOptions options = before.options();
    const bool is_scale = site.kind == SiteKind::scales;
    std::vector<double> changed(before.scales().size());
    for (std::size_t group = 0; group < changed.size(); ++group) {
      changed[group] = numbers[numbers.size() == 1 ? 0 : group];
    }
    (is_scale ? options.scale : options.zero_point) = changed;
    damage.params[value] = Params(std::move(options));
  }
}

}  // namespace

std::string_view name_of(SiteKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::string layer_of(const runtime::Plan& plan, std::size_t value) {
  const runtime::Program& program = *plan.program;
  for (const std::size_t node : program.order) {
    const auto& [inputs, outputs] = program.wiring.edges[node];
    if (std::count(inputs.begin(), inputs.end(), value) +
            std::count(outputs.begin(), outputs.end(), value) >
        0) {
      return program.graph.nodes[node].name;
    }
  }
  return {};
}

std::vector<Site> find_sites(const Model& model, const runtime::Plan& plan, std::size_t samples,
                             const FaultOptions& options, std::vector<std::string>& notes) {
  const std::vector<std::string> words = words_of(model, options.target);
  std::vector<Site> all = constant_sites(model, plan);
  const auto append = [&](const std::vector<Site>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  append(activation_sites(plan, samples));
  const auto is_found = [&](const std::string& word) {
    return std::any_of(all.begin(), all.end(),
                       [&](const Site& site) { return names_site(word, site); });
  };
  // Finding the parameters opens the file again for each, so it waits until they are wanted.
  if (!std::all_of(words.begin(), words.end(), is_found) ||
      std::count(words.begin(), words.end(), "all") > 0) {
    append(parameter_sites(model, plan, options, notes));
  }
  std::erase_if(all, [](const Site& site) { return site.size() == 0; });
  for (const std::string& word : words) {
    if (!is_found(word)) {
      fail("the target \"", word, "\" names nothing that this model runs on: it may be all, ",
           join(kKindNames, [](std::string_view name) { return name; }),
           ", a layer with weights, or a tensor", all.empty() ? "" : " such as " + all[0].name);
    }
  }
  std::erase_if(all, [&](const Site& site) {
    return std::none_of(words.begin(), words.end(),
                        [&](const std::string& word) { return names_site(word, site); });
  });
  for (Site& site : all) {
    if (site.kind == SiteKind::weights && options.weight_bits) {
      narrow_weights(site, plan.operands[site.values[0]], *options.weight_bits);
    }
  }
  return all;
}

runtime::Damage damage_of(std::span<const Fault> faults, std::span<const Site> sites,
                          const runtime::Plan& plan, std::optional<int> stuck_at,
                          std::vector<Fault>& flipped) {
  runtime::Damage damage;
  std::map<std::size_t, AnyTensor> parameters;
  for (const Fault& each : faults) {
    const Site& site = sites[each.site];
    const runtime::BitFault fault{each.bit, stuck_at};
    bool is_changed = true;
    if (site.kind == SiteKind::activations) {
      damage.activations.insert({site.values[0], {each.flat, site.size(), fault}});
    } else if (site.kind <= SiteKind::biases) {
      change_constant(damage, site, plan, each.flat, fault, is_changed);
    } else {
      is_changed = fault.apply(
          buffer_of(parameters.try_emplace(each.site, site.numbers).first->second), each.flat);
    }
    if (is_changed) {
      flipped.push_back(each);
    }
  }
  for (const auto& [site, numbers] : parameters) {
    change_params(damage, sites[site], plan, numbers);
    // Some operators take a zero point as an operand.
    for (const std::size_t value : sites[site].operands) {
      damage.constants[value] = numbers;
    }
  }
  return damage;
}

}  // namespace zeropoint::model::faults
