#pragma once

// All that gets a type in TypeScript and in Python, for the programs that write those.

#include <string>
#include <string_view>
#include <vector>

#include "fields/options.hpp"
#include "fields/results.hpp"
#include "fields/rules.hpp"

namespace zeropoint::fields {

/// Both compilers spell a value that has no enumerator as a cast.
template <auto Value>
constexpr bool is_enumerator() {
  return std::string_view(__PRETTY_FUNCTION__).find("= (") == std::string_view::npos;
}

/// Each value's name in quotes, with `separator` between them.
template <class Enum, std::size_t Number = 0>
std::string quoted_names(const std::string& separator) {
  constexpr std::size_t named = names<Enum>.size();
  if constexpr (is_enumerator<static_cast<Enum>(Number)>()) {
    const std::string name(spelling_of(static_cast<Enum>(Number)));
    return (Number == 0 ? "" : separator) + '"' + name + '"' +
           quoted_names<Enum, Number + 1>(separator);
  } else {
    static_assert(named == 0 || named == Number, "fields::names must have each enumerator");
    return "";
  }
}

/// The same for a row's choices, "a|b".
inline std::string quoted_choices(std::string_view choices, const std::string& separator) {
  std::string text = "\"";
  for (const char letter : choices) {
    text += letter == '|' ? '"' + separator + '"' : std::string(1, letter);
  }
  return text + '"';
}

/// An option's default as both languages write it, or nothing where it needs no mention.
template <class Row, class Options>
std::string default_of(const Options& defaults) {
  using Type = typename Row::Type;
  if constexpr (std::is_enum_v<Type> && !Row::about.is_required) {
    return '"' + std::string(spelling_of(Row::of(defaults))) + '"';
  } else if constexpr (std::is_arithmetic_v<Type> && !std::is_same_v<Type, bool> &&
                       !Row::about.is_required) {
    return format_number(static_cast<double>(Row::of(defaults)));
  } else {
    return "";
  }
}

template <class T>
inline constexpr bool is_number_list =
    std::is_same_v<T, OneOrMany> || std::is_same_v<T, std::vector<float>> ||
    std::is_same_v<T, std::vector<std::int32_t>>;

/// A struct comes after those that it merges.
template <class Writer>
void write_catalogue(Writer& writer) {
  writer.template alias<DType>("DType");
  writer.template alias<Method>("Method");
  writer.template alias<Precision>("Precision");
  writer.template alias<LayerKind>("LayerKind");
  writer.template alias<LayerForm>("LayerForm");
  writer.template alias<WeightAxes>("WeightAxes");
  writer.template alias<ExportFormat>("ExportFormat");
  writer.template options<ParamsOptions, CalibrationOptions, DynamicOptions, ReadOptions,
                          PackOptions, InputOptions, MatmulOptions, FixedPoint, RequantizeOptions,
                          LayerOptions, ConvGeometry, DynamicLinearOptions, FloatLayer,
                          NetworkConfig, ActivationParams, LabelledInputs, CampaignOptions,
                          RunOptions, ExportOptions, SessionOptions, FaultOptions,
                          QuantizeModelOptions, EncodeOptions, PackingOptions>();
  writer.template results<QuantizeRule, DequantizeRule, CalibrationRule, OperandTypes, LayerRule,
                          DynamicRule, Rule>();
  writer.template results<Params, QuantizedTensor, Range, ParsedTensor, StatedParams,
                          ErrorStatistics, Histogram, Quantity, Step, Term, ProductPair, Trace,
                          Variant, Slip, SlipResult, Closest, Refusal, Diagnosis, LayerReport,
                          Accuracy, FaultTrial, FaultSummary, FaultCampaign>();
  writer.template results<FormatRule, NumberFormat, EncodedTensor, UnpackedTensor, BitRun,
                          StoredField, Decoding, FormatScore>();
  writer.template results<TensorPacking, ModelTensor, ActivationRecord, WindowRecord, OutputClamp,
                          ModelLayer, Evidence, ModelDescription, LayerRun, Change, LayerAudit,
                          Verdict, Audit, PortCost, OutputMove, ExportReport, LayerScore,
                          QuantizeModelReport>();
  writer.template results<GraphValue, GraphNode, Graph, AnyTensor, LayerTime, RunProfile, RunResult,
                          Difference, DumpComparison>();
  writer.template results<BitFlip, ModelTrial, Estimate, TrialSummary, CampaignReport>();
  // It is an option too, which has taken its name.
  writer.template result_as<ConvGeometry>("Geometry");
}

}  // namespace zeropoint::fields
