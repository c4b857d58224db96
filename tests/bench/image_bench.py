"""Time stepping to the next sample in the image view, beside NumPy reading and colouring the same samples."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TARGET_SECONDS = 0.1
WORST_SAMPLE = 1


@dataclass(frozen=True)
class Case:
    name: str
    shape: tuple[int, int, int]
    channel_axis: int
    is_mask: bool = False


CASES = [
    Case("RGB, 512 x 512", (512, 512, 3), 2),
    Case("RGB, 1080 x 1920", (1080, 1920, 3), 2),
    Case("21 classes, 512 x 512", (512, 512, 21), 2, is_mask=True),
    Case("21 classes, 512 x 512, NCHW", (21, 512, 512), 0, is_mask=True),
]


def write_pair(case: Case, samples: int, folder: Path) -> list[str]:
    """Each candidate has a wrong last column, and one has five."""
    random = np.random.default_rng(0)
    paths = [str(folder / name) for name in ("cpu.npy", "npu.npy")]
    cpu, npu = (np.lib.format.open_memmap(path, "w+", np.float32, (samples, *case.shape)) for path in paths)
    for sample in range(samples):
        values = random.random(case.shape, np.float32)
        cpu[sample] = values / values.sum(case.channel_axis, keepdims=True) if case.is_mask else values
        npu[sample] = cpu[sample] * (1 + 1e-6 * random.random(case.shape, np.float32))
        stripe = np.moveaxis(npu[sample], case.channel_axis, -1)[:, -5 if sample == WORST_SAMPLE else -1 :]
        stripe[...] = np.roll(stripe, 1, -1) * (3 if sample == WORST_SAMPLE else 1)
    cpu.flush()
    npu.flush()
    return paths


def numpy_step(case: Case, files: list[np.ndarray], sample: int, tolerance: float) -> tuple[int, list[np.ndarray]]:
    """The count of bad pixels, and three arrays of colours. Nothing is shrunk or painted."""
    cpu, npu = (np.moveaxis(file[sample], case.channel_axis, -1) for file in files)
    palette = np.arange(768, dtype=np.uint8).reshape(256, 3)
    if case.is_mask:
        masks = [cpu.argmax(-1), npu.argmax(-1)]
        changed = masks[0] != masks[1]
        return int(changed.sum()), [palette[mask] for mask in (*masks, changed.view(np.uint8))]
    low, high = min(cpu.min(), npu.min()), max(cpu.max(), npu.max())
    error = (np.abs(npu - cpu) / np.maximum(1, np.abs(cpu))).max(-1) / tolerance
    shades = np.clip(128 + 42 * np.log10(error + 1e-30), 0, 255).astype(np.uint8)
    sides = [((side - low) * (255 / (high - low))).astype(np.uint8) for side in (cpu, npu)]
    return int((error >= 1).sum()), [*sides, palette[shades]]


def numpy_seconds(case: Case, paths: list[str], ours: dict) -> float:
    files = [np.load(path, mmap_mode="r") for path in paths]
    times = []
    for step in ours["steps"]:
        start = time.perf_counter()
        bad, _ = numpy_step(case, files, step["sample"], ours["tolerance"])
        times.append(time.perf_counter() - start)
        # NumPy computes in float32, so a pixel at the very limit may count on one side only.
        if step["is_mask"] != case.is_mask or abs(bad - step["changed" if case.is_mask else "over_limit"]) > 1:
            sys.exit(f"{case.name}: NumPy finds {bad} bad pixels, but the view gives {step}")
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image_steps", help="the program of that name, which is built with the tests")
    parser.add_argument("--megabytes", type=float, default=1000, help="the size of each file")
    options = parser.parse_args()

    print(f"{os.cpu_count()} cores, NumPy {np.__version__}; the target is {1000 * TARGET_SECONDS:.0f} ms a step")
    print(f"{'Sample':30}{'Samples':>8}{'Open ms':>9}{'Step ms':>9}{'Slowest':>9}{'NumPy ms':>10}{'Ratio':>8}")
    for case in CASES:
        samples = max(4, round(options.megabytes * 1e6 / (4 * int(np.prod(case.shape)))))
        with tempfile.TemporaryDirectory() as folder:
            paths = write_pair(case, samples, Path(folder))
            command = [options.image_steps, *paths, str(min(21, samples - 1 - WORST_SAMPLE))]
            environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
            ours = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
            if ours["opened_on"] != WORST_SAMPLE:
                sys.exit(f"{case.name}: the view opened on sample {ours['opened_on']}, which is not the worst")
            peer = numpy_seconds(case, paths, ours)
        times = [step["seconds"] for step in ours["steps"]]
        median = statistics.median(times)
        print(
            f"{case.name:30}{samples:8}{1000 * ours['open']:9.0f}{1000 * median:9.1f}{1000 * max(times):9.1f}"
            f"{1000 * peer:10.1f}{peer / median:7.1f}x{'' if median < TARGET_SECONDS else '  over the target'}",
            flush=True,
        )


if __name__ == "__main__":
    main()
