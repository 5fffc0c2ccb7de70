#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/pytorch/module_layers.hpp"
#include "io/pytorch/script/syntax.hpp"

namespace zeropoint::io::pytorch::script {

struct CallSite {
  /// The module whose method makes the call, directly or through functions.
  std::optional<std::size_t> module = {};
  /// Set within a loop, whose body is walked several times.
  const Expression* repeated_call = nullptr;
  /// Within a loop, or a branch whose condition is unknown.
  bool is_conditional = false;
};

/// A call of an operator of ops.quantized on packed parameters.
struct PackedCall {
  std::string_view op;
  ActivationRecord input = {};
  ActivationRecord output = {};
  std::optional<bool> reduce_range = {};
};

/// Lists layers in the order of their first calls. A layer that is called again keeps only what
/// all of its calls agree on.
class LayerLog {
 public:
  /// It moves layers from `unreached` to the description as they are called.
  LayerLog(const Modules& modules, ModuleLayers& unreached, ModelDescription& description)
      : modules_(modules), unreached_(unreached), description_(description) {}

  void add_packed_call(std::size_t module, const PackedCall& call);
  void add_float_call(std::string_view op, std::size_t weight, std::optional<std::size_t> bias,
                      const std::optional<ConvSettings>& settings);
  /// An operator that is only listed. It is given its name here.
  void add_operator(ModelLayer layer, const CallSite& site);

  /// Tracing inlines a QFunctional's operator into its parent, and leaves a call of its empty
  /// observer just after it. That gives the operator its name back.
  void note_method_call(std::size_t callee, std::optional<std::size_t> caller);

  /// The position of the layer that was met since the last time that this was asked, if any was.
  std::optional<std::size_t> take_latest() { return std::exchange(latest_, std::nullopt); }

 private:
  std::size_t append(ModelLayer layer);
  std::optional<ModelLayer> take_unreached(std::size_t module);
  std::string free_name(const std::string& wanted);

  const Modules& modules_;
  ModuleLayers& unreached_;
  ModelDescription& description_;
  /// Positions among the layers.
  std::map<std::size_t, std::size_t> by_module_;
  std::map<std::size_t, std::size_t> by_float_weight_;
  std::map<std::pair<const Expression*, std::optional<std::size_t>>, std::size_t> by_site_;
  std::map<std::string, std::size_t> uses_of_name_;
  /// Whether the last layer is an operator that was named after its caller for want of better.
  std::optional<CallSite> unnamed_;
  std::optional<std::size_t> latest_;
};

}  // namespace zeropoint::io::pytorch::script
