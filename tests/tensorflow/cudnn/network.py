import tensorflow as tf
from tensorflow.compat.v1.keras.layers import CuDNNGRU


class Twice(tf.keras.layers.Layer):
    def call(self, inputs):
        return inputs * 2


def build():
    """A language model inside another model, which has a layer of its own."""
    lstm = tf.compat.v1.keras.layers.CuDNNLSTM(4, "he_normal", return_sequences=True)
    tokens = tf.keras.Input((5, 3))
    language_model = tf.keras.Model(tokens, lstm(tokens))
    inputs = tf.keras.Input((5, 3))
    hidden = tf.keras.layers.Bidirectional(CuDNNGRU(4, return_sequences=True))(language_model(inputs))
    return tf.keras.Model(inputs, Twice()(hidden))
