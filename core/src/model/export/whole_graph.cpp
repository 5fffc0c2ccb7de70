// The exports that need the model's graph.

#include "model/export/whole_graph.hpp"

#include <algorithm>
#include <cmath>

#include "model/export/ports.hpp"
#include "model/export/writers.hpp"
#include "model/model_state.hpp"
#include "model/qdq/qdq_builder.hpp"

namespace zeropoint::model::exports {
namespace {

/// The most elements that the chain adds to an export that did not ask for it: in all, and for one
/// layer.
constexpr std::size_t kMostUnasked = 1U << 24U;
constexpr std::size_t kMostUnaskedInLayer = 1U << 22U;

ChainRun run_chain(Context& context, const Model& model, const ExportOptions& options,
                   ExportReport& report, const std::string& until = "") {
  if (const int bits = options.multiplier_bits.value_or(31); bits < 1 || bits > 32) {
    fail("multipliers cannot have ", bits, " bits: the width is from 1 to 32");
  }
  if (!model.description().graph && options.order.empty()) {
    fail("this ", model.description().format,
         " file has no graph, so give the order of its layers, as for a run");
  }
  SessionOptions session = session_of(model, options);
  session.until = until;
  ChainRun chain(context, program_of(model, session), session, inputs_of(options), options.seed);
  if (options.multiplier_bits) {
    report.port_costs = chain.narrow(context, *options.multiplier_bits);
  }
  report.engine = chain.plan->engine.name;
  return chain;
}

/// The step of an output: its own, or that of the codes that it was dequantized from.
std::optional<double> step_of(const ChainRun& chain, std::size_t value) {
  const runtime::Program& program = chain.program();
  const std::optional<std::size_t> node = program.wiring.producers[value];
  if (node && program.graph.nodes[*node].op == "dequantize") {
    value = program.wiring.edges[*node].inputs.at(0).value_or(value);
  }
  const std::optional<Params>& params = chain.plan->operands[value].params;
  return params ? std::optional(params->scale()) : std::nullopt;
}

/// Runs the written file as ONNX Runtime would, on the chain's input.
void measure_move(const ChainRun& chain, const std::string& file, bool is_drawn,
                  ExportReport& report) {
  std::vector<AnyTensor> inputs = chain.memory.inputs;
  for (AnyTensor& input : inputs) {
    input = {input.shape, std::move(input.elements)};
  }
  const RunResult run = open_model(FileBytes{file}).session({.like = "onnxruntime"}).run(inputs);
  for (std::size_t position = 0; position < run.outputs.size(); ++position) {
    const std::size_t value = chain.program().results[position];
    const ops::Operand& operand = chain.plan->operands[value];
    const AnyTensor& moved = run.outputs[position];
    OutputMove move{moved.name, moved.size(),
                    differences(buffer_of(moved), chain.buffer(value), moved.size()).count};
    for (std::size_t flat = 0; flat < moved.size(); ++flat) {
      move.largest = std::max(move.largest, std::fabs(moved[flat] - chain.buffer(value)[flat]));
    }
    move.largest *= operand.params ? operand.scale() : 1;
    if (const std::optional<double> step = step_of(chain, value)) {
      move.largest_in_steps = std::round(move.largest / *step);
    }
    report.notes.push_back(
        concat("Under ONNX Runtime's arithmetic",
               run.exact ? "" : ", which is not known to the bit for this file", ", ",
               move.differing, " of the ", count_of(move.outputs, "element"), " of \"", move.name,
               "\" differ from those of ", chain.plan->engine.title,
               is_drawn ? " on a drawn input" : " on this input",
               move.differing == 0 ? "."
               : move.largest_in_steps
                   ? concat(", by at most ",
                            count_of(static_cast<std::size_t>(*move.largest_in_steps), "step"),
                            " (", static_cast<float>(move.largest), ").")
                   : concat(", by at most ", static_cast<float>(move.largest), ".")));
    report.output_moves.push_back(std::move(move));
  }
}

void refuse_parts(const ExportOptions& options, std::string_view extension) {
  std::vector<std::string> given = layer_options_of(options);
  std::erase(given, "golden input");
  for (const auto& [is_given, name] :
       {std::pair(!options.layer.empty(), "layer"), std::pair(!options.rename.empty(), "rename"),
        std::pair(!options.array.empty(), "array"), std::pair(options.dequantize, "dequantize"),
        std::pair(options.plain, "plain"),
        std::pair(options.multiplier_bits && options.format == ExportFormat::onnx,
                  "multiplier bits")}) {
    if (is_given) {
      given.emplace_back(name);
    }
  }
  if (!given.empty()) {
    fail("a ", extension, " export is the whole model as it is, so it takes no ", join_some(given));
  }
}

}  // namespace

ExportReport export_program(Context& context, const Model& model, const ExportOptions& options,
                            const Sink& write) {
  const bool is_c = options.format == ExportFormat::c_program;
  refuse_parts(options, is_c ? ".c" : ".onnx");
  ExportReport report;
  const ChainRun chain = run_chain(context, model, options, report);
  report.notes = chain.notes;
  if (is_c) {
    write_c_program(context, chain, options, report.notes, write);
    return report;
  }
  const std::string file =
      qdq::write_qdq(context, chain, session_of(model, options), false, report.notes);
  try {
    measure_move(chain, file, inputs_of(options).empty(), report);
  } catch (const Error& error) {
    report.notes.push_back(
        concat("How far its outputs move could not be measured: ", error.what(), "."));
  }
  write(file);
  return report;
}

bool takes_input_as_the_models(const Model& model, const ExportOptions& options) {
  const std::vector<ModelLayer>& layers = model.description().layers;
  const auto is_chained = [&](const ModelLayer& layer) {
    return layer.name == options.layer && !runs_on_codes(layer);
  };
  return (model.description().graph || !options.order.empty()) &&
         (options.layer.empty() ? std::count_if(layers.begin(), layers.end(), runs_on_codes) != 1
                                : std::any_of(layers.begin(), layers.end(), is_chained));
}

Groups chain_for(Context& context, const Model& model, ExportOptions options,
                 ExportReport& report) {
  if (!takes_input_as_the_models(model, options)) {
    options.input.reset();
  }
  const bool is_asked_for = options.input || !options.inputs.empty() || options.multiplier_bits ||
                            !options.order.empty() || options.array.starts_with("chain.");
  const bool has_place = !options.plain && !options.dequantize &&
                         (options.layer.empty() || takes_input_as_the_models(model, options));
  if (is_asked_for && !has_place) {
    fail("got options for a run of the whole model, but ",
         options.layer.empty() ? "a plain or dequantized export"
                               : "the export of one Linear, Conv2d or tensor",
         " has none");
  }
  if (!is_asked_for &&
      (!has_place || !options.array.empty() || !model.description().graph ||
       std::none_of(model.description().tensors.begin(), model.description().tensors.end(),
                    [](const ModelTensor& tensor) { return tensor.params.has_value(); }))) {
    return {};
  }
  try {
    const ChainRun chain = run_chain(context, model, options, report, options.layer);
    std::size_t elements = 0;
    std::size_t largest = 0;
    for (const runtime::Task& task : chain.plan->tasks) {
      const std::size_t size = options.layer.empty() ? chain.plan->operands[task.value].size() : 0;
      elements += size;
      largest = std::max(largest, size);
    }
    if (!is_asked_for && (elements > kMostUnasked || largest > kMostUnaskedInLayer)) {
      fail("they would have ", elements, " elements; give an input to get them all the same");
    }
    report.notes.insert(report.notes.end(), chain.notes.begin(), chain.notes.end());
    return chain_groups(context, chain, options, report.notes);
  } catch (const Error& error) {
    if (is_asked_for) {
      throw;
    }
    report.engine.clear();
    report.notes.push_back(concat("no vectors through the whole model: ", error.what()));
    return {};
  }
}

}  // namespace zeropoint::model::exports
