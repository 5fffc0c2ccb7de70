"""Records the real frameworks' results as JSON, one file for each suite.

python -m tests.frameworks.record                                   # the committed fixtures
python -m tests.frameworks.record --live --seed 7 --output build/live
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from . import cpu, suites

_ROOT = Path(__file__).resolve().parents[2]
_FIXTURES = _ROOT / "tests" / "fixtures" / "arithmetic"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Record the frameworks' quantized results.")
    parser.add_argument("--live", action="store_true", help="large suites, for one comparison")
    parser.add_argument("--values", type=int, default=1_000_000, help="for each rule, with --live")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, help="a folder (default: tests/fixtures/arithmetic)")
    parser.add_argument("--suite", action="append", choices=suites.SUITES, help="repeatable")
    parser.add_argument("--worker", choices=suites.SUITES, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.values < 1 or args.seed < 0:
        parser.error("--values must be positive, and --seed must not be negative")
    if args.live and (args.output is None or args.output.resolve() == _FIXTURES):
        parser.error("--live needs an --output folder other than tests/fixtures/arithmetic")
    available = [name for name, suite in suites.SUITES.items() if args.live or suite.rules]
    args.suite = args.suite or available
    if live_only := set(args.suite) - set(available):
        parser.error(f"{', '.join(live_only)} needs --live")
    args.output = args.output or _FIXTURES
    return args


def _record_in_child(name: str) -> bool:
    """Frameworks choose their kernels as they load, so each suite gets a process of its own."""
    suite = suites.SUITES[name]
    hide = suite.cpu_level if cpu.has_vnni() else None
    environment = cpu.environment(hide) if hide else dict(os.environ)
    python = _ROOT / ".toolchain" / suite.prefix / "bin/python" if suite.prefix else sys.executable
    command = [str(python), "-m", f"{__package__}.record", *sys.argv[1:], "--worker", name]
    child = subprocess.run(command, env=environment | cpu.ONE_THREAD | suite.variables, check=False)
    return child.returncode == 0


def main() -> None:
    args = _parse_arguments()
    args.output.mkdir(parents=True, exist_ok=True)
    if args.worker:
        path = args.output / f"{args.worker}.json"
        suites.write(args.worker, path, args.seed, args.values if args.live else None)
        return

    failed = []
    for name in args.suite:
        start = time.monotonic()
        path = args.output / f"{name}.json"
        if args.live:  # an earlier run's file must not pass for this one's
            path.unlink(missing_ok=True)
        try:
            recorded = _record_in_child(name)
        except cpu.UnsupportedError as error:
            print(f"{name}: {error}", file=sys.stderr)
            recorded = False
        if recorded:
            size = path.stat().st_size
            print(f"{name:28}{size / 1000:10,.0f} kB{time.monotonic() - start:7.1f} s", flush=True)
        else:
            failed.append(name)
    if failed:
        sys.exit(f"not recorded: {', '.join(failed)}")


if __name__ == "__main__":
    main()
