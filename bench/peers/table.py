"""The targets, and the one table that shows how the rows meet them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from .timing import OURS, Row


def _is_gemv(row: Row) -> bool:
    return row.shape.startswith("1x")


@dataclass(frozen=True)
class Target:
    title: str
    case: str
    # Bounds on the geometric mean of the ratios, and on each one.
    mean: float = 0
    least: float = 0
    most: float = 0
    exact_peers_only: bool = False
    takes: Callable[[Row], bool] = lambda row: True

    def ratio(self, row: Row) -> float:
        peers = [
            rate
            for name, rate in row.rates.items()
            if name != OURS and not (self.exact_peers_only and row.wrong[name] > 0)
        ]
        return row.rates[OURS] / max(peers)

    def verdict(self, ratios: list[float]) -> str:
        checks = [
            (self.mean, "mean ≥", geometric_mean(ratios) >= self.mean),
            (self.least, "each ≥", min(ratios) >= self.least),
            (self.most, "each ≤", max(ratios) <= self.most),
        ]
        return "; ".join(
            f"{words} {bound:.3g}: {'met' if holds else '**missed**'}"
            for bound, words, holds in checks
            if bound
        )


def _wasm_targets(host: str) -> list[Target]:
    gemm = f"wasm gemm {host}"
    return [
        Target(f"Wasm GEMM in {host}", gemm, mean=1.4, takes=lambda row: not _is_gemv(row)),
        Target(f"Wasm GEMM in {host}, M = 1", gemm, least=3, takes=_is_gemv),
        Target(f"Wasm quantize in {host}", f"wasm quantize {host}", least=3),
        Target("The same into an array that is reused", f"wasm quantize out {host}"),
    ]


TARGETS = [
    Target("GEMM, against the fastest peer", "best", mean=0.9, least=0.8),
    Target("GEMM, peers on AMX", "amx"),
    Target("No VNNI, against the fastest peer", "no-vnni", mean=0.9, least=0.8),
    Target(
        "No VNNI, against the fastest exact peer",
        "no-vnni",
        mean=1.3,
        exact_peers_only=True,
        takes=lambda row: not _is_gemv(row),
    ),
    # Held to AVX2, oneDNN is five times slower at M = 1, which would flatter the mean.
    Target("AVX2, against oneDNN", "avx2", mean=0.85, takes=lambda row: not _is_gemv(row)),
    Target(
        "Uniform weights, against the fastest exact peer",
        "uniform best",
        mean=0.95,
        exact_peers_only=True,
    ),
    Target("The same without VNNI", "uniform no-vnni", mean=0.95, exact_peers_only=True),
    Target("Linear with bias and requantization", "linear", least=1 / 1.15),
    *_wasm_targets("Node"),
    *_wasm_targets("Chromium"),
    Target("Quantize per tensor", "per tensor", least=1.2),
    Target("Quantize per channel", "per channel", least=15),
    Target("16M values", "bandwidth", least=0.8),
    Target("Two threads", "threads", least=1.7),
    Target("Packed Gaussian weights", "memory", most=1.25),
    Target("Convolutions, channels last", "channels last", mean=1, least=0.8),
    Target("The same through the channels-first `Layer::run`", "channels first", mean=0.75),
    Target("TFLite models like `litert`", "litert", least=1),
    Target("The same like `tflite`", "tflite", least=30),
    Target("Vision models from ONNX", "vision ONNX", mean=1.1, least=0.9),
    Target("The same from TorchScript", "vision TorchScript", mean=1.1, least=0.9),
    Target("Whole models in Node", "wasm model Node", least=1.25),
    Target("Whole models in Chromium", "wasm model Chromium", least=1.5),
    Target("A transformer", "transformer", least=0.7),
    Target("A whole model on two threads", "model threads", least=1.6),
    Target("With pair saturation", "saturation", least=1 / 3),
    Target("From the file to the first output", "first output", most=1),
    Target("The memory that this takes", "first memory", most=1),
    Target("The arena", "arena", most=1.2),
    Target("Trials of faults", "faults 1", least=3),
    Target("The same on several images", "faults 8"),
    Target("A call from Python", "python call", most=1),
    Target("Python, against C++", "python", least=1 / 1.1),
]


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def _peer(row: Row, name: str) -> str:
    wrong = row.wrong.get(name)
    note = "" if wrong is None else f" ({wrong:.0%} wrong)" if wrong > 0 else " (exact)"
    return f"{name} {_number(row.rates[name])}{note}"


def _lines(target: Target, rows: list[Row]) -> Iterator[list[str]]:
    ratios = [target.ratio(row) for row in rows]
    yield [
        f"**{target.title}**",
        f"{rows[0].kernel}, {rows[0].unit}",
        target.verdict(ratios),
        f"**{geometric_mean(ratios):.2f}**",
        "",
    ]
    for row, ratio in zip(rows, ratios, strict=True):
        yield [
            row.shape,
            _number(row.rates[OURS]),
            ", ".join(_peer(row, name) for name in row.rates if name != OURS),
            f"{ratio:.2f}",
            f"{row.rates[OURS] / row.peak:.0%}" if row.peak else "",
        ]


def render(rows: list[Row]) -> str:
    """Markdown. Each heading row has its target, and the geometric mean of the ratios below it."""
    lines = [["Case", "zeropoint", "Against", "Ratio", "Of peak"], ["---"] * 5]
    for target in TARGETS:
        if own := [row for row in rows if row.case == target.case and target.takes(row)]:
            lines.extend(_lines(target, own))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
