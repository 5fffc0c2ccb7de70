"""Writes the graph fixtures again: for each engine and dtype, a model and every tensor of one run.

python -m tests.frameworks.graphs.record
"""

from pathlib import Path

from safetensors.numpy import save_file

from . import tflite_engines
from .tflite_graphs import DTYPES, operators_of, side_by_side

_FOLDER = Path(__file__).resolve().parents[2] / "fixtures/graphs"
# One that draws round scales, which provoke ties.
_SEED = 3


def record(engine: str, dtype: str) -> None:
    shape = (1, 5, 5, 2) if dtype == "float32" else (1, 6, 7, 5)
    net = side_by_side(operators_of(engine, dtype), dtype, _SEED, shape)
    content = net.finish()
    tensors = tflite_engines.run(engine, content, net.inputs)
    tensors |= dict(zip(net.builder.graph.inputs, net.inputs, strict=True))
    # LiteRT's two engines have the same operators, and so share a model.
    (_FOLDER / f"{engine.removesuffix('-reference')}.{dtype}.tflite").write_bytes(content)
    by_index = {str(index): values for index, values in tensors.items()}
    save_file(by_index, _FOLDER / f"{engine}.{dtype}.safetensors")


def main() -> None:
    _FOLDER.mkdir(exist_ok=True)
    for engine in tflite_engines.ENGINES:
        for dtype in DTYPES:
            if operators_of(engine, dtype):
                record(engine, dtype)


if __name__ == "__main__":
    main()
