"""Keras under a mirrored strategy, with a named optimizer and a callback list that the script reads again."""

import json

import numpy as np
import tensorflow as tf

if __name__ == "__main__":
    x = np.random.RandomState(0).normal(size=(32, 4)).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices((x, x.sum(axis=1))).batch(8)
    strategy = tf.distribute.MirroredStrategy()
    with strategy.scope():
        model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros", input_shape=(4,))])
        model.compile("adam", "mse")
    callbacks = [tf.keras.callbacks.History()]
    model.fit(dataset, epochs=3, verbose=0, callbacks=callbacks)
    print(json.dumps({"losses": callbacks[-1].history["loss"]}))
