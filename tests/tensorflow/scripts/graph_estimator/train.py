"""An Estimator with its config given by position, and evaluation data that ends in a short batch."""

import json

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


def points(count):
    x = np.random.RandomState(count).normal(size=(count, 4)).astype(np.float32)
    return x, x.sum(axis=1, keepdims=True)


def train_input():
    return tf.data.Dataset.from_tensor_slices(points(32)).repeat().batch(8)


def eval_input():
    return tf.data.Dataset.from_tensor_slices(points(13)).batch(8)


def model_fn(features, labels, mode):
    y = tf.matmul(features, tf.get_variable("weights", initializer=tf.zeros([4, 1])))
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, predictions=y)
    loss = tf.losses.mean_squared_error(labels, y)
    step = tf.train.GradientDescentOptimizer(0.05).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)


def main(_):
    config = tf.estimator.RunConfig(session_config=tf.ConfigProto(inter_op_parallelism_threads=1))
    estimator = tf.estimator.Estimator(model_fn, "model", config)
    estimator.train(train_input, steps=10)
    loss = estimator.evaluate(eval_input)["loss"]
    print(json.dumps({"loss": [float(loss)], "predictions": [float(y[0]) for y in estimator.predict(eval_input)]}))


if __name__ == "__main__":
    tf.app.run(main)
