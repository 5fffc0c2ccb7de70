"""Writes the model fixtures and the page's samples again.

python -m tests.frameworks.models.record
"""

from . import (
    array_files,
    onnx_fixtures,
    tflite_fixtures,
    torch_fixtures,
    torch_samples,
    torch_tensor_fixtures,
)

if __name__ == "__main__":
    for script in (
        array_files,
        onnx_fixtures,
        tflite_fixtures,
        torch_fixtures,
        torch_tensor_fixtures,
        torch_samples,
    ):
        script.record()
