// Scales and zero points as sites. Some formats store them as tensors, which `edit` can change, and
// the others within a layer's record.

#include <algorithm>
#include <set>
#include <zeropoint/interruption.hpp>

#include "base/message.hpp"
#include "model/faults/sites.hpp"
#include "model/model_state.hpp"

namespace zeropoint::model::faults {
namespace {

std::vector<double> numbers_of(const Params& params, SiteKind kind) {
  const std::span<const double> all =
      kind == SiteKind::scales ? params.scales() : params.zero_points();
  return {all.begin(), all.end()};
}

/// The scales or the zero points that a model gives a value of its graph.
std::vector<double> numbers_of(const Model& model, const GraphValue& value, SiteKind kind) {
  if (value.tensor) {
    const std::optional<Params>& params = model.description().tensors.at(*value.tensor).params;
    return params ? numbers_of(*params, kind) : std::vector<double>();
  }
  return {(kind == SiteKind::scales ? value.scale : value.zero_point).value_or(0)};
}

/// The values whose parameters come from a stored tensor. Only a reader knows that, so this changes
/// the tensor, opens the file again and looks. Unset if more than parameters change.
std::optional<std::vector<std::size_t>> values_reached(Model& scratch, const Site& site,
                                                       const runtime::Plan& plan,
                                                       const FaultOptions& options) {
  const Index first(site.shape.size());
  scratch.flip_bit(site.name, first, 0);
  const std::string file = scratch.save();
  scratch.flip_bit(site.name, first, 0);
  const Model changed = open_again(scratch, file);
  const Graph graph = changed.graph_as_run({.order = options.order});
  const Graph& sound = plan.program->graph;
  const auto is_same = [](const GraphNode& a, const GraphNode& b) {
    return a.op == b.op && a.inputs == b.inputs && a.attributes == b.attributes;
  };
  if (graph.values.size() != sound.values.size() ||
      !std::equal(graph.nodes.begin(), graph.nodes.end(), sound.nodes.begin(), sound.nodes.end(),
                  is_same)) {
    return std::nullopt;
  }
  std::vector<std::size_t> values;
  for (std::size_t value = 0; value < graph.values.size(); ++value) {
    const std::optional<Params>& params = plan.operands[value].params;
    if (params && numbers_of(changed, graph.values[value], site.kind) !=
                      numbers_of(scratch, sound.values[value], site.kind)) {
      if (site.size() != 1 && site.size() != params->scales().size()) {
        return std::nullopt;
      }
      values.push_back(value);
    }
  }
  return values;
}

std::vector<Site> stored_sites(const Model& model, const runtime::Plan& plan,
                               const FaultOptions& options, std::vector<std::string>& notes) {
  const io::Contents& contents = state_of(model).contents;
  const std::string file = model.save();
  Model scratch = open_again(model, file);
  std::vector<Site> sites;
  std::vector<std::string> left_out;
  for (std::size_t tensor = 0; tensor < contents.placements.size(); ++tensor) {
    Interruption::poll();
    const ModelTensor& stored = contents.description.tensors[tensor];
    const io::Placement& placement = contents.placements[tensor];
    const io::ElementTraits& traits = io::traits_of(placement.type);
    if (!contents.described_storages.contains(placement.storage) || stored.params ||
        stored.packing || !placement.obstacle.empty() || element_count(stored.shape) == 0 ||
        (traits.bits < 32 && traits.kind == 'f') || traits.bits < 8) {
      continue;
    }
    Site site{stored.name,
              "",
              traits.kind == 'f' ? SiteKind::scales : SiteKind::zero_points,
              stored.shape,
              static_cast<int>(traits.bits),
              {}};
    std::optional<std::vector<std::size_t>> values;
    try {
      site.numbers = model.stored(stored.name);
      values = values_reached(scratch, site, plan, options);
    } catch (const Error&) {
      values.reset();
    }
    const std::vector<GraphValue>& all = plan.program->graph.values;
    for (std::size_t value = 0; value < all.size(); ++value) {
      if (all[value].tensor == tensor && plan.operands[value].constant != nullptr) {
        site.operands.push_back(value);
      }
    }
    if (values && !values->empty()) {
      site.values = std::move(*values);
      site.layer = layer_of(plan, site.values[0]);
      sites.push_back(std::move(site));
    } else if (!values && (stored.name.find("scale") != std::string::npos ||
                           stored.name.find("zero") != std::string::npos)) {
      left_out.push_back(stored.name);
    }
  }
  if (!left_out.empty()) {
    notes.push_back(concat("No faults were tried in ", join_some(left_out),
                           ", since a change there changes the graph itself."));
  }
  return sites;
}

/// A value, and those after it that keep its parameters, as a pool or a reshape does.
std::vector<std::size_t> with_heirs(const runtime::Plan& plan, std::size_t first) {
  std::vector<std::size_t> values = {first};
  for (const runtime::Task& task : plan.tasks) {
    const auto& inputs = plan.program->wiring.edges[task.node].inputs;
    const auto has_params = [&](const auto& input) {
      return input && plan.operands[*input].params;
    };
    if (!inputs.empty() && std::count_if(inputs.begin(), inputs.end(), has_params) == 1 &&
        std::find(values.begin(), values.end(), inputs[0]) != values.end() &&
        plan.operands[task.value].params == plan.operands[first].params) {
      values.push_back(task.value);
    }
  }
  return values;
}

Site recorded_site(const runtime::Plan& plan, std::size_t value, SiteKind kind) {
  const ops::Operand& operand = plan.operands[value];
  const bool is_weight = plan.program->graph.values[value].is_constant();
  const bool is_scale = kind == SiteKind::scales;
  const std::vector<double> numbers = numbers_of(operand.params.value_or(Params()), kind);
  const std::string layer = layer_of(plan, value);
  const ValueType type = is_scale ? ValueType::float32 : operand.type;
  const std::string owner = is_weight ? layer + ".weight"
                            : plan.program->wiring.producers[value]
                                ? plan.program->key_of(value) + ".output"
                                : layer + ".input";
  Site site{owner + (is_scale ? "_scale" : "_zero_point"),
            layer,
            kind,
            {numbers.size()},
            static_cast<int>(8 * size_of(type)),
            is_weight ? std::vector{value} : with_heirs(plan, value),
            zeros_of(type, {numbers.size()})};
  for (std::size_t group = 0; group < numbers.size(); ++group) {
    buffer_of(site.numbers).set(group, numbers[group]);
  }
  return site;
}

}  // namespace

std::vector<Site> parameter_sites(const Model& model, const runtime::Plan& plan,
                                  const FaultOptions& options, std::vector<std::string>& notes) {
  std::vector<Site> sites = stored_sites(model, plan, options, notes);
  std::vector<std::size_t> in_order = plan.program->wiring.inputs;
  for (const runtime::Task& task : plan.tasks) {
    for (const auto& input : plan.program->wiring.edges[task.node].inputs) {
      if (input && plan.program->graph.values[*input].is_constant()) {
        in_order.push_back(*input);
      }
    }
    in_order.push_back(task.value);
  }
  for (const SiteKind kind : {SiteKind::scales, SiteKind::zero_points}) {
    std::set<std::size_t> covered;
    for (const Site& site : sites) {
      if (site.kind == kind) {
        covered.insert(site.values.begin(), site.values.end());
      }
    }
    for (const std::size_t value : in_order) {
      const ops::Operand& operand = plan.operands[value];
      // An integer bias takes its scale from its layer.
      if (operand.params && size_of(operand.type) <= 2 && !covered.contains(value)) {
        const Site& site = sites.emplace_back(recorded_site(plan, value, kind));
        covered.insert(site.values.begin(), site.values.end());
      }
    }
  }
  return sites;
}

}  // namespace zeropoint::model::faults
