"""Records what would run on the device after open(), and what would stay on the CPU.

A "function" event stands for all tf.functions of one name that really ran: `compiled` counts their graphs that ran,
`traces` how often Python traced them, and `calls` the runs. An "eager_model_call" event counts a Keras model's `calls`
on real data outside any graph.
"""

import collections
import contextlib
import functools
import threading

import tensorflow as tf
from tensorflow.python.eager import def_function
from tensorflow.python.eager import function as function_module

from . import loop_size, record

_traces = collections.Counter()
_model_call = threading.local()
_function_call = threading.local()


def _watch_traces():
    stock = function_module.Function._create_graph_function

    def trace(self, *args, **kwargs):
        _traces[self._name] += 1
        return stock(self, *args, **kwargs)

    function_module.Function._create_graph_function = trace


def _watch_runs(is_current):
    stock, graphs = function_module.ConcreteFunction._call_flat, collections.defaultdict(set)

    def run(self, *args, **kwargs):
        if not tf.executing_eagerly() or not is_current():
            return stock(self, *args, **kwargs)
        name = self.graph.name
        graphs[name].add(self.name)
        event = record.tally("function", function=name)
        event.update(compiled=len(graphs[name]), traces=_traces[name])
        with loop_size.checking(name):
            return stock(self, *args, **kwargs)

    function_module.ConcreteFunction._call_flat = run


def _watch_models():
    stock = tf.keras.Model.__call__

    @tf.autograph.experimental.do_not_convert
    @functools.wraps(stock)
    def call(self, *args, **kwargs):
        is_symbolic = any("KerasTensor" in type(value).__name__ for value in tf.nest.flatten([args, kwargs]))
        if not tf.executing_eagerly() or is_symbolic or getattr(_model_call, "is_running", False):
            return stock(self, *args, **kwargs)
        record.tally("eager_model_call", model=self.name)
        _model_call.is_running = True
        try:
            return stock(self, *args, **kwargs)
        finally:
            _model_call.is_running = False

    tf.keras.Model.__call__ = call


@functools.lru_cache(maxsize=1)
def inline_nested_calls():
    """While one tf.function is being called, the adapter first tries to run any other as plain Python."""
    stock = def_function.Function.__call__

    def call(self, *args, **kwargs):
        if getattr(_function_call, "is_running", False):
            with contextlib.suppress(Exception):
                return self.python_function(*args, **kwargs)
            return stock(self, *args, **kwargs)
        _function_call.is_running = True
        try:
            return stock(self, *args, **kwargs)
        finally:
            _function_call.is_running = False

    def_function.Function.__call__ = call


def watch(is_current):
    """`is_current` tells whether a call goes to the NPU at this moment."""
    _watch_traces()
    _watch_runs(is_current)
    _watch_models()
    loop_size.watch_iterators()
