"""Measures zeropoint beside its peers, and prints one table.

python -m bench.peers.compare [best] [no-vnni] [avx2] [amx] [wasm] [wasm-models]
    [convolutions] [tflite] [vision] [resnet] [transformer] [python] [faults]

"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from tests.frameworks import cpu

from . import model_files, networks, onnx_peer, table, workload
from .modules import BUILD, Peak, Session
from .timing import Row, rates


def _run(command: list[str], environment: dict[str, str]) -> list[Row]:
    child = subprocess.run(
        command, env=environment | cpu.ONE_THREAD, stdout=subprocess.PIPE, check=False
    )
    if child.returncode != 0:
        sys.exit(f"this failed: {' '.join(command)}")
    return [Row(**row) for row in json.loads(child.stdout)]


def _environment(level: str) -> dict[str, str]:
    """Hiding features holds every library to the same instructions, ONNX Runtime included."""
    flags = cpu.flags()
    if level == "best" and "amx_int8" in flags:
        return cpu.environment("no-amx")
    if level == "avx2":
        return dict(os.environ, ZEROPOINT_KERNEL="avx2", ONEDNN_MAX_CPU_ISA="AVX2")
    return cpu.environment(level) if level == "no-vnni" and cpu.has_vnni() else dict(os.environ)


def _native_rows(level: str) -> list[Row]:
    try:
        return _run([sys.executable, "-m", f"{__package__}.native", level], _environment(level))
    except cpu.UnsupportedError as error:
        print(f"Leaving out the rows for {level}: {error}", file=sys.stderr)
        return []


def _write_wasm_data(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for size in workload.SIZES:
        product, name = workload.product(size), workload.name_of(size)
        for part in ("input", "weights", "expected"):
            getattr(product, part).tofile(folder / f"{name}.{part}")
        for types, model in onnx_peer.gemm_models(product).items():
            (folder / f"{name}.{types}").write_bytes(model.SerializeToString())
    values = workload.gaussian(256)
    values.tofile(folder / "quantize.input")
    scale = np.float32(workload.SCALE)
    for like, scaled in [("pytorch", values * (1 / scale)), ("onnxruntime", values / scale)]:
        codes = (np.rint(scaled) + workload.ZERO_POINT).clip(0, 255).astype(np.uint8)
        codes.tofile(folder / f"quantize.{like}")
    (folder / "quantize.model").write_bytes(onnx_peer.quantize_model(values).SerializeToString())
    plan = {"sizes": workload.SIZES, "scale": workload.SCALE, "zeroPoint": workload.ZERO_POINT}
    (folder / "plan.json").write_text(json.dumps(plan))


def _wasm_peaks() -> dict[str, float]:
    """The x86 instructions that each wasm kernel compiles to, run natively."""
    peaks = {kernel: Peak(kernel) for kernel in ("simd128", "relaxed-simd")}
    return {name: rates({name: peak}, peak.operations)[name] for name, peak in peaks.items()}


def _wasm_rows() -> list[Row]:
    _write_wasm_data(BUILD / "data")
    before = _wasm_peaks()
    rows = _run(["node", "bench/wasm/compare.js", "rows"], dict(os.environ))
    after = _wasm_peaks()
    for row in rows:
        row.peak = max(before[row.kernel], after[row.kernel]) if row.unit == "GOPS" else 0
    return rows


def _wasm_model_rows() -> list[Row]:
    image = np.load(model_files.images())["input_0"]
    image.tofile(model_files.FOLDER / "image.input")
    for name in ("resnet18", "mobilenet_v2"):
        model = model_files.as_onnx(name)
        expected = Session(model, model_files.images(), "onnxruntime", kernel="scalar").output()
        expected.astype(np.float32).tofile(model.with_suffix(".expected"))
    return _run(["node", "bench/wasm/compare.js", "models"], dict(os.environ))


def _rows_of(part: str) -> list[Row]:
    if part in networks.PARTS:
        return _run([sys.executable, "-m", f"{__package__}.networks", part], dict(os.environ))
    if part == "wasm-models":
        return _wasm_model_rows()
    return _wasm_rows() if part == "wasm" else _native_rows(part)


def main() -> None:
    everything = [
        "best",
        "no-vnni",
        "avx2",
        *(["amx"] if "amx_int8" in cpu.flags() else []),
        "wasm",
        "wasm-models",
        *networks.PARTS,
    ]
    parts = sys.argv[1:] or everything
    if unknown := set(parts) - set(everything):
        sys.exit(
            f"unknown part {', '.join(unknown)}: on this CPU the parts are {', '.join(everything)}"
        )
    rows = []
    for part in parts:
        print(f"Measuring: {part}", file=sys.stderr)
        rows += _rows_of(part)
    print(f"\n{cpu.description()}\n\n{table.render(rows)}")


if __name__ == "__main__":
    main()
