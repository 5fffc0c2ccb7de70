// Each port's formula in C99. A line that starts with [a|b] is there only with one of those
// switches, and one with [!a] only without it. A line of @name stands for that piece.

#include "model/export/c_functions.hpp"

#include <algorithm>
#include <iterator>

#include "base/message.hpp"

namespace zeropoint::model::exports {
namespace {

struct CText {
  std::string_view name;
  std::string_view text;
};

// Each calls only those before it.
constexpr CText kHelpers[] = {
    {"zp_clamp", R"(
static int64_t zp_clamp(int64_t x, int64_t low, int64_t high) {
  return x < low ? low : x > high ? high : x;
}
)"},
    {"zp_shift_up", R"(
/* x / 2^bits, with ties going up. */
static int64_t zp_shift_up(int64_t x, int32_t bits) {
  return bits > 62 ? 0 : (x + (((int64_t)1 << bits) >> 1)) >> bits;
}
)"},
    {"zp_shift_away", R"(
/* x / 2^bits, with ties going away from zero. */
static int64_t zp_shift_away(int64_t x, int32_t bits) {
  return x < 0 ? -zp_shift_up(-x, bits) : zp_shift_up(x, bits);
}
)"},
    {"zp_high", R"(
/* The first rounding of x * multiplier * 2^(shift - 31), which takes in a positive shift. */
static int64_t zp_high(int64_t x, int32_t multiplier, int32_t shift) {
  const int64_t widened = x * ((int64_t)1 << zp_clamp(shift, 0, 31));
  return zp_shift_up(zp_clamp(widened, INT32_MIN, INT32_MAX) * multiplier, 31);
}
)"},
    {"zp_fixed", R"(
/* Both roundings: TFLite's MultiplyByQuantizedMultiplier. */
static int64_t zp_fixed(int64_t x, int32_t multiplier, int32_t shift) {
  return zp_shift_away(zp_high(x, multiplier, shift), shift < 0 ? -shift : 0);
}
)"},
    {"zp_inverse", R"(
/* 1 / (1 + x), both with 31 fraction bits, by three of Newton's iterations. */
static int64_t zp_inverse(int64_t x) {
  const int64_t half = (x + ((int64_t)1 << 31)) / 2;
  int64_t guess = 1515870810 + zp_shift_up(half * -1010580540, 31);
  for (int iteration = 0; iteration < 3; ++iteration) {
    const int64_t error = ((int64_t)1 << 29) - zp_shift_up(half * guess, 31);
    guess += zp_clamp(4 * zp_shift_up(guess * error, 31), INT32_MIN, INT32_MAX);
  }
  return zp_clamp(2 * guess, INT32_MIN, INT32_MAX);
}
)"},
    {"zp_code_of_sum", R"(
/* How many of 255 rising thresholds a sum has reached. */
static int32_t zp_code_of_sum(int32_t sum, const int32_t *thresholds) {
  int32_t reached = 0;
  for (int32_t step = 128; step > 0; step /= 2) {
    if (sum >= thresholds[reached + step - 1]) reached += step;
  }
  return reached;
}
)"},
    {"zp_whole", R"(
/* A rounded number as an integer. It is bounded first, and a NaN counts as 0. */
static int64_t zp_whole(double x) {
  return x > 1e9 ? 1000000000 : x < -1e9 ? -1000000000 : isnan(x) ? 0 : (int64_t)x;
}
)"},
    {"zp_even", R"(
/* Rounds with ties going to even. */
static int64_t zp_even(float x) { return zp_whole((double)nearbyintf(x)); }
)"},
};

constexpr CText kBodies[] = {
    {"each_pixel", R"(
for (int32_t n = 0; n < op->batch; ++n)
for (int32_t y = 0; y < op->out_height; ++y)
for (int32_t x = 0; x < op->out_width; ++x)
for (int32_t c = 0; c < op->out_channels; ++c) {
  const $in *image = in + n * op->in_channels * op->in_height * op->in_width;
  const int32_t at = n * op->out_channels * op->out_height * op->out_width +
                     c * op->out_channel_step + (y * op->out_width + x) * op->out_pixel_step;
)"},
    {"start_sum", R"(
[!real]$sum sum = op->bias[c];
[real]$sum sum = 0;
[saturates]int32_t pair = 0, terms = 0;
)"},
    {"add_product", R"(
[asymmetric]sum += ($sum)(code - op->input_zero_point) * (weight - op->weight_zero_point[c]);
[!asymmetric][!real]sum += ($sum)(code - op->input_zero_point) * weight;
[real]sum += code * weight;
[saturates]/* Without VNNI, x86 adds two products in 16 bits. */
[saturates]pair += code * weight;
[saturates]if (++terms % 2 == 0) {
[saturates]  sum += (int32_t)zp_clamp(pair, INT16_MIN, INT16_MAX) - pair;
[saturates]  pair = 0;
[saturates]}
)"},
    {"finish_sum", R"(
[fixed_twice]const int64_t steps = zp_fixed(sum, op->multiplier[c], op->shift[c]);
[fixed_twice_up]const int64_t high = zp_high(sum, op->multiplier[c], op->shift[c]);
[fixed_twice_up]const int64_t steps = zp_shift_up(high, op->shift[c] < 0 ? -op->shift[c] : 0);
[fixed_once]const int64_t steps = zp_shift_up((int64_t)sum * op->multiplier[c], 31 - op->shift[c]);
[fixed_wide]const int64_t shortened = zp_clamp(zp_shift_up(op->multiplier[c], 16), 0, INT16_MAX);
[fixed_wide]const int64_t steps = zp_shift_up(sum * shortened, 15 - op->shift[c]);
[float32]const int64_t steps = zp_even(((float)sum + op->float_bias[c]) * op->multiplier[c]);
[fused_bias]const float biased = fmaf(op->float_bias[c], op->factor, (float)sum);
[fused_bias]const int64_t steps = zp_even(biased * op->multiplier[c]);
[through_real]const float real = (float)sum * op->input_factor * op->multiplier[c] + op->float_bias[c];
[through_real]const int64_t steps =
[through_real]    zp_even(real * op->factor + (float)op->output_zero_point) - op->output_zero_point;
[float64]const int64_t steps = zp_whole(round((double)sum * op->multiplier[c]));
[!real]@store
[real]out[at] = fminf(fmaxf((float)(sum + op->bias[c]), op->output_min), op->output_max);
)"},
    {"store", R"(
out[at] = ($out)zp_clamp(steps + op->output_zero_point, op->output_min, op->output_max);
)"},
    {"linear", R"(
for (int32_t at = 0; at < op->rows * op->outputs; ++at) {
  const int32_t c = at % op->outputs;
  @start_sum
  for (int32_t k = 0; k < op->inputs; ++k) {
    const $in code = in[at / op->outputs * op->inputs + k];
    const $sum weight = op->weight[c * op->weight_output_step + k * op->weight_input_step];
    @add_product
  }
  @finish_sum
}
)"},
    {"conv2d", R"(
const int32_t inputs = op->in_channels / op->groups, outputs = op->out_channels / op->groups;
@each_pixel
  image += c / outputs * inputs * op->in_channel_step;
  @start_sum
  for (int32_t down = 0; down < op->kernel_height; ++down)
  for (int32_t across = 0; across < op->kernel_width; ++across) {
    const int32_t row = y * op->stride_height + down * op->dilation_height - op->padding_top;
    const int32_t column = x * op->stride_width + across * op->dilation_width - op->padding_left;
    const int is_inside = row >= 0 && row < op->in_height && column >= 0 && column < op->in_width;
    const int32_t pixel = (row * op->in_width + column) * op->in_pixel_step;
    const int32_t tap =
        c * op->weight_output_step + down * op->weight_row_step + across * op->weight_column_step;
    for (int32_t k = 0; k < inputs; ++k) {
      const $in code = is_inside ? image[pixel + k * op->in_channel_step] : ($in)op->input_zero_point;
      const $sum weight = op->weight[tap + k * op->weight_input_step];
      @add_product
    }
  }
  @finish_sum
}
)"},
    {"conv_transpose2d", R"(
const int32_t inputs = op->in_channels / op->groups, outputs = op->out_channels / op->groups;
@each_pixel
  @start_sum
  for (int32_t down = 0; down < op->kernel_height; ++down)
  for (int32_t across = 0; across < op->kernel_width; ++across) {
    const int32_t top = y + op->padding_top - down * op->dilation_height;
    const int32_t left = x + op->padding_left - across * op->dilation_width;
    const int32_t row = top / op->stride_height, column = left / op->stride_width;
    if (top < 0 || top % op->stride_height != 0 || row >= op->in_height) continue;
    if (left < 0 || left % op->stride_width != 0 || column >= op->in_width) continue;
    const int32_t pixel = (row * op->in_width + column) * op->in_pixel_step;
    const int32_t tap = c % outputs * op->weight_output_step + down * op->weight_row_step +
                        across * op->weight_column_step;
    for (int32_t k = c / outputs * inputs; k < (c / outputs + 1) * inputs; ++k) {
      const $in code = image[pixel + k * op->in_channel_step];
      const $sum weight = op->weight[tap + k * op->weight_input_step];
      @add_product
    }
  }
  @finish_sum
}
)"},
    {"each_pair", R"(
for (int32_t at = 0; at < op->count; ++at) {
  [!broadcasts]const int32_t i = at, j = at;
  [broadcasts]int32_t i = 0, j = 0;
  [broadcasts]for (int32_t axis = op->axes - 1, rest = at; axis >= 0; rest /= op->lengths[axis--]) {
  [broadcasts]  i += rest % op->lengths[axis] * op->in_steps[axis];
  [broadcasts]  j += rest % op->lengths[axis] * op->other_steps[axis];
  [broadcasts]}
)"},
    {"arithmetic", R"(
@each_pair
  [adds]const float real = in[i] + other[j];
  [subtracts]const float real = in[i] - other[j];
  [multiplies]const float real = in[i] * other[j];
  [divides]const float real = in[i] / other[j];
  out[at] = fminf(fmaxf(real, op->output_min), op->output_max);
}
)"},
    {"pair", R"(
[by_runs]int32_t run = 0;
@each_pair
  const int32_t a = in[i] - op->origin[0], b = other[j] - op->origin[1];
  [fixed_sum]const int64_t left = zp_fixed((int64_t)a * op->headroom, op->multiplier[0], op->shift[0]);
  [fixed_sum]int64_t right = zp_fixed((int64_t)b * op->headroom, op->multiplier[1], op->shift[1]);
  [subtracts]right = -right;
  [fixed_sum]const int64_t steps = zp_fixed(left + right, op->multiplier[2], op->shift[2]);
  [fixed_product]const int64_t steps = zp_fixed((int64_t)a * b, op->multiplier[2], op->shift[2]);
  [one_shift]const int64_t sum = (int64_t)a * op->multiplier[0] + (int64_t)b * op->multiplier[1];
  [one_shift][ties_away]const int64_t steps = zp_shift_away(sum, op->shift[0]);
  [one_shift][!ties_away]const int64_t steps = zp_shift_up(sum, op->shift[0]);
  [fused_ratios]const float scaled =
  [fused_ratios]    fmaf((float)a, op->factor[0], fmaf((float)b, op->factor[1], op->addend[1]));
  [float_product]const float scaled = (float)(a * b) * op->factor[2] + op->addend[0];
  [real_sum|real_product]float left = (float)a * op->factor[0], right = (float)b * op->factor[1];
  [by_runs]/* The engine's vector loop, which takes every other run, dequantizes otherwise. */
  [by_runs]while (at >= op->run_end[run]) ++run;
  [by_runs]if (run % 2 == 0) {
  [by_runs]  left = fmaf((float)in[i], op->factor[0], op->addend[0]);
  [by_runs]  right = fmaf((float)other[j], op->factor[1], op->addend[1]);
  [by_runs]}
  [real_sum]const float real = left + right;
  [real_product]const float real = left * right;
  [real_sum|real_product][divides]const float scaled = real / op->factor[2];
  [real_sum|real_product][!divides]const float scaled = real * op->factor[2];
  [fused_ratios|float_product|real_sum|real_product]const int64_t steps = zp_even(scaled) - op->result_origin;
  @store
}
)"},
    {"add", "\n@pair\n"},
    {"mul", "\n@pair\n"},
    {"quantize", R"(
for (int32_t at = 0; at < op->count; ++at) {
  [divides]const float scaled = in[at] / op->factor + (float)op->result_origin;
  [!divides]const float scaled = in[at] * op->factor + (float)op->result_origin;
  [ties_away]const int64_t steps = zp_whole((double)roundf(scaled)) - op->result_origin;
  [!ties_away]const int64_t steps = zp_even(scaled) - op->result_origin;
  @store
}
)"},
    {"each_element", R"(
for (int32_t i = 0; i < op->count; ++i) {
  [into_rows]const int32_t at = i / op->in_row * op->out_row + op->first + i % op->in_row;
  [!into_rows]const int32_t at = i;
)"},
    {"copy", R"(
@each_element
  out[at] = in[i];
}
)"},
    {"look_up", R"(
[by_runs]int32_t run = 0;
@each_element
  [by_runs]if (i == op->run_end[run]) ++run;
  [by_runs]out[at] = op->table[256 * op->run_table[run] + in[i] - op->lowest];
  [!by_runs]out[at] = op->table[in[i] - op->lowest];
}
)"},
    {"gather", R"(
for (int32_t at = 0; at < op->count; ++at) {
  /* Each position along each axis has an offset into the input, or -1 for padding. */
  const int32_t *offsets = op->offsets + op->offset_count;
  int32_t source = 0;
  for (int32_t axis = op->axes - 1, rest = at; axis >= 0 && source >= 0; rest /= op->lengths[axis--]) {
    offsets -= op->lengths[axis];
    const int32_t offset = offsets[rest % op->lengths[axis]];
    source = offset < 0 ? -1 : source + offset;
  }
  out[at] = source < 0 ? ($out)op->padding : in[source];
}
)"},
    {"each_in_window", R"(
for (int32_t down = 0; down < op->row_count[y]; ++down)
for (int32_t across = 0; across < op->column_count[x]; ++across) {
  const int32_t row = op->first_row[y] + down * op->row_step;
  const int32_t column = op->first_column[x] + across * op->column_step;
  const $in code = image[c * op->in_channel_step + (row * op->in_width + column) * op->in_pixel_step];
)"},
    {"max_pool", R"(
@each_pixel
  $in greatest = ($in)op->output_min;
  @each_in_window
    if (code > greatest) greatest = code;
  }
  out[at] = greatest > op->output_max ? ($out)op->output_max : greatest;
}
)"},
    {"average_pool", R"(
@each_pixel
  int32_t sum = 0;
  @each_in_window
    sum += code;
  }
  [by_thresholds]const int32_t *thresholds = op->thresholds + 255 * op->window_kind[y * op->out_width + x];
  [by_thresholds]out[at] = ($out)(op->lowest + zp_code_of_sum(sum, thresholds));
  [!by_thresholds]const int32_t count = op->row_count[y] * op->column_count[x];
  [!by_thresholds]const int32_t mean = (sum + (sum < 0 ? -count : count) / 2) / count;
  [!by_thresholds]out[at] = ($out)zp_clamp(mean, op->output_min, op->output_max);
}
)"},
    {"each_line", R"(
for (int32_t line = 0; line < op->lines; ++line) {
  const int32_t first = line / op->step * op->step * op->length + line % op->step;
  const int32_t end = first + op->length * op->step;
)"},
    {"mean", R"(
@each_line
  int32_t sum = 0;
  for (int32_t i = first; i < end; i += op->step) sum += in[i];
  out[line] = ($out)(op->lowest + zp_code_of_sum(sum, op->thresholds));
}
)"},
    {"find_greatest", R"(
int32_t best = first;
for (int32_t i = first; i < end; i += op->step) {
  if (in[i] > in[best]) best = i;
}
)"},
    {"argmax", R"(
@each_line
  @find_greatest
  out[line] = ($out)((best - first) / op->step);
}
)"},
    {"softmax", R"(
@each_line
  @find_greatest
  [fixed]int64_t sum = 0;
  [fixed]for (int32_t i = first; i < end; i += op->step) sum += zp_shift_up(op->exponential[in[best] - in[i]], 12);
  [fixed]int32_t zeros = 0;
  [fixed]while ((sum << zeros) < ((int64_t)1 << 31)) ++zeros;
  [fixed]const int64_t inverse = zp_inverse((sum << zeros) - ((int64_t)1 << 31));
  [!fixed]float sum = 0;
  [!fixed]for (int32_t i = first; i < end; i += op->step) sum += op->exponential[in[best] - in[i]];
  for (int32_t at = first; at < end; at += op->step) {
    [fixed]const int64_t share = zp_shift_up(inverse * op->exponential[in[best] - in[at]], 31);
    [fixed]const int64_t steps = zp_shift_away(share, 35 - zeros);
    [by_reciprocal]const float scaled = op->exponential[in[best] - in[at]] * (1 / (sum * op->factor));
    [by_reciprocal][adds_half]const int64_t steps = zp_whole((double)truncf(scaled + 0.5f));
    [by_reciprocal][!adds_half]const int64_t steps = zp_whole((double)roundf(scaled));
    [scaled_table]const float scaled = op->exponential[in[best] - in[at]] * op->factor / sum;
    [scaled_table]const int64_t steps = isinf(scaled) ? 0 : zp_even(scaled);
    @store
  }
}
)"},
    {"resize_bilinear", R"(
@each_pixel
  const $in *upper = image + c * op->in_channel_step + op->first_row[y] * op->in_width * op->in_pixel_step;
  const $in *lower = image + c * op->in_channel_step + op->second_row[y] * op->in_width * op->in_pixel_step;
  const int32_t left = op->first_column[x] * op->in_pixel_step, right = op->second_column[x] * op->in_pixel_step;
  [float32]const float down = op->row_share[y], across = op->column_share[x];
  [float32]const float mixed = (float)upper[left] * (1 - down) * (1 - across) + (float)lower[left] * down * (1 - across) +
  [float32]                    (float)upper[right] * (1 - down) * across + (float)lower[right] * down * across;
  [float32]out[at] = ($out)(mixed + (mixed < 0 ? -0.5f : 0.5f));
  [!float32]/* The shares count 2048ths. */
  [!float32]const int64_t down = op->row_share[y], across = op->column_share[x];
  [!float32]const int64_t mixed = (upper[left] * (2048 - across) + upper[right] * across) * (2048 - down) +
  [!float32]                      (lower[left] * (2048 - across) + lower[right] * across) * down;
  [ties_away]out[at] = ($out)zp_shift_away(mixed, 22);
  [ties_up]out[at] = ($out)zp_shift_up(mixed, 22);
}
)"},
};

