#include <algorithm>
#include <cmath>
#include <zeropoint/model_quantize.hpp>

#include "base/message.hpp"
#include "model/model_state.hpp"
#include "model/qdq/float_graph.hpp"
#include "model/qdq/qdq_builder.hpp"
#include "runtime/given_tensors.hpp"

namespace zeropoint {

using namespace model::qdq;

namespace {

using Sample = std::vector<AnyTensor>;

/// Runs a program on samples, and keeps every tensor of the last.
class SampleRunner {
 public:
  SampleRunner(Context& context, std::shared_ptr<const runtime::Program> program)
      : context_(context), program_(std::move(program)) {}

  void run(const Sample& sample, bool keeps_all) {
    if (!plan_ || !plan_->serves(sample)) {
      plan_ = std::make_unique<runtime::Plan>(
          context_, program_, runtime::engine_named("onnxruntime"), sample, SessionOptions());
    }
    plan_->run(context_, sample, memory_, keeps_all, {}, {});
  }

  const runtime::Plan& plan() const { return *plan_; }
  Buffer buffer(std::size_t value) const { return memory_.buffers[value]; }

  /// A value as real numbers.
  std::vector<float> real(std::size_t value) const {
    const ops::Operand& operand = plan_->operands[value];
    std::vector<float> values(operand.size());
    const float scale = operand.params ? operand.scale() : 1;
    const auto zero_point = static_cast<float>(operand.params ? operand.zero_point() : 0);
    buffer(value).visit([&](const auto* first) {
      std::transform(first, first + values.size(), values.begin(),
                     [&](auto each) { return (static_cast<float>(each) - zero_point) * scale; });
    });
    return values;
  }

