"""npu_device's collectives, as rank 0 of RANK_SIZE ranks that all hold the same values.

A broadcast or an average is recorded when its graph runs, and not when it is traced.
"""

import contextlib
import os

import tensorflow as tf

from . import graph_api, record


def _rank_size():
    return int(os.environ.get("RANK_SIZE", "1")) if record.count("as_default") else 1


def _recorded(event, values, **details):
    if tf.executing_eagerly():
        raise RuntimeError("a collective operator has no CPU kernel, so it cannot run eagerly")
    with tf.control_dependencies([tf.numpy_function(lambda: record.add(event, **details), [], [])]):
        return [None if value is None else tf.identity(value) for value in values]


def _as_list(values):
    return list(values) if isinstance(values, (list, tuple)) else [values]


def all_reduce(values, _reduction, _fusion, _fusion_id, _group):
    if _rank_size() == 1:
        return values
    reduced = tf.function(lambda items: _recorded("gradients_averaged", items), autograph=False)(_as_list(values))
    return reduced if isinstance(values, (list, tuple)) else reduced[0]


def broadcast(values, root_rank, _fusion=2, _fusion_id=0, _group=None):
    variables = _as_list(values)

    def send():
        names = [variable.name for variable in variables]
        received = _recorded("variables_broadcast", variables, root_rank=root_rank, variables=names)
        for index, variable in enumerate(variables):
            variable.assign(received[index])

    if _rank_size() > 1:
        tf.function(send, autograph=False)()


def npu_distributed_keras_optimizer_wrapper(optimizer, *settings):
    optimizer = graph_api.mark_distributed(tf.keras.optimizers.get(optimizer))
    stock = optimizer.apply_gradients

    def apply_gradients(grads_and_vars, *args, **kwargs):
        pairs = list(grads_and_vars)
        averaged = all_reduce([gradient for gradient, _ in pairs], *settings)
        return stock([(averaged[index], pair[1]) for index, pair in enumerate(pairs)], *args, **kwargs)

    optimizer.apply_gradients = apply_gradients
    return optimizer


def npu_callbacks_append(callbacks):
    """The adapter's callback for TensorFlow 2 has no method that Keras calls."""
    callbacks = callbacks if isinstance(callbacks, list) else []
    callbacks.append(tf.keras.callbacks.Callback())
    return callbacks


def shard_and_rebatch_dataset(dataset, global_batch_size):
    if global_batch_size % _rank_size():
        raise ValueError(f"{_rank_size()} ranks cannot share a batch of {global_batch_size}")
    return dataset.shard(_rank_size(), 0), global_batch_size // _rank_size()


_ended_scopes = []


def npu_broadcast_scope_wrapper(strategy):
    """Only the first scope to end broadcasts. That may be one which Keras enters inside the script's own."""
    if not isinstance(strategy, tf.distribute.Strategy) or "scope" in vars(strategy):
        return strategy
    stock, made = strategy.scope, {}

    def note(create, **arguments):
        variable = create(**arguments)
        if variable.trainable:
            made[id(variable)] = variable
        return variable

    @contextlib.contextmanager
    def scope():
        with tf.variable_creator_scope(note), stock():
            yield
        _ended_scopes.append(None)
        if len(_ended_scopes) == 1 and made:
            broadcast(list(made.values()), 0)

    strategy.scope = scope
    return strategy
