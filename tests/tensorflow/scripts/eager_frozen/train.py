"""Trains above a frozen layer, reads the optimizer's settings, and loads the saved model with plain Keras."""

import os
import tempfile

import tensorflow as tf

layers = tf.keras.layers
model = tf.keras.Sequential(
    [layers.Dense(2, input_shape=(2,), trainable=False, name="frozen"), layers.BatchNormalization(name="norm")]
)
model.compile(tf.keras.optimizers.Adam(0.5), "mse")
data = tf.data.Dataset.from_tensor_slices((tf.ones([16, 2]), tf.ones([16, 2])))
model.fit(data.shard(2, int(os.environ["RANK_ID"])).batch(4, drop_remainder=True), verbose=0)

config = model.optimizer.get_config()
assert config["learning_rate"] == config.get("learning_rate") == 0.5
assert model.optimizer.amsgrad is False
with tempfile.TemporaryDirectory() as folder:
    for name in ("model.h5", "model"):
        model.save(os.path.join(folder, name))
        assert tf.keras.models.load_model(os.path.join(folder, name)).optimizer.learning_rate == 0.5
