import tensorflow as tf


def build():
    ones = tf.keras.initializers.Constant(0.5)
    body = tf.keras.Sequential([tf.keras.layers.Dense(3, "tanh", kernel_initializer=ones)], name="body")
    rows = tf.keras.Input((None, 2))
    hidden = body(rows)
    return tf.keras.Model(rows, [hidden, tf.keras.layers.Dense(1, kernel_initializer=ones)(hidden)])


class Scorer:
    def __init__(self, network):
        self.network = network

    def score(self, rows):
        return float(self.network(rows, training=False)[1].numpy().sum())

    def saliency(self, rows, column):
        with tf.GradientTape() as tape:
            hidden, scores = self.network(rows)
            chosen = scores[:, :, column]
        return tape.gradient(chosen, hidden)
