"""Keras on TensorFlow 2, with GPU settings and loss scaling."""

import json

import numpy as np
import tensorflow as tf


def main():
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)
    x = np.random.RandomState(0).normal(size=(29, 4)).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices((x, x.sum(axis=1))).batch(8)
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile(tf.keras.mixed_precision.LossScaleOptimizer(tf.keras.optimizers.SGD(0.05), initial_scale=64), "mse")
    losses = model.fit(dataset, epochs=3, verbose=0).history["loss"]
    print(json.dumps({"losses": losses, "predictions": model.predict(dataset).ravel().tolist()}))


if __name__ == "__main__":
    main()
