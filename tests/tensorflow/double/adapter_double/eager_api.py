"""CPU versions of npu_device's own names. Defaults and parameter names come from the catalogue."""

import contextlib

import tensorflow as tf

from . import catalogue, device_log, functions, graph_api, loop_size, record

_settings = {}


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
        return self

    @contextlib.contextmanager
    def scope(self):
        before, self.is_current = self.is_current, True
        try:
            with tf.device("CPU:0"):
                yield
        finally:
            self.is_current = before


def open(_device_id):
    catalogue.check_combination(_settings)
    tf32 = tf.config.experimental.tensor_float_32_execution_enabled()
    record.add("device", options=dict(_settings), tf32=tf32)
    engine_options = {f"ge.exec.{key}": value for key, value in _settings.items() if key.startswith("precision_mode")}
    if not catalogue.IS_OLD:
        engine_options["ge.exec.allow_hf32"] = int(tf32)
    handle = _DeviceHandle()
    device_log.open_device(engine_options, lambda: handle.is_current)
    functions.watch(lambda: handle.is_current)
    return handle


def enable_v1():
    tf.compat.v1.disable_v2_behavior()
    graph_api.load_optimizer()


set_npu_loop_size = loop_size.set_size


def gelu(x):
    return tf.nn.gelu(x, approximate=True)


NpuLossScaleOptimizer = tf.keras.mixed_precision.LossScaleOptimizer
NpuExperimentalLossScaleOptimizer = tf.keras.mixed_precision.experimental.LossScaleOptimizer
all_reduce = graph_api.npu_allreduce
npu_callbacks_append = graph_api.npu_callbacks_append


def broadcast(_values, root_rank, _fusion, _fusion_id, _group):
    record.add("variables_broadcast", root_rank=root_rank)


def npu_distributed_keras_optimizer_wrapper(optimizer, _reduction, _fusion, _fusion_id, _group):
    return graph_api.mark_distributed(tf.keras.optimizers.get(optimizer))


def shard_and_rebatch_dataset(dataset, global_batch_size):
    return dataset, global_batch_size


def npu_broadcast_scope_wrapper(strategy):
    return strategy
