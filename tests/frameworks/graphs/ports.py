"""Runs what a model is exported as: a C program, or QDQ ONNX."""

import ctypes
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import zeropoint as zp

from ..cases import Array
from . import onnx_net

_CALL_MAIN = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).main())"
_STRICT = [
    "-std=c99",
    "-O1",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-pedantic",
    "-Werror",
]


def session_options(options: zp.ExportOptions) -> zp.SessionOptions:
    return {
        "like": options.get("like"),
        "order": options.get("order"),
        "saturate_pairs": options.get("saturate_pairs"),
    }


@contextmanager
def unless_refused() -> Iterator[None]:
    """Not every operator can be written, and the export then names the node."""
    try:
        yield
    except zp.Error as error:
        if "of the model cannot be written" not in str(error):
            raise


def run_c(source: Path, inputs: Sequence[Array] | None, flags: Sequence[str] = ()) -> list[Array]:
    """Compiles it without a warning, passes its self-test, and calls it on any inputs."""
    library = source.with_suffix(f".{source.stat().st_mtime_ns}.so")
    command = ["cc", *_STRICT, *flags, "-DZP_SELF_TEST", "-shared", "-fPIC", "-o", library]
    subprocess.run([*map(str, command), source, "-lm"], check=True)
    program = ctypes.CDLL(str(library))
    self_test = subprocess.run(
        [sys.executable, "-c", _CALL_MAIN, library], capture_output=True, text=True, check=False
    )
    library.unlink()
    if self_test.returncode != 0:
        raise AssertionError(f"the self-test of {source} failed: {self_test.stdout}")
    if inputs is None:
        return []
    with source.open() as file:
        introduction = file.read(1 << 16)
    outputs = [
        np.empty([int(n) for n in re.findall(r"\d+", shape)], dtype.replace("float", "float32"))
        for dtype, shape in zip(
            re.findall(r"(\w+?)(?:_t)? \*output_\d+", introduction.split(";")[0]),
            re.findall(r"output_\d+ is \[(.*?)\]", introduction),
            strict=True,
        )
    ]
    # An input that only gives sizes is no argument.
    taken = len(re.findall(r"\*input_\d+", introduction.split(";")[0]))
    arrays = [*map(np.ascontiguousarray, inputs[len(inputs) - taken :]), *outputs]
    program.zp_run(*(ctypes.c_void_p(each.ctypes.data) for each in arrays))
    return outputs


def run_onnx(content: bytes, inputs: Sequence[Array]) -> list[Array]:
    onnx.checker.check_model(content, full_check=True)
    return list(onnx_net.run(content, inputs).values())
