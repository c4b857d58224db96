"""Builders for test_preview.py, whose results can be worked out by hand."""

import tensorflow as tf

layers = tf.keras.layers


def overflowing():
    """On inputs of 1, `wide` gives 80,000, `narrow` brings that back to 2.5, and `faint` gives 2.5e-06."""
    value = start = tf.keras.Input([4])
    for name, weight in [("first", 25.0), ("wide", 200.0), ("narrow", 2.0**-17), ("faint", 2.5e-7)]:
        value = layers.Dense(4, use_bias=False, kernel_initializer=tf.initializers.Constant(weight), name=name)(value)
    return tf.keras.Model(start, value)


def normalised():
    """Dense, RMS normalisation, Dense. On inputs from 0 to 255 the squares leave float16's range."""
    start = tf.keras.Input([16])
    hidden = layers.Dense(8, kernel_initializer=tf.initializers.Constant(0.25))(start)
    scaled = layers.Lambda(lambda h: h / tf.sqrt(tf.reduce_mean(tf.square(h), -1, True) + 1e-12), name="rms")(hidden)
    spread = tf.initializers.Constant([[(row + 1) * (column - 1.5) / 8 for column in range(4)] for row in range(8)])
    return tf.keras.Model(start, layers.Dense(4, kernel_initializer=spread)(scaled))


def cancelling():
    """Float16 loses a small input beside 3,000, and nothing overflows."""
    start = tf.keras.Input([4])
    return tf.keras.Model(start, layers.Lambda(lambda x: tf.matmul(x, tf.eye(4)) + 3000.0 - 3000.0)(start))


def products():
    """Each output but the last is the input times one, by another operator."""

    def one(rank):
        return tf.ones([1] * rank)

    def looped(x):
        return tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, tf.matmul(h, one(2))), [0, x])[1]

    operators = {
        "matmul": lambda x: tf.matmul(x, one(2)),
        "batch": lambda x: tf.matmul(x[None], one(3)),
        "einsum": lambda x: tf.einsum("ab,bc->ac", x, one(2)),
        "conv2d": lambda x: tf.nn.conv2d(x[None, None], one(4), 1, "SAME"),
        "conv3d": lambda x: tf.nn.conv3d(x[None, None, None], one(5), [1] * 5, "SAME"),
        "depthwise": lambda x: tf.nn.depthwise_conv2d(x[None, None], one(4), [1] * 4, "SAME"),
        "transposed": lambda x: tf.nn.conv2d_transpose(x[None, None], one(4), [1] * 4, 1),
        "looped": looped,
        "unknown": tf.math.lgamma,
    }
    start = tf.keras.Input([1])
    return tf.keras.Model(start, {name: layers.Lambda(step, name=name)(start) for name, step in operators.items()})
