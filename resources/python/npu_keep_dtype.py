"""Keeps the operators that npu_keep_dtype.json names in float32 on an Ascend NPU. Written by NPU Workbench.

Call install() before the first graph is made. It sets `_keep_dtype`, the attribute that the adapter's own
keep_dtype_scope() sets, on those nodes as they are made or imported. Python 3.7 or later, TensorFlow 1.14 to 2.6.
"""

from __future__ import annotations

import atexit
import functools
import importlib
import inspect
import json
import os
import re
import sys
import weakref
from typing import Any, Iterator, Tuple

ATTRIBUTE = "_keep_dtype"
CALL_SCOPE = re.compile(r"(Stateful)?PartitionedCall(_\d+)?")
GRADIENT_SCOPE = re.compile(r"gradient_tape|gradients(_\d+)?")
SAVED_LAYER = re.compile(r"__inference_(.+)_layer_call_(fn|and_return_conditional_losses)_\d+")

# The parts of a name, between its slashes.
Name = Tuple[str, ...]
# How well a node matches a kept name: whether the name is only the node's scope, and how many scopes come before it.
# In each graph, the nodes with the lowest rank are marked.
Rank = Tuple[bool, int]

# `_kept` maps the last part of a name to the whole names. `_models_by_stem` maps that part, without its number, to the
# first parts of the names.
_kept: dict[str, list[Name]] = {}
_models_by_stem: dict[str, set[str]] = {}
_unmarked: set[Name] = set()
_keras_models: weakref.WeakSet[Any] = weakref.WeakSet()
# For each layer that a kept name passes through: those names, each with its part from that layer on.
_layers: weakref.WeakKeyDictionary[Any, dict[Name, Name]] = weakref.WeakKeyDictionary()


def install(names: list[str] | None = None) -> None:
    """Starts to mark `names`, or by default the names in the JSON file beside this one. A second call does nothing."""
    ops, importer = _tensorflow("framework.ops"), _tensorflow("framework.importer")
    if _kept:
        return
    if names is None:
        with open(os.path.splitext(__file__)[0] + ".json", encoding="utf-8-sig") as file:
            names = json.load(file)["kept"]
    for name in set(filter(None, map(_split, names or []))):
        _kept.setdefault(name[-1], []).append(name)
        _models_by_stem.setdefault(_stem(name[-1]), set()).add(name[0])
        _unmarked.add(name)
    if not _kept:
        return
    _before(ops.Graph, "_add_op", lambda graph, op, *_: _mark_operation(graph, op))
    _before(importer, "_ProcessGraphDefParam", lambda graph_def, *_: _mark_graph_def(graph_def))
    _before(_tensorflow("saved_model.function_deserialization"), "load_function_def_library", _mark_saved_model)
    _before(_tensorflow("training.tracking.graph_view").ObjectGraphView, "__init__", _note_model)
    _say(f"operators to keep in float32: {len(_unmarked)}")
    atexit.register(_say_unmarked)


def unmarked() -> list[str]:
    """The names that have marked no node so far. They are printed when the program ends."""
    return sorted("/".join(name) for name in _unmarked)


def _tensorflow(module: str) -> Any:
    importlib.import_module("tensorflow")
    return importlib.import_module("tensorflow.python." + module)


def _say(line: str) -> None:
    print("npu_keep_dtype:", line, file=sys.__stderr__, flush=True)


def _say_unmarked() -> None:
    for name in unmarked():
        _say(f"no node was found for {name}")


def _before(owner: Any, function: str, hook: Any) -> None:
    stock = getattr(owner, function)

    def hooked(*args: Any, **kwargs: Any) -> Any:
        hook(*args)
        return stock(*args, **kwargs)

    setattr(owner, function, hooked)


def _note_marked(name: Name) -> None:
    if name in _unmarked:
        _unmarked.discard(name)
        if not _unmarked:
            _say("every operator is marked")


def _split(name: str) -> Name:
    return tuple(part for part in name.split("/") if part and not CALL_SCOPE.fullmatch(part))


def _stem(part: str) -> str:
    return re.sub(r"_\d+$", "", part)


def _within(scope: Name, name: Name, is_body: bool) -> Name:
    """Joins a scope and a name. A name in a loop or a branch may already repeat the end of that scope, or all of it."""
    for start in range(len(scope) if is_body else 0):
        if name[:-1][: len(scope) - start] == scope[start:]:
            return scope[:start] + name
    return scope + name


