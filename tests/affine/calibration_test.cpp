#include <cmath>

#include "support/helpers.hpp"

namespace zeropoint::test {
namespace {

Floats gaussian(std::size_t count, std::uint32_t seed) {
  Random random(seed);
  Floats values(count);
  std::generate(values.begin(), values.end(), [&] { return random.gaussian(); });
  return values;
}

TEST_CASE("min/max handles the edge cases as PyTorch does") {
  Context context;
  const auto chosen = [&](Floats values, const CalibrationOptions& options = {}) {
    const Params params = calibrate(context, row(std::move(values)), options);
    return std::vector<double>{params.scale(), params.zero_point()};
  };
  CHECK_EQ(chosen({}), std::vector<double>{1, 0});
  CHECK_EQ(chosen({0, 0}), std::vector<double>{1.1920929e-07F, 0});
  CHECK_EQ(chosen({3}), std::vector<double>{0.011764706F, 0});
  CHECK_EQ(chosen({-3}), std::vector<double>{0.011764706F, 255});
  CHECK_EQ(chosen({-1, 1}), std::vector<double>{0.007843138F, 127});
  CHECK_EQ(chosen({-1, 1}, {.reduce_range = true}), std::vector<double>{0.015748031F, 64});
  CHECK_EQ(chosen({3}, {.dtype = DType::int8, .symmetric = true}),
           std::vector<double>{0.023529412F, 0});
  CHECK_EQ(chosen({0}, {.rule = like("onnxruntime")}), std::vector<double>{1, 0});
}

TEST_CASE("the steps of calibration end in its parameters") {
  Context context;
  Observer observer;
  observer.observe(context, row({0.5F, 2}));
  observer.observe(context, row({-0.55F, 1}));
  const Steps steps = explain_calibration(observer);
  CHECK_EQ(ids_of(steps),
           std::vector<std::string>{"min", "max", "low", "high", "scale", "zero_point"});
  CHECK_EQ(step_of(steps, "scale").worked, "(2 − (-0.55)) / (255 − 0)");
  CHECK_EQ(step_of(steps, "scale").result.value, 2.55F / 255);
  CHECK_EQ(step_of(steps, "zero_point").result.value, 55);

  for (const char* method : {"min-max", "moving_average", "percentile", "histogram"}) {
    Observer per_row({.axis = 0, .method = parse_method(method)});
    per_row.observe(context, gaussian(600, 1), {2, 300});
    per_row.observe(context, gaussian(600, 2), {2, 300});
    const Steps second_row = explain_calibration(per_row, 1);
    CHECK_EQ(step_of(second_row, "scale").result.value, per_row.params().scales()[1]);
    CHECK_EQ(step_of(second_row, "zero_point").result.value, per_row.params().zero_points()[1]);
  }
}

TEST_CASE("a percentile of few values is NumPy's") {
  Context context;
  Observer observer({.method = Method::percentile, .percentile = 90});
  observer.observe(context, row({1000, -10, 0, 10, 20, 30}));
  const Steps steps = explain_calibration(observer);
  CHECK_EQ(step_of(steps, "percentile_min").result.value, -5);
  CHECK_EQ(step_of(steps, "percentile_max").result.value, 515);
}

TEST_CASE("a percentile of many values is right to 0.2%, whatever the outliers") {
  Context context;
  Observer observer({.method = Method::percentile, .percentile = 99});
  Floats all = {65504};
  observer.observe(context, row(all));
  for (std::uint32_t batch = 1; batch <= 5; ++batch) {
    const Floats values = gaussian(9000, batch);
    observer.observe(context, row(values));
    all.insert(all.end(), values.begin(), values.end());
  }
  std::sort(all.begin(), all.end());
  const Steps steps = explain_calibration(observer);
  CHECK_LT(std::fabs(step_of(steps, "percentile_min").result.value / all[450] - 1), 0.002);
  CHECK_LT(std::fabs(step_of(steps, "percentile_max").result.value / all[44550] - 1), 0.002);
}

TEST_CASE("the histogram search finds the known best range for a Gaussian") {
  // For 16 uniform levels, Max (1960) gives a step of 0.3352 σ and an error of 0.01154 σ².
  Context context;
  const Tensor<float> data = row(gaussian(60000, 3));
  const Params params =
      calibrate(context, data, {.dtype = DType::int4, .method = Method::histogram});
  CHECK_LT(std::fabs(params.scale() - 0.3352), 0.015);
  const double rms = measure_error(data.values, fake_quantize(context, data, params).values).rms;
  CHECK_LT(rms * rms, 0.01154 * 1.06);
}

TEST_CASE("histogram methods take constant and extreme data") {
  Context context;
  for (const Method method : {Method::percentile, Method::histogram}) {
    for (const float value : {0.0F, 1e-44F, -3.0F, 1e38F}) {
      const Tensor<float> data = row(Floats(9000, value));
      const Params params = calibrate(context, data, {.method = method});
      const float restored = fake_quantize(context, data, params).values[0];
      CHECK_LE(std::fabs(restored - value), params.scale() / 2);
    }
  }
}

}  // namespace
}  // namespace zeropoint::test
