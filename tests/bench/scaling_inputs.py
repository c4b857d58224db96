"""Made-up inputs for scaling_bench.py. Each function writes them into a folder, and returns npuwb's arguments."""

import json
import shutil
import zipfile
from pathlib import Path

import h5py
import numpy as np

SAMPLES = Path(__file__).resolve().parents[2] / "resources/samples"


def two_sides(*shape):
    """The candidate is wrong in one place, so that the search for a cause runs too."""
    reference = np.random.default_rng(0).random(shape, dtype=np.float32)
    candidate = reference * np.float32(1.00001)
    candidate.flat[-5:] += 1
    return reference, candidate


def pair(suffix, save, rows, *other_axes):
    def write(folder, times):
        paths = [folder / f"cpu{suffix}", folder / f"npu{suffix}"]
        for path, values in zip(paths, two_sides(rows * times, *other_axes), strict=True):
            save(path, values)
        return ["compare", *paths]

    return write


def with_options(write, *options):
    return lambda folder, times: [*write(folder, times), *options]


def save_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file.create_dataset("scores", data=values, compression="gzip", compression_opts=1)


def save_safetensors(path, values):
    """Each row is an output of its own."""
    size = values[0].nbytes
    entries = {
        f"layer{row}": {"dtype": "F32", "shape": values.shape[1:], "data_offsets": [row * size, (row + 1) * size]}
        for row in range(len(values))
    }
    header = json.dumps(entries).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + values.tobytes())


def save_long_table(path, values):
    """The candidate's lines are in reverse order."""
    lines = [f"{row}.jpg,class{column},{value:.6f}\n" for (row, column), value in np.ndenumerate(values)]
    path.write_text("file,class,score\n" + "".join(lines[:: 1 if path.stem == "cpu" else -1]))


def save_workbook(path, values):
    rows = "".join(
        "<row>" + "".join(f"<c><v>{value:.6f}</v></c>" for value in row) + "</row>" for row in values.tolist()
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="Scores" r:id="1"/></sheets></workbook>')
        book.writestr(
            "xl/_rels/workbook.xml.rels", '<Relationships><Relationship Id="1" Target="s.xml"/></Relationships>'
        )
        book.writestr("xl/s.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def save_folder(path, values):
    path.mkdir()
    for row, content in enumerate(values):
        np.save(path / f"{row}.npy", content)


def loss_history(folder, times):
    steps = np.arange(50_000 * times)
    for seed, name in enumerate(["gpu.json", "npu.json"]):
        loss = 0.5 + np.exp(-5 * steps / len(steps)) + np.random.default_rng(seed).normal(0, 0.02, len(steps))
        (folder / name).write_text(json.dumps({"loss": loss.round(5).tolist()}))
    return ["loss", folder / "gpu.json", folder / "npu.json"]


def logs_of_ranks(folder, times):
    text = (SAMPLES / "environment/train.log").read_text().partition("\n")[2]
    for rank in range(64 * times):
        lines = (text + f"run.sh: line 3: {rank} Killed python train.py\n").splitlines(keepends=True)
        (folder / f"rank{rank}.log").write_text("".join(f"[1,{rank}]<stderr>:{line}" for line in lines * 10))
    return ["doctor", folder]


def notebook(folder, times):
    step = "%time x{0} = 1\nwith tf.Session() as s:\n    s.run(tf.nn.dropout(x{0}, 0.{0}))"
    outputs = [{"output_type": "display_data", "data": {"image/png": "A" * 10_000}}]
    sources = ["import tensorflow as tf", *map(step.format, range(300 * times))]
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True), "outputs": outputs} for text in sources]
    (folder / "train.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    return ["port", "--dry-run", "-i", folder]


def project_with_comparisons(folder, times):
    comparisons = []
    for number in range(100 * times):
        for side, values in zip(["cpu", "npu"], two_sides(20, 10), strict=True):
            np.save(folder / f"{side}{number}.npy", values)
        candidates = [{"path": f"npu{number}.npy", "mode": "mixed_float16"}]
        comparisons.append({"name": f"set {number}", "reference": f"cpu{number}.npy", "candidates": candidates})
    project = {"format": "npu-workbench-project", "version": 2, "comparisons": comparisons}
    (folder / "model.npuwb").write_text(json.dumps(project))
    return ["report", folder / "model.npuwb"]


def tune_result(folder, times):
    out = shutil.copytree(SAMPLES / "preview/tuned", folder / "run") / "tune/out"
    summary = json.loads((out / "tune.json").read_text())
    summary["trials"] *= 100 * times
    summary["kept"] = [{**summary["kept"][0], "name": f"block{number}/Square"} for number in range(2000 * times)]
    (out / "tune.json").write_text(json.dumps(summary))
    return ["runs", folder / "run"]
