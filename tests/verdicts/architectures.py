"""Preview common architectures, and list the outputs that are within the tolerance but fail another check.

Usage: architectures.py NPUWB, under a Python with TensorFlow 2

Each model is trained briefly on a made-up task, so that its outputs depend on its inputs as a real model's do.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf

layers = tf.keras.layers
MODES = "allow_hf32,allow_fp32_to_fp16,mixed_float16,force_fp16,mixed_bfloat16"
TOKENS, LENGTH = 200, 24
random = np.random.RandomState(0)


def pictures(count, size):
    """Noise with one rectangle, whose colour is the class. Also the class of each pixel."""
    classes = random.randint(1, 8, count)
    images, masks = random.normal(0, 0.5, (count, size, size, 3)), np.zeros((count, size, size), int)
    for image, mask, number in zip(images, masks, classes):  # noqa: B905 (Python 3.7 has no `strict`)
        top, left = random.randint(0, size // 2, 2)
        mask[top : top + size // 3, left : left + size // 2] = number
        image[mask > 0] += [number & 1, number >> 1 & 1, number >> 2]
    return images.astype(np.float32), classes, masks


def sentences(count):
    """Each token mostly follows from the one before. Zeros pad the end."""
    tokens = np.cumsum(random.choice([1, 1, 1, 2, 5], (count, LENGTH)), 1) + random.randint(0, TOKENS, (count, 1))
    return np.where(np.arange(LENGTH) < random.randint(10, LENGTH, (count, 1)), tokens % (TOKENS - 1) + 1, 0)


def trained(model, inputs, answers, epochs):
    for layer in model.submodules:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.7
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(inputs[64:], answers[64:], epochs=epochs, verbose=0)
    return model, inputs[:64].astype(np.float32)


def classifier(make):
    images, classes, _ = pictures(1024, 32)
    model, inputs = trained(make(input_shape=(32, 32, 3), weights=None, classes=100), images, classes, 4)
    features = next(layer for layer in reversed(model.layers) if isinstance(layer, layers.GlobalAveragePooling2D))
    embedding = tf.math.l2_normalize(layers.Flatten()(features.output), -1)
    return tf.keras.Model(model.input, {"probs": model.output, "embedding": embedding}), inputs


def unet():
    def block(value, width):
        for _ in range(2):
            value = layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(width, 3, padding="same")(value)))
        return value

    value = start = tf.keras.Input([32, 32, 3])
    skipped = []
    for width in (8, 16, 32):
        skipped.append(block(value, width))
        value = layers.MaxPool2D()(skipped[-1])
    value = block(value, 64)
    for skip in reversed(skipped):
        value = block(layers.concatenate([layers.Conv2DTranspose(skip.shape[-1], 2, 2)(value), skip]), skip.shape[-1])
    images, _, masks = pictures(1024, 32)
    return trained(tf.keras.Model(start, layers.Conv2D(8, 1, activation="softmax")(value)), images, masks, 4)


def lstm():
    steps = [layers.Embedding(TOKENS, 32, input_length=LENGTH - 1)]
    steps += [layers.LSTM(64, return_sequences=True) for _ in range(2)] + [layers.Dense(TOKENS, "softmax")]
    tokens = sentences(4096)
    return trained(tf.keras.Sequential(steps), tokens[:, :-1], tokens[:, 1:], 6)


def bert():
    start = tf.keras.Input([LENGTH])
    is_word = tf.cast(start > 0, tf.float32)
    places = tf.cumsum(tf.ones_like(start), 1, exclusive=True)
    value = layers.Embedding(TOKENS + 1, 64)(start) + layers.Embedding(LENGTH, 64)(places)
    for _ in range(4):
        attended = layers.MultiHeadAttention(4, 16)(value, value, attention_mask=is_word[:, None])
        value = layers.LayerNormalization()(value + attended)
        value = layers.LayerNormalization()(value + layers.Dense(64)(layers.Dense(256, "gelu")(value)))
    logits = layers.Dense(TOKENS)(value)
    tokens = sentences(4096)
    hidden = np.where(random.rand(*tokens.shape) < 0.15, TOKENS, tokens)
    model, inputs = trained(tf.keras.Model(start, tf.nn.softmax(logits)), hidden, tokens, 3)
    span = layers.Dense(1)(value)[..., 0] - 10_000 * (1 - is_word)
    return tf.keras.Model(start, {"probs": model.output, "logits": logits, "hidden": value, "span": span}), inputs


ARCHITECTURES = {
    "MobileNet": lambda: classifier(tf.keras.applications.MobileNet),
    "MobileNetV2": lambda: classifier(tf.keras.applications.MobileNetV2),
    "U-Net": unet,
    "LSTM": lstm,
    "BERT": bert,
}


def preview(npuwb, model, inputs, folder):
    model.save(str(folder / "model.h5"), include_optimizer=False)
    np.save(folder / "x.npy", inputs)
    words = ["--model", "model.h5", "--input", "x.npy", "--modes", MODES, "--python", sys.executable, "-o", "run"]
    done = subprocess.run([npuwb, "preview", *words, "--json"], cwd=folder, stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout)["comparisons"]


def is_within_tolerance(comparison):
    basic = ("nonfinite", "element-limit", "relative-l2")
    return all(check["outcome"] == "pass" for check in comparison["checks"] if check["id"] in basic)


if __name__ == "__main__":
    tf.random.set_seed(0)
    for name, make in ARCHITECTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            comparisons = preview(Path(sys.argv[1]).resolve(), *make(), Path(folder))
        within = [one for one in comparisons if is_within_tolerance(one)]
        alarms = [one for one in within if one["verdict"] != "pass"]
        print(f"{name}: {len(comparisons)} compared, {len(within)} within the tolerance, {len(alarms)} not passed")
        for one in alarms:
            print(f"  {one['key']} in {one['mode']}: {one['reason']}", flush=True)
