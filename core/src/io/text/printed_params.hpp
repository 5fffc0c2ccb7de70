#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/params.hpp>

namespace zeropoint::io::text {

/// The keyword arguments in the printout of a quantized PyTorch tensor.
struct PrintedParams {
  std::vector<double>& named(std::string_view keyword) {
    if (keyword == "axis") {
      return axis;
    }
    return keyword == "scale" ? scale : zero_point;
  }

  /// Where they start, for messages. Empty if there are none.
  std::string_view place = {};
  std::string_view dtype = {};
  std::vector<double> scale = {};
  std::vector<double> zero_point = {};
  std::vector<double> axis = {};
  /// The zero points were printed as floats.
  bool float_zero_point = false;
};

/// Checks them against the tensor's shape, and adds to `notes` how far they can be trusted.
Params params_of(const PrintedParams& printed, const Shape& shape, std::vector<std::string>& notes);

}  // namespace zeropoint::io::text
