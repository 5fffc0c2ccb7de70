"""Measures convolutions and whole models beside their own runtimes, and prints the rows as JSON."""

import json
import math
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
import zeropoint as zp
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

from tests.frameworks.cpu import has_vnni
from tests.frameworks.graphs import tflite_engines
from tests.frameworks.models.truth import public_folder

from . import convolutions, model_files, torch_faults, workload
from .modules import Contender, Session, call, our_kernel
from .onnx_peer import OnnxModel
from .timing import OURS, Row, Run, best_seconds, require_equal
from .workload import ZERO_POINT

# This CPU's engines saturate, so that is how their outputs are reproduced.
_SATURATES = not has_vnni()


def _speed_row(case: str, name: str, seconds: Mapping[str, float]) -> Row:
    return Row(
        case,
        name,
        "runs/s",
        {who: 1 / each for who, each in seconds.items()},
        kernel=our_kernel("networks"),
    )


def _checked(model: Path, inputs: Path, like: str, theirs: NDArray[Any]) -> Session:
    """The exact run. Where the peers saturate, it is checked against the scalar kernel."""
    require_equal(
        Session(model, inputs, like, saturates=_SATURATES).output(), theirs.ravel(), model.name
    )
    exact = Session(model, inputs, like)
    if _SATURATES:
        require_equal(
            exact.output(), Session(model, inputs, like, kernel="scalar").output(), model.name
        )
    return exact


def _litert(
    model: Path, codes: NDArray[np.int8], resolver: OpResolverType
) -> tuple[Run, NDArray[np.int8]]:
    """Only invoke() is timed, with no copies in or out."""
    interpreter = Interpreter(str(model), experimental_op_resolver_type=resolver, num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], codes)
    interpreter.invoke()
    return interpreter.invoke, interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def tflite_rows() -> Iterator[Row]:
    folder = public_folder()
    if folder is None:
        print(
            "Leaving out TFLite's models: ZEROPOINT_PUBLIC_MODELS names no folder", file=sys.stderr
        )
        return
    model_files.FOLDER.mkdir(parents=True, exist_ok=True)
    for name, shape in (
        ("kws_ref_model", (1, 49, 10, 1)),
        ("pretrainedResnet_quant", (1, 32, 32, 3)),
    ):
        model, inputs = folder / "tflite" / f"{name}.tflite", model_files.FOLDER / "codes.npz"
        codes = np.random.default_rng(0).integers(-128, 128, shape, np.int8)
        np.savez(inputs, input_0=codes)
        default, expected = _litert(model, codes, OpResolverType.AUTO)
        reference, _ = _litert(model, codes, OpResolverType.BUILTIN_REF)
        from_micro = tflite_engines.run("tflite", model.read_bytes(), [codes])
        for like, peer, run, output in (
            ("litert", "XNNPACK", default, expected),
            ("tflite", "reference kernels", reference, list(from_micro.values())[-1]),
        ):
            ours = Session(model, inputs, like)
            require_equal(ours.output(), output.ravel(), f"{name} like {like}")
            yield _speed_row(like, name, best_seconds({OURS: ours, peer: run}))


def _torch(name: str, engine: str, inputs: Path) -> Run:
    path = model_files.as_torchscript(name, engine)
    torch.backends.quantized.engine = engine
    model, image = torch.jit.load(path), torch.from_numpy(np.load(inputs)["input_0"])

    def run() -> torch.Tensor:
        torch.backends.quantized.engine = engine
        with torch.inference_mode():
            output: torch.Tensor = model(image)
        return output

    return run


def _arena_row(name: str, model: Path, inputs: Path) -> Row:
    session, sizes = Session(model, inputs, "onnxruntime", is_profiled=True), np.zeros(2)
    session()
    call("networks", "arena_bytes", None, session.handle, sizes)
    return Row(
        "arena",
        name,
        "KB",
        {OURS: sizes[0] / 1e3, "alive at once": sizes[1] / 1e3},
        kernel=our_kernel("networks"),
    )


def vision_rows() -> Iterator[Row]:
    inputs = model_files.images()
    for name in model_files.VISION:
        onnx, script = model_files.as_onnx(name), model_files.as_torchscript(name, "fbgemm")
        ort = OnnxModel(onnx, inputs)
        peers: dict[str, Any] = {"ORT": ort} | {
            engine: _torch(name, engine, inputs) for engine in model_files.TORCH_ENGINES
        }
        ours = {
            "ONNX": _checked(onnx, inputs, "onnxruntime", ort()),
            "TorchScript": _checked(script, inputs, "fbgemm", peers["fbgemm"]().numpy()),
        }
        seconds = best_seconds(ours | peers)
        for form in ours:
            yield _speed_row(
                f"vision {form}",
                name,
                {OURS: seconds[form]} | {peer: seconds[peer] for peer in peers},
            )
        yield _arena_row(name, onnx, inputs)