def _candidates(name: Name) -> Iterator[tuple[Name, Name, bool]]:
    """Yields each kept name whose last part is a part of `name`, with `name` up to that part and whether that is a
    scope.
    """
    for end, part in enumerate(name, 1):
        for kept in _kept.get(part, []):
            if name[:end] == kept or not any(GRADIENT_SCOPE.fullmatch(scope) for scope in name):
                yield kept, name[:end], end < len(name)


# Marking the nodes that code creates.


def _frames() -> Iterator[Any]:
    frame = inspect.currentframe()
    while frame:
        yield frame
        frame = frame.f_back


def _is_reading_function() -> bool:
    """Whether a function is being loaded. Its nodes lack their caller's scope, and were marked with the outer graph."""
    return any(frame.f_code.co_name == "function_def_to_graph" for frame in _frames())


@functools.lru_cache(maxsize=None)
def _is_keras(given: type, kind: str) -> bool:
    """Compares class names, because each Keras package has its own classes."""
    return any(base.__name__ == kind and "keras" in base.__module__ for base in given.__mro__)


def _keras_calls(kind: str) -> list[tuple[Any, Any]]:
    """The layers or models that are being called, each with the frame of that call."""
    calls = ((frame.f_locals.get("self"), frame) for frame in _frames() if frame.f_code.co_name.endswith("__call__"))
    return [(caller, frame) for caller, frame in calls if _is_keras(caller.__class__, kind)]


def _keras_callers(kind: str) -> dict[str, Any]:
    return {caller.name: frame for caller, frame in _keras_calls(kind)}


def _note_model(_view: Any, root: Any = None, *_: Any) -> None:
    """Finds new Keras models. In every Keras package, a model creates an ObjectGraphView of itself for checkpoints."""
    made = root() if isinstance(root, weakref.ref) else None
    if made is not None and _is_keras(made.__class__, "Model"):
        # The new model may reuse the layers of an earlier model, which the script then drops.
        _find_layers()
        _keras_models.add(made)


def _layer_within(owner: Any, name: Name) -> tuple[Any, Name] | None:
    for layer in getattr(owner, "layers", []):
        scope = _split(layer.name)
        if name[: len(scope)] == scope:
            return _layer_within(layer, name[len(scope) :]) or (layer, name)
    return None


def _find_layers() -> None:
    for model in list(_keras_models):
        stem = _stem(getattr(model, "_name", ""))
        for kept in (kept for same_end in _kept.values() for kept in same_end if _stem(kept[0]) == stem):
            found = _layer_within(model, kept[1:])
            if found:
                _layers.setdefault(found[0], {})[kept] = found[1]


def _is_in_shared_layer(kept: Name, name: Name, graph: Any) -> bool:
    """A layer of the tuned model keeps its marks when another model, or the script itself, calls it."""
    if not hasattr(graph, "_npu_found_layers"):
        graph._npu_found_layers = True
        _find_layers()
    ends = (_layers.get(layer, {}).get(kept) for layer, _ in _keras_calls("Layer")) if _layers else ()
    return any(end and name[-len(end) :] == end for end in ends)


def _as_in_first_call(graph: Any, name: Name) -> Name:
    """When a graph calls a Keras model again, the nodes get new numbers, as in dense/MatMul_1."""
    stems = tuple(map(_stem, name))
    for model in _models_by_stem.get(stems[-1], set()).intersection(name):
        frame = _keras_callers("Model").get(model)
        if frame:
            calls = vars(graph).setdefault("_npu_calls", {}).setdefault((model, stems), {})
            calls.setdefault(frame, []).append(name)
            first: list[Name] = next(iter(calls.values()))
            return first[len(calls[frame]) - 1] if len(calls[frame]) <= len(first) else name
    return name


def _is_sketch(graph: Any) -> bool:
    """Whether this is a graph that never runs, which Keras 2 uses to find a new layer's shapes."""
    return str(getattr(graph, "name", "")).endswith(("_scratch_graph", "keras_graph"))


def _whole_name(graph: Any, name: Name) -> tuple[Any, Name]:
    """Returns the outermost calling graph, and the name with the scopes of all the calls that led to it."""
    while hasattr(graph, "outer_graph"):
        outer = graph.outer_graph
        name = _within(_split(outer.get_name_scope()), name, type(graph).__name__.startswith(("While", "Cond")))
        if not outer.building_function and _tensorflow("framework.ops").executing_eagerly_outside_functions():
            return graph, _split(_tensorflow("eager.context").context().scope_name) + name
        graph = outer
    return graph, name


