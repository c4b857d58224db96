"""Plain sessions, with GPU and XLA settings, and a name that npu_init's star import would overwrite."""

import json

import layers as util
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


def main():
    tf.set_random_seed(1)
    tf.config.set_soft_device_placement(False)
    points = np.random.RandomState(0).normal(size=(32, 4)).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices(points).repeat().batch(8)
    x = tf.data.make_one_shot_iterator(dataset).get_next()
    with tf.device("/gpu:0"):
        loss = tf.reduce_mean(tf.square(util.regress(x) - tf.reduce_sum(x, axis=1, keepdims=True)))
        step = tf.train.GradientDescentOptimizer(0.01).minimize(loss)

    graph_options = tf.GraphOptions(optimizer_options=tf.OptimizerOptions(do_constant_folding=True))
    config = tf.ConfigProto(allow_soft_placement=True, inter_op_parallelism_threads=1, graph_options=graph_options)
    with tf.Session("", None, config) as session:
        session.run(tf.global_variables_initializer())
        losses = [float(session.run([loss, step])[0]) for _ in range(6)]
    with tf.Session(graph=tf.Graph()) as session:
        mean = float(session.run(tf.reduce_mean(losses)))
    print(json.dumps({"losses": losses, "mean": [mean]}))


if __name__ == "__main__":
    main()
