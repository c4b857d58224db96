import tensorflow as tf


def init():
    pass


def rank():
    return 0


def size():
    return 1


local_rank = rank


def DistributedOptimizer(optimizer):
    return optimizer


def BroadcastGlobalVariablesHook(root_rank):
    return tf.compat.v1.train.SessionRunHook()
