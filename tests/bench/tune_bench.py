"""Counts the trials and the time of `npuwb tune`, beside plain bisection over the same emulation and the same judge.

Usage: tune_bench.py NPUWB [FOLDER[,FLAG...]]..., under a Python with TensorFlow 2

Each folder holds model.h5 and x.npy, and the flags are for the verdict, as in `planted,--tol=0.002`. A folder that is
named after one of tests/verdicts/architectures.py is made if it is missing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path += [str(ROOT / folder) for folder in ("resources/python", "tests/tensorflow", "tests/verdicts")]
MODE = "mixed_float16"
MOST_TRIALS = 400


class Bisection:
    """Finds the last operator that is needed by halving, in running order, then the one before it, and so on."""

    def __init__(self, npuwb, folder, flags, scratch):
        import npuwb_model
        from preview_emulator import Emulator
        from preview_rules import Rules
        from preview_settings import emulation_settings

        parser = argparse.ArgumentParser()
        npuwb_model.add_arguments(parser)
        self.model = npuwb_model.load(parser.parse_args([f"--model={folder}/model.h5", f"--input={folder}/x.npy"]))
        settings = emulation_settings(MODE)
        self.rules, self.mode = Rules(settings, False), settings["modes"][0]
        self.emulator = Emulator(self.model, self.rules, settings["chip"])
        self.save, self.candidate = npuwb_model.save_outputs, str(scratch / "candidate.npz")
        self.save(str(scratch / "reference.npz"), npuwb_model.run(self.model))
        self.command = [npuwb, "compare", scratch / "reference.npz", self.candidate, "--mode", MODE, *flags]
        self.known = {}

    def marks(self, wanted):
        return frozenset(self.rules.lowered(self.emulator.operators, self.mode, wanted).intersection(wanted))

    def passes(self, wanted):
        marks = self.marks(wanted)
        if marks not in self.known:
            formats = self.rules.formats(self.emulator.operators, self.mode, marks)
            self.save(self.candidate, self.emulator.run(formats, self.model.feeds), is_emulated=True)
            self.known[marks] = subprocess.run(self.command, capture_output=True).returncode == 0
        return self.known[marks]

    def run(self):
        lowered = self.rules.lowered(self.emulator.operators, self.mode, ())
        rest, needed = [operator for operator in self.emulator.operators if operator in lowered], []
        while rest and not self.passes(needed) and len(self.known) < MOST_TRIALS:
            failing, passing = 0, len(rest)
            while passing - failing > 1:
                middle = (failing + passing) // 2
                failing, passing = (failing, middle) if self.passes(needed + rest[:middle]) else (middle, passing)
            needed.append(rest[passing - 1])
            rest = rest[: passing - 1]
        return self.marks(needed if self.passes(needed) else needed + rest)

    def share(self, kept):
        from tune_survey import Survey

        survey = Survey(self.model, self.rules, self.mode, {"clips": False})
        survey.measure([{name: array[:1] for name, array in self.model.feeds[0].items()}], by_rows=False)
        work = survey.work()
        matrix = [operator for operator in self.emulator.emulated if self.rules.is_matrix(operator)]
        narrow = self.rules.lowered(self.emulator.operators, self.mode, kept) - kept
        return sum(work[one.name] for one in matrix if one in narrow) / sum(work[one.name] for one in matrix)


def bisect(npuwb, folder, flags):
    """In a process of its own, so that its time holds TensorFlow's start too."""
    with tempfile.TemporaryDirectory() as scratch:
        bisection = Bisection(npuwb, folder, flags, Path(scratch))
        kept = bisection.run()
        ended = time.time()
        print(json.dumps([len(bisection.known), len(kept), bisection.share(kept), ended]))


def make(folder):
    import architectures
    import tensorflow as tf

    tf.random.set_seed(0)
    architectures.random.seed(0)
    model, inputs = architectures.ARCHITECTURES[folder.name]()
    folder.mkdir(parents=True)
    model.save(str(folder / "model.h5"), include_optimizer=False)
    np.save(folder / "x.npy", inputs)


def show(name, trials, kept, share, seconds, note=""):
    print(f"  {name:10} {trials:4} trials {seconds:6.1f} s {kept:4} kept {share:7.1%} in 16 bits  {note}", flush=True)


def main(npuwb, cases):
    for case in cases:
        name, *flags = case.split(",")
        folder = Path(name)
        if not folder.exists():
            make(folder)
        print(folder.name, *flags)
        with tempfile.TemporaryDirectory() as scratch:
            model = ["--model", folder / "model.h5", "--input", folder / "x.npy", "--python", sys.executable]
            command = [npuwb, "tune", *model, *flags, f"--trials={MOST_TRIALS}", "-o", scratch, "-q", "--json"]
            start = time.time()
            tune = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["tune"]
        note = f"{tune['verdict']}, {'minimal' if tune['minimal'] else 'not minimal'}"
        show("tune", tune["trials"], len(tune["kept"]), tune["share_16_bit"], time.time() - start, note)
        start = time.time()
        peer = subprocess.run([sys.executable, __file__, "--bisect", npuwb, name, *flags], capture_output=True)
        assert peer.returncode == 0, peer.stderr.decode()
        trials, kept, share, ended = json.loads(peer.stdout.splitlines()[-1])
        show("bisection", trials, kept, share, ended - start, "ended by the limit" if trials >= MOST_TRIALS else "")


if __name__ == "__main__":
    if sys.argv[1] == "--bisect":
        bisect(sys.argv[2], sys.argv[3], sys.argv[4:])
    else:
        main(sys.argv[1], sys.argv[2:])
