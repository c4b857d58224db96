"""Finds a script's calls of its model, and records what they return for a sweep."""

from __future__ import annotations

import abc
import contextlib
import importlib
import threading
import time
import weakref
from typing import Any, Iterator

from npuwb_imports import after_import
from npuwb_watch import KERAS_ROOTS, MOST_BYTES, Watcher, leaves, wrap

KINDS = ("predict", "call", "session", "estimator")
PREDICTING = ("predict", "predict_on_batch", "predict_generator")
KERAS_MODULES = [f"{root}.engine.{name}" for root in KERAS_ROOTS for name in ("training", "training_v1")]


def _arrays(value: Any) -> dict[str, Any]:
    """Copies of the numbers in a nested result. Text and symbolic tensors are left out."""
    numpy = importlib.import_module("numpy")
    arrays = {}
    for name, leaf in leaves(value):
        if type(leaf).__name__ == "EagerTensor" or isinstance(leaf, (numpy.ndarray, numpy.generic, int, float)):
            array = numpy.array(leaf)
            if array.dtype.name == "bfloat16":
                array = array.astype("float32")
            if array.dtype.kind in "biuf":
                arrays[name] = array
    return arrays


def is_compared_fetch(fetch: Any) -> bool:
    """False for initialisers, summaries and step counters, which differ between a ported script and its original."""
    if isinstance(fetch, str):
        return ":" in fetch
    dtype = getattr(fetch, "dtype", None)
    return dtype is not None and (dtype.is_floating or (dtype.is_integer or dtype.is_bool) and fetch.shape.ndims != 0)


def _is_input(fetch: Any) -> bool:
    """A batch that the script takes from its data set, to feed it to the model."""
    return hasattr(fetch, "op") and fetch.op.type.startswith(("IteratorGetNext", "QueueDequeue"))


def callers_part(fetches: Any, structure: Any) -> Any:
    """The caller's part of a run's fetches or result. A MonitoredSession adds its hooks' fetches to the caller's."""
    return structure["caller"] if isinstance(fetches, dict) and "caller" in fetches else structure


class _Nesting(threading.local):
    depth = 0
    function: Any = None


class CallHooks(abc.ABC):
    """Puts a subclass's methods around the calls of one of `KINDS`, as the script imports their modules."""

    def __init__(self, kind: str) -> None:
        self._nesting = _Nesting()
        if kind == "session":
            after_import("tensorflow.python.client.session", self._watch_session)
        elif kind == "estimator":
            after_import("tensorflow_estimator.python.estimator.estimator", self._watch_estimator)
        else:
            for name in KERAS_MODULES:
                after_import(name, self._watch_predict if kind == "predict" else self._watch_call)
        if kind == "call":
            after_import(
                "tensorflow.python.eager.def_function",
                lambda module: wrap(module.Function, "__call__", self._call_function),
            )

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting.depth += 1
        try:
            yield
        finally:
            self._nesting.depth -= 1

    def _watch_call(self, module: Any) -> None:
        def unrecorded(call: Any, _args: Any, _kwargs: Any) -> Any:
            with self.nested():
                return call()

        def around(call: Any, args: Any, kwargs: Any) -> Any:
            is_symbolic = any(type(leaf).__name__ == "KerasTensor" for _, leaf in leaves([args[1:], kwargs]))
            return (unrecorded if is_symbolic else self._call_model)(call, args, kwargs)

        wrap(module.Model, "__call__", around)
        for name in ("fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch", "save"):
            wrap(module.Model, name, unrecorded)

    @abc.abstractmethod
    def _call_model(self, call: Any, args: Any, kwargs: Any) -> Any: ...

    @abc.abstractmethod
    def _call_function(self, call: Any, args: Any, kwargs: Any) -> Any: ...

    @abc.abstractmethod
    def _watch_predict(self, module: Any) -> None: ...

    @abc.abstractmethod
    def _watch_session(self, module: Any) -> None: ...

    @abc.abstractmethod
    def _watch_estimator(self, module: Any) -> None: ...


