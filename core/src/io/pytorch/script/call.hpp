#pragma once

#include <string>
#include <string_view>

#include "io/pytorch/script/tracer.hpp"

namespace zeropoint::io::pytorch::script {

/// One call of an operator, on its way to being a node. The printer leaves out trailing arguments
/// that have their default. Whatever is not known throws.
struct Call {
  /// An argument, by its position or its name. Unset if it is left out or None.
  std::optional<Value> find(std::size_t position, std::string_view name = {}) const;
  double number(std::size_t position, std::string_view name = {},
                std::optional<double> fallback = {}) const;
  /// A list, or one number.
  std::vector<std::int64_t> integers(std::size_t position, std::string_view name,
                                     std::vector<std::int64_t> fallback = {}) const;

  /// Makes an argument the next operand, which may be left out.
  void take(std::size_t position, std::string_view name = {});
  void set(const char* name, Attribute value) { node.attributes[name] = std::move(value); }
  void flag(const char* name, bool is_set) {
    if (is_set) {
      set(name, true);
    }
  }
  /// For an image with this many axes besides its batch and its channels.
  void set_spatial_axes(std::size_t count);

  /// The first operand.
  GraphValue input() const { return tracer.built.values[node.inputs.at(0).value_or(0)]; }
  /// Gives the output the scale at a position, and the zero point after it.
  void give_params(std::size_t position);

  /// With no namespace, and no underscore for "in place".
  std::string_view op;
  /// Whether it is of ops.quantized.
  bool is_quantized;
  const Arguments& arguments;
  Tracer& tracer;
  GraphBuilder::Node node;
  GraphValue output;
  /// Set by an import that adds the nodes itself.
  std::optional<Edge> result = {};
};

std::vector<std::int64_t> as_integers(const std::vector<double>& numbers);

// The imports that have a file of their own.

/// Any operator on packed parameters.
void import_packed(Call& call);
void import_float_convolution(Call& call);
/// add, sub, mul, div and their relatives, on codes, floats or sizes.
void import_arithmetic(Call& call);
/// Any operator of ops.quantized_decomposed.
void import_decomposed(Call& call);

}  // namespace zeropoint::io::pytorch::script
