"""Keras with settings of the context, several steps in each run, and a model that is built and trained in one scope."""

import json

import numpy as np
import tensorflow as tf

tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.experimental.enable_tensor_float_32_execution(False)
tf.random.set_seed(3)

if __name__ == "__main__":
    x = np.random.RandomState(0).normal(size=(28, 4)).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices((x, x.sum(axis=1))).batch(4)
    with tf.distribute.MirroredStrategy().scope():
        model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros")])
        # Seven batches make two runs of three steps and a short one.
        model.compile("sgd", "mse", steps_per_execution=3)
        history = model.fit(dataset, epochs=2, validation_data=dataset.take(2), verbose=0).history
    model.save("model.h5")
    predictions = tf.keras.models.load_model("model.h5").predict(x[:2]).ravel().tolist()
    print(json.dumps({**history, "predictions": predictions + model.predict(dataset).ravel().tolist()}))
