"""Compares the command line with the frameworks on whole models, and prints a Markdown table.

python -m tests.frameworks.models.live [SCRIPT ...]
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

_SCRIPTS = (
    "live_torch",
    "live_onnx",
    "live_tflite",
    "live_tflite_graphs",
    "live_onnx_graphs",
    "live_torch_graphs",
    "array_files",
    "live_export",
    "live_ports",
    "live_faults",
    "live_quantizer",
    "live_low_bit",
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare model files with their frameworks.")
    parser.add_argument("scripts", nargs="*", choices=_SCRIPTS, help="default: all")
    problems = []
    print("| Model | Values | Result |\n| --- | --- | --- |")
    for name in parser.parse_args().scripts or _SCRIPTS:
        with tempfile.TemporaryDirectory() as folder:
            for outcome in importlib.import_module(f".{name}", __package__).checks(Path(folder)):
                result = f"{len(outcome.problems)} mismatches"
                if outcome.skipped:
                    result = f"skipped: {outcome.skipped}"
                print(f"| {outcome.subject} | {outcome.compared:,} | {result} |", flush=True)
                problems += [f"{outcome.subject}: {problem}" for problem in outcome.problems]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
