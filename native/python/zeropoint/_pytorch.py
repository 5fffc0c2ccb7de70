"""A live `torch.nn.Module`, eager or TorchScript."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_array, as_quantized, by_key, is_from
from ._errors import Error
from ._native import Model
from ._runtime import Dump, Engine, Source, has_kernel, saturates_without
from ._torch_tensors import to_torch

# For each module's path, what each of its calls gave.
_Calls = dict[str, list[Any]]


def recognises(live: Any) -> bool:
    return is_from("torch.nn", "Module", live)


def saved(state: object) -> bytes:
    import torch

    file = io.BytesIO()
    torch.save(state, file)
    return file.getvalue()


def exported(program: Any) -> bytes:
    import torch

    file = io.BytesIO()
    torch.export.save(program, file)
    return file.getvalue()


@contextmanager
def _inference(module: Any) -> Iterator[None]:
    """In training, a run would change batch norms. On more threads, some results change."""
    import torch

    modes = [(each, getattr(each, "training", None)) for each in module.modules()]
    threads = torch.get_num_threads()
    module.eval()
    torch.set_num_threads(1)
    try:
        with torch.no_grad(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"`torch\.jit\.\w+` is deprecated")
            # PyTorch's own modules read their scales in a way that its tracer warns of.
            warnings.filterwarnings("ignore", "Converting a tensor", module=r"torch\.")
            yield
    finally:
        torch.set_num_threads(threads)
        for each, mode in modes:
            if mode is not None:
                each.training = mode


def _arguments(inputs: Any) -> tuple[Any, ...]:
    """Copies, since a module may change its input in place."""
    import torch

    def as_tensor(given: Any) -> Any:
        if isinstance(given, torch.Tensor):
            return (given.float() if given.dtype == torch.float64 else given).detach().clone()
        if (quantized := as_quantized(given)) is not None:
            return to_torch(quantized)
        return as_tensor(torch.tensor(as_array(given)))

    keyed = by_key(inputs)
    if any(key not in ("", f"input_{position}") for position, (key, _) in enumerate(keyed)):
        raise Error("give a PyTorch module's inputs as a list, in the order of its arguments")
    return tuple(as_tensor(given) for _, given in keyed)


def source_of(live: Any, example_inputs: Any) -> Source:
    import torch

    with _inference(live):
        if isinstance(live, torch.jit.ScriptModule):
            script = live
        elif example_inputs is not None:
            script = torch.jit.trace(live, _arguments(example_inputs), check_trace=False)
        else:
            try:
                script = torch.jit.script(live)
            except Exception as error:  # It raises many kinds, which have no base of their own.
                note = (
                    f"The module could not be scripted ({type(error).__name__}), so this is its "
                    "state dict, which has no graph. With example_inputs, it is traced."
                )
                return Source(saved(live.state_dict()), [note])
        file = io.BytesIO()
        torch.jit.save(script, file)
    return Source(file.getvalue())


def engine_of(live: Any) -> Engine:
    import torch

    name = str(torch.backends.quantized.engine)
    if name == "qnnpack":
        return Engine(name)
    if name == "onednn":
        return Engine(name, saturates_without("avx512-vnni", "avx-vnni"))
    like = "x86-vnni" if name == "x86" and has_kernel("avx512-vnni") else name
    return Engine(like, saturates_without("avx512-vnni"))


def _run_with_hooks(live: Any, arguments: tuple[Any, ...]) -> tuple[Any, _Calls]:
    calls: _Calls = defaultdict(list)

    def keep(name: str, _module: object, _inputs: object, output: Any) -> None:
        # A later layer may change it in place.
        calls[name].append(output.clone() if is_from("torch", "Tensor", output) else None)

    hooks = [
        # A QFunctional is no callable, but passes its result through an empty observer.
        module.register_forward_hook(partial(keep, name.removesuffix(".activation_post_process")))
        for name, module in live.named_modules()
        if name and not is_from("torch.jit", "ScriptModule", module)
    ]
    try:
        return live(*arguments), calls
    finally:
        for hook in hooks:
            hook.remove()


def _run_script(live: Any, arguments: tuple[Any, ...]) -> tuple[Any, _Calls]:
    """TorchScript takes no hooks, so a copy of its graph returns each operator's result too."""
    import torch

    graph = live.inlined_graph
    paths, results = [], [*graph.outputs()]
    for node in list(graph.nodes()):
        gives_tensor = node.outputsSize() == 1 and node.output().type().kind() == "TensorType"
        if gives_tensor and not node.kind().startswith("prim::"):
            copy = graph.create("aten::clone", [node.output(), graph.insertConstant(None)])
            copy.insertAfter(node)
            [*copy.inputs()][1].node().moveBefore(copy)
            results.append(copy.output())
            # Such as "block(Block).conv(Conv2d).UNKNOWN_INSTANCE(UNKNOWN_TYPE)".
            paths.append(re.sub(r"\(\w*\)|\.UNKNOWN_INSTANCE", "", node.getModuleHierarchy()))
    graph.eraseOutput(0)
    for value in results:
        graph.registerOutput(value)
    graph.makeMultiOutputIntoTuple()
    with torch.jit._fuser.optimized_execution(False):
        _, *tensors = torch._C._create_function_from_graph("dump", graph)(live, *arguments)
    calls: _Calls = defaultdict(list)
    for path, tensor in zip(paths, tensors, strict=True):
        calls[path].append(tensor)
    return live(*arguments), calls


def _stored(tensor: Any) -> NDArray[Any]:
    return np.array(as_array(tensor.int_repr() if tensor.is_quantized else tensor))


def _flattened(output: Any) -> Iterator[Any]:
    if isinstance(output, tuple | list | dict):
        for each in output.values() if isinstance(output, dict) else output:
            yield from _flattened(each)
    elif is_from("torch", "Tensor", output):
        yield output


def dump_of(live: Any, inputs: Any, model: Model) -> Dump:
    run = _run_script if is_from("torch.jit", "ScriptModule", live) else _run_with_hooks
    with _inference(live):
        output, calls = run(live, _arguments(inputs))
    outputs = {f"output_{at}": _stored(each) for at, each in enumerate(_flattened(output))}
    layers = {layer.name for layer in model.layers}
    if graph := model.graph:
        layers = {node.name for node in graph.nodes if set(graph.outputs).isdisjoint(node.outputs)}
    # A module that runs twice, or that has several operators, has no one layer's output.
    parents = {name.rpartition(".")[0] for name in layers}
    tensors = {
        name: _stored(given[0])
        for name, given in calls.items()
        if name in layers - parents and len(given) == 1 and given[0] is not None
    }
    return Dump(tensors | outputs if graph else tensors)
