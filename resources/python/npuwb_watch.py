"""Notes which graph gave each value, so that the adapter's log lines can be tied to the compared result.

A graph is a tf.function on one device, or one set of feeds and fetches of a session. The adapter compiles it in its
first run, so that run is put between two lines of the log. The workbench reads them: see resources/facts/sweep.json.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import json
import os
import threading
from typing import Any, Callable, Iterable, Iterator, Mapping

from npuwb_imports import after_import
from npuwb_modes import say

GRAPH_BEGINS = "npuwb: graph begins:"
GRAPH_ENDS = "npuwb: graph ends:"
ORIGINS = "npuwb: the result came from:"
# Used as the graph number of a Keras layer that was called outside any graph. The adapter runs such a call on the CPU.
EAGER = 0
MOST_BYTES = 1 << 30
KERAS_ROOTS = ("keras", "tensorflow.python.keras")
# What a model without Keras is made of.
MATRIX_OPERATORS = {
    "gen_math_ops": ("mat_mul", "batch_mat_mul_v2", "batch_mat_mul_v3"),
    "gen_nn_ops": ("conv2d", "conv3d", "depthwise_conv2d_native"),
    "gen_linalg_ops": ("einsum",),
}
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key in sorted(value, key=str):
            yield from leaves(value[key], f"{path}_{key}" if path else str(key))
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path or 'output'}_{index}")
    elif value is not None:
        yield path or "output", value


def wrap(owner: Any, name: str, around: Callable[[Any, Any, Any], Any]) -> None:
    """`around` gets the call, ready to be made, and then its arguments."""
    stock: Any = getattr(owner, name, None)
    if stock is None:
        return

    @functools.wraps(stock)
    def method(*args: Any, **kwargs: Any) -> Any:
        return around(lambda: stock(*args, **kwargs), args, kwargs)

    setattr(owner, name, method)


def tell_origins(origins: Mapping[str, Iterable[int] | None]) -> None:
    """The graphs of each output. An empty list is for an unknown origin, and None for data that nothing computed."""
    listed = {name: None if graphs is None else sorted(graphs) for name, graphs in origins.items()}
    say(f"{ORIGINS} {json.dumps(listed)}")


def _is_eager_tensor(value: Any) -> bool:
    return type(value).__name__ == "EagerTensor"


def _has_numbers(value: Any) -> bool:
    if _is_eager_tensor(value):
        return bool(value.dtype.is_floating or value.dtype.is_integer or value.dtype.is_bool)
    return hasattr(value, "dtype") and (value.dtype.kind in "biuf" or value.dtype.name == "bfloat16")


def _fingerprint(tensor: Any) -> bytes | None:
    head = tensor.numpy().ravel()[:64].astype("float32")
    return bytes(head.tobytes()) if len(set(head)) > 1 else None


class _ThreadState(threading.local):
    graph_runs = 0
    eager_calls = 0
    layer_depth = 0
    last_graph = EAGER
    last_outputs: Any = ()


class Watcher:
    def __init__(self, is_active: bool, spool: str | None = None) -> None:
        """With a `spool` folder, the values are kept there, in files named GRAPH-OUTPUT-WIDTH, as float32."""
        self._spool = spool
        self._spooled_bytes = 0
        self._numbers = itertools.count(EAGER + 1)
        self._functions: dict[Any, int] = {}
        self._eager_results: set[bytes | None] = set()
        self._eager_sizes: set[int] = set()
        self._thread = _ThreadState()
        if not is_active:
            return
        after_import("tensorflow.python.client.session", self._watch_sessions)
        after_import("tensorflow.python.eager.function", self._watch_functions)
        for root in KERAS_ROOTS:
            after_import(f"{root}.engine.base_layer", self._watch_layers)
        for module, names in MATRIX_OPERATORS.items():
            after_import(f"tensorflow.python.ops.{module}", functools.partial(self._watch_operators, names))

    def mark(self) -> tuple[int, int]:
        return self._thread.graph_runs, self._thread.eager_calls

    def origin_since(self, mark: tuple[int, int]) -> int:
        """The graph that gave what a call has just returned: its last one.

        Earlier graphs only prepare, such as loading weights.
        """
        runs, eager_calls = self.mark()
        return self._thread.last_graph if runs > mark[0] and eager_calls == mark[1] else EAGER

    def _keep(self, graph: int, values: list[Any]) -> None:
        if self._spool is None:
            return
        for index, value in enumerate(values):
            array = importlib.import_module("numpy").asarray(value).astype("float32", copy=False)
            if array.size and self._spooled_bytes < MOST_BYTES:
                self._spooled_bytes += array.nbytes
                name = f"{graph}-{index}-{array.shape[-1] if array.ndim else 1}"
                with open(os.open(os.path.join(self._spool, name), _APPEND, 0o600), "ab") as file:
                    file.write(array.tobytes())

    def _ran(self, graph: int, outputs: Any) -> None:
        values = [value for value in outputs or () if _has_numbers(value)]
        if values:
            self._thread.graph_runs += 1
            self._thread.last_graph, self._thread.last_outputs = graph, values
            self._keep(graph, values)

    def _ran_eagerly(self, tensors: list[Any]) -> None:
        self._thread.eager_calls += 1
        if not self._thread.layer_depth:
            self._eager_results.update(map(_fingerprint, tensors))
            self._eager_results.discard(None)
            self._eager_sizes.update(tensor.shape.num_elements() for tensor in tensors)
            self._keep(EAGER, tensors)

    @staticmethod
    @contextlib.contextmanager
    def _announced(graph: int, description: dict[str, Any]) -> Iterator[None]:
        say(f"{GRAPH_BEGINS} {json.dumps({'graph': graph, **description})}")
        try:
            yield
        finally:
            say(f"{GRAPH_ENDS} {json.dumps({'graph': graph})}")

    def _run(self, known: dict[Any, int], key: Any, description: dict[str, Any], call: Any) -> Any:
        number = next(self._numbers) if key not in known else None
        graph = known.setdefault(key, number or EAGER)
        with self._announced(graph, description) if graph == number else contextlib.nullcontext():
            outputs = call()
        self._ran(graph, outputs)
        return outputs

    def _finishes_eager_work(self, inputs: list[Any]) -> bool:
        """Whether a function gets an eager model's output, or has no weights and gets a tensor of the same size."""
        fed = [one for one in inputs if _has_numbers(one) and one.shape.num_elements() in self._eager_sizes]
        has_weights = any(one.dtype.name == "resource" for one in inputs)
        return any(not has_weights or _fingerprint(one) in self._eager_results for one in fed)

    def _watch_operators(self, names: tuple[str, ...], module: Any) -> None:
        def around(call: Any, _args: Any, _kwargs: Any) -> Any:
            result = call()
            if _is_eager_tensor(result) and not self._thread.layer_depth:
                self._eager_sizes.add(result.shape.num_elements())
            return result

        for name in names:
            wrap(module, name, around)

    def _watch_functions(self, module: Any) -> None:
        def around(call: Any, args: Any, _kwargs: Any) -> Any:
            function, context, inputs = args[:3]
            if not context.executing_eagerly():
                return call()
            name = function.signature.name
            outputs = self._run(self._functions, (name, context.device_name), {"function": name}, call)
            if self._eager_sizes and self._finishes_eager_work(inputs):
                self._ran_eagerly([tensor for tensor in outputs or () if _has_numbers(tensor)])
            return outputs

        wrap(module._EagerDefinedFunction, "call", around)

    def _watch_sessions(self, module: Any) -> None:
        def run(call: Any, args: Any, _kwargs: Any) -> Any:
            session, _handle, targets, fetches, feeds = args[:5]
            if not fetches:
                return call()
            # TensorFlow 1.15 and later wrap the tensors that are keys.
            fed = [key.deref() if hasattr(key, "deref") else key for key in feeds]
            key = tuple(frozenset(item.name for item in items) for items in (targets, fetches, fed))
            known = vars(session).setdefault("_npuwb_graphs", {})
            return self._run(known, key, {"ends": len(key[1]) + len(key[2])}, call)

        # Keras runs a session through these. The graph is divided when one is made, and compiled in its first call.
        def make(call: Any, args: Any, _kwargs: Any) -> Any:
            graph, description = next(self._numbers), {"ends": len(args[1].feed) + len(args[1].fetch)}
            with self._announced(graph, description):
                made = call()
            made._npuwb_graph, made._npuwb_description = graph, description
            return made

        def run_made(call: Any, args: Any, _kwargs: Any) -> Any:
            graph, description = args[0]._npuwb_graph, vars(args[0]).pop("_npuwb_description", None)
            with self._announced(graph, description) if description else contextlib.nullcontext():
                outputs = call()
            self._ran(graph, outputs)
            return outputs

        wrap(module.BaseSession, "_do_run", run)
        wrap(module.BaseSession, "_make_callable_from_options", make)
        wrap(module.BaseSession._Callable, "__call__", run_made)

    def _watch_layers(self, module: Any) -> None:
        def around(call: Any, args: Any, _kwargs: Any) -> Any:
            thread, eager_calls = self._thread, self._thread.eager_calls
            thread.layer_depth += 1
            try:
                result = call()
            finally:
                thread.layer_depth -= 1
            tensors = [leaf for _, leaf in leaves(result) if _is_eager_tensor(leaf) and _has_numbers(leaf)]
            # A layer's `call` may itself be a tf.function.
            is_from_graph = thread.eager_calls == eager_calls and all(
                any(tensor is output for output in thread.last_outputs) for tensor in tensors
            )
            if tensors and not is_from_graph and args[0].weights:
                self._ran_eagerly(tensors)
            return result

        wrap(module.Layer, "__call__", around)