  std::vector<float> outputs() const {
    std::vector<float> all;
    for (const std::size_t value : program_->results) {
      const std::vector<float> own = real(value);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

 private:
  Context& context_;
  std::shared_ptr<const runtime::Program> program_;
  std::unique_ptr<runtime::Plan> plan_;
  runtime::Memory memory_;
};

/// An SQNR over many tensors.
struct NoiseSum {
  void add(const std::vector<float>& original, const std::vector<float>& approximate) {
    for (std::size_t flat = 0; flat < original.size(); ++flat) {
      const double error = static_cast<double>(approximate.at(flat)) - original[flat];
      signal += static_cast<double>(original[flat]) * original[flat];
      noise += error * error;
    }
  }

  double decibels() const { return noise == 0 ? HUGE_VAL : 10 * std::log10(signal / noise); }

  double signal = 0;
  double noise = 0;
};

CalibrationOptions activation_options(const QuantizeModelOptions& options) {
  const bool is_tensorrt = options.profile == RuntimeProfile::tensorrt;
  const DType dtype = options.dtype.value_or(is_tensorrt ? DType::int8 : DType::uint8);
  if (dtype != DType::int8 && (is_tensorrt || dtype != DType::uint8)) {
    fail("the activations cannot be ", dtype, ": ",
         is_tensorrt ? "TensorRT takes int8" : "they are uint8 or int8");
  }
  return {.dtype = dtype,
          .symmetric = is_tensorrt,
          .quant_min = is_tensorrt ? std::optional(-127) : std::nullopt,
          .quant_max = is_tensorrt ? std::optional(127) : std::nullopt,
          .method = options.method,
          .averaging_constant = options.averaging_constant,
          .percentile = options.percentile,
          .rule = like("onnxruntime-quantizer")};
}

/// One at a time where the model allows, which keeps a run's memory small.
std::vector<Sample> samples_in(Context& context, const runtime::Program& program,
                               std::span<const AnyTensor> data, std::vector<std::string>& notes) {
  const std::size_t inputs = std::max<std::size_t>(program.wiring.inputs.size(), 1);
  if (data.empty() || data.size() % inputs != 0) {
    fail("got ", count_of(data.size(), "tensor"), " to calibrate on, and each batch needs ",
         inputs);
  }
  const bool has_batch_axis = std::all_of(
      program.wiring.inputs.begin(), program.wiring.inputs.end(), [&](std::size_t value) {
        const GraphValue& input = program.graph.values[value];
        return input.has_any_shape ||
               std::count(input.free_axes.begin(), input.free_axes.end(), 0U) > 0;
      });
  std::vector<Sample> samples;
  for (std::size_t first = 0; first < data.size(); first += inputs) {
    Sample batch(data.begin() + static_cast<std::ptrdiff_t>(first),
                 data.begin() + static_cast<std::ptrdiff_t>(first + inputs));
    const std::string name = inputs == 1 ? std::exchange(batch[0].name, "") : "";
    const GraphValue& input = program.graph.values[program.wiring.inputs.at(0)];
    // One image, without the axis of its batch.
    if (inputs == 1 && batch[0].shape.size() == 3 && input.shape.size() == 4 &&
        input.free_axes.size() > 1) {
      batch[0].shape.insert(batch[0].shape.begin(), 1);
    }
    try {
      for (Sample& run : runtime::fit_samples(context, program,
                                              runtime::engine_named("onnxruntime"), batch, notes)) {
        const std::size_t count = run[0].shape.size() > 1 ? run[0].shape[0] : 0;
        const auto has_count = [&](const AnyTensor& each) {
          return !each.shape.empty() && each.shape[0] == count;
        };
        const bool splits = has_batch_axis && std::all_of(run.begin(), run.end(), has_count);
        for (std::size_t sample = 0; splits && sample < count; ++sample) {
          Sample& own = samples.emplace_back();
          for (const AnyTensor& tensor : run) {
            own.push_back(runtime::samples_of(tensor, sample, 1));
          }
        }
        if (!splits) {
          samples.push_back(std::move(run));
        }
      }
    } catch (const Error& error) {
      fail("cannot calibrate", name.empty() ? "" : " on " + name, ": ", error.what());
    }
  }
  return samples;
}

/// A value that is ever infinite, as an attention mask is, gets no parameters.
Grids calibrate_values(Context& context, SampleRunner& runner, std::span<const Sample> samples,
                       const CalibrationOptions& options, const std::function<void()>& advance) {
  std::map<std::size_t, std::optional<Observer>> observers;
  for (const Sample& sample : samples) {
    runner.run(sample, true);
    const runtime::Plan& plan = runner.plan();
    std::vector<std::size_t> values = plan.program->wiring.inputs;
    for (const runtime::Task& task : plan.tasks) {
      values.push_back(task.value);
    }
    for (const std::size_t value : values) {
      const ops::Operand& operand = plan.operands[value];
      std::optional<Observer>& observer =
          observers.try_emplace(value, std::in_place, options).first->second;
      try {
        if (observer && operand.type == ValueType::float32) {
          observer->observe(context, {runner.buffer(value).as<float>(), operand.size()},
                            operand.shape);
        } else {
          observer.reset();
        }
      } catch (const Error&) {
        observer.reset();
      }
    }
    advance();
  }
  Grids grids;
  for (const auto& [value, observer] : observers) {
    if (observer) {
      grids.emplace(runner.plan().program->graph.values[value].name, observer->params());
    }
  }
  return grids;
}

class Quantizer {
 public:
  Quantizer(const Model& model, std::span<const AnyTensor> data,
            const QuantizeModelOptions& options, const std::function<void(double)>& on_progress)
      : options_(options),
        on_progress_(on_progress),
        calibration_(activation_options(options)),
        context_({.threads = options.threads}),
        floats_(*float_program(model)) {
    const Observer checked(calibration_);
    samples_ = samples_in(context_, *floats_.program(), data, report_.notes);
    report_.samples = samples_.size();
    record_shapes();
    report_.folded_batch_norms = fold_batch_norms(floats_);
    fuse_activations(floats_);
    choose_layers();
    ranked_on_ = std::min(options.rank_on, samples_.size());
    steps_ = samples_.size() + ranked_on_ * (1 + layers_.size()) + 1;
    // An operator that cannot be written is named now, before the long work.
    std::vector<std::string> unused;
    write_qdq(context_, {context_, floats_.program(), session(), samples_[0], 0}, session(), true,
              unused, false);
  }

  QuantizeModelReport run(const Sink& write) {
    SampleRunner reference(context_, floats_.program());
    const Grids grids =
        calibrate_values(context_, reference, samples_, calibration_, [&] { advance(); });
    for (const GraphNode& node : floats_.graph.nodes) {
      if (layers_.contains(node.name) &&
          !(grids.contains(node.inputs[0]) && grids.contains(node.outputs[0]))) {
        fail("the layer ", node.name,
             " meets a NaN or an infinity on this data: skip it, or give other data");
      }
    }
    const auto quantized = [&](const std::set<std::string>& layers, bool spreads) {
      return with_quantized_layers(context_, floats_, layers, grids, options_.reduce_range, spreads)
          .program();
    };
    const bool is_tensorrt = options_.profile == RuntimeProfile::tensorrt;
    const auto whole = quantized(layers_, true);
    const std::string file = write_qdq(context_, {context_, whole, session(), samples_[0], 0},
                                       session(), is_tensorrt, report_.notes);
    if (ranked_on_ > 0) {
      const std::vector<std::vector<float>> outputs = measure_together(reference, whole);
      for (LayerScore& layer : report_.layers) {
        if (!layer.is_skipped) {
          layer.alone_sqnr_db = measure_outputs(quantized({layer.name}, false), outputs);
        }
      }
      rank_layers();
    }
    write(file);
    advance();
    if (is_tensorrt) {
      report_.notes.emplace_back(
          "The TensorRT profile follows NVIDIA's documentation, and was never run there. The "
          "errors are those of ONNX Runtime's arithmetic.");
    }
    return report_;
  }

 private:
  static SessionOptions session() { return {.like = "onnxruntime"}; }

  static std::shared_ptr<const runtime::Program> float_program(const Model& model) {
    const ModelDescription& description = model.description();
    if (!description.graph) {
      fail("this ", description.format,
           " file has no graph: save the model as ONNX or as TorchScript");
    }
    const auto is_quantized = [](const ModelTensor& tensor) {
      return tensor.params || tensor.packing;
    };
    if (std::any_of(description.tensors.begin(), description.tensors.end(), is_quantized)) {
      fail("the model is quantized already: export writes such a model as ONNX");
    }
    return program_of(model, {});
  }

  void record_shapes() {
    const auto program = floats_.program();
    const runtime::Plan plan(context_, program, runtime::engine_named("onnxruntime"), samples_[0],
                             {});
    for (const runtime::Task& task : plan.tasks) {
      floats_.value(program->graph.values[task.value].name).shape = plan.operands[task.value].shape;
    }
  }

  void choose_layers() {
    for (const GraphNode& node : floats_.graph.nodes) {
      if (has_float_weight(floats_, node)) {
        const bool is_skipped =
            std::count(options_.skip.begin(), options_.skip.end(), node.name) > 0;
        report_.layers.push_back({node.name, node.op, is_skipped});
        if (!is_skipped) {
          layers_.insert(node.name);
        }
      }
    }
    for (const std::string& name : options_.skip) {
      const auto has_name = [&](const LayerScore& layer) { return layer.name == name; };
      if (std::none_of(report_.layers.begin(), report_.layers.end(), has_name)) {
        std::vector<std::string> names;
        names.reserve(report_.layers.size());
        for (const LayerScore& layer : report_.layers) {
          names.push_back(layer.name);
        }
        fail("cannot skip \"", name, "\": the layers with weights are ", join_some(names, 30));
      }
    }
    if (layers_.empty()) {
      fail("there is nothing to quantize: ",
           report_.layers.empty() ? "the model has no Linear or convolution with constant weights"
                                  : "every layer is skipped");
    }
  }

  /// Gives the float model's outputs for each sample.
  std::vector<std::vector<float>> measure_together(
      SampleRunner& reference, const std::shared_ptr<const runtime::Program>& whole) {
    SampleRunner runner(context_, whole);
    std::vector<NoiseSum> sums(report_.layers.size() + 1);
    std::vector<std::vector<float>> outputs;
    for (const Sample& sample : std::span(samples_).first(ranked_on_)) {
      reference.run(sample, true);
      runner.run(sample, true);
      for (std::size_t layer = 0; layer < report_.layers.size(); ++layer) {
        const auto output_of = [&](const SampleRunner& each) {
          return each.real(each.plan().program->value_of(report_.layers[layer].name));
        };
        sums[layer].add(output_of(reference), output_of(runner));
        report_.layers[layer].sqnr_db = sums[layer].decibels();
      }
      sums.back().add(outputs.emplace_back(reference.outputs()), runner.outputs());
      advance();
    }
    report_.output_sqnr_db = sums.back().decibels();
    return outputs;
  }

  double measure_outputs(const std::shared_ptr<const runtime::Program>& program,
                         const std::vector<std::vector<float>>& expected) {
    SampleRunner runner(context_, program);
    NoiseSum sum;
    for (std::size_t sample = 0; sample < ranked_on_; ++sample) {
      runner.run(samples_[sample], false);
      sum.add(expected[sample], runner.outputs());
      advance();
    }
    return sum.decibels();
  }

  void rank_layers() {
    std::vector<LayerScore*> ranked;
    for (LayerScore& layer : report_.layers) {
      if (layer.alone_sqnr_db && !std::isnan(*layer.alone_sqnr_db)) {
        ranked.push_back(&layer);
      }
    }
    std::stable_sort(ranked.begin(), ranked.end(), [](const LayerScore* a, const LayerScore* b) {
      return a->alone_sqnr_db < b->alone_sqnr_db;
    });
    for (std::size_t position = 0; position < ranked.size(); ++position) {
      ranked[position]->rank = position + 1;
    }
    report_.notes.push_back(
        concat("The errors were measured on ", ranked_on_ < samples_.size() ? "the first " : "the ",
               count_of(ranked_on_, "sample"),
               " of the calibration data, so other data may give larger ones."));
  }

  void advance() {
    if (on_progress_) {
      on_progress_(static_cast<double>(++done_) / static_cast<double>(steps_));
    }
  }

  const QuantizeModelOptions& options_;
  const std::function<void(double)>& on_progress_;
  CalibrationOptions calibration_;
  Context context_;
  EditableGraph floats_;
  QuantizeModelReport report_;
  std::vector<Sample> samples_;
  std::set<std::string> layers_;
  std::size_t ranked_on_ = 0;
  std::size_t steps_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

QuantizeModelReport quantize_model(const Model& model, std::span<const AnyTensor> data,
                                   const QuantizeModelOptions& options, const Sink& write,
                                   const std::function<void(double)>& on_progress) {
  return Quantizer(model, data, options, on_progress).run(write);
}

}  // namespace zeropoint
