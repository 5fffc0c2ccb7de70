"""ONNX files with MatMulNBits and small floats, and their weights as ONNX Runtime reads them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from .checkpoints import Checkpoint


def _save(path: Path, nodes: list[Any], constants: dict[str, Any], inputs: list[Any]) -> Any:
    graph = helper.make_graph(
        nodes,
        path.stem,
        inputs,
        [helper.make_tensor_value_info(node.output[0], TensorProto.FLOAT, None) for node in nodes],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    sets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=sets, ir_version=11)
    onnx.save(model, path)
    return model


def _n_bits(folder: Path, rows: int, columns: int, random: np.random.Generator) -> Checkpoint:
    """The last block of each row is short. Multiplying by the identity gives the weights."""
    columns += 8
    groups = -(-columns // 32)
    nodes, constants = [], dict[str, Any]()
    for name, bits, zeros in (
        ("symmetric", 4, None),
        ("asymmetric", 4, np.uint8),
        ("real_zeros", 4, np.float32),
        ("bits8", 8, np.uint8),
        ("bits2", 2, None),
    ):
        own = {
            f"{name}.weight": random.integers(0, 256, (rows, groups, 4 * bits), np.uint8),
            f"{name}.scales": random.normal(0, 0.01, (rows, groups)).astype(np.float32),
        }
        if zeros is np.uint8:
            own[f"{name}.zeros"] = random.integers(0, 256, (rows, -(-groups * bits // 8)), np.uint8)
        elif zeros:
            own[f"{name}.zeros"] = random.uniform(0, 15, (rows, groups)).astype(np.float32)
        sizes = {"K": columns, "N": rows, "bits": bits, "block_size": 32}
        nodes.append(
            helper.make_node(
                "MatMulNBits",
                ["x", *own],
                [f"{name}.y"],
                name,
                None,
                "com.microsoft",
                None,
                **sizes,
            )
        )
        constants |= own
    found = Checkpoint(folder / "n_bits.onnx")
    _save(found.path, nodes, constants, [helper.make_tensor_value_info("x", 1, [None, columns])])
    outputs = onnxruntime.InferenceSession(found.path).run(None, {"x": np.eye(columns, dtype="f")})
    for node, output in zip(nodes, outputs, strict=True):
        found.values[node.input[1]] = torch.from_numpy(output.T)
    return found


def _small_floats(folder: Path, rows: int, columns: int, random: np.random.Generator) -> Checkpoint:
    """ONNX Runtime has no kernel for FP4, so ONNX's reference evaluator reads that."""
    nodes, constants = [], dict[str, Any]()
    for dtype, scales, attributes in (
        ("float8_e4m3fn", (), {}),
        ("float8_e5m2", (rows,), {"axis": 0}),
        ("float8_e4m3fnuz", (columns,), {"axis": 1}),
        ("float8_e5m2fnuz", (rows, columns // 16), {"axis": 1, "block_size": 16}),
        ("float4_e2m1fn", (rows // 4, columns), {"axis": 0, "block_size": 4}),
    ):
        codes = random.integers(0, 16 if "4_" in dtype else 256, (rows, columns), np.uint8)
        own = {
            dtype: codes.view(getattr(ml_dtypes, dtype)),
            f"{dtype}.scale": np.asarray(random.uniform(0.01, 1, scales), np.float32),
        }
        nodes.append(
            helper.make_node(
                "DequantizeLinear", [*own], [f"{dtype}.y"], None, None, None, None, **attributes
            )
        )
        constants |= own
    found = Checkpoint(folder / "small_floats.onnx")
    model = _save(found.path, nodes[:-1], dict(list(constants.items())[:-2]), [])
    outputs = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})
    reference: Any = ReferenceEvaluator(_save(found.path, nodes, constants, [])).run(None, {})
    for node, output in zip(nodes, [*outputs, reference[-1]], strict=True):
        found.values[node.input[0]] = torch.from_numpy(output)
    return found


def checkpoints(folder: Path, shape: tuple[int, int]) -> Iterator[Checkpoint]:
    random = np.random.default_rng(0)
    yield _n_bits(folder, *shape, random)
    yield _small_floats(folder, *shape, random)
