"""A two-layer classifier of machine states."""

import math

import tensorflow as tf

HIDDEN_UNITS = 64


def gelu(x: tf.Tensor) -> tf.Tensor:
    """The tanh approximation of the Gaussian error linear unit."""
    return 0.5 * x * (1.0 + tf.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * tf.pow(x, 3))))


def classify(readings: tf.Tensor, classes: int, dropout_rate: float) -> tf.Tensor:
    """Returns logits. Training and evaluation share the variables."""
    with tf.variable_scope("classifier", reuse=tf.AUTO_REUSE):
        hidden = tf.layers.dense(readings, HIDDEN_UNITS, activation=gelu, name="hidden")
        hidden = tf.nn.dropout(hidden, rate=dropout_rate)
        return tf.layers.dense(hidden, classes, name="logits")


def count_correct(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    correct = tf.equal(tf.argmax(logits, axis=1), labels)
    return tf.reduce_sum(tf.cast(correct, tf.float64))
