// A test bench for one 8-bit Linear layer under the rule tflite, on its hex export. It works out
// every accumulator and output, and compares them with the golden vectors. docs/hardware.md has
// the commands.
//
// Put your own design in place of `accumulate` and `rescale`.
module linear_bench;
  parameter ROWS = 16, INPUTS = 128, OUTPUTS = 10;

  reg signed [7:0] weight[0:OUTPUTS*INPUTS-1];
  reg signed [31:0] integer_bias[0:OUTPUTS-1], multiplier[0:OUTPUTS-1], shift[0:OUTPUTS-1];
  reg signed [31:0] input_zero_point[0:0], output_zero_point[0:0], output_min[0:0], output_max[0:0];
  reg signed [7:0] golden_input[0:ROWS*INPUTS-1], golden_output[0:ROWS*OUTPUTS-1];
  reg signed [31:0] golden_accumulators[0:ROWS*OUTPUTS-1];

  // TFLite's int8 weights have no zero point.
  function signed [31:0] accumulate(input integer row, input integer channel);
    integer k;
    begin
      accumulate = 0;
      for (k = 0; k < INPUTS; k = k + 1)
        accumulate = accumulate +
            (golden_input[row*INPUTS+k] - input_zero_point[0]) * weight[channel*INPUTS+k];
    end
  endfunction

  // x / 2^bits, with ties going up.
  function signed [63:0] shift_up(input signed [63:0] x, input integer bits);
    shift_up = (x + ((64'sd1 <<< bits) >>> 1)) >>> bits;
  endfunction

  // The form fixed_twice, whose second rounding sends ties away from zero.
  function signed [63:0] rescale(input signed [63:0] accumulator, input integer channel);
    reg signed [63:0] high;
    integer left, right;
    begin
      left = shift[channel] > 0 ? shift[channel] : 0;
      right = left - shift[channel];
      high = shift_up((accumulator + integer_bias[channel]) * multiplier[channel], 31 - left);
      rescale = (high < 0 ? -shift_up(-high, right) : shift_up(high, right)) + output_zero_point[0];
      if (rescale < output_min[0]) rescale = output_min[0];
      if (rescale > output_max[0]) rescale = output_max[0];
    end
  endfunction

  integer at, failures;
  reg signed [31:0] sum;
  initial begin
    $readmemh("weight.hex", weight);
    $readmemh("integer_bias.hex", integer_bias);
    $readmemh("multiplier.hex", multiplier);
    $readmemh("shift.hex", shift);
    $readmemh("input_zero_point.hex", input_zero_point);
    $readmemh("output_zero_point.hex", output_zero_point);
    $readmemh("output_min.hex", output_min);
    $readmemh("output_max.hex", output_max);
    $readmemh("golden_input.hex", golden_input);
    $readmemh("golden_accumulators.hex", golden_accumulators);
    $readmemh("golden_output.hex", golden_output);

    failures = 0;
    for (at = 0; at < ROWS * OUTPUTS; at = at + 1) begin
      sum = accumulate(at / OUTPUTS, at % OUTPUTS);
      // A word that no file has filled is unknown, and must not pass for equal.
      if ((sum == golden_accumulators[at] && rescale(sum, at % OUTPUTS) == golden_output[at]) !== 1)
        failures = failures + 1;
    end
    $display("%0d of %0d outputs match", ROWS * OUTPUTS - failures, ROWS * OUTPUTS);
    if (failures > 0) $fatal(1);
  end
endmodule
