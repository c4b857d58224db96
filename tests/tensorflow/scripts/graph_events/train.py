"""A plain session, and an Estimator whose loss is read back from its event file."""

import glob
import json

import tensorflow.compat.v1 as tf


def model_fn(features, mode):
    loss = tf.reduce_mean(tf.square(tf.get_variable("slope", initializer=0.0) * features - features))
    step = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)


if __name__ == "__main__":
    with tf.Graph().as_default():
        spec = model_fn(tf.constant([1.0, 2.0]), tf.estimator.ModeKeys.TRAIN)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses = [float(session.run([spec.loss, spec.train_op])[0]) for _ in range(3)]

    estimator = tf.estimator.Estimator(model_fn, "model", tf.estimator.RunConfig())
    estimator.train(lambda: tf.data.Dataset.from_tensors([1.0, 2.0]).repeat(), steps=2)
    tf.summary.FileWriterCache.clear()
    events = [event for path in glob.glob("model/events*") for event in tf.train.summary_iterator(path)]
    logged = [value.simple_value for event in events for value in event.summary.value if value.tag == "loss"]
    print(json.dumps({"losses": losses, "logged": logged}))
