"""A custom training loop on TensorFlow 2, in a script without a main guard."""

import json

import tensorflow as tf
from tensorflow.keras.mixed_precision import experimental as mixed_precision

with tf.device("/GPU:0"):
    weight = tf.Variable(3.0)
optimizer = mixed_precision.LossScaleOptimizer(tf.keras.optimizers.SGD(0.1), loss_scale=128)


@tf.function
def train_step():
    with tf.GradientTape() as tape:
        loss = tf.square(weight)
        scaled = optimizer.get_scaled_loss(loss)
    gradients = optimizer.get_unscaled_gradients(tape.gradient(scaled, [weight]))
    optimizer.apply_gradients([(gradients[0], weight)])
    return loss


print(json.dumps({"losses": [float(train_step()) for _ in range(5)]}))
