#pragma once

// The printout of a quantized tensor brings its own parameters.

#include <string_view>
#include <zeropoint/dtype.hpp>

#include "invocation.hpp"

namespace zeropoint::cli {

/// The options that state one tensor's parameters. A command may lack some.
struct ParamsNames {
  std::string_view dtype;
  std::string_view scale;
  std::string_view zero_point;
  std::string_view axis = {};
};

inline constexpr ParamsNames own_params = {"--dtype", "--scale", "--zero-point", "--axis"};
inline constexpr ParamsNames input_params = {"--input-dtype", "--input-scale",
                                             "--input-zero-point"};

/// If the argument `name` is such a printout, its parameters stand in for the options not given.
void adopt_printed_params(Invocation& invocation, std::string_view name, const ParamsNames& names);

/// The same for an argument that takes codes, which also become those behind the printed values.
/// Where it states an 8-bit type, that stands in too. `usual` is the dtype where nothing says one.
void adopt_printed_codes(Invocation& invocation, std::string_view name, const ParamsNames& names,
                         DType usual = DType::uint8);

}  // namespace zeropoint::cli
