"""Saves a model of CuDNN layers, which takes no GPU, and what cuDNN's equations give for it.

The equations are those of cudnnRNNMode_t in NVIDIA's manual. Keras hands cuDNN each gate's matrix as flat memory,
which cuDNN reads with one row for each unit.
"""

import numpy as np
import tensorflow as tf
from network import build

UNITS = 4


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gates_of(weights, count):
    """For each gate, the functions that give its input's part and its state's part."""
    kernels, recurrent = (np.split(matrix, count, axis=1) for matrix in weights[:2])
    biases = np.split(weights[2], 2 * count)

    def part(matrix, bias):
        return lambda value: value @ matrix.reshape(UNITS, -1).T + bias

    return [(part(kernels[i], biases[i]), part(recurrent[i], biases[count + i])) for i in range(count)]


def lstm(inputs, weights):
    h = c = np.zeros((len(inputs), UNITS))
    outputs = []
    for x in inputs.swapaxes(0, 1):
        i, f, g, o = (of_input(x) + of_state(h) for of_input, of_state in gates_of(weights, 4))
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        outputs.append(h)
    return np.stack(outputs, axis=1)


def gru(inputs, weights):
    h = np.zeros((len(inputs), UNITS))
    outputs = []
    for x in inputs.swapaxes(0, 1):
        z, r, new = ((of_input(x), of_state(h)) for of_input, of_state in gates_of(weights, 3))
        update = sigmoid(sum(z))
        h = (1 - update) * np.tanh(new[0] + sigmoid(sum(r)) * new[1]) + update * h
        outputs.append(h)
    return np.stack(outputs, axis=1)


# Only the call needs a GPU, and a saved model holds nothing of it.
for layer in (tf.compat.v1.keras.layers.CuDNNLSTM, tf.compat.v1.keras.layers.CuDNNGRU):
    layer.call = lambda self, inputs, **_: tf.tensordot(inputs, self.kernel[:, :UNITS], 1)

random = np.random.RandomState(1)
model = build()
model.set_weights([random.normal(size=weight.shape) for weight in model.get_weights()])
model.save("model.hdf5")
model.save_weights("weights.h5")

inputs = random.normal(size=(2, 5, 3))
weights = model.get_weights()
hidden = lstm(inputs, weights[:3])
both = [gru(hidden, weights[3:6]), gru(hidden[:, ::-1], weights[6:9])[:, ::-1]]
np.savez("case.npz", inputs=inputs.astype("float32"), expected=np.concatenate(both, axis=-1) * 2)
