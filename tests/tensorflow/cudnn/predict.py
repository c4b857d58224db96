"""Prints how far the built model and the loaded one are from cuDNN's equations."""

import numpy as np
import tensorflow as tf
from network import Twice, build

case = np.load("case.npz")
built = build()
built.load_weights("weights.h5")
loaded = tf.keras.models.load_model("model.hdf5", custom_objects={"Twice": Twice})
print(*(np.abs(model.predict(case["inputs"]) - case["expected"]).max() for model in (built, loaded)))
