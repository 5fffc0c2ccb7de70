"""ONNX Runtime's models, and a way to run them natively without copies."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from tests.frameworks import onnx_models

from .workload import SCALE, ZERO_POINT, Product, aligned


def gemm_models(product: Product) -> dict[str, onnx.ModelProto]:
    """The same product with int8 weights, and with uint8 weights around 128."""
    node = onnx.helper.make_node("MatMulInteger", ["x", "w", "x_zero", "w_zero"], ["y"])
    unsigned = product.weights.view(np.uint8) ^ 0x80
    return {
        name: onnx_models.build(
            [node],
            {"x": product.input},
            {
                "w": weights,
                "x_zero": np.array(0, np.uint8),
                "w_zero": np.array(zero, weights.dtype),
            },
        )
        for name, weights, zero in [("u8s8", product.weights, 0), ("u8u8", unsigned, 128)]
    }


def quantize_model(values: NDArray[np.float32]) -> onnx.ModelProto:
    node = onnx.helper.make_node("QuantizeLinear", ["x", "scale", "zero"], ["y"])
    constants: dict[str, Any] = {
        "scale": np.array(SCALE, np.float32),
        "zero": np.array(ZERO_POINT, np.uint8),
    }
    return onnx_models.build([node], {"x": values}, constants)


class OnnxGemm:
    def __init__(self, model: onnx.ModelProto, product: Product) -> None:
        self.sums: NDArray[np.int32] = aligned(np.zeros_like(product.expected))
        self._session = onnx_models.session(model, optimize=True)
        self._binding = self._session.io_binding()
        self._binding.bind_cpu_input("x", product.input)
        self._binding.bind_ortvalue_output("y", onnxruntime.OrtValue.ortvalue_from_numpy(self.sums))

    def __call__(self) -> None:
        self._session.run_with_iobinding(self._binding)


class OnnxModel:
    """A default session on one thread, on the tensors of an .npz file."""

    def __init__(self, model: Path, inputs: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        with np.load(inputs) as tensors:
            self._feeds = {
                source.name: tensors[f"input_{position}"]
                for position, source in enumerate(self._session.get_inputs())
            }

    def __call__(self) -> NDArray[np.float32]:
        output: NDArray[np.float32] = self._session.run(None, self._feeds)[0]
        return output
