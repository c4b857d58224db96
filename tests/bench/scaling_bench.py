"""Run each analysis on made-up input of a usual size and of ten times that, and print how time and memory grow."""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import compare_bench
import doctor_bench
import dumps_bench
import fusion_bench
import loss_bench
import numpy as np
import scaling_inputs as inputs

PROJECT = inputs.SAMPLES / "project"
# Caches and a logarithm account for this much.
MOST_GROWTH = 1.3
# 2 GiB of memory and a minute of processor time.
CAPS = ["prlimit", f"--data={2 << 30}", "--cpu=60"]


def predictions(suffix, values):
    case = compare_bench.Case("", suffix, values)
    return lambda folder, times: ["compare", *compare_bench.write_pair(case, values * times, folder)]


def loss_logs(folder, times):
    logs = [folder / "gpu.log", folder / "npu.log"]
    for seed, log in enumerate(logs):
        loss_bench.write_log(log, 100_000 * times, seed)
    return ["loss", *logs]


def error_log(folder, times):
    doctor_bench.write_log(folder / "plog.log", 50_000_000 * times, 50, "\n")
    return ["doctor", folder / "plog.log"]


def dump_set(folder, times):
    dumps_bench.write_set(folder / "set", round(16 * times**0.5))
    return ["dumps", folder / "set/tf", folder / "set/npu", "--graph", next(folder.glob("set/graph/*.json"))]


def graph(folder, times):
    fusion_bench.write_graph(folder / "graph.txt", 5000 * times)
    return ["graph", folder / "graph.txt"]


def profile(folder, times):
    fusion_bench.write_profile(folder / "op_summary.csv", 100_000 * times)
    return ["profile", folder / "op_summary.csv"]


def many_sources(folder, times):
    for copy in range(50 * times):
        shutil.copytree(PROJECT, folder / f"model{copy}")
    return ["port", "--dry-run", "-i", folder]


def one_long_source(folder, times):
    step = "def step{0}(x):\n    with tf.Session() as s:\n        return s.run(tf.nn.dropout(x, 0.{0}))\n\n"
    (folder / "train.py").write_text("import tensorflow as tf\n" + "".join(map(step.format, range(500 * times))))
    return ["port", "--dry-run", "-i", folder]


CASES = {
    "compare, JSON": predictions(".json", 1_000_000),
    "compare, .npy": predictions(".npy", 10_000_000),
    "compare, HDF5": inputs.pair(".h5", inputs.save_hdf5, 1000, 1000),
    "compare, outputs": inputs.pair(".safetensors", inputs.save_safetensors, 100, 100, 10),
    "compare, long table": inputs.pair(".csv", inputs.save_long_table, 5000, 10),
    "compare, .xlsx": inputs.pair(".xlsx", inputs.save_workbook, 5000, 10),
    "compare, folders": inputs.pair("", inputs.save_folder, 200, 1000),
    "compare, images": inputs.with_options(
        inputs.pair(".npy", np.save, 8, 256, 256, 3), "--kind=image", "--criterion=psnr>=40", "--full"
    ),
    "loss": loss_logs,
    "loss, JSON": inputs.loss_history,
    "doctor": error_log,
    "doctor, ranks": inputs.logs_of_ranks,
    "dumps": dump_set,
    "graph": graph,
    "profile": profile,
    "port, many files": many_sources,
    "port, one file": one_long_source,
    "port, notebook": inputs.notebook,
    "lint": lambda folder, times: ["lint", many_sources(folder, times)[-1]],
    "runs, tune": inputs.tune_result,
    "report": inputs.project_with_comparisons,
}


def measure(npuwb, write, times):
    """Returns the input's MB, the median processor seconds, and the peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*CAPS, npuwb, *map(str, write(Path(folder), times)), "--json"]
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
        runs = [dumps_bench.run(command) for _ in range(3)]
    if not all(run.output.startswith("{") for run in runs):
        sys.exit(f"{' '.join(command)} gave no result")
    return size / 1e6, max(0.01, statistics.median(run.cpu_seconds for run in runs)), max(run.peak_mib for run in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("npuwb")
    npuwb = parser.parse_args().npuwb
    print(f"{'Analysis':20}{'Input MB':>18}{'CPU s':>18}{'MiB':>18}")
    too_steep = []
    for name, write in CASES.items():
        usual, large = measure(npuwb, write, 1), measure(npuwb, write, 10)
        print(f"{name:20}" + "".join(f"{a:9.2f}{b:9.2f}" for a, b in zip(usual, large, strict=True)), flush=True)
        size, *costs = (b / a for a, b in zip(usual, large, strict=True))
        if max(costs) > MOST_GROWTH * size:
            too_steep.append(name)
    if too_steep:
        sys.exit(f"These grow faster than their input: {'; '.join(too_steep)}")


if __name__ == "__main__":
    main()
