"""Keras in graph mode: two folds with a cleared session between them, left through sys.exit."""

import json
import sys

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


def train_fold(seed):
    x = np.random.RandomState(seed).normal(size=(32, 4)).astype(np.float32)
    y = x.sum(axis=1, keepdims=True)
    start = tf.keras.initializers.glorot_uniform(seed=seed)
    model = tf.keras.Sequential(
        [
            tf.keras.layers.Dense(8, activation="tanh", kernel_initializer=start, input_shape=(4,)),
            tf.keras.layers.Dropout(0.25, seed=seed),
            tf.keras.layers.Dense(1, kernel_initializer=start),
        ]
    )
    model.compile("sgd", "mse")
    return model.fit(x, y, batch_size=8, epochs=2, shuffle=False, verbose=0).history["loss"]


def main():
    losses = train_fold(1)
    tf.keras.backend.clear_session()
    losses += train_fold(2)
    print(json.dumps({"losses": [float(loss) for loss in losses]}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
