/* Runs an exported Linear or Conv2d on its golden input, and compares with its golden vectors.
 *
 *   zeropoint export MODEL --layer NAME --rename layer --like tflite -o layer.h
 *   cc -std=c99 -ffp-contract=off -I. golden.c -lm -o golden && ./golden
 *
 * It has the arithmetic of tflite, tflite-single, fbgemm, qnnpack and onnxruntime. With
 * -DAPPROXIMATE it checks the integer approximation of a rule that rescales in floating point. */

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "layer.h"

/* Weight code minus zero point, for an output channel and an offset within its weights. */
static int32_t weight_at(long channel, long offset) {
  const int32_t code = zp_layer_weight[channel * ZP_LAYER_WEIGHT_STEP_OUTPUT + offset];
#ifdef ZP_LAYER_WEIGHT_AXIS
  return code - zp_layer_weight_zero_point[channel];
#else
  return code - zp_layer_weight_zero_point;
#endif
}

static int32_t input_at(long position) {
  return zp_layer_golden_input[position] - zp_layer_input_zero_point;
}

#ifndef ZP_LAYER_KERNEL_HEIGHT /* Linear */

static long channel_of(long position) { return position % ZP_LAYER_OUTPUTS; }

static int32_t accumulate(long position) {
  const long row = position / ZP_LAYER_OUTPUTS;
  int32_t sum = 0;
  for (long k = 0; k < ZP_LAYER_INPUTS; ++k) {
    sum += input_at(row * ZP_LAYER_INPUTS + k) *
           weight_at(channel_of(position), k * ZP_LAYER_WEIGHT_STEP_INPUT);
  }
  return sum;
}

#else /* Conv2d */

/* The lengths of a batch of images, and the steps between neighbours along each axis. */
typedef struct {
  long channels, height, width;
  long channel_step, row_step, column_step;
} Layout;

static Layout layout_of(long dim1, long dim2, long dim3) {
  const Layout channels_first = {dim1, dim2, dim3, dim2 * dim3, dim3, 1};
  const Layout channels_last = {dim3, dim1, dim2, 1, dim2 * dim3, dim3};
  return ZP_LAYER_CHANNELS_LAST ? channels_last : channels_first;
}

#define LAYOUT_OF(ARRAY) layout_of(ARRAY##_DIM1, ARRAY##_DIM2, ARRAY##_DIM3)

static long channel_of(long position) {
  const Layout out = LAYOUT_OF(ZP_LAYER_GOLDEN_ACCUMULATORS);
  return position / out.channel_step % out.channels;
}

static int32_t accumulate(long position) {
  const Layout in = LAYOUT_OF(ZP_LAYER_GOLDEN_INPUT);
  const Layout out = LAYOUT_OF(ZP_LAYER_GOLDEN_ACCUMULATORS);
  const long image = position / (out.channels * out.height * out.width);
  const long channel = channel_of(position);
  const long group = channel / (ZP_LAYER_OUTPUTS / ZP_LAYER_GROUPS);
  const long start = image * in.channels * in.height * in.width +
                     group * ZP_LAYER_INPUTS_PER_GROUP * in.channel_step;
  const long top = position / out.row_step % out.height * ZP_LAYER_STRIDE_HEIGHT;
  const long left = position / out.column_step % out.width * ZP_LAYER_STRIDE_WIDTH;

  int32_t sum = 0;
  for (long i = 0; i < ZP_LAYER_KERNEL_HEIGHT; ++i) {
    for (long j = 0; j < ZP_LAYER_KERNEL_WIDTH; ++j) {
      const long row = top + i * ZP_LAYER_DILATION_HEIGHT - ZP_LAYER_PADDING_TOP;
      const long column = left + j * ZP_LAYER_DILATION_WIDTH - ZP_LAYER_PADDING_LEFT;
      if (row < 0 || row >= in.height || column < 0 || column >= in.width) {
        continue; /* Padding stands for 0. */
      }
      const long pixel = start + row * in.row_step + column * in.column_step;
      const long tap = i * ZP_LAYER_WEIGHT_STEP_ROW + j * ZP_LAYER_WEIGHT_STEP_COLUMN;
      for (long k = 0; k < ZP_LAYER_INPUTS_PER_GROUP; ++k) {
        sum += input_at(pixel + k * in.channel_step) *
               weight_at(channel, tap + k * ZP_LAYER_WEIGHT_STEP_INPUT);
      }
    }
  }
  return sum;
}

