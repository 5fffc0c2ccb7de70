#pragma once

// The tables of the results that the front ends write.

#include <zeropoint/formats.hpp>
#include <zeropoint/zeropoint.hpp>

#include "fields/table.hpp"

namespace zeropoint::fields {

template <>
inline constexpr auto names<Precision> = std::array{"integer", "float32", "float64"};
template <>
inline constexpr auto names<SamePadding> = std::array{"none", "extra-last", "extra-first"};

// clang-format off

// Tensors

ZEROPOINT_TABLE(Params,
    FIELD(dtype), FIELD(axis), FIELD(block_size),
    FIELD(scales).spelt("scale").custom(),
    FIELD(zero_points).spelt("zero_point").custom(),
    FIELD(has_float_zero_point).spelt("float_zero_point"),
    field("quant_range", [](const Params& all) { return all.quant_range().min; }).spelt("quant_min"),
    field("quant_max", [](const Params& all) { return all.quant_range().max; }),
    field("clamp_range", [](const Params& all) { return all.clamp_range().min; }).spelt("clamp_min"),
    field("clamp_max", [](const Params& all) { return all.clamp_range().max; }));

ZEROPOINT_TABLE(QuantizedTensor,
    FIELD(params).merged(), FIELD(shape), FIELD(to_vector).spelt("codes").custom());

ZEROPOINT_TABLE(Range, FIELD(min), FIELD(max));

ZEROPOINT_TABLE(ParsedTensor,
    FIELD(tensor).merged(), FIELD(notes), FIELD(params).custom(), FIELD(dtype).custom(), FIELD(is_float));

ZEROPOINT_TABLE(ErrorStatistics, FIELD(max_abs), FIELD(rms), FIELD(sqnr_db), FIELD(left_out));

ZEROPOINT_TABLE(Histogram, FIELD(min), FIELD(max), FIELD(counts));

// Steps and diagnoses

ZEROPOINT_TABLE(Quantity, FIELD(symbol), FIELD(value), FIELD(precision), FIELD(text));

ZEROPOINT_TABLE(Step,
    FIELD(id), FIELD(title), FIELD(formula), FIELD(worked), FIELD(operands), FIELD(result),
    FIELD(explanation), FIELD(event).one_of("|tie|near-tie|clamped|nan|saturated"), FIELD(note));

ZEROPOINT_TABLE(Term, FIELD(input), FIELD(weight), FIELD(product), FIELD(running_sum));

ZEROPOINT_TABLE(ProductPair, FIELD(first), FIELD(exact), FIELD(kept));

ZEROPOINT_TABLE(Trace, FIELD(terms), FIELD(pairs), FIELD(steps), FIELD(input_positions));

ZEROPOINT_TABLE(Variant, FIELD(like), FIELD(saturate_pairs), FIELD(unfused));

ZEROPOINT_TABLE(Slip, FIELD(id), FIELD(formula), FIELD(explanation));

ZEROPOINT_TABLE(SlipResult, FIELD(slip).merged(), FIELD(code).whole());

ZEROPOINT_TABLE(Closest,
    FIELD(variant).merged(), FIELD(differing), FIELD(index), FIELD(computed).whole(),
    FIELD(expected).whole(), FIELD(steps), FIELD(parting_step), FIELD(explanation));

ZEROPOINT_TABLE(Refusal, FIELD(like), FIELD(reason));

ZEROPOINT_TABLE(Diagnosis,
    FIELD(matches), FIELD(slips), FIELD(closest), FIELD(refusals), FIELD(summary));

// Networks and faults

ZEROPOINT_TABLE(LayerReport, FIELD(kind), FIELD(output), FIELD(error));

ZEROPOINT_TABLE(Accuracy, FIELD(correct), FIELD(total), FIELD(fraction));

ZEROPOINT_TABLE(FaultTrial,
    FIELD(layer), FIELD(index), FIELD(bit), FIELD(old_code), FIELD(new_code), FIELD(accuracy),
    FIELD(changed));

ZEROPOINT_TABLE(FaultSummary,
    FIELD(layer), FIELD(bit), FIELD(trials), FIELD(exhaustive), FIELD(mean_accuracy),
    FIELD(worst_accuracy), FIELD(worst_index));

ZEROPOINT_TABLE(FaultCampaign, FIELD(baseline), FIELD(trials), FIELD(summaries));

ZEROPOINT_TABLE(StatedParams, FIELD(scale), FIELD(zero_point), FIELD(dtype), FIELD(axis));

// Graphs and their runs

ZEROPOINT_TABLE(GraphValue,
    FIELD(name), FIELD(dtype), FIELD(shape), FIELD(free_axes), FIELD(has_any_shape), FIELD(scale),
    FIELD(zero_point).whole(), FIELD(tensor), FIELD(literal));

ZEROPOINT_TABLE(GraphNode,
    FIELD(name), FIELD(op), FIELD(inputs), FIELD(outputs), FIELD(attributes).custom(),
    FIELD(obstacle));

ZEROPOINT_TABLE(Graph, FIELD(inputs), FIELD(outputs), FIELD(nodes), FIELD(values),
    FIELD(framework), FIELD(notes), FIELD(is_guess));

ZEROPOINT_TABLE(AnyTensor,
    FIELD(shape), FIELD(elements).custom(), FIELD(params).custom(), FIELD(name), FIELD(dtype));

ZEROPOINT_TABLE(LayerTime, FIELD(layer), FIELD(op), FIELD(seconds));

ZEROPOINT_TABLE(RunProfile, FIELD(kernel), FIELD(layers), FIELD(seconds),
    FIELD(arena_bytes).whole(), FIELD(live_bytes).whole());

ZEROPOINT_TABLE(RunResult, FIELD(like), FIELD(exact), FIELD(outputs), FIELD(notes),
    FIELD(inexact_layers), FIELD(profile));

ZEROPOINT_TABLE(Difference,
    FIELD(layer), FIELD(index), FIELD(expected).whole(), FIELD(got).whole(), FIELD(count),
    FIELD(own_count));

ZEROPOINT_TABLE(DumpComparison,
    FIELD(first_difference), FIELD(differences), FIELD(compared), FIELD(diagnosis), FIELD(summary),
    FIELD(notes));

// Number formats

ZEROPOINT_TABLE(FormatRule, FIELD(name), FIELD(title));
ZEROPOINT_TABLE(NumberFormat,
    FIELD(name), FIELD(title), FIELD(code_bits), FIELD(codes), FIELD(exponent_bits),
    FIELD(mantissa_bits), FIELD(block_size), FIELD(bits_per_value), FIELD(rules));
ZEROPOINT_TABLE(EncodedTensor,
    FIELD(format), FIELD(shape), FIELD(packed).custom(), FIELD(block_size), FIELD(tensor_scale));
ZEROPOINT_TABLE(UnpackedTensor,
    FIELD(codes), FIELD(levels), FIELD(scale), FIELD(zero_point), FIELD(offset),
    FIELD(column_groups));
ZEROPOINT_TABLE(BitRun, FIELD(byte), FIELD(first_bit), FIELD(count));
ZEROPOINT_TABLE(StoredField, FIELD(id), FIELD(tensor), FIELD(bits), FIELD(pattern), FIELD(value));
ZEROPOINT_TABLE(Decoding, FIELD(code), FIELD(value), FIELD(fields), FIELD(steps));
ZEROPOINT_TABLE(FormatScore, FIELD(format), FIELD(bits_per_value), FIELD(error), FIELD(note));

// Model files

ZEROPOINT_TABLE(TensorPacking,
    FIELD(name), FIELD(code_bits), FIELD(codes), FIELD(scales), FIELD(block), FIELD(parts));
ZEROPOINT_TABLE(ModelTensor, FIELD(name), FIELD(dtype), FIELD(shape), FIELD(params).custom(),
    FIELD(has_negative_scales),
    FIELD(packing), FIELD(obstacle));

ZEROPOINT_TABLE(ActivationRecord,
    FIELD(dtype), FIELD(scale), FIELD(zero_point).whole(), FIELD(is_fixed), FIELD(shape),
    FIELD(range));

ZEROPOINT_TABLE(WindowRecord,
    FIELD(stride), FIELD(padding), FIELD(same_padding), FIELD(dilation), FIELD(groups),
    FIELD(channels_last));

ZEROPOINT_TABLE(OutputClamp, FIELD(min), FIELD(max));

ZEROPOINT_TABLE(ModelLayer,
    FIELD(name), FIELD(op), FIELD(source_op), FIELD(form), FIELD(obstacle), FIELD(weight).custom(),
    FIELD(bias).custom(), FIELD(weight_axes), FIELD(input), FIELD(output), FIELD(clamp),
    FIELD(window), FIELD(reduce_range), FIELD(is_unconverted));

ZEROPOINT_TABLE(Evidence,
    FIELD(is_proof), FIELD(subject).one_of("engine|reduce_range"), FIELD(text), FIELD(engines));

ZEROPOINT_TABLE(ModelDescription,
    FIELD(format).one_of("pytorch|pytorch-legacy|torchscript|pt2|onnx|tflite|gguf|safetensors|npy|npz"),
    FIELD(framework), FIELD(tensors), FIELD(layers), FIELD(evidence).custom(),
    FIELD(external_files), FIELD(notes), FIELD(graph));

ZEROPOINT_TABLE(LayerRun,
    FIELD(notes), FIELD(shape), FIELD(input), FIELD(accumulators), FIELD(codes), FIELD(values),
    FIELD(geometry),
    field("rule", [](const LayerRun& run) { return run.rule().name; }).spelt("like"));

ZEROPOINT_TABLE(Change,
    FIELD(tensor), FIELD(index), FIELD(old_code), FIELD(new_code), FIELD(old_value),
    FIELD(new_value), FIELD(shared_with), FIELD(old_bits), FIELD(new_bits), FIELD(has_codes));

ZEROPOINT_TABLE(LayerAudit,
    FIELD(name), FIELD(pairs), FIELD(unsafe_pairs), FIELD(unsafe_pairs_onednn), FIELD(greatest_sum),
    FIELD(sum_overflows), FIELD(bias_overflows), FIELD(assumes_input_scale),
    FIELD(narrow_channels));

ZEROPOINT_TABLE(Verdict,
    FIELD(where), FIELD(safety).one_of("safe|calibrated|unsafe|unknown"), FIELD(reason));

ZEROPOINT_TABLE(Audit,
    FIELD(layers), FIELD(reduce_range).one_of("no|likely|unlikely|unknown"),
    FIELD(activation_range), FIELD(weight_range), FIELD(engines), FIELD(evidence), FIELD(verdicts),
    FIELD(summary), FIELD(tensorrt_obstacles));

ZEROPOINT_TABLE(PortCost,
    FIELD(layer), FIELD(outputs), FIELD(differing_alone), FIELD(differing_in_chain),
    FIELD(largest_difference).whole());

ZEROPOINT_TABLE(OutputMove,
    FIELD(name), FIELD(outputs), FIELD(differing), FIELD(largest), FIELD(largest_in_steps).whole());

ZEROPOINT_TABLE(ExportReport,
    FIELD(arrays), FIELD(notes), FIELD(engine), FIELD(port_costs), FIELD(output_moves));

ZEROPOINT_TABLE(LayerScore,
    FIELD(name), FIELD(op), FIELD(is_skipped), FIELD(sqnr_db), FIELD(alone_sqnr_db), FIELD(rank));

ZEROPOINT_TABLE(QuantizeModelReport,
    FIELD(samples), FIELD(folded_batch_norms), FIELD(output_sqnr_db), FIELD(layers), FIELD(notes));

// Faults in a model

ZEROPOINT_TABLE(BitFlip, FIELD(tensor), FIELD(index), FIELD(bit));

ZEROPOINT_TABLE(ModelTrial,
    FIELD(tensor), FIELD(index), FIELD(bit), FIELD(flips), FIELD(flipped), FIELD(changed_outputs),
    FIELD(largest_change), FIELD(changed_predictions), FIELD(accuracy), FIELD(exact),
    FIELD(refusal));

ZEROPOINT_TABLE(Estimate, FIELD(mean), FIELD(low), FIELD(high));

ZEROPOINT_TABLE(TrialSummary,
    FIELD(tensor), FIELD(layer), FIELD(kind), FIELD(bit), FIELD(trials), FIELD(refused),
    FIELD(exhaustive), FIELD(changed_outputs), FIELD(changed_predictions), FIELD(accuracy),
    FIELD(worst_accuracy));

ZEROPOINT_TABLE(CampaignReport,
    FIELD(like), FIELD(exact), FIELD(inputs), FIELD(outputs), FIELD(baseline_accuracy),
    FIELD(planned), FIELD(complete), FIELD(trials), FIELD(summary), FIELD(worst), FIELD(combined),
    FIELD(notes));

// clang-format on

}  // namespace zeropoint::fields
