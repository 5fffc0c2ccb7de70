#include "checks.hpp"

namespace {

void discard(string_view /*piece*/) {}

void use_tensor_files() {
  is<size_t>(max_tensor_file_bytes);
  const ReadOptions o{.dtype = DType::int8};
  has<optional<DType>>(o, o.dtype);
  is<ParsedTensor>(read_tensor("1"));
  const ParsedTensor p = read_tensor("[0xFF]", o);
  has<Doubles, Texts, optional<Params>, optional<DType>>(p, p.tensor, p.notes, p.params, p.dtype);
  expect(p.tensor.values == vector{-1.0}, "0xFF is -1 as int8");
  using enum TensorFormat;
  counts_from_zero(npy, csv, tsv, txt, json);
  is<string>(write_tensor(format_of_file("a.csv"), Floats{{1}, {1}}),
             write_tensor(npy, {1}, vector{1}));
  is<std::function<void(string_view)>>(Sink());
  write_file("whole.txt", "1");
  write_file("pieces.txt", [](const Sink& write) { write("1"); });
}

void use_description(const Model& model) {
  const ModelDescription& d = model.description();
  has<string, string, vector<ModelTensor>, vector<ModelLayer>, vector<Evidence>, Texts, Texts>(
      d, d.format, d.framework, d.tensors, d.layers, d.evidence, d.external_files, d.notes);
  const ModelTensor& t = model.tensor("conv1.weight");
  has<string, string, Shape, optional<Params>>(t, t.name, t.dtype, t.shape, t.params);
  const ModelLayer& l = model.layer("conv1");
  has<string, string, string, LayerForm, string, optional<size_t>, optional<size_t>, WeightAxes,
      ActivationRecord, ActivationRecord, optional<OutputClamp>, WindowRecord, optional<bool>>(
      l, l.name, l.op, l.source_op, l.form, l.obstacle, l.weight, l.bias, l.weight_axes, l.input,
      l.output, l.clamp, l.window, l.reduce_range);
  const ActivationRecord& a = l.input;
  has<optional<DType>, optional<double>, optional<double>, bool, optional<Shape>>(
      a, a.dtype, a.scale, a.zero_point, a.is_fixed, a.shape);
  const WindowRecord& w = l.window;
  has<optional<Pair>, optional<Sides>, SamePadding, optional<Pair>, optional<size_t>, bool>(
      w, w.stride, w.padding, w.same_padding, w.dilation, w.groups, w.channels_last);
  const OutputClamp c;
  has<float, float>(c, c.min, c.max);
  const Evidence e;
  has<bool, string, string, Texts>(e, e.is_proof, e.subject, e.text, e.engines);
  counts_from_zero(LayerForm::listed, LayerForm::floating, LayerForm::requantized,
                   LayerForm::dynamic, LayerForm::accumulated);
  counts_from_zero(WeightAxes::outputs_first, WeightAxes::inputs_first, WeightAxes::channels_last,
                   WeightAxes::depthwise);
  counts_from_zero(SamePadding::none, SamePadding::extra_last, SamePadding::extra_first);
  is<string_view>(name_of(l.form), name_of(l.weight_axes));
}

void use_tensors_of(Model& model) {
  is<QuantizedTensor>(model.codes("fc.weight"));
  is<Floats>(model.values("fc.weight"));
  is<vector<double>>(model.elements("fc.weight", 0, 1));
  is<string>(model.bytes("fc.weight"));
  is<Change>(model.set_code("fc.weight", {0, 0}, 4));
  const Change c = model.flip_bit("fc.weight", {0, 0}, 0);
  has<string, Index, int32_t, int32_t, float, float, Texts>(
      c, c.tensor, c.index, c.old_code, c.new_code, c.old_value, c.new_value, c.shared_with);
  model.save(discard);
  model.save_file("edited.pt");

  const string saved = model.save();
  const FileBytes f{.content = saved};
  has<string_view, std::shared_ptr<const void>>(f, f.content, f.owner);
  const OpenOptions o;
  has<std::function<void(string_view, span<char>)>, std::function<FileBytes(string_view)>,
      std::function<void(double)>>(o, o.inflate, o.open_external, o.on_progress);
  is<Model>(open_model(f), open_model(f, o), open_model(saved, o));
  model = open_model(saved);
  expect(model.codes("fc.weight").code(0) == 5, "an edit is saved");
}

void use_audit(const Model& model) {
  is<Audit>(audit(model, [](double) {}));
  const Audit a = audit(model);
  has<vector<LayerAudit>, string, optional<Range>, optional<Range>, Texts, vector<Evidence>,
      vector<Verdict>, string>(a, a.layers, a.reduce_range, a.activation_range, a.weight_range,
                               a.engines, a.evidence, a.verdicts, a.summary);
  const LayerAudit& l = a.layers.at(0);
  using Channels = vector<size_t>;
  has<string, size_t, size_t, size_t, int64_t, Channels, optional<Channels>, bool, Channels>(
      l, l.name, l.pairs, l.unsafe_pairs, l.unsafe_pairs_onednn, l.greatest_sum, l.sum_overflows,
      l.bias_overflows, l.assumes_input_scale, l.narrow_channels);
  const Verdict& v = a.verdicts.at(0);
  has<string, string, string>(v, v.where, v.safety, v.reason);
}

void use_runs(Context& context, const Model& model) {
  const RunOptions o;
  using Number = optional<double>;
  has<optional<Rule>, bool, optional<DType>, Number, Number, Number, Number, optional<Pair>,
      optional<Sides>, optional<Pair>, optional<bool>, optional<bool>>(
      o, o.rule, o.saturate_pairs, o.input_dtype, o.input_scale, o.input_zero_point, o.output_scale,
      o.output_zero_point, o.stride, o.padding, o.dilation, o.relu, o.reduce_range);
  is<Texts>(missing_parameters(model.layer("fc")), missing_parameters(model.layer("fc"), o));
  const Shape shape = example_input_shape(model, "fc");
  is<Shape>(example_input_shape(model, "fc", o));
  const Doubles input = example_input(model, "fc", shape);
  is<Doubles>(example_input(model, "fc", shape, 1, o));

  const LayerRun run(context, model, "fc", input);
  is<Rule>(rule_of(model), LayerRun(context, model, "fc", input, o).rule());
  is<Texts>(run.notes());
  is<Shape>(LayerRun(run).shape());
  is<optional<QuantizedTensor>>(run.input(), run.codes());
  is<optional<Sums>>(run.accumulators());
  is<optional<Floats>>(run.values());
  is<optional<Layer>>(run.layer());
  is<optional<ConvGeometry>>(run.geometry());
  is<Trace>(run.explain(context, 0));
  is<vector<size_t>>(run.weight_positions(0));
  const Doubles zeros{run.shape(), vector<double>(element_count(run.shape()))};
  is<Diagnosis>(run.diagnose(context, zeros), run.diagnose(context, {{1}, {0}}, 0));
}

void use_exports(Context& context, const Model& model) {
  using enum ExportFormat;
  counts_from_zero(npz, safetensors, json, csv, c_header, hex);
  const ExportOptions o{.format = export_format_of_file("a.h"), .layer = "fc"};
  has<ExportFormat, string, string, string, bool, bool, RunOptions, optional<Doubles>, uint32_t>(
      o, o.format, o.layer, o.rename, o.array, o.dequantize, o.plain, o.run, o.input, o.seed);
  const ExportReport r = export_model(context, model, o, discard);
  has<vector<ModelTensor>, Texts>(r, r.arrays, r.notes);
  is<ExportReport>(export_model_file(context, model, "all.npz"),
                   export_model_file(context, model, "fc.h", o));
}

}  // namespace

void use_files(Context& context, const string& model_path) {
  use_tensor_files();
  Model opened = open_model_file(model_path);
  Model model = std::move(opened);
  use_description(model);
  use_tensors_of(model);
  use_audit(model);
  use_runs(context, model);
  use_exports(context, model);
}