/// Takes the conditions off the front of a line, and says whether they hold.
bool take_conditions(std::string_view& line, const std::set<std::string>& switches) {
  bool holds = true;
  while (line.starts_with('[')) {
    const std::string_view names = line.substr(1, line.find(']') - 1);
    line.remove_prefix(names.size() + 2);
    const bool is_negated = names.starts_with('!');
    const std::string all = concat("|", names.substr(is_negated ? 1 : 0), "|");
    holds =
        holds && is_negated != std::any_of(switches.begin(), switches.end(), [&](const auto& on) {
                   return all.find(concat("|", on, "|")) != std::string::npos;
                 });
  }
  return holds;
}

// NOLINTNEXTLINE(misc-no-recursion): the pieces above nest three deep
void append_piece(std::string& code, std::string_view name, const std::set<std::string>& switches,
                  std::size_t indent) {
  std::string_view rest = find_named(kBodies, name, "formula").text.substr(1);
  while (!rest.empty()) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    const std::size_t own = line.find_first_not_of(' ');
    line.remove_prefix(own);
    if (!take_conditions(line, switches)) {
      continue;
    }
    if (line.starts_with('@')) {
      append_piece(code, line.substr(1), switches, indent + own);
    } else {
      code.append(indent + own, ' ').append(line) += '\n';
    }
  }
}

}  // namespace

std::string c_body(std::string_view kind, const std::set<std::string>& switches) {
  std::string code;
  append_piece(code, kind, switches, 2);
  return code;
}

std::string c_helpers(const std::string& code) {
  std::string helpers;
  for (auto each = std::rbegin(kHelpers); each != std::rend(kHelpers); ++each) {
    if ((helpers + code).find(concat(each->name, "(")) != std::string::npos) {
      helpers.insert(0, each->text);
    }
  }
  return helpers;
}

}  // namespace zeropoint::model::exports
