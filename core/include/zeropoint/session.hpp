#pragma once

// Runs a whole graph, to the bit as one engine does.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zeropoint/any_tensor.hpp>
#include <zeropoint/diagnosis.hpp>
#include <zeropoint/explain.hpp>
#include <zeropoint/graph.hpp>

namespace zeropoint {

/// The names of the engines that run graphs: those of the rules, and litert and litert-reference.
std::vector<std::string_view> engines();

/// How a graph is run.
struct SessionOptions {
  /// One of engines(). Empty means the one of the graph's framework.
  std::string like = {};
  /// For Model::session on a file with no graph: its layers and the operators between them, such as
  /// "quant,conv1:stride=2:padding=1,relu,flatten,fc". Empty means the file's order, as a guess.
  std::string order = {};
  /// Emulates x86 without VNNI; see LayerOptions.
  bool saturate_pairs = false;
  /// Stops at this layer, whose output is then the result. Later ones need not be runnable.
  std::string until = {};
  /// Threads for large layers. Every count gives the same bits.
  int threads = 1;
  /// Also runs the engine that most users of the format have, for a note if its outputs differ.
  /// Unset means only where `like` is empty.
  std::optional<bool> check_usual_engine = {};
  /// A run that would need more memory, or more multiplications and comparisons, is refused.
  double max_bytes = 0x1p31;
  double max_operations = 0x1p37;
  /// As in ContextOptions. Every kernel gives the same bits.
  std::string kernel = {};
  /// Gives each result a profile.
  bool time_layers = false;
};

/// The time of one layer, with any transposition that it needed.
struct LayerTime {
  std::string layer = {};
  std::string op = {};
  double seconds = 0;
};

/// What one run cost. A session's first is slower than the later ones, which find its memory warm.
struct RunProfile {
  std::string kernel = {};
  /// In the order in which they ran, and in all.
  std::vector<LayerTime> layers = {};
  double seconds = 0;
  /// The memory that the tensors between layers share, and the most of them that is needed at once.
  double arena_bytes = 0;
  double live_bytes = 0;
};

/// What one run gave.
struct RunResult {
  /// The engine that ran.
  std::string like = {};
  /// False if some layer's bits are not known to be that engine's; a note then names it.
  bool exact = true;
  std::vector<AnyTensor> outputs = {};
  /// What was assumed or converted, one sentence each.
  std::vector<std::string> notes = {};
  /// All the layers that `exact` is false for, in the order in which they ran.
  std::vector<std::string> inexact_layers = {};
  /// Set where SessionOptions::time_layers is.
  std::optional<RunProfile> profile = {};
};

/// Where one layer's output differs from a dump.
struct Difference {
  std::string layer = {};
  /// The first element that differs, the dump's value there, and ours.
  Index index = {};
  double expected = 0;
  double got = 0;
  /// The elements that differ.
  std::size_t count = 0;
  /// Those that still do when the layer runs on the dump's own input, so 0 means that the
  /// difference is inherited. Unset if the dump lacks that input.
  std::optional<std::size_t> own_count = {};
};

/// A run beside a dump of another.
struct DumpComparison {
  std::optional<Difference> first_difference = {};
  /// Every layer that differs, in the order in which they run.
  std::vector<Difference> differences = {};
  /// The dump's tensors that were compared.
  std::size_t compared = 0;
  /// Which engine, or which slip, gives the dump's output for the first of them.
  std::optional<Diagnosis> diagnosis = {};
  /// The finding in a few sentences.
  std::string summary = {};
  /// What was skipped or converted, one sentence each.
  std::vector<std::string> notes = {};
};

/// A run that kept every tensor. Use it, and its session, from one thread at a time.
///
/// A tensor's *key* is the name of the layer that gives it ("LAYER:1" for a second output), its own
/// name, its position among the graph's values, or "input_0", "output_0" and so on.
class Recording {
 public:
  const RunResult& result() const;

  AnyTensor tensor(std::string_view key) const;

  /// The inputs, then each layer's output, named by their keys.
  std::vector<AnyTensor> dump() const;

  /// One element of a layer's output, by row-major position, traced to the bit.
  Trace explain(std::string_view key, std::size_t flat) const;

  /// Finds the first layer that differs from `dump`, whose tensors are named by keys and may be
  /// any of them. One tensor without a name stands for the first output.
  DumpComparison compare(std::span<const AnyTensor> dump) const;

  /// Which engine, or which slip, gives `expected` from this layer's recorded input?
  Diagnosis diagnose(std::string_view key, const AnyTensor& expected) const;

  /// Opaque outside the library.
  struct State;

 private:
  friend class Session;
  std::shared_ptr<const State> state_;
};

/// A graph as engines run it. ONNX's QDQ format writes a quantized layer as a float one between
/// conversions: here each such group is one node on codes, under the name of its layer.
Graph fuse_conversions(Graph graph);

/// A graph made ready for one engine. It copies the constants, so later edits do not reach it.
/// Use it from one thread at a time.
class Session {
 public:
  /// Is told, from 0 to 1, after each layer. An exception from it ends the run.
  using Progress = std::function<void(double)>;

  /// `constant` is given each GraphValue::tensor. Throws, listing them all, if nodes cannot run.
  Session(Graph graph, const std::function<AnyTensor(std::size_t)>& constant,
          const SessionOptions& options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Takes one tensor for each of the graph's inputs, or tensors that are named by keys. Where
  /// codes are wanted, floats are quantized, and so are doubles unless all are valid codes. A flat
  /// list takes the input's shape.
  RunResult run(std::span<const AnyTensor> inputs, const Progress& on_progress = {});
  RunResult run(const AnyTensor& input) { return run({&input, 1}); }

  /// The same into an earlier result, whose memory is used again. Given inputs of the model's own
  /// types and shapes, a warm run of static 8-bit layers then allocates nothing.
  void run(std::span<const AnyTensor> inputs, RunResult& result);

  /// The same, keeping every tensor on the way.
  Recording record(std::span<const AnyTensor> inputs, const Progress& on_progress = {});
  Recording record(const AnyTensor& input) { return record({&input, 1}); }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace zeropoint
