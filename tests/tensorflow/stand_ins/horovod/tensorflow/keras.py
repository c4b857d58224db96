import types

import tensorflow as tf

from . import DistributedOptimizer, init, rank, size

__all__ = ["DistributedOptimizer", "callbacks", "init", "rank", "size"]

callbacks = types.SimpleNamespace(BroadcastGlobalVariablesCallback=lambda root_rank: tf.keras.callbacks.Callback())
