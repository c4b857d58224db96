"""A custom distributed loop whose weights are built in its first step, with another loop size for evaluation."""

import json

import numpy as np
import tensorflow as tf

STEPS, STEPS_PER_CALL = 5, 3

x = np.random.RandomState(0).normal(size=(32, 4)).astype(np.float32)
dataset = tf.data.Dataset.from_tensor_slices((x, x.sum(axis=1, keepdims=True))).repeat().batch(4)
strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="zeros")])
    optimizer = tf.keras.optimizers.SGD(0.05)


def step(features, labels):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(features) - labels))
    gradients = tape.gradient(loss, model.trainable_variables)
    gradients, _ = tf.clip_by_global_norm(gradients, 2.0)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))  # noqa: B905


@tf.function
def train(iterator, count):
    for _ in tf.range(count):
        strategy.run(step, args=next(iterator))


@tf.function
def evaluate(iterator):
    total = 0.0
    for _ in tf.range(2):
        features, labels = next(iterator)
        total += tf.reduce_mean(tf.square(model(features) - labels))
    return total


batches, losses = iter(dataset), []
for done in range(0, STEPS, STEPS_PER_CALL):
    train(batches, tf.constant(min(STEPS_PER_CALL, STEPS - done)))
    losses.append(float(evaluate(iter(dataset))))
print(json.dumps({"losses": losses}))
