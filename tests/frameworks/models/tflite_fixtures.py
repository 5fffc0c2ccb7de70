"""Writes the fixtures tflite_*.tflite."""

from . import tflite_files
from .tflite_truth import truth_of
from .truth import FIXTURES


def record() -> None:
    per_tensor = tflite_files.quantized_network(dense_per_channel=False)
    models = {
        "float": tflite_files.float_network(),
        "int8": tflite_files.quantized_network(),
        "int16": tflite_files.quantized_network(activations="int16"),
        "data_behind": tflite_files.with_data_behind(per_tensor),
        "operators": tflite_files.separate_operators(),
    }
    for name, content in models.items():
        path = FIXTURES / f"tflite_{name}.tflite"
        path.write_bytes(content)
        truth_of(content).save(path)
