"""CPU versions of the graph adapter's names. Defaults and parameter names come from the catalogue."""

import functools
import inspect
import math
import os

import tensorflow
from tensorflow.core.protobuf.rewriter_config_pb2 import RewriterConfig

from . import catalogue, device_log, record, synthetic_fusion

tf = tensorflow.compat.v1

_GRAPPLER_PASSES = ("function", "shape", "arithmetic", "loop", "dependency")
experimental_options = {
    "disable_model_pruning": False,
    "constant_folding": True,
    "layout_optimizer": True,
    **{f"{name}_optimization": True for name in _GRAPPLER_PASSES},
}


def _require(value, expected):
    """The adapter silently replaces an argument of the wrong type, which would hide a bad port."""
    if not isinstance(value, expected):
        raise TypeError(f"expected {expected}, not {value!r}")
    return value


def _given_or_new(value, expected):
    return expected() if value is None else _require(value, expected)


def _npu_entry(config):
    rewrites = config.graph_options.rewrite_options
    names = [entry.name for entry in rewrites.custom_optimizers]
    if not names:
        rewrites.memory_optimization = RewriterConfig.OFF
        return rewrites.custom_optimizers.add(name="NpuOptimizer")
    if names != ["NpuOptimizer"]:
        raise ValueError(f"expected one custom optimizer, NpuOptimizer, not {names}")
    return rewrites.custom_optimizers[0]


def npu_optimizer_options(options):
    options = _given_or_new(options, tf.OptimizerOptions)
    options.global_jit_level = tf.OptimizerOptions.OFF
    return options


def npu_graph_options(options):
    options = _given_or_new(options, tf.GraphOptions)
    npu_optimizer_options(options.optimizer_options)
    return options


def npu_config_proto(config):
    config = _given_or_new(config, tf.ConfigProto)
    _npu_entry(config)
    npu_graph_options(config.graph_options).rewrite_options.remapping = RewriterConfig.OFF
    config.allow_soft_placement, config.log_device_placement = True, False
    return config


def patch_sessions():
    """Importing npu_init sends every session of the process to the NPU."""
    for session_class in (tf.Session, tf.InteractiveSession):
        session_class.__init__ = _recording_constructor(session_class.__init__)


def load_optimizer():
    """Without npu_init, only a session that names the optimizer goes to the NPU."""
    stock = tf.Session.__init__

    @functools.wraps(stock)
    def construct(self, *args, **kwargs):
        stock(self, *args, **kwargs)
        if self._config is not None and self._config.graph_options.rewrite_options.custom_optimizers:
            _watch_once(self, catalogue.read_parameter_map(_npu_entry(self._config).parameter_map))

    tf.Session.__init__ = construct


def _watch_once(session, options):
    if not getattr(session, "is_watched", False):
        session.is_watched = True
        device_log.watch_session(session)
        synthetic_fusion.watch_session(session, options)


def _recording_constructor(stock):
    @functools.wraps(stock)
    def construct(self, *args, **kwargs):
        if tensorflow.__version__.startswith("2.") and not record.count("enable_v1"):
            raise RuntimeError("a session was made before npu_device.compat.enable_v1()")
        bound = inspect.signature(stock).bind(self, *args, **kwargs)
        config = bound.arguments["config"] = npu_config_proto(bound.arguments.get("config"))
        stock(*bound.args, **bound.kwargs)
        # As with the adapter, what counts is the configuration that reaches TensorFlow.
        options = catalogue.read_parameter_map(_npu_entry(self._config).parameter_map)
        _watch_once(self, options)
        self.recorded_number = record.count("session")
        record.add(
            "session",
            number=self.recorded_number,
            options=options,
            hf32=os.environ.get("ENABLE_HF32_EXECUTION"),
            threads=config.inter_op_parallelism_threads,
        )

    return construct


def npu_run_config_init(run_config):
    run_config = _given_or_new(run_config, tf.estimator.RunConfig)
    run_config._session_config = npu_config_proto(run_config.session_config)
    return run_config


class _OptionGroup:
    """Options that reach NPURunConfig inside the argument named by `prefix`."""

    takes_keywords = True
    prefix = ""

    def __init__(self, **arguments):
        self.settings = {}
        for name, value in arguments.items():
            option = catalogue.RUN_CONFIG_OPTIONS.get(self.prefix + name)
            if isinstance(value, _OptionGroup):
                self.settings.update(value.settings)
            elif option and value is not None:
                catalogue.check_value(option, value)
                self.settings[option["key"]] = value
        catalogue.check_combination(self.settings)


class DumpConfig(_OptionGroup):
    prefix = "dump_config."


class ProfilingConfig(_OptionGroup):
    prefix = "profiling_config."


class MemoryConfig(_OptionGroup):
    prefix = "memory_config."


class DynamicInputConfig(_OptionGroup):
    prefix = "dynamic_input_config."


class ExperimentalConfig(_OptionGroup):
    prefix = "experimental_config."


class GraphMemoryOptimizeConfig(_OptionGroup):
    prefix = "experimental_config.graph_memory_optimize_config."


class NPURunConfig(tf.estimator.RunConfig):
    takes_keywords = True

    def __init__(self, **arguments):
        self.settings = _OptionGroup(**arguments).settings
        stock = inspect.signature(tf.estimator.RunConfig).parameters
        tf.estimator.RunConfig.__init__(
            self, **{name: value for name, value in arguments.items() if name in stock and value is not None}
        )


