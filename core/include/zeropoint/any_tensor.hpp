#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include <zeropoint/params.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// A tensor of any dtype that a model takes or gives, in row-major order.
struct AnyTensor {
  /// Doubles are numbers of no stated type, such as those of pasted text.
  using Elements = std::variant<std::vector<double>, std::vector<float>, std::vector<std::uint8_t>,
                                std::vector<std::int8_t>, std::vector<std::int16_t>,
                                std::vector<std::int32_t>, std::vector<std::int64_t>>;

  Shape shape = {};
  Elements elements = {};
  /// Set for codes.
  std::optional<Params> params = {};
  std::string name = {};

  /// "float32", "int8" and so on.
  std::string_view dtype() const;
  std::size_t size() const;
  /// Reads one element. Like std::vector, it does not check the position.
  double operator[](std::size_t flat) const;
};

}  // namespace zeropoint
