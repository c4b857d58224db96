"""Count the wrong verdicts of `npuwb compare` on seeded pairs whose right answer is known.

Usage: trial.py NPUWB [ROUNDS]

All of it is made on the CPU. A healthy candidate is the reference's own small network, with every product's inputs
rounded as a precision mode rounds them. A faulty one is the float16 candidate with one planted fault.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

FRACTION_BITS = {"allow_fp32": 22, "allow_hf32": 11, "mixed_float16": 10, "mixed_bfloat16": 7}


class Network:
    def __init__(self, seed, bits):
        self.seed, self.bits = seed, bits

    def round(self, values):
        step = 2.0 ** (np.floor(np.log2(np.abs(values) + 1e-300)) - self.bits)
        return np.rint(values / step) * step

    def __call__(self, *shape):
        """Values with a spread near 1, from a residual block and a head."""
        random = np.random.default_rng([self.seed, *shape])
        inputs = random.standard_normal((np.prod(shape[:-1], dtype=int), 32))
        block, head = random.standard_normal((32, 32)) / 8, random.standard_normal((32, shape[-1])) / 6.5
        hidden = inputs + np.maximum(self.round(inputs) @ self.round(block), 0)
        return (self.round(hidden) @ self.round(head)).reshape(shape)


def probabilities(logits, axis=-1):
    return np.exp(logits - np.logaddexp.reduce(logits, axis, keepdims=True))


def scores(logits):
    return 0.5 + np.tanh(logits / 2) / 2


def padded_logits(net, mask):
    lengths = np.arange(24)[:, None] % 9 + 6
    return np.where(np.arange(48) < lengths, net(24, 48), mask)


def detections(net):
    classes = np.random.default_rng(net.seed).integers(150, 600, (40, 1))
    return np.hstack([320 + 90 * net(40, 4), scores(net(40, 1)), classes])


def directions(values):
    return values / np.sqrt((values**2).sum(-1, keepdims=True))


# How each output is made, and where it has a part that is far smaller than the rest.
OUTPUTS = {
    "two classes": (lambda net: probabilities(net(300, 2)), None),
    "vocabulary": (lambda net: probabilities(2 * net(4, 6, 3000)), None),
    "log probabilities": (lambda net: np.log(probabilities(net(50, 30))), None),
    "one sample's logits": (lambda net: 4 * net(1, 1000), None),
    "rare labels": (lambda net: scores(net(40, 200) - 7), None),
    "one score": (lambda net: scores(2 * net(400, 1))[:, 0], None),
    "detections with classes": (detections, np.s_[:, 4]),
    "one detection": (lambda net: np.hstack([320 + 60 * net(1, 4), scores(net(1, 2) / 2)]), np.s_[:, 4:]),
    "logits beside -1e9": (lambda net: padded_logits(net, -1e9), np.s_[:, :6]),
    "logits beside -100": (lambda net: padded_logits(net, -100), np.s_[:, :6]),
    "face embeddings": (lambda net: directions(net(120, 512)), None),
    "hidden states": (lambda net: net(4, 20, 96) * np.where(np.arange(96) == 7, 3, 1), None),
    "weather": (lambda net: np.array([1e5, 290, 0.6]) + net(200, 3) * [400, 6, 0.1], np.s_[:, 2]),
    "forecast": (lambda net: 5000 + np.cumsum(40 * net(16, 60), -1), None),
    "tiny values": (lambda net: 1e-6 * net(600, 16), None),
    "mask, channels first": (lambda net: np.moveaxis(probabilities(2 * net(2, 24, 24, 4)), 3, 1), None),
    "depth map": (lambda net: 20 + 3 * net(2, 32, 32, 1), None),
    "ReLU features": (lambda net: 0.01 * np.maximum(net(3, 12, 12, 24) - 0.5, 0), None),
}


def with_part(values, place, new):
    changed = values.copy()
    changed[place] = new
    return changed


def faults_of(values, small, random):
    flat = values.reshape(-1, values.shape[-1])
    yield "all values are a tenth too large", 1.1 * values
    yield "the values are shuffled", random.permutation(values.ravel()).reshape(values.shape)
    yield "one value is NaN", with_part(values, np.unravel_index(random.integers(values.size), values.shape), np.nan)
    yield "the largest value is halved", with_part(values, values == values.max(), values.max() / 2)
    if len(values) > 1:
        yield "the last batch is zero", with_part(values, np.s_[-max(1, len(values) // 16) :], 0)
        yield "the first half is given twice", np.resize(values[: len(values) // 2], values.shape)
    if len(values) > 1 and values[0].size >= 8:
        row = random.integers(len(values) - 1)
        yield "one sample has the answer before it", with_part(values, row + 1, values[row])
    if len(flat) >= 16 and flat.shape[1] > 1:
        column = np.ptp(flat, axis=0).argmax()
        yield "one column is its mean", with_part(values, np.s_[..., column], flat[:, column].mean())
    if small:
        yield "the small part is off by a fifth", with_part(values, small, 0.8 * values[small])


@dataclass
class Tally:
    healthy: int = 0
    faulty: int = 0
    false_alarms: list = field(default_factory=list)
    wrong_passes: list = field(default_factory=list)


def verdicts(npuwb, reference, candidates):
    with tempfile.TemporaryDirectory() as folder:
        words = []
        for number, (mode, values) in enumerate([("", reference), *candidates]):
            path = Path(folder, f"{number}.npy")
            np.save(path, values.astype(np.float32))
            words.append(f"{mode}={path}" if mode else path)
        answer = subprocess.run([npuwb, "compare", *words, "--json"], capture_output=True, check=False).stdout
    return json.loads(answer)["comparisons"]


def run_trial(npuwb, rounds):
    tally = Tally()
    for seed in range(rounds):
        for name, (make, small) in OUTPUTS.items():
            healthy = {mode: make(Network(seed, bits)) for mode, bits in FRACTION_BITS.items()}
            faults = dict(faults_of(healthy["mixed_float16"], small, np.random.default_rng(seed)))
            candidates = [*healthy.items(), *(("mixed_float16", values) for values in faults.values())]
            results = verdicts(npuwb, make(Network(seed, 52)), candidates)
            tally.healthy += len(healthy)
            tally.faulty += len(faults)
            for case, result in zip([*healthy, *faults], results, strict=True):
                if (result["verdict"] == "pass") != (case in healthy):
                    wrong = tally.false_alarms if case in healthy else tally.wrong_passes
                    wrong.append(f"seed {seed}, {name}, {case}: {result['reason']}")
    return tally


if __name__ == "__main__":
    result = run_trial(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 30)
    print(*result.wrong_passes, *result.false_alarms, sep="\n")
    print(f"{len(result.wrong_passes)} of {result.faulty} faults passed")
    print(f"{len(result.false_alarms)} of {result.healthy} healthy pairs did not")
