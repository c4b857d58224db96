"""Counts wrong verdicts on loss curves: small networks, really trained, with and without a planted fault."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

STEPS = 1200
POINTS = (6, 12, 30, 120, 1200)


def train(task, seed, rate=1.0, damage=0.0):
    """The loss of each step. `task` sets the data and the kind of loss, and `seed` the weights and the batches."""
    data, random = np.random.default_rng(task), np.random.default_rng([task, seed])
    is_regression, batch = task % 2 == 1, (32, 64, 128)[task % 3]
    inputs = data.standard_normal((3000, 10))
    truth = np.tanh(inputs @ data.standard_normal((10, 8)) / 3) @ data.standard_normal((8, 4))
    truth += (0.3 + damage) * data.standard_normal(truth.shape)
    wanted = truth if is_regression else np.eye(4)[truth.argmax(1)]
    first, second = random.standard_normal((10, 48)) / 3, random.standard_normal((48, 4)) / 50
    size = rate * (0.02 if is_regression else 0.1) / batch
    losses = np.empty(STEPS)
    for step in range(STEPS):
        rows = random.integers(0, len(inputs), batch)
        hidden = np.maximum(inputs[rows] @ first, 0)
        answer = hidden @ second
        if is_regression:
            losses[step] = np.mean((answer - wanted[rows]) ** 2)
        else:
            answer = np.exp(answer) / np.exp(answer).sum(1, keepdims=True)
            losses[step] = -np.log((answer * wanted[rows]).sum(1)).mean()
        error = answer - wanted[rows]
        first -= size * inputs[rows].T @ (error @ second.T * (hidden > 0))
        second -= size * hidden.T @ error
    return losses


def faults_of(task, healthy):
    step = np.arange(STEPS)
    return {
        "never learns": train(task, 1, rate=1e-3),
        "learns slowly": train(task, 1, rate=0.1),
        "noisier labels": train(task, 1, damage=0.5),
        "grows from the middle": healthy * np.exp(np.maximum(step - 600, 0) / 300),
        "forgets at the end": np.where(step < 1140, healthy, 2 * healthy[0]),
        "one spike": np.where(step == 700, 1e5, healthy),
        "zero at the end": np.where(step < 1000, healthy, 0),
        "divided by eight": healthy / 8,
        "changes sign": np.where(step < 900, healthy, -healthy),
        "ends early": healthy[:800],
    }


def logged(losses, points):
    return losses.reshape(-1, STEPS // points).mean(1)


def verdicts(npuwb, references, candidates):
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, f"{number}.log")) for number in range(len(references) + len(candidates))]
        for path, run in zip(paths, references + candidates, strict=True):
            Path(path).write_text("".join(f"step {step + 1}, loss = {loss:.5g}\n" for step, loss in enumerate(run)))
        others = [f"--reference={path}" for path in paths[1 : len(references)]]
        command = [npuwb, "loss", paths[0], *paths[len(references) :], *others, "--json"]
        done = subprocess.run(command, capture_output=True, check=False)
    return [one["verdict"] for one in json.loads(done.stdout)["candidates"]]


def run_trial(npuwb, rounds):
    """For one reference and for three: whether each fault passed, and whether each healthy run did."""
    results = {count: {"faults": {}, "healthy": {}} for count in (1, 3)}
    for task in range(rounds):
        runs = [train(task, seed) for seed in range(6)]
        faults = faults_of(task, runs[3])
        for count, result in results.items():
            for points in POINTS:
                references = [logged(run, points) for run in runs[:count]]
                given = verdicts(npuwb, references, [logged(run, points) for run in (*runs[3:], *faults.values())])
                for name, verdict in zip((3, 4, 5, *faults), given, strict=True):
                    result["faults" if name in faults else "healthy"][task, points, name] = verdict == "pass"
    return results


if __name__ == "__main__":
    for count, result in run_trial(sys.argv[1], rounds=30).items():
        passed = [case for case, passes in result["faults"].items() if passes]
        alarms = [case for case, passes in result["healthy"].items() if not passes]
        print(f"{count} reference(s): {len(passed)} of {len(result['faults'])} faults passed {passed}")
        print(f"{count} reference(s): {len(alarms)} of {len(result['healthy'])} healthy runs did not {alarms}")
