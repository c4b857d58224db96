"""Input pipelines over synthetic sensor readings, so that the project runs without a download."""

import numpy as np
import tensorflow as tf

FEATURES = 16
CLASSES = 4


def make_readings(count: int, seed: int) -> "tuple[np.ndarray, np.ndarray]":
    """Noisy points around one centre per machine state."""
    centres = np.random.RandomState(0).normal(size=(CLASSES, FEATURES))
    random = np.random.RandomState(seed)
    labels = random.randint(CLASSES, size=count)
    readings = centres[labels] + random.normal(scale=2.0, size=(count, FEATURES))
    return readings.astype(np.float32), labels


def train_input(batch_size: int) -> tf.data.Dataset:
    dataset = tf.data.Dataset.from_tensor_slices(make_readings(2000, seed=1))
    dataset = dataset.shuffle(2000, seed=1).repeat()
    return dataset.batch(batch_size).prefetch(1)


def eval_input(batch_size: int) -> tf.data.Dataset:
    # Every reading counts towards the accuracy, the short last batch included.
    dataset = tf.data.Dataset.from_tensor_slices(make_readings(500, seed=2))
    return dataset.batch(batch_size)
