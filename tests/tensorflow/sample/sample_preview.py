"""Previews and tunes the sample's model with npuwb, and keeps the runs and their predictions."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np

MODEL_FILES = ("classifier.pb", "readings.npy")
# An hour after the made-up host was checked.
STARTED_AT = 1767610800


def start(npuwb, python, run, command, chip, modes):
    model, readings = MODEL_FILES
    flags = ["--model", model, "--input", readings, "--chip", chip, "--modes", modes, "--python", python]
    if subprocess.run([npuwb, command, *flags, "-q", "-o", run], cwd=run.parent).returncode > 1:
        sys.exit(f"npuwb {command} could not run.")
    return run


def convert(source, target):
    target.write_text(json.dumps({key: array.tolist() for key, array in np.load(source).items()}) + "\n")


def without_this_machine(run, work, started_at):
    """Takes the paths, the process mark and the date out of the run. Unpacking fills in @SAMPLE@."""
    text = (run / "run.json").read_text()
    record = json.loads(text.replace(f'"{work.resolve()}/', '"@SAMPLE@/').replace(f"{work.resolve()}/", ""))
    record.update(id="sample", unix_time=started_at, work_folder="")
    record["host"].pop("python", None)
    for path in ("interpreter", "cann_script"):
        record["versions"].pop(path, None)
    (run / "run.json").write_text(json.dumps(record, indent=2) + "\n")
    log = run / record["run"] / "log"
    log.write_text(re.sub(r"^/.*Warning: .*\n  .*\n", "", log.read_text(), flags=re.MULTILINE))


def write(npuwb, python, work, samples):
    """Returns the folder of the run's outputs."""
    run = start(npuwb, python, work / "run", "preview", "a2", "allow_fp32,allow_hf32,mixed_float16,force_fp16")
    clipped = start(npuwb, python, work / "clipped", "preview", "910", "force_fp16")
    tuned = start(npuwb, python, work / "tuned", "tune", "a2", "force_fp16")
    outputs = run / "preview/out"
    for source, name in [
        (outputs / "reference.npz", "cpu_pred_scores"),
        (outputs / "allow_fp32.npz", "emulated_fp32"),
        (outputs / "allow_hf32.npz", "emulated_hf32"),
        (outputs / "mixed_float16.npz", "emulated_mixed_float16"),
        (outputs / "force_fp16.npz", "emulated_fp16_overflow"),
        (clipped / "preview/out/force_fp16.npz", "emulated_fp16_clipped"),
    ]:
        convert(source, samples / f"{name}.json")
    without_this_machine(run, work, STARTED_AT)
    without_this_machine(tuned, work, STARTED_AT + 300)
    shutil.copytree(run, samples / "preview/run")
    # The module is a copy of one that the program has, and unpacking adds it.
    shutil.copytree(tuned, samples / "preview/tuned", ignore=shutil.ignore_patterns("*.py"))
    for name in MODEL_FILES:
        shutil.copyfile(work / name, samples / "preview" / name)
    return outputs
