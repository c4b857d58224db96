"""An Estimator under a mirrored strategy, with its hooks in a tuple."""

import json

import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


class StepCounter(tf.train.SessionRunHook):
    steps = 0

    def after_run(self, run_context, run_values):
        self.steps += 1


def train_input():
    return tf.data.Dataset.from_tensor_slices([1.0, 2.0, 3.0, 4.0]).shard(1, 0).repeat().batch(2)


def model_fn(features, mode):
    loss = tf.reduce_mean(tf.square(tf.get_variable("slope", initializer=0.0) * features - features))
    step = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)


if __name__ == "__main__":
    strategy = tf.distribute.MirroredStrategy()
    estimator = tf.estimator.Estimator(model_fn, "model", tf.estimator.RunConfig(train_distribute=strategy))
    counter = StepCounter()
    estimator.train(train_input, hooks=(counter,), steps=6)
    print(json.dumps({"slope": [float(estimator.get_variable_value("slope"))], "steps": [counter.steps]}))
