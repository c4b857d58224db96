"""CPU versions of npu_device's own names. Defaults and parameter names come from the catalogue."""

import contextlib
import os

import tensorflow as tf
from tensorflow.python.eager import context

from . import catalogue, collectives, device_log, functions, graph_api, loop_size, record

_settings = {}
_handles = []


class _GlobalOptions:
    """The options whose dotted spelling starts with a prefix."""

    def __init__(self, prefix):
        vars(self)["_prefix"] = prefix

    def __getattr__(self, name):
        path = self._prefix + name
        if path in catalogue.GLOBAL_OPTIONS:
            option = catalogue.GLOBAL_OPTIONS[path]
            return _settings.get(option["key"], option["default"])
        if any(spelling.startswith(f"{path}.") for spelling in catalogue.GLOBAL_OPTIONS):
            return _GlobalOptions(f"{path}.")
        raise AttributeError(f"{path} is not a global option")

    def __setattr__(self, name, value):
        path = self._prefix + name
        if path not in catalogue.GLOBAL_OPTIONS:
            raise ValueError(f"{path} is not a global option")
        if record.count("device"):
            raise RuntimeError(f"{path} was set after open(), which has already read the options")
        option = catalogue.GLOBAL_OPTIONS[path]
        catalogue.check_value({**option, **option.get("dialects", {}).get("global", {})}, value)
        _settings[option["key"]] = value


def global_options():
    return _GlobalOptions("")


class _DeviceHandle:
    is_current = False

    def as_default(self):
        record.add("as_default")
        self.is_current = True
        functions.inline_nested_calls()
        return self

    @contextlib.contextmanager
    def scope(self):
        before, self.is_current = self.is_current, True
        try:
            with tf.device("CPU:0"):
                yield
        finally:
            self.is_current = before


def _start_new_context():
    """What the script has set in the old context is lost, and threads and devices can no longer be set."""
    started = context.Context()
    started.ensure_initialized()
    context._set_context(started)


def open(_device_id):
    if record.count("device"):
        return _handles[-1]
    _start_new_context()
    if int(os.environ.get("RANK_SIZE", "1")) > 1 and not {"RANK_TABLE_FILE", "RANK_ID"} <= os.environ.keys():
        raise RuntimeError("several ranks need RANK_TABLE_FILE and RANK_ID")
    catalogue.check_combination(_settings)
    tf32 = tf.config.experimental.tensor_float_32_execution_enabled()
    record.add("device", options=dict(_settings), tf32=tf32)
    engine_options = {f"ge.exec.{key}": value for key, value in _settings.items() if key.startswith("precision_mode")}
    if not catalogue.IS_OLD:
        engine_options["ge.exec.allow_hf32"] = int(tf32)
    handle = _DeviceHandle()
    _handles.append(handle)
    device_log.open_device(engine_options, lambda: handle.is_current)
    functions.watch(lambda: handle.is_current)
    return handle


def enable_v1():
    tf.compat.v1.disable_v2_behavior()
    graph_api.load_optimizer()


set_npu_loop_size = loop_size.set_size


def gelu(x):
    return tf.nn.gelu(x, approximate=True)


class NpuLossScaleOptimizer(tf.keras.mixed_precision.LossScaleOptimizer):
    def apply_gradients(self, grads_and_vars, name=None):
        """Unlike Keras's, it has no experimental_aggregate_gradients."""
        return super().apply_gradients(grads_and_vars, name)


NpuExperimentalLossScaleOptimizer = tf.keras.mixed_precision.experimental.LossScaleOptimizer
all_reduce = collectives.all_reduce
broadcast = collectives.broadcast
npu_broadcast_scope_wrapper = collectives.npu_broadcast_scope_wrapper
npu_callbacks_append = collectives.npu_callbacks_append
npu_distributed_keras_optimizer_wrapper = collectives.npu_distributed_keras_optimizer_wrapper
shard_and_rebatch_dataset = collectives.shard_and_rebatch_dataset
