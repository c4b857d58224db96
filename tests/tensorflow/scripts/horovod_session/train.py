"""Horovod with a monitored session, asking for its rank before the main guard."""

import json

import horovod.tensorflow as hvd
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
hvd.init()
LEARNING_RATE = 0.01 * hvd.size()


def main():
    dataset = tf.data.Dataset.range(16).shard(hvd.size(), hvd.rank()).batch(4)
    x = tf.cast(tf.data.make_one_shot_iterator(dataset).get_next(), tf.float32)
    loss = tf.reduce_mean(tf.square(tf.Variable(0.0) * x - x))
    optimizer = hvd.DistributedOptimizer(tf.train.AdamOptimizer(LEARNING_RATE))
    step = optimizer.minimize(loss, tf.train.get_or_create_global_step())

    config = tf.ConfigProto(inter_op_parallelism_threads=1)
    config.gpu_options.visible_device_list = str(hvd.local_rank())
    with tf.train.MonitoredTrainingSession(hooks=[hvd.BroadcastGlobalVariablesHook(0)], config=config) as session:
        losses = [float(session.run([loss, step])[0]) for _ in range(4)]
    if hvd.rank() == 0:
        print(json.dumps({"losses": losses}))


if __name__ == "__main__":
    main()
