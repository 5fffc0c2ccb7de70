"""Records what PyTorch, ONNX Runtime and TFLite compute. The entry point is `record`."""
