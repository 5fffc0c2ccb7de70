#include "options/printout.hpp"

#include "io/values.hpp"

namespace zeropoint::cli {
void adopt_printed_params(Invocation& invocation, std::string_view name, const ParamsNames& names) {
  Arguments& arguments = invocation.arguments();
  const std::optional<Params> params = arguments.parsed(name).params;
  if (!params) {
    return;
  }
  std::string adopted;
  const auto offer = [&](std::string_view option, const std::string& word) {
    if (!option.empty() && !arguments.has(option)) {
      arguments.supply(option, word);
      adopted += " " + std::string(option) + (word.empty() ? "" : " " + word);
    }
  };
  offer(names.dtype, std::string(name_of(params->dtype())));
  offer(names.scale, as_word(params->scales()));
  offer(names.zero_point, as_word(params->zero_points()));
  if (const std::optional<int> axis = params->axis()) {
    offer(names.axis, std::to_string(*axis));
  }
  if (params->has_float_zero_point()) {
    offer("--float-zero-point", "");
  }
  if (!adopted.empty()) {
    invocation.note(std::string(name) + ": Took from the printout:" + adopted + ".");
  }
}

void adopt_printed_codes(Invocation& invocation, std::string_view name, const ParamsNames& names,
                         DType usual) {
  Arguments& arguments = invocation.arguments();
  ParsedTensor& parsed = arguments.parsed(name, {.dtype = arguments.dtype(names.dtype, usual)});
  adopt_printed_params(invocation, name, names);
  // A wider type often holds 8-bit codes, so it says nothing about them.
  const std::optional<DType> stated = parsed.dtype;
  if (stated && stated != usual && bits_of(*stated) == 8 && !arguments.has(names.dtype)) {
    arguments.supply(names.dtype, std::string(name_of(*stated)));
    invocation.note(std::string(name) + ": Took its own type for " + std::string(names.dtype) +
                    ": " + std::string(name_of(*stated)) + ".");
  }
  recover_codes(invocation.context(), parsed);
}

}  // namespace zeropoint::cli
