"""What each kind of result shows of itself."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ._errors import Error
from ._fields import (
    ActivationRecord,
    Audit,
    CampaignReport,
    Diagnosis,
    DumpComparison,
    Estimate,
    ExportReport,
    LayerAudit,
    ModelTrial,
    QuantizeModelReport,
    Range,
    RunProfile,
    Step,
    Trace,
    Variant,
)
from ._layout import Block, Numbers, Paragraph, Table, brief, shows
from ._native import LayerRun, Model, Params, QuantizedTensor, Recording, format_number, values_of
from ._records import Steps


def _heading(words: str) -> Paragraph:
    return Paragraph(words, is_heading=True)


def _notes(notes: Sequence[str]) -> Iterator[Block]:
    return (Paragraph(f"Note: {note}") for note in notes)


def _printed(array: Any) -> str:
    return np.array2string(np.asarray(array), threshold=200, floatmode="unique")


def _parameter(value: Any) -> str:
    """A scale that came from a float32 needs no more digits than one."""
    if np.ndim(value) > 0:
        shown = ", ".join(map(_parameter, value[:3]))
        return f"[{shown}]" if len(value) <= 3 else f"[{shown}, and {len(value) - 3} more]"
    with np.errstate(over="ignore"):
        is_float32 = float(np.float32(value)) == value
    return format_number(value, "float32" if is_float32 else "float64")


def _described(params: Params) -> str:
    parts = [params.dtype, f"scale {_parameter(params.scale)}"]
    parts.append(f"zero point {_parameter(params.zero_point)}")
    if params.axis is not None:
        parts.append(f"axis {params.axis}")
    if params.block_size:
        parts.append(f"blocks of {params.block_size}")
    parts.append(f"codes {params.clamp_min} to {params.clamp_max}")
    if (params.quant_min, params.quant_max) != (params.clamp_min, params.clamp_max):
        parts.append(f"calibrated for {params.quant_min} to {params.quant_max}")
    return ", ".join(parts)


@shows(Params)
def _params(params: Params) -> Iterator[Block]:
    yield Paragraph(f"Params: {_described(params)}")


@shows(QuantizedTensor)
def _tensor(tensor: QuantizedTensor) -> Iterator[Block]:
    yield _heading(f"QuantizedTensor {list(tensor.shape)}: {_described(tensor)}")
    yield Numbers("codes", _printed(tensor.codes))
    try:
        yield Numbers("which stand for", _printed(values_of(tensor)))
    except Error as error:
        yield Paragraph(f"They stand for nothing: {error}.")


def _equation(step: Step) -> str:
    sides = (step.result.symbol, step.formula, step.worked, step.result.text)
    equation = " = ".join(side for side, _ in groupby(filter(None, sides)))
    return equation + (f" ({step.event})" if step.event else "")


def _step_table(steps: Sequence[Step], marked: int | None = None) -> Table:
    rows = []
    for position, step in enumerate(steps):
        rows.append([">" if position == marked else "", step.title, _equation(step)])
        if step.note:
            rows.append(["", "", step.note])
    return Table(["", "step", "calculation"], rows)


@shows(Steps)
def _steps(steps: Steps) -> Iterator[Block]:
    yield _step_table(steps)


@shows(Trace)
def _trace(trace: Trace) -> Iterator[Block]:
    terms = (
        [k, term.input, term.weight, term.product, term.running_sum]
        for k, term in enumerate(trace.terms)
    )
    yield Table(["k", "input", "weight", "product", "running sum"], terms, most=10)
    clipped = (
        [pair.first, pair.exact, pair.kept] for pair in trace.pairs if pair.exact != pair.kept
    )
    yield Table(["clipped pair at k", "sum", "kept"], clipped, most=10)
    yield _step_table(trace.steps)


def _as_options(variant: Variant) -> str:
    switches = (name for name in ("saturate_pairs", "unfused") if getattr(variant, name))
    return ", ".join([f'like="{variant.like}"', *(f"{name}=True" for name in switches)])


@shows(Diagnosis)
def _diagnosis(diagnosis: Diagnosis) -> Iterator[Block]:
    yield Paragraph(diagnosis.summary)
    yield Table(["matches"], ([_as_options(match)] for match in diagnosis.matches))
    slips = ([slip.formula, slip.explanation] for slip in diagnosis.slips)
    yield Table(["possible slip", "which is"], slips)
    if closest := diagnosis.closest:
        variant = Variant(closest.like, closest.saturate_pairs, closest.unfused)
        yield _heading(f"Closest: {_as_options(variant)}")
        if not diagnosis.summary.endswith(closest.explanation):
            yield Paragraph(closest.explanation)
        yield _step_table(closest.steps, closest.parting_step)
    refusals = ([refusal.like, refusal.reason] for refusal in diagnosis.refusals)
    yield Table(["refused by", "because"], refusals)


@shows(DumpComparison)
def _comparison(comparison: DumpComparison) -> Iterator[Block]:
    yield Paragraph(comparison.summary)
    rows = (
        [each.layer, each.count, {None: "unknown", 0: "0, so inherited"}.get(own, own)]
        for each in comparison.differences
        for own in [each.own_count]
    )
    yield Table(["layer", "elements that differ", "on the dump's own input"], rows)
    if comparison.diagnosis:
        yield from _diagnosis(comparison.diagnosis)
    yield from _notes(comparison.notes)


def _range(known: Range | None) -> str:
    return f"quant_min {known.min}, quant_max {known.max}" if known else "unknown"


def _warnings(layer: LayerAudit) -> str:
    assumed = ", at the file's least scale," if layer.assumes_input_scale else ""
    problems = {
        "int32 overflow": layer.sum_overflows,
        f"bias overflow{assumed}": layer.bias_overflows,
        "few codes": layer.narrow_channels,
    }
    found = [f"{what} in channels {brief(list(at))}" for what, at in problems.items() if at]
    if layer.bias_overflows is None:
        found.append("the bias needs an input scale to be checked")
    return "; ".join(found)


@shows(Audit)
def _audit(audit: Audit) -> Iterator[Block]:
    yield Paragraph(audit.summary)
    if not audit.layers:
        return
    evidence = (["proof" if each.is_proof else "hint", each.text] for each in audit.evidence)
    findings = {
        "engine, likeliest first": ", ".join(audit.engines) or "unknown",
        "reduce_range": audit.reduce_range,
        "activations": _range(audit.activation_range),
        "weights": _range(audit.weight_range),
    }
    verdicts = ([each.where, each.safety, each.reason] for each in audit.verdicts)
    layers = (
        [each.name, each.pairs, each.unsafe_pairs, each.greatest_sum, _warnings(each)]
        for each in audit.layers
    )
    yield Table(["evidence", ""], evidence)
    yield Table(["what follows", ""], findings.items())
    yield Table(["where to run it", "verdict", ""], verdicts)
    obstacles = ([each] for each in audit.tensorrt_obstacles)
    yield Table(["TensorRT, by its documentation: this was never run there"], obstacles)
    yield Table(["layer", "pairs", "unsafe pairs", "greatest sum", "warnings"], layers)


def _activation(record: ActivationRecord) -> list[str]:
    values = (record.scale, record.zero_point)
    return ["" if value is None else _parameter(value) for value in values]


def _weight(model: Model, name: str | None) -> list[str]:
    if name is None:
        return ["", ""]
    tensor = model.tensor(name)
    scales = np.atleast_1d(tensor.params.scale) if tensor.params else []
    scale = _parameter(scales[0]) if len(scales) == 1 else f"{len(scales)} scales"
    return [f"{tensor.dtype} {list(tensor.shape)}", scale if tensor.params else ""]


@shows(Model)
def _model(model: Model) -> Iterator[Block]:
    counts = f"{len(model.layers)} layers, {len(model.tensors)} tensors"
    edits = f", {len(model.changes)} edited" if model.changes else ""
    yield _heading(f"Model ({model.format}): {counts}{edits}")
    layers = (
        [layer.name, layer.op, *_weight(model, layer.weight), *_activation(layer.output)]
        for layer in model.layers
    )
    header = ["layer", "operator", "weight", "weight's scale", "output's scale", "zero point"]
    yield Table(header, layers)
    if not model.layers:
        tensors = ([tensor.name, *_weight(model, tensor.name)] for tensor in model.tensors)
        yield Table(["tensor", "type", "scale"], tensors)
    yield from _notes(model.notes)


@shows(LayerRun)
def _layer_run(run: LayerRun) -> Iterator[Block]:
    yield _heading(f"LayerRun {list(run.shape)}, like {run.like}")
    if run.codes is not None:
        yield from _tensor(run.codes)
    else:
        yield Numbers("values", _printed(run.values))
    yield from _notes(run.notes)


@shows(Recording)
def _recording(recording: Recording) -> Iterator[Block]:
    yield _heading(f"Recording like {recording.like}, {'' if recording.exact else 'not '}exact")
    outputs = ([each.name, each.dtype, list(each.shape)] for each in recording.outputs)
    yield Table(["output", "dtype", "shape"], outputs)
    yield from _notes(recording.notes)


def _percent(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    interval = f" ({estimate.low:.1%} to {estimate.high:.1%})"
    return f"{estimate.mean:.1%}{interval if estimate.low < estimate.high else ''}"


def _trials(title: str, trials: Sequence[ModelTrial]) -> Table:
    def faults(trial: ModelTrial) -> str:
        flips: Sequence[Any] = trial.flips if trial.tensor is None else [trial]
        named = (f"{each.tensor}{list(each.index)}:{each.bit}" for each in flips)
        return " and ".join(named) if len(flips) <= 5 else f"{len(flips)} flips"

    rows = (
        [each.changed_outputs, each.changed_predictions, each.accuracy, faults(each)]
        for each in trials
    )
    return Table(["changed outputs", "changed predictions", "accuracy", title], rows)


@shows(CampaignReport)
def _campaign(report: CampaignReport) -> Iterator[Block]:
    yield _heading(f"{len(report.trials)} trials like {report.like}, on {report.inputs} inputs")
    if report.baseline_accuracy is not None:
        yield Paragraph(f"Without a fault, the accuracy is {report.baseline_accuracy:.1%}.")
    rows = (
        [each.layer, each.kind, each.bit, each.trials, each.refused or None, *map(_percent, shares)]
        for each in report.summary
        for shares in [(each.changed_outputs, each.changed_predictions, each.accuracy)]
    )
    header = ["layer", "in its", "bit", "trials", "refused"]
    yield Table([*header, "any output moves", "predictions change", "accuracy"], rows)
    yield _trials("the trials that hurt most", report.worst)
    yield _trials("the faults that hurt most together", report.combined)
    yield from _notes(report.notes)


@shows(ExportReport)
def _export(report: ExportReport) -> Iterator[Block]:
    yield _heading(f"Export of {len(report.arrays)} arrays" if report.arrays else "Export")
    rows = (
        [each.layer, each.outputs, each.differing_alone, each.differing_in_chain]
        for each in report.port_costs
    )
    yield Table(["layer", "outputs", "that differ alone", "and through the chain"], rows)
    yield from _notes(report.notes)


def _decibels(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.1f} dB"


@shows(QuantizeModelReport)
def _quantized(report: QuantizeModelReport) -> Iterator[Block]:
    outputs = f": SQNR {_decibels(report.output_sqnr_db)}" if report.output_sqnr_db else ""
    yield _heading(f"Calibrated on {report.samples} samples{outputs}")
    rows = (
        [each.rank, each.name, _decibels(each.alone_sqnr_db), _decibels(each.sqnr_db)]
        for each in sorted(report.layers, key=lambda each: each.rank or len(report.layers))
    )
    header = ["", "layer", "the outputs, with it alone quantized", "its own, with all before it"]
    yield Table(header, rows)
    yield from _notes(report.notes)


@shows(RunProfile)
def _profile(profile: RunProfile) -> Iterator[Block]:
    yield _heading(f"{profile.seconds * 1e6:.1f} µs on the kernel {profile.kernel}")
    rows = ([each.layer, each.op, f"{each.seconds * 1e6:.1f}"] for each in profile.layers)
    yield Table(["layer", "operator", "µs"], rows)
