"""Horovod with Keras, in a script without a main guard."""

import json

import horovod.tensorflow.keras as hvd
import numpy as np
import tensorflow as tf

hvd.init()
x = np.random.RandomState(hvd.rank()).normal(size=(32, 4)).astype(np.float32)
model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros", input_shape=(4,))])
model.compile(hvd.DistributedOptimizer(tf.keras.optimizers.SGD(0.05 * hvd.size())), "mse")
callbacks = [hvd.callbacks.BroadcastGlobalVariablesCallback(0)]
history = model.fit(x, x.sum(axis=1), batch_size=8, epochs=3, shuffle=False, verbose=0, callbacks=callbacks)
print(json.dumps({"losses": [float(loss) for loss in history.history["loss"]]}))
