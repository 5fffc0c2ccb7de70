#include <system_error>
#include <zeropoint/model.hpp>

#include "command.hpp"
#include "invocation.hpp"
#include "options/any_tensors.hpp"
#include "options/common_options.hpp"
#include "options/flags.hpp"
#include "options/model_options.hpp"

namespace zeropoint::cli {
namespace {

void check_dump_target(const Arguments& arguments) {
  const std::string& target = arguments.text("--dump");
  if (!target.ends_with(".npz")) {
    throw Error("--dump writes an .npz file, so its name must end in .npz");
  }
  check_writable(arguments, {"--dump", target}, {"MODEL", "INPUT", "--expect"});
}

void report_trace(Invocation& invocation, const Recording& recording) {
  const std::string& word = invocation.arguments().text("--trace");
  const std::size_t colon = word.rfind(':');
  if (colon == std::string::npos) {
    throw Error("--trace takes LAYER:INDEX, such as " + word + ":0");
  }
  const std::string layer = word.substr(0, colon);
  const Shape shape = recording.tensor(layer).shape;
  invocation.arguments().supply("--trace", word.substr(colon + 1));
  StepSelection(invocation, shape).report_traces(invocation.report(), [&](std::size_t flat) {
    return recording.explain(layer, flat);
  });
}

/// A first run is cold, and a short one is easily disturbed.
RunResult quickest_run(Session& session, std::span<const AnyTensor> inputs) {
  const auto seconds_of = [](const RunResult& run) {
    return run.profile ? run.profile->seconds : 0;
  };
  RunResult best = session.run(inputs);
  double spent = 0;
  for (int runs = 0; runs < 100 && spent < 0.5; ++runs) {
    RunResult next = session.run(inputs);
    spent += seconds_of(next);
    if (seconds_of(next) < seconds_of(best)) {
      best = std::move(next);
    }
  }
  return best;
}

void run_whole_model(Invocation& invocation) {
  Arguments& arguments = invocation.arguments();
  if (arguments.has("--dump")) {
    check_dump_target(arguments);
  }
  const Model model = open_model_argument(invocation);
  const bool compares = arguments.has("--expect") || arguments.has("--against");
  auto options =
      read_flags(arguments, SessionOptions{.check_usual_engine = !arguments.has("--against")});
  Session session = model.session(options);
  const Graph graph = model.graph_as_run(options);

  const std::vector<AnyTensor> inputs = read_model_inputs(arguments, "INPUT", graph);

  if (!compares && !arguments.has("--dump") && !arguments.has("--trace")) {
    invocation.result(options.time_layers ? quickest_run(session, inputs) : session.run(inputs));
    return;
  }
  arguments.refuse({"--time-layers"},
                   "times a plain run, and this one keeps every tensor; ask for them apart");

  const Recording recording = session.record(inputs);
  invocation.result(recording.result());
  if (arguments.has("--trace")) {
    report_trace(invocation, recording);
  }
  if (arguments.has("--against")) {
    arguments.refuse({"--expect"},
                     "and --against each give something to compare with; give one of them");
    options.like = arguments.text("--against");
    options.saturate_pairs = false;
    const Recording other = model.session(options).record(inputs);
    invocation.note("The run of " + options.like + " stands as the dump.");
    if (!other.result().exact) {
      invocation.note("The run of " + options.like +
                      " is not exact itself, so the real one may differ elsewhere.");
    }
    invocation.conclude(recording.compare(other.dump()));
  } else if (compares) {
    invocation.conclude(recording.compare(read_any_tensors(
        arguments, "--expect", arguments.text("--expect"), dtype_at(graph, graph.outputs, 0))));
  }
  if (arguments.has("--dump")) {
    write_file(arguments.text("--dump"),
               [&](const Sink& write) { write_dump(recording.dump(), write); });
  }
}

}  // namespace

Command run_command() {
  const OptionGroup inside = {
      "Looking inside",
      {{"--trace", "LAYER:INDEX", "The steps of one element of a layer's output"},
       {"--dump", "FILE.npz", "Save the inputs and each layer's output"},
       {"--expect", "FILE",
        "Find the first layer that differs from a dump, or compare the first output"},
       {"--against", "ENGINE", "The same for a run under another engine"}}};
  return {.name = "run",
          .summary = "Run a whole model, to the bit as an engine does",
          .positionals =
              {{"MODEL", "", "A TFLite, ONNX or TorchScript file, or a state dict"},
               {"INPUT", "", "A tensor for each of its inputs, or an .npz file of them", {}, true}},
          .groups = {{"Running", flags_of<SessionOptions>()}, inside, output_options()},
          .details =
              "Where the model takes codes, integers are codes and floats are quantized. A dump "
              "names each\n"
              "tensor after its layer, after itself, or by its index in the file, and may leave "
              "any out.",
          .examples = {"run digits.tflite seven.csv",
                       "run digits.tflite seven.csv --like litert --trace 4_add:0,3,5,2"},
          .run = run_whole_model};
}

}  // namespace zeropoint::cli
