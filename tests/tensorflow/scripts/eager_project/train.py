"""Calls a model from another file eagerly: in a plain step, in a loop of its own, and on NumPy's float64."""

import json

import numpy as np
import tensorflow as tf
from nets import Scorer, build

model = build()
optimizer = tf.keras.optimizers.SGD(0.1, momentum=0.5)


def step(rows):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(rows, training=True)[1]))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))  # noqa: B905
    return loss


losses = [float(step(tf.ones((2, 4, 2)) * number)) for number in range(1, 4)]
for _ in range(2):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(model(tf.ones((2, 4, 2)))[1])
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))  # noqa: B905
    losses.append(float(loss))

scorer = Scorer(model)
scores = [scorer.score(np.ones((1, length, 2))) for length in range(1, 9)]
saliency = scorer.saliency(tf.ones((1, 1, 2)), np.argmax([1])).numpy().ravel().tolist()
model.save("saved")

steep = tf.keras.Sequential([tf.keras.layers.Dense(2, "softmax", kernel_initializer="identity")])
losses.append(float(tf.keras.losses.sparse_categorical_crossentropy([0], steep(tf.constant([[0.0, 90.0]])))))
masking = tf.keras.Sequential([tf.keras.layers.Masking()])
pooling = tf.keras.Sequential([tf.keras.layers.GlobalAveragePooling1D(), tf.keras.layers.BatchNormalization()])
for is_trainable in (True, False):
    pooling.layers[-1].trainable = is_trainable
    losses.append(float(pooling(masking(tf.constant([[[4.0], [0.0]]])), training=True)))
print(json.dumps({"losses": losses, "scores": scores, "saliency": saliency}))