class Recorder(CallHooks):
    def __init__(self, kind: str, watcher: Watcher) -> None:
        self._watcher = watcher
        self.durations: list[float] = []
        self.is_cut_short = False
        self._bytes = 0
        # Calls that return the same things are joined along their first axis.
        self._series: dict[Any, list[dict[str, Any]]] = {}
        self._origins: dict[Any, set[int]] = {}
        self._model_functions: Any = weakref.WeakSet()
        super().__init__(kind)

    def _outputs(self) -> Iterator[tuple[str, Any, str]]:
        """Each with its series, and its name there."""
        for number, series in enumerate(self._series, 1):
            for name in series[1]:
                yield name if number == 1 else f"series{number}_{name}", series, name

    def arrays(self) -> dict[str, Any]:
        numpy = importlib.import_module("numpy")
        joined = {}
        for output, series, name in self._outputs():
            parts = [numpy.atleast_1d(call[name]) for call in self._series[series]]
            if len({part.shape[1:] for part in parts}) > 1:
                parts = [part.ravel() for part in parts]
            joined[output] = numpy.concatenate(parts)
        return joined

    def origins(self) -> dict[str, set[int] | None]:
        return {output: self._origins.get(series) for output, series, _name in self._outputs()}

    def _keep(self, source: Any, arrays: dict[str, Any], seconds: float, origin: int | None) -> None:
        if not arrays:
            return
        self.durations.append(seconds)
        if self._bytes >= MOST_BYTES:
            self.is_cut_short = True
            return
        self._bytes += sum(array.nbytes for array in arrays.values())
        series = (source, tuple(arrays))
        self._series.setdefault(series, []).append(arrays)
        if origin is not None:
            self._origins.setdefault(series, set()).add(origin)

    def _record(self, source: Any, call: Any) -> Any:
        """Only the outermost call counts: a model's parts are often models too."""
        if self._nesting.depth:
            return call()
        start, mark = time.perf_counter(), self._watcher.mark()
        with self.nested():
            result = call()
        self._keep(source, _arrays(result), time.perf_counter() - start, self._watcher.origin_since(mark))
        return result

    def _watch_predict(self, module: Any) -> None:
        for name in PREDICTING:
            wrap(module.Model, name, lambda call, args, _kwargs: self._record(args[0].name, call))

    def _call_model(self, call: Any, args: Any, _kwargs: Any) -> Any:
        if self._nesting.function is not None and not self._nesting.depth:
            self._model_functions.add(self._nesting.function)
        return self._record(args[0].name, call)

    def _call_function(self, call: Any, args: Any, _kwargs: Any) -> Any:
        """Inside a tf.function a model has no values yet, so the function's own results are recorded instead."""
        if self._nesting.depth or self._nesting.function is not None:
            return call()
        self._nesting.function = function = args[0]
        start, mark = time.perf_counter(), self._watcher.mark()
        try:
            result = call()
        finally:
            self._nesting.function = None
        if function in self._model_functions:
            self._keep(function, _arrays(result), time.perf_counter() - start, self._watcher.origin_since(mark))
        return result

    def _watch_session(self, module: Any) -> None:
        def around(call: Any, args: Any, kwargs: Any) -> Any:
            fetches = args[1] if len(args) > 1 else kwargs.get("fetches")
            wanted = [leaf for _, leaf in leaves(callers_part(fetches, fetches))]
            if not any(is_compared_fetch(fetch) for fetch in wanted):
                return call()
            start, mark = time.perf_counter(), self._watcher.mark()
            result = call()
            origin = None if all(map(_is_input, wanted)) else self._watcher.origin_since(mark)
            source = tuple(getattr(fetch, "name", str(fetch)) for fetch in wanted)
            self._keep(source, _arrays(callers_part(fetches, result)), time.perf_counter() - start, origin)
            return result

        wrap(module.BaseSession, "run", around)

    def _watch_estimator(self, module: Any) -> None:
        def around(call: Any, args: Any, kwargs: Any) -> Iterator[Any]:
            are_rows = args[5] if len(args) > 5 else kwargs.get("yield_single_examples", True)
            start, mark, origin = time.perf_counter(), self._watcher.mark(), None
            for item in call():
                seconds = time.perf_counter() - start
                # The later rows of a batch run no graph.
                if origin is None or self._watcher.mark() != mark:
                    origin = self._watcher.origin_since(mark)
                arrays = {name: array[None] if are_rows else array for name, array in _arrays(item).items()}
                self._keep(None, arrays, seconds, origin)
                yield item
                start, mark = time.perf_counter(), self._watcher.mark()

        wrap(module.Estimator, "predict", around)