#endif

/* value / 2^bits, with ties up. It relies on >> rounding down, as every common compiler has it. */
#define SHIFT_ROUNDED(value, bits) (((value) + ((INT64_C(1) << (bits)) >> 1)) >> (bits))

/* Brings an accumulator of channel c to the output's scale. */
static int64_t rescale(int32_t accumulator, long c) {
#if defined(APPROXIMATE)
  const int64_t sum = accumulator + zp_layer_approximate_integer_bias[c];
  return SHIFT_ROUNDED(sum * zp_layer_approximate_multiplier[c],
                       31 - zp_layer_approximate_shift[c]);
#elif defined(ZP_LAYER_RESCALING_FIXED_ONCE)
  const int64_t sum = accumulator + zp_layer_integer_bias[c];
  return SHIFT_ROUNDED(sum * zp_layer_multiplier[c], 31 - zp_layer_shift[c]);
#elif defined(ZP_LAYER_RESCALING_FIXED_TWICE)
  const int64_t sum = accumulator + zp_layer_integer_bias[c];
  const int left = zp_layer_shift[c] > 0 ? zp_layer_shift[c] : 0;
  const int right = left - zp_layer_shift[c];
  const int64_t high = SHIFT_ROUNDED(sum * zp_layer_multiplier[c], 31 - left);
  return high < 0 ? -SHIFT_ROUNDED(-high, right) : SHIFT_ROUNDED(high, right);
#elif defined(ZP_LAYER_RESCALING_FUSED_BIAS)
  const float biased = fmaf(zp_layer_float_bias[c], zp_layer_bias_factor, (float)accumulator);
  return llrintf(biased * zp_layer_float_multiplier[c]);
#elif defined(ZP_LAYER_RESCALING_FLOAT32) && defined(ZP_LAYER_FLOAT_BIAS_COUNT)
  const float biased = (float)accumulator + zp_layer_float_bias[c];
  return llrintf(biased * zp_layer_float_multiplier[c]);
#elif defined(ZP_LAYER_RESCALING_FLOAT32)
  const float biased = (float)(accumulator + zp_layer_integer_bias[c]);
  return llrintf(biased * zp_layer_float_multiplier[c]);
#else
#error "layer.h has no constants, or those of another rule: its comments give the formula"
#endif
}

static int64_t clamp(int64_t code) {
  if (code < ZP_LAYER_OUTPUT_MIN) {
    return ZP_LAYER_OUTPUT_MIN;
  }
  return code > ZP_LAYER_OUTPUT_MAX ? ZP_LAYER_OUTPUT_MAX : code;
}

#ifdef APPROXIMATE
#define EXPECTED zp_layer_approximate_output
#else
#define EXPECTED zp_layer_golden_output
#endif

int main(void) {
  const long count = ZP_LAYER_GOLDEN_OUTPUT_COUNT;
  long equal_sums = 0;
  long equal_outputs = 0;
  for (long position = 0; position < count; ++position) {
    const int32_t sum = accumulate(position);
    const int64_t output = clamp(rescale(sum, channel_of(position)) + zp_layer_output_zero_point);
    equal_sums += sum == zp_layer_golden_accumulators[position];
    equal_outputs += output == EXPECTED[position];
  }
  printf("%ld of %ld accumulators and %ld of %ld outputs match\n", equal_sums, count, equal_outputs,
         count);
  return equal_sums == count && equal_outputs == count ? 0 : 1;
}
