"""The adapter sends a graph with a loop exactly as many batches as the loop size says.

With fewer than the loop draws, a device waits without end; with more, batches are lost. Here both raise.
"""

import collections
import contextlib
import os

import tensorflow as tf
from tensorflow.python.ops import gen_dataset_ops
from tensorflow.python.ops.control_flow_v2_func_graphs import WhileBodyFuncGraph

_size = int(os.environ.get("NPU_LOOP_SIZE", "1"))
_draws = collections.Counter()
_looping = set()


def set_size(size):
    global _size
    if size is None or isinstance(size, (float, str)):
        raise TypeError(f"the loop size must be an integer, not {size!r}")
    # The adapter only logs a size that is too small.
    _size = int(size) if int(size) > 0 else _size


def _is_in_loop(graph):
    return isinstance(graph, WhileBodyFuncGraph) or (hasattr(graph, "outer_graph") and _is_in_loop(graph.outer_graph))


def _counting(stock):
    def draw(iterator, *args, **kwargs):
        if not tf.executing_eagerly() and tf.inside_function():
            is_in_loop, source = _is_in_loop(tf.compat.v1.get_default_graph()), id(iterator)

            def count():
                _draws[source] += 1
                if is_in_loop:
                    _looping.add(source)

            tf.numpy_function(count, [], [])
        return stock(iterator, *args, **kwargs)

    return draw


def watch_iterators():
    gen_dataset_ops.iterator_get_next = _counting(gen_dataset_ops.iterator_get_next)


@contextlib.contextmanager
def checking(function):
    _draws.clear()
    _looping.clear()
    yield
    for source in _looping:
        if _draws[source] != _size:
            raise RuntimeError(f"{function} drew {_draws[source]} batches, but the loop size is {_size}")
