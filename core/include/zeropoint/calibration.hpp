#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <zeropoint/context.hpp>
#include <zeropoint/params.hpp>
#include <zeropoint/rule.hpp>
#include <zeropoint/tensor.hpp>

namespace zeropoint {

/// How the real range is chosen from the data.
enum class Method : std::uint8_t {
  min_max,         ///< the extremes of all batches
  moving_average,  ///< a moving average of each batch's extremes
  percentile,      ///< leaves the rarest values of both tails out
  histogram,       ///< searches for the range with the least squared error
};

/// Reads "min-max", "moving-average", "percentile" or "histogram"; underscores do as well.
Method parse_method(std::string_view name);
/// The name that parse_method reads.
std::string_view name_of(Method method);

/// The fields that ParamsOptions also has mean the same here.
struct CalibrationOptions {
  DType dtype = DType::uint8;
  std::optional<int> axis = {};
  std::size_t block_size = 0;
  /// Centres the real range on zero.
  bool symmetric = false;
  bool reduce_range = false;
  std::optional<std::int64_t> quant_min = {};
  std::optional<std::int64_t> quant_max = {};
  bool float_zero_point = false;
  Method method = Method::min_max;
  /// The weight of each new batch in a moving average.
  double averaging_constant = 0.01;
  /// The upper cut of Method::percentile, above 50 and up to 100. The lower cut mirrors it.
  double percentile = 99.99;
  /// The smallest scale. By default it is the rule's.
  std::optional<double> eps = {};
  Rule rule = default_rule();
};

/// Chooses scales and zero points from batches of data, in memory that does not grow with them.
class Observer {
 public:
  /// Throws for options that contradict each other or the rule.
  explicit Observer(const CalibrationOptions& options = {});
  Observer(Observer&&) noexcept;
  Observer& operator=(Observer&&) noexcept;
  ~Observer();

  /// Takes one batch. A batch with NaN or an infinity is refused and changes nothing.
  void observe(Context& context, std::span<const float> values, const Shape& shape);
  void observe(Context& context, const Tensor<float>& batch);

  /// The parameters for all that was observed: s = 1 and z = 0 where that is nothing.
  Params params() const;

  /// Opaque outside the library.
  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// Calibrates on one tensor.
Params calibrate(Context& context, const Tensor<float>& tensor,
                 const CalibrationOptions& options = {});

}  // namespace zeropoint
