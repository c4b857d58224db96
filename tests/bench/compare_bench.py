"""Time `npuwb compare` beside the NumPy script that people use today, whole process, and print the ratios."""

import argparse
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PEER = """
import json, sys
import numpy as np

def load(path):
    if path.endswith(".npy"):
        return np.load(path).ravel()
    with open(path) as file:
        content = json.load(file)
    return np.array(content["Y_hat"] if "Y_hat" in content else [content[key] for key in sorted(content)]).ravel()

cpu, npu = load(sys.argv[1]), load(sys.argv[2])
diff = np.abs(cpu - npu)
cosine = np.dot(cpu, npu) / (np.linalg.norm(cpu) * np.linalg.norm(npu) + 1e-12)
print(json.dumps({"max_diff": float(diff.max()), "mean_diff": float(diff.mean()), "cosine_sim": float(cosine)}))
"""


@dataclass(frozen=True)
class Case:
    name: str
    suffix: str
    values: int
    logits: bool = False
    with_ids: bool = False


CASES = [
    Case("JSON, probabilities", ".json", 10_000_000),
    Case("float32 .npy, probabilities", ".npy", 50_000_000),
    Case("float32 .npy, logits", ".npy", 50_000_000, logits=True),
    Case("JSON, 50,000 ids with scores", ".json", 500_000, with_ids=True),
]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    output: dict


def write_pair(case: Case, values: int, folder: Path) -> list[str]:
    random = np.random.default_rng(0)
    width = 10 if case.with_ids else 1000
    shape = (max(values // width, 1), width)
    cpu = 8 * random.standard_normal(shape, np.float32) if case.logits else random.random(shape, np.float32)
    paths = []
    for name, array in (("cpu", cpu), ("npu", cpu + 1e-4 * random.standard_normal(shape, np.float32))):
        paths.append(str(folder / (name + case.suffix)))
        if case.suffix == ".npy":
            np.save(paths[-1], array)
        elif case.with_ids:
            Path(paths[-1]).write_text(json.dumps({f"img{i}.jpg": row for i, row in enumerate(array.tolist())}))
        else:
            Path(paths[-1]).write_text(json.dumps({"Y_hat": array.tolist()}))
    os.sync()
    return paths


def run(command: list[str]) -> Run:
    # GNU time, since a child of this process would start with this one's peak memory.
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, json.loads(done.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("npuwb")
    parser.add_argument("--repeat", type=int, default=5, help="runs of each program; the median counts")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of values")
    options = parser.parse_args()

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, NumPy {np.__version__}")
    print(f"{'Pair':30}{'Values':>12}{'NumPy s':>9}{'MiB':>6}{'npuwb s':>9}{'MiB':>6}{'Ratio':>8}")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            paths = write_pair(case, int(case.values * options.scale), Path(folder))
            commands = [sys.executable, "-c", PEER, *paths], [options.npuwb, "compare", *paths, "--json"]
            peer, ours = zip(*[[run(command) for command in commands] for _ in range(options.repeat)], strict=True)
        comparison = ours[0].output["comparisons"][0]
        for key, value in peer[0].output.items():
            if not math.isclose(comparison[key], value, rel_tol=1e-2):
                sys.exit(f"{case.name}: {key} is {comparison[key]}, but NumPy gives {value}")
        peer_seconds, our_seconds = (statistics.median(each.seconds for each in runs) for runs in (peer, ours))
        print(
            f"{case.name:30}{comparison['count']:12,}{peer_seconds:9.3f}{max(each.peak_mib for each in peer):6.0f}"
            f"{our_seconds:9.3f}{max(each.peak_mib for each in ours):6.0f}{peer_seconds / our_seconds:7.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