def resnet_rows() -> Iterator[Row]:
    model, inputs = model_files.as_onnx("resnet18"), model_files.images()
    exact = Session(model, inputs, "onnxruntime")
    threaded = Session(model, inputs, "onnxruntime", threads=2)
    require_equal(threaded.output(), exact.output(), "ResNet-18 on two threads")
    yield _speed_row(
        "model threads", "resnet18", best_seconds({OURS: threaded, "one thread": exact})
    )
    saturating = Session(model, inputs, "onnxruntime", saturates=True)
    yield _speed_row("saturation", "resnet18", best_seconds({OURS: saturating, "exact": exact}))

    command = [sys.executable, "-m", f"{__package__}.first_output"]
    tries = [
        {
            who: json.loads(subprocess.check_output([*command, who, model, inputs]))
            for who in (OURS, "ORT")
        }
        for _ in range(7)
    ]
    least = {who: np.min([each[who] for each in tries], axis=0) for who in tries[0]}
    for case, unit, which, factor in (
        ("first output", "ms", 0, 1e3),
        ("first memory", "MB", 1, 1e-6),
    ):
        yield Row(
            case,
            "resnet18",
            unit,
            {who: each[which] * factor for who, each in least.items()},
            kernel=our_kernel("networks"),
        )


def transformer_rows() -> Iterator[Row]:
    try:
        model, inputs = model_files.transformer()
    except OSError as error:
        print(f"Leaving out the transformer, which cannot be fetched: {error}", file=sys.stderr)
        return
    ort, ours = OnnxModel(model, inputs), Session(model, inputs, "onnxruntime")
    # Its floats are not the engine's to the bit, so the embeddings need only point the same way.
    mine = (
        Session(model, inputs, "onnxruntime", saturates=_SATURATES)
        .output()
        .reshape(128, -1)
        .mean(axis=0)
    )
    theirs = ort()[0].mean(axis=0)
    if mine @ theirs < 0.99 * np.linalg.norm(mine) * np.linalg.norm(theirs):
        sys.exit("zeropoint's embedding is far from ONNX Runtime's")
    require_equal(
        ours.output(),
        Session(model, inputs, "onnxruntime", kernel="scalar").output(),
        "the transformer",
    )
    yield _speed_row(
        "transformer", "all-MiniLM-L6-v2, 128 tokens", best_seconds({OURS: ours, "ORT": ort})
    )
    yield _arena_row("all-MiniLM-L6-v2", model, inputs)


def python_rows() -> Iterator[Row]:
    """The package as it is commonly called, beside C++ with its memory and parameters ready."""
    one = best_seconds({OURS: lambda: zp.quantize(2.25, scale=0.3, zero_point=1, dtype="int8")})
    yield Row("python call", "one value", "µs", {OURS: one[OURS] * 1e6, "the target": 5})

    values, scale = workload.gaussian(256), np.array([workload.SCALE])
    codes = workload.aligned(np.zeros(values.shape, np.uint8))
    native = Contender("ours", "make_quantize", values, codes, 256, scale, 1, ZERO_POINT, False)
    native()
    params = zp.params(scale=workload.SCALE, zero_point=ZERO_POINT)
    calls: dict[str, Callable[[], zp.QuantizedTensor]] = {
        "65,536 values": lambda: zp.quantize(values, scale=workload.SCALE, zero_point=ZERO_POINT),
        "the same, with Params": lambda: zp.quantize(values, params),
    }
    for name, quantize in calls.items():
        require_equal(quantize().codes, codes, "quantizing in Python")
        yield _speed_row("python", name, best_seconds({OURS: quantize, "C++": native}))

    model, inputs = model_files.as_onnx("resnet18"), model_files.images()
    session, image = zp.open_model(model).session(like="onnxruntime"), np.load(inputs)["input_0"]
    whole = Session(model, inputs, "onnxruntime")
    require_equal(session.run(image)[0].ravel(), whole.output(), "ResNet-18 in Python")
    seconds = best_seconds({OURS: lambda: session.run(image), "C++": whole})
    yield _speed_row("python", "resnet18", seconds)


def fault_rows() -> Iterator[Row]:
    """Each contender runs the same trials: one for each tensor of weights and each bit."""
    path, torch.backends.quantized.engine = (
        model_files.as_torchscript("resnet18", "fbgemm", "traced"),
        "fbgemm",
    )
    model, module = zp.open_model(path), torch.jit.load(path)
    for batch in (1, 8):
        images = torch.randn(batch, 3, 224, 224, generator=torch.Generator().manual_seed(0))
        clean = module(images)
        options: zp.FaultOptions = {"like": "fbgemm", "trials": 1, "combine": 0}
        trials = model.faults(images, **(options | {"saturate_pairs": _SATURATES})).trials
        seconds = {OURS: math.inf, "PyTorch": math.inf}
        for _ in range(3):
            campaign, start = model.campaign(images, **options), time.perf_counter()
            campaign.run()
            middle = time.perf_counter()
            changed = [
                int((torch_faults.run(module, images, each) != clean).sum()) for each in trials
            ]
            seconds[OURS] = min(seconds[OURS], (middle - start) / len(trials))
            seconds["PyTorch"] = min(
                seconds["PyTorch"], (time.perf_counter() - middle) / len(trials)
            )
        require_equal(
            np.array([each.changed_outputs for each in trials]), np.array(changed), "faults"
        )
        yield _speed_row(f"faults {batch}", f"resnet18, batch of {batch}", seconds)


PARTS = {
    "convolutions": convolutions.rows,
    "tflite": tflite_rows,
    "vision": vision_rows,
    "resnet": resnet_rows,
    "transformer": transformer_rows,
    "python": python_rows,
    "faults": fault_rows,
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", message=".*deprecated.*")
    torch.set_num_threads(1)
    print(json.dumps([asdict(row) for row in PARTS[sys.argv[1]]()]))