def _outer_scopes(kept: Name, name: Name, graph: Any) -> int | None:
    """How many of the scopes before `kept` may belong to the model itself. None if `name` is another node."""
    # In these graphs, a model has no scope until it is called as a whole.
    is_unscoped = _is_sketch(graph) or not graph.building_function
    if name == kept[1:]:
        return 0 if is_unscoped and _keras_callers("Layer") else None
    start = len(name) - len(kept)
    if start < 0 or name[start + 1 :] != kept[1:]:
        return None
    models = _keras_callers("Model")
    if name[start] == kept[0]:
        return 0 if kept[0] in models or (is_unscoped and start and name[start - 1] in models) else start
    # A model that is made again gets a number, and so does a variable scope that is entered again.
    if _stem(name[start]) != _stem(kept[0]):
        return None
    if name[start] in models:
        return start + 1
    is_reused = _tensorflow("ops.variable_scope").get_variable_scope().name.startswith(kept[0] + "/")
    return start if is_reused else None


def _set_mark(op: Any) -> None:
    op._set_attr(ATTRIBUTE, _tensorflow("framework.ops").attr_value_pb2.AttrValue(i=1))


def _mark_operation(graph: Any, op: Any) -> None:
    if _is_sketch(graph):
        return
    top, name = _whole_name(graph, _split(op.name))
    for kept, start, is_scope in _candidates(name and _as_in_first_call(top, name)):
        outer = _outer_scopes(kept, start, top)
        if outer is None and _is_in_shared_layer(kept, start, top) and not _is_reading_function():
            _set_mark(op)
            _note_marked(kept)
        if outer is None or _is_reading_function():
            continue
        marks: dict[Name, tuple[Rank, set[Any]]] = vars(top).setdefault("_npu_kept", {})
        rank = (is_scope, outer)
        best, marked = marks.setdefault(kept, (rank, set()))
        if rank < best:
            marks[kept] = best, _ = rank, set()
            for other in marked.difference(*(ops for _, ops in marks.values())):
                other._clear_attr(ATTRIBUTE)
        if rank == best:
            # The script's own marks are never taken away.
            is_own = ATTRIBUTE in op.node_def.attr or ATTRIBUTE in graph._attr_scope_map
            if not is_own or any(op in ops for _, ops in marks.values()):
                _set_mark(op)
                marks[kept][1].add(op)
            _note_marked(kept)


# Marking the nodes that are read from a file.


def _callees(node: Any) -> list[str]:
    return [node.op, *(function.name for value in node.attr.values() for function in [value.func, *value.list.func])]


def _walk(nodes: Any, functions: dict[str, Any], scope: Name, is_body: bool = False) -> Iterator[tuple[Name, Any]]:
    for node in nodes:
        name = _within(scope, _split(node.name), is_body)
        is_call = node.op.endswith("PartitionedCall") or node.op in functions
        if not is_call:
            yield name, node
        for callee in _callees(node):
            if callee in functions:
                yield from _walk(functions[callee], functions, name, not is_call)


def _mark_best(nodes: list[tuple[Name, Any]]) -> None:
    fits: dict[Name, dict[Rank, list[Any]]] = {}
    for name, node in nodes:
        for kept, start, is_scope in _candidates(name):
            if start[-len(kept) :] == kept:
                fits.setdefault(kept, {}).setdefault((is_scope, len(start) - len(kept)), []).append(node)
    for kept, by_rank in fits.items():
        for node in by_rank[min(by_rank)]:
            node.attr[ATTRIBUTE].i = 1
        _note_marked(kept)


def _functions_of(library: Any) -> dict[str, Any]:
    return {function.signature.name: list(function.node_def) for function in library.function}


def _mark_graph_def(graph_def: Any) -> None:
    if hasattr(graph_def, "library") and not _is_reading_function():
        _mark_best(list(_walk(graph_def.node, _functions_of(graph_def.library), ())))


def _mark_saved_model(library: Any, *_: Any) -> None:
    """Keras also saves each layer as a separate function. Only the function's name shows the layer's scope."""
    functions = _functions_of(library)
    called = {callee for nodes in functions.values() for node in nodes for callee in _callees(node)}
    every_kept = [kept for same_end in _kept.values() for kept in same_end]
    in_models: set[int] = set()
    in_layers = []
    for root in sorted(functions.keys() - called):
        layer = SAVED_LAYER.fullmatch(root)
        nodes = list(_walk(functions[root], functions, (layer[1],) if layer else ()))
        if layer and all(kept[0] != layer[1] for kept in every_kept):
            in_layers += nodes
        else:
            _mark_best(nodes)
            in_models.update(id(node) for _, node in nodes)
    for name, node in in_layers:
        if id(node) not in in_models and any(kept[-len(start) :] == start for kept, start, _ in _candidates(name)):
            node.attr[ATTRIBUTE].i = 1