class NPUEstimator(tf.estimator.Estimator):
    def __init__(self, model_fn, model_dir, config, params, _job_start_file, warm_start_from):
        npu_run_config_init(_require(config, NPURunConfig))
        if not os.environ.get("JOB_ID"):
            raise ValueError("JOB_ID is not set")
        parameter_map = _npu_entry(config.session_config).parameter_map
        for key in config.settings.keys() & catalogue.SESSION_OPTIONS.keys():
            field, value = catalogue.SESSION_OPTIONS[key]["field"], config.settings[key]
            setattr(parameter_map[key], field, value.encode() if field == "s" and key != "insert_op_file" else value)
        super().__init__(model_fn, model_dir, config, params, warm_start_from)


def set_iteration_per_loop(sess, train_op, iterations_per_loop):
    """Checks that the session expects this loop. The CPU still takes one step in each run."""
    expected = catalogue.read_parameter_map(_npu_entry(sess._config).parameter_map).get("iterations_per_loop", 1)
    if iterations_per_loop != expected:
        raise ValueError(f"the session has iterations_per_loop {expected}, not {iterations_per_loop}")
    return train_op


def set_keras_session_npu_config(config):
    session = tf.Session(config=config)
    tf.keras.backend.set_session(session)
    record.add("keras_session", number=session.recorded_number)
    return session


def npu_clear_session(config):
    tf.keras.backend.clear_session()
    set_keras_session_npu_config(config)


def close_session(session):
    session.close()


def init_resource(config):
    return tf.Session(config=config), tf.no_op()


def shutdown_resource(session, shutdown):
    session.run(shutdown)
    # An exit handler's exception does not change the exit status, so success is recorded.
    record.add("collectives_stopped")


def _rank_query(answer):
    def query():
        # The adapter would answer 0 of 1 on every rank.
        if not record.count("init_resource"):
            raise RuntimeError("a rank was asked for before init_resource()")
        return answer

    return query


get_npu_rank_id = get_npu_local_rank_id = _rank_query(0)
get_npu_rank_size = get_npu_local_rank_size = _rank_query(1)


def dropout(x, keep_prob, noise_shape, seed, name):
    if tf.executing_eagerly():
        raise RuntimeError("npu_ops.dropout needs a graph")
    return tf.nn.dropout(x, rate=1 - keep_prob, noise_shape=noise_shape, seed=seed, name=name)


def gelu(x, name):
    return tf.multiply(0.5 * x, 1 + tf.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)), name=name)


if tensorflow.__version__.startswith("1."):

    class FixedLossScaleManager(tf.train.experimental.FixedLossScale):
        def __init__(self, loss_scale, _enable_overflow_check):
            super().__init__(loss_scale)

    class ExponentialUpdateLossScaleManager(tf.train.experimental.DynamicLossScale):
        def __init__(self, initial, period, _overflows_before_shrinking, growth, _shrinkage):
            super().__init__(initial, period, growth)

    class NPULossScaleOptimizer(tf.train.experimental.MixedPrecisionLossScaleOptimizer):
        def __init__(self, optimizer, manager, _is_distributed):
            super().__init__(optimizer, _require(manager, (FixedLossScaleManager, ExponentialUpdateLossScaleManager)))


def mark_distributed(optimizer):
    if getattr(optimizer, "averages_gradients", False):
        raise ValueError("the optimizer was wrapped twice")
    optimizer.averages_gradients = True
    return optimizer


def npu_distributed_optimizer_wrapper(optimizer):
    if int(os.environ.get("RANK_SIZE", "1")) > 1 and not os.environ.get("JOB_ID"):
        raise ValueError("averaging gradients over several ranks needs JOB_ID")
    if isinstance(optimizer, str):
        optimizer = tf.keras.optimizers.get(optimizer)
    return mark_distributed(_require(optimizer, (tf.train.Optimizer, tf.keras.optimizers.Optimizer)))


def npu_allreduce(values, _reduction, _fusion, _fusion_id, _group):
    return values


def broadcast(tensors, root_rank, _fusion, _fusion_id, _group):
    sent = tf.py_func(lambda: record.add("variables_broadcast", root_rank=root_rank), [], [])
    with tf.control_dependencies([sent]):
        return [tf.identity(tensor) for tensor in _require(tensors, list)]


class NPUStrategy(tf.distribute.OneDeviceStrategy):
    def __init__(self, device):
        super().__init__(device)


class NPUBroadcastGlobalVariablesHook(tf.train.SessionRunHook):
    def __init__(self, root_rank, _index):
        self.root_rank = _require(root_rank, int)

    def after_create_session(self, session, coord):
        record.add("variables_broadcast", root_rank=self.root_rank)


class NPUBroadcastGlobalVariablesCallback(tf.keras.callbacks.Callback):
    def __init__(self, root_rank):
        super().__init__()
        self.root_rank = _require(root_rank, int)

    def on_train_begin(self, logs=None):
        record.add("variables_broadcast", root_rank=self.root_rank)


def _append(items, item):
    """Like the adapter, changes the caller's list and discards anything that is not a list."""
    items = items if isinstance(items, list) else []
    items.append(item)
    return items


def npu_hooks_append(hooks):
    return _append(hooks, NPUBroadcastGlobalVariablesHook(0, 0))


def npu_callbacks_append(callbacks):
    return _append(callbacks, NPUBroadcastGlobalVariablesCallback(0))
