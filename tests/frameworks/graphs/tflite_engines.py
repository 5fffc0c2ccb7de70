"""Runs a TFLite model in each engine, and gives every computed tensor by its index."""

from collections.abc import Sequence

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro.python.tflite_micro import runtime as micro

from ..cases import Array
from ..models.tflite_files import packed, unpacked

ENGINES = ("tflite", "litert-reference", "litert")


def run(engine: str, content: bytes, inputs: Sequence[Array]) -> dict[int, Array]:
    model = unpacked(content)
    graph = model.subgraphs[0]
    computed = [int(index) for operator in graph.operators for index in operator.outputs]
    if engine == "tflite":
        keeps_all = micro.InterpreterConfig.kPreserveAllTensors
        small = micro.Interpreter.from_bytes(
            content, arena_size=1 << 26, intrepreter_config=keeps_all
        )
        for position, values in enumerate(inputs):
            small.set_input(values, position)
        small.invoke()
        return {index: np.array(small.GetTensor(index, 0)["tensor_data"]) for index in computed}

    as_written = _run_litert(engine, content, inputs)
    # Asking LiteRT to keep all tensors would turn XNNPACK off. It keeps outputs anyway.
    graph.outputs = computed
    return _run_litert(engine, packed(model), inputs) | as_written


def _run_litert(engine: str, content: bytes, inputs: Sequence[Array]) -> dict[int, Array]:
    resolver = OpResolverType.AUTO if engine == "litert" else OpResolverType.BUILTIN_REF
    interpreter = Interpreter(
        model_content=content, experimental_op_resolver_type=resolver, num_threads=1
    )
    interpreter.allocate_tensors()
    for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], values)
    interpreter.invoke()
    outputs = [int(details["index"]) for details in interpreter.get_output_details()]
    return {index: interpreter.get_tensor(index) for index in outputs}
