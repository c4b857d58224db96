"""Writes the adapter's log lines, if NPUWB_ADAPTER_LOG is set, as though graphs were compiled.

The variable lists the operator types that the pretended device lacks, or is "none". Like the adapter, it writes a
graph's lines from within that graph's first run, and nothing for eager operators.
"""

import functools
import itertools
import os
import threading
from pathlib import Path

import tensorflow
from tensorflow.python.client import session as session_module
from tensorflow.python.eager import context, execute

_LACKING = set(os.environ.get("NPUWB_ADAPTER_LOG", "").split(",")) - {""}
_DEVICE = "/job:localhost/replica:0/task:0/device:"
_graph_ids = itertools.count(1, 10)
_pending = threading.local()


def _log(source, text):
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL", "0") == "0":
        os.write(2, f"2026-01-05 10:15:00.000000: I {source}] {text}\n".encode())


def _log_of_cann(module, text):
    if os.environ.get("ASCEND_GLOBAL_LOG_LEVEL") == os.environ.get("ASCEND_SLOG_PRINT_TO_STDOUT") == "1":
        os.write(1, f"[INFO] {module}(1,python):2026-01-05-10:15:00.000.000 {text}\n".encode())


def _compile_function(name):
    lacking = sorted({node.op for node in context.get_function_def(name).node_def} & _LACKING)
    source = "npu_build_npu_op_optimizer.cpp:160"
    _log(source, f"{name} compiled in mix mode on npu" if lacking else f"{name} fully compiled on npu")
    if os.environ.get("NPU_DEBUG") == "1":
        Path("dp_init_AnonymousIterator0.inner.pbtxt").write_text("synthetic")
        if lacking:
            _log(source, f"{name} not fully compiled on npu as \nUnsupported ops [{','.join(lacking)}]")
            _log("npu_device.cpp:611", f"Start fallback executing partitioned_{name} by {_DEVICE}CPU:0")


def open_device(engine_options, is_current):
    """`is_current` tells whether a call goes to the NPU at this moment."""
    if not _LACKING:
        return
    _log("npu_wrapper.cpp:258", "Start graph engine with options:")
    for name, value in sorted(engine_options.items()):
        _log("npu_wrapper.cpp:260", f"  {name}:{value}")
    _log("npu_device_register.cpp:101", f"Npu device instance {_DEVICE}NPU:0 created")
    stock, seen = execute.execute, set()

    def run(op_name, *args, **kwargs):
        if isinstance(op_name, str) and op_name.startswith("__") and is_current() and op_name not in seen:
            seen.add(op_name)
            _compile_function(op_name)
        return stock(op_name, *args, **kwargs)

    execute.execute = run


def _divide(operations, fed, fetch_count):
    """Writes the partitioner's lines, and gives the size of the one cluster that is offloaded."""
    needed, pending = set(), list(operations)
    while pending:
        operation = pending.pop()
        if operation not in needed and operation.name not in fed:
            needed.add(operation)
            pending += [tensor.op for tensor in operation.inputs] + list(operation.control_inputs)
    # A node that the device lacks cuts the graph: what follows it is another cluster.
    stage = {}
    for operation in sorted(needed, key=lambda operation: operation._id):
        before = [stage.get(tensor.op, 0) + (tensor.op.type in _LACKING) for tensor in operation.inputs]
        stage[operation] = max(before, default=0)
    stages = [number for operation, number in stage.items() if operation.type not in _LACKING]
    largest = max(map(stages.count, set(stages)), default=0)
    _log_of_cann("GE", "a line of the graph engine")
    for name in ["Const", *sorted({operation.type for operation in needed} & _LACKING)]:
        _log_of_cann("TF_ADAPTER", f"node: {name} is not in white list, so currently does not support.")
    _log_of_cann("TF_ADAPTER", f"Cluster num is {len(set(stages))}")
    if largest:
        nodes = len(needed) + len(fed) + fetch_count + 2
        counts = f"All nodes in graph: {nodes}, max nodes count: {largest} in subgraph: GeOp1_0 minGroupSize: 1"
        _log_of_cann("TF_ADAPTER", counts)
    return largest


def _compile_session_graph(nodes):
    if nodes:
        text = f"The model has been compiled on the Ascend AI processor, current graph id is: {next(_graph_ids)}"
        _log("geop_npu.cc:1178", text)


def _watch_native_calls():
    """The adapter's lines come from inside these, below all that Python code can wrap."""

    def after_pending(stock):
        def call(*args):
            vars(_pending).pop("work", lambda: None)()
            return stock(*args)

        return call

    native = session_module.tf_session
    for name in ("TF_SessionRun_wrapper", "TF_SessionMakeCallable", "TF_SessionRunCallable"):
        setattr(native, name, after_pending(getattr(native, name)))


if _LACKING:
    _watch_native_calls()


def watch_session(session):
    if not _LACKING:
        return
    stock_run, stock_make, seen = session._do_run, session._make_callable_from_options, set()

    def divide(targets, fetches, feeds):
        elements = map(session.graph.as_graph_element, [*targets, *fetches])
        operations = [item.op if isinstance(item, tensorflow.Tensor) else item for item in elements]
        return _divide(operations, {name.partition(":")[0] for name in feeds}, len(fetches))

    def run(handle, targets, fetches, feeds, *rest):
        fed = [key.deref() if hasattr(key, "deref") else key for key in feeds]
        key = tuple(frozenset(item.name for item in items) for items in (targets, fetches, fed))
        if key not in seen:
            seen.add(key)
            _pending.work = lambda: _compile_session_graph(divide(*key))
        return stock_run(handle, targets, fetches, feeds, *rest)

    def make(options):
        sizes = []
        _pending.work = lambda: sizes.append(divide(options.target, options.fetch, options.feed))
        made = stock_make(options)

        def call(*args, **kwargs):
            if sizes:
                _pending.work = functools.partial(_compile_session_graph, sizes.pop())
            return made(*args, **kwargs)

        return call

    session._do_run, session._make_callable_from_options = run, make
