"""Runs a child process as if this x86 CPU lacked its newer instructions (Linux only).

python -m tests.frameworks.cpu no-vnni COMMAND...
"""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

# What each level hides. "no-vnni" keeps AVX-512BW.
LEVELS = {"no-amx": "AMX", "no-vnni": "VNNI and AMX", "avx2": "AVX-512, VNNI and AMX"}

_LEVEL_VARIABLE = "ZEROPOINT_CPU_LEVEL"
_SOURCE = Path(__file__).resolve().with_name("hide_cpu_features.c")
_LIBRARY = _SOURCE.parents[2] / "build" / "libhide_cpu_features.so"
# Splitting work between threads would move the boundaries of vector loops, and skew timings.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class UnsupportedError(RuntimeError):
    """This machine cannot hide CPU features."""


def environment(level: str) -> dict[str, str]:
    """The environment for a child that should see the CPU at `level`."""
    if level not in LEVELS:
        raise ValueError(f"unknown CPU level {level!r}; choose from {', '.join(LEVELS)}")
    if "cpuid_fault" not in flags():
        raise UnsupportedError("hiding CPU features needs Linux and the cpuid_fault CPU flag")
    preload = f"{_compiled_library()} {os.environ.get('LD_PRELOAD', '')}".strip()
    child = {**os.environ, "LD_PRELOAD": preload, _LEVEL_VARIABLE: level}
    trial = subprocess.run(["true"], env=child, capture_output=True, text=True, check=False)
    if trial.returncode != 0 or trial.stderr:
        raise UnsupportedError(trial.stderr.strip())
    return child


def has_vnni() -> bool:
    """Whether this process sees VNNI instructions."""
    hidden = os.environ.get(_LEVEL_VARIABLE) in ("no-vnni", "avx2")
    return not hidden and bool({"avx512_vnni", "avx_vnni"} & flags())


def description() -> str:
    """The CPU's name, and what is hidden from this process."""
    name = _cpuinfo("model name") or platform.machine()
    if level := os.environ.get(_LEVEL_VARIABLE):
        return f"{name}, {LEVELS[level]} hidden"
    return f"{name}, {'with' if has_vnni() else 'without'} VNNI"


def flags() -> set[str]:
    return set(_cpuinfo("flags").split())


def _cpuinfo(field: str) -> str:
    path = Path("/proc/cpuinfo")
    for line in path.read_text().splitlines() if path.exists() else []:
        name, _, value = line.partition(":")
        if name.strip() == field:
            return value.strip()
    return ""


def _compiled_library() -> Path:
    if not _LIBRARY.exists() or _LIBRARY.stat().st_mtime < _SOURCE.stat().st_mtime:
        _LIBRARY.parent.mkdir(exist_ok=True)
        # Renamed into place, because a running process may have the old file mapped.
        unfinished = _LIBRARY.with_suffix(f".{os.getpid()}")
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-O2", "-shared", "-fPIC", _SOURCE, "-o", unfinished], check=True)
        unfinished.replace(_LIBRARY)
    return _LIBRARY


def main() -> None:
    parser = argparse.ArgumentParser(description="Run a command with CPU features hidden.")
    parser.add_argument("level", choices=LEVELS)
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    try:
        os.execvpe(args.program, [args.program, *args.arguments], environment(args.level))
    except (UnsupportedError, OSError) as error:
        sys.exit(f"cannot run {args.program}: {error}")


if __name__ == "__main__":
    main()
