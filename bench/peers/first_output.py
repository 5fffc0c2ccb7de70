"""Prints the seconds and the bytes of memory from a model's file to its first output.

python -m bench.peers.first_output zeropoint|ORT MODEL INPUTS

Each library is loaded before the clock starts, in a process that has run nothing else.
"""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np

from .modules import Session, module
from .onnx_peer import OnnxModel
from .timing import OURS


def _status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(contender: str, model: Path, inputs: Path) -> None:
    module("networks")
    np.load(inputs).close()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = _status_bytes("VmRSS")
    start = time.perf_counter()
    run = Session(model, inputs, "onnxruntime") if contender == OURS else OnnxModel(model, inputs)
    run()
    print(json.dumps([time.perf_counter() - start, _status_bytes("VmHWM") - before]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
