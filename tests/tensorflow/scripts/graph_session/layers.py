import math

import tensorflow.compat.v1 as tf

BASE_RATE = 0.125
EXTRA_RATE = 0.25


def gelu(inputs):
    return 0.5 * inputs * (1 + tf.tanh(math.sqrt(2 / math.pi) * (inputs + 0.044715 * tf.pow(inputs, 3))))


def regress(x):
    hidden = gelu(tf.matmul(x, tf.Variable(tf.random_normal([4, 8], seed=1))))
    hidden = tf.nn.dropout(hidden, rate=BASE_RATE + EXTRA_RATE, seed=2)
    return tf.matmul(hidden, tf.Variable(tf.random_normal([8, 1], seed=3)))
