"""A model with its calls, as the script's process hands it over, and the check that it is the script's model."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict

from npuwb_base import np, tf, write_json
from npuwb_freeze import Frozen

Arrays = Dict[str, Any]
# The script may have run with fused kernels, which changes the last bits. NOISE_NEAR_ZERO is relative to a typical
# value.
RELATIVE_NOISE = 1e-3
NOISE_NEAR_ZERO = 1e-4
LEAST_NOISE = 1e-6


@dataclass
class Call:
    """`inputs` uses the names of `Frozen.inputs`. The script's results use the names of `Frozen.outputs`."""

    inputs: Arrays
    results: Arrays

    def size(self) -> int:
        arrays = [*self.inputs.values(), *self.results.values()]
        texts = (item for array in arrays if array.dtype.kind == "O" for item in array.flat)
        return int(sum(array.nbytes for array in arrays) + sum(map(len, texts)))


@dataclass
class Recording:
    frozen: Frozen
    calls: list[Call]
    # What was taken and what was left out, for model.json.
    facts: dict[str, Any]

    def save(self, folder: Path) -> None:
        (folder / "graph.pb").write_bytes(self.frozen.graph_def.SerializeToString())
        with open(folder / "tensors", "wb") as file:

            def written(arrays: Arrays) -> dict[str, int]:
                return {
                    name: file.write(tf.compat.v1.make_tensor_proto(one).SerializeToString())
                    for name, one in arrays.items()
                }

            sizes = [[written(call.inputs), written(call.results)] for call in self.calls]
        index = {"inputs": self.frozen.inputs, "outputs": self.frozen.outputs, "calls": sizes, "facts": self.facts}
        write_json(str(folder / "index.part"), index)
        (folder / "index.part").rename(folder / "index.json")

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / "index.json").is_file()

    @staticmethod
    def read(folder: Path) -> Recording:
        index = json.loads((folder / "index.json").read_text("utf-8"))
        graph_def = tf.compat.v1.GraphDef.FromString((folder / "graph.pb").read_bytes())
        message = type(tf.compat.v1.make_tensor_proto(0))
        with open(folder / "tensors", "rb") as file:

            def arrays(sizes: dict[str, int]) -> Arrays:
                return {name: tf.make_ndarray(message.FromString(file.read(size))) for name, size in sizes.items()}

            calls = [Call(arrays(inputs), arrays(results)) for inputs, results in index["calls"]]
        return Recording(Frozen(graph_def, index["inputs"], index["outputs"]), calls, index["facts"])


def is_same_result(recorded: Any, computed: Any) -> bool:
    if recorded.shape != np.shape(computed):
        return False
    if recorded.dtype.kind in "biu":
        return bool(np.array_equal(recorded, computed))
    wide = np.complex128 if recorded.dtype.kind == "c" else np.float64
    recorded, computed = recorded.astype(wide), np.asarray(computed).astype(wide)
    magnitudes = np.abs(recorded[np.isfinite(recorded)])
    # The median, so that a mask of -1e9 does not hide the values beside it.
    usual = float(np.median(magnitudes[magnitudes > 0])) if magnitudes.any() else 0.0
    near_zero = NOISE_NEAR_ZERO * usual + LEAST_NOISE * min(1.0, float(magnitudes.max(initial=0)))
    return bool(np.allclose(computed, recorded, RELATIVE_NOISE, near_zero, equal_nan=True))
