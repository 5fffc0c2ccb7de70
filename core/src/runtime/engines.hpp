#pragma once

// An *engine* is one runtime's arithmetic for whole graphs, as data: a set of rules for each type
// of codes. Nothing else in the runtime or the operators knows an engine by name.

#include <span>
#include <string>
#include <string_view>
#include <zeropoint/session.hpp>

#include "base/buffer.hpp"
#include "ops/operator_rules.hpp"

namespace zeropoint::runtime {

struct TypeRules {
  ops::OperatorRules rules = {};
  /// The operators for which these rules are only close to the engine, with spaces between.
  std::string unmodelled = {};
  /// Why no layer under these rules is known to be the engine's, if that is so.
  std::string_view doubt = {};
  /// A note for any run that uses them.
  std::string_view remark = {};
};

struct Engine {
  /// Floats and plain integers go with int8.
  const TypeRules& on(ValueType type) const {
    return type == ValueType::uint8 ? uint8 : type == ValueType::int16 ? int16 : int8;
  }

  std::string_view name;
  std::string_view title;
  /// The engine that it differs from in Linear and Conv2d alone, or that it is another name for.
  std::string_view variation_of = {};
  /// The one that most people who have this one's files run, if that is another.
  std::string_view usual = {};
  TypeRules uint8 = {};
  TypeRules int8 = {};
  TypeRules int16 = {};
  /// Why people have it, for the engine that is another's `usual`.
  std::string_view why_usual = {};
  /// What its framework's tensors are like, for an operator that is run alone.
  struct Habits {
    std::string_view dtype = "int8";
    std::string_view layout = "nhwc";
    /// Unset means the input's.
    std::string_view weight_dtype = {};
    bool has_real_bias = false;
  } habits = {};
};

std::span<const Engine> all_engines();

/// The one that the options name, or else that of the graph's framework: for TFLite that is Micro,
/// if it can run the graph. Throws if it cannot saturate pairs as they ask.
const Engine& engine_for(const Graph& graph, const SessionOptions& options);

/// The error for another name lists the valid ones.
const Engine& engine_named(std::string_view name);

}  // namespace zeropoint::runtime
