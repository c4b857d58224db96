"""What a sweep makes of its chip, its run times, a cancel, and a damaged folder."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

from workbench import WorkbenchCase, wait_for

SMI_TABLE = Path(__file__).resolve().parents[2] / "resources/samples/environment/npu-smi.txt"
TWO_MODES = ("--mode", "mixed_float16")
# A session's lines, for a graph of 12 nodes. The check run also has the node counts.
SESSION = """
import json, os
print('npuwb: the mode is set: test\\nnpuwb: graph begins: {"graph": 1, "ends": 2}')
if os.environ.get("NPU_DEBUG") == "1":
    print("[INFO] TF_ADAPTER(1,python): All nodes in graph: 16, max nodes count: 12 in subgraph: GeOp1_0")
print("The model has been compiled on the Ascend AI processor, current graph id is: 1")
print('npuwb: the result came from: {"": [1]}', end="")
json.dump([1.5, 2.5], open("y.json", "w"))
"""


class Verdicts(WorkbenchCase):
    def reopen(self, folder=None, statuses=(0, 1)):
        done = self.npuwb("runs", folder or self.run_folder, "--json", statuses=statuses)
        return json.loads(done.stdout) if done.returncode != 2 else {"verdict": None}

    def sweep_on(self, chip, *modes):
        table = self.write("table", SMI_TABLE.read_text().replace("910B3", chip))
        self.write("bin/npu-smi", f"#!/bin/sh\ncat {table}\n").chmod(0o755)
        self.script()
        self.run_folder = self.folder / "-".join(["run", chip, *modes])
        words = [word for word in self.sweep_words("--json") if word not in ("--mode", "allow_fp32")]
        variables = {"HOME": str(self.home), "PATH": f"{self.folder}/bin:{os.defpath}", "LC_ALL": "C.UTF-8"}
        command = [os.environ["NPUWB"], *words, *modes]
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)

    def test_the_default_modes_suit_the_chip(self):
        for chip, modes in {
            "910B3": ["allow_fp32", "allow_hf32", "mixed_float16"],
            "910B": ["allow_fp32_to_fp16", "mixed_float16"],
            "910ProB": ["allow_fp32_to_fp16", "mixed_float16"],
        }.items():
            report = json.loads(self.sweep_on(chip).stdout)
            swept = [mode["mode"] for mode in report["sweep"]["modes"]]
            self.assertEqual((report["verdict"], report["sweep"]["chip"], swept), ("pass", chip, modes))

    def test_the_first_910_cannot_pass_with_hf32(self):
        report = json.loads(self.sweep_on("910A", "--mode", "allow_hf32,mixed_float16").stdout)
        self.assertEqual([mode["verdict"] for mode in report["sweep"]["modes"]], ["suspect", "pass"])
        self.assertFalse((self.run_folder / "allow_hf32").exists())
        self.assertIn("910A does not support allow_hf32", self.sweep_on("910A", "--mode", "allow_hf32").stderr)

    def test_an_early_start_of_the_graph_engine_gets_the_mode(self):
        plugin = "def npu_resource_init(graph_run_mode=1, precision_mode=None):\n    print('GOT', locals())"
        self.write("project/npu_bridge/__init__.py")
        self.write("project/npu_bridge/estimator/npu/npu_plugin.py", plugin)
        self.script("""
            if step != "cpu":
                from npu_bridge.estimator.npu.npu_plugin import npu_resource_init
                npu_resource_init(0, "force_fp16")
        """)
        self.sweep()
        log = (self.run_folder / "allow_fp32/log").read_text()
        self.assertIn("GOT {'graph_run_mode': 0, 'precision_mode': 'must_keep_origin_dtype'}", log)

    def test_speed_counts_only_beyond_the_noise(self):
        self.script()
        self.sweep(*TWO_MODES)
        for precise, mixed, noise, expected in [
            (1.0, 0.95, 0.001, ("allow_fp32", False)),
            (1.0, 0.7, 0.2, ("allow_fp32", False)),
            (1.0, 0.7, 0.01, ("mixed_float16", True)),
            (10, 8, None, ("allow_fp32", False)),
            (10, 4, None, ("mixed_float16", True)),
        ]:
            for step, seconds in {"allow_fp32": precise, "mixed_float16": mixed}.items():
                timing = {"seconds": seconds, "noise": noise, "calls": 1, "cut_short": False}
                self.write(f"run/{step}/out/timing.json", json.dumps(timing))
            sweep = self.reopen()["sweep"]
            self.assertEqual((sweep["recommended"], sweep["recommended_for_speed"]), expected)

    def test_a_recording_that_was_cut_short_is_no_pass(self):
        self.script()
        self.sweep()
        self.write("run/cpu/out/timing.json", json.dumps({"seconds": 1, "calls": 9, "cut_short": True}))
        self.assertEqual(self.reopen()["verdict"], "suspect")

    def test_a_match_with_a_random_reference_is_no_pass(self):
        self.script("", "json.dump([1.5, 9 if step == 'cpu-again' else 2.5], open('y.json', 'w'))")
        self.assertEqual(json.loads(self.sweep("--twice", "--json", statuses=[1]).stdout)["verdict"], "suspect")

    def test_nothing_follows_a_reference_that_wrote_nothing(self):
        for number, save in enumerate(["", "open('y.json', 'w')"]):
            self.run_folder = self.folder / f"run{number}"
            self.script("", save)
            report = json.loads(self.sweep("--json", statuses=[1]).stdout)
            self.assertEqual([step["outcome"] for step in report["run"]["steps"]], ["failed", "skipped"])
            self.assertIn("did not write y.json", report["sweep"]["reference"]["failure"])

    def test_a_cancelled_run_neither_fails_nor_passes(self):
        for step, verdicts in {"cpu": ["suspect", "suspect"], "mixed_float16": ["pass", "suspect"]}.items():
            self.run_folder, waiting = self.folder / step, self.folder / f"in-{step}"
            self.script(f"if step == {step!r}: open({str(waiting)!r}, 'w'), time.sleep(600)")
            self.sweep("--detach", *TWO_MODES)
            wait_for(waiting)
            self.npuwb("runs", self.run_folder, "--cancel")
            report = self.reopen()
            self.assertEqual([mode["verdict"] for mode in report["sweep"]["modes"]], verdicts)
            self.assertEqual(report["verdict"], "suspect")
            self.assertIn("cancelled", self.npuwb("runs", self.run_folder, statuses=[1]).stdout.lower())

    def test_a_log_that_ties_no_graph_to_the_result_opens_but_is_no_pass(self):
        self.script()
        self.sweep()
        lines = ["npuwb: the mode is set: a=b", "npuwb: the compared work begins", "f fully compiled on npu"]
        self.write("run/allow_fp32/log", "\n".join(lines))
        report = self.reopen()
        self.assertEqual((report["verdict"], len(report["comparisons"])), ("suspect", 1))

    def damages(self, chance):
        """Each a file, and its new content or None."""
        for path in sorted(self.run_folder.glob("*/log")) + sorted(self.run_folder.glob("*/out/*")):
            name, whole = path.relative_to(self.run_folder), path.read_bytes().rstrip()
            yield name, None
            yield name, whole[: chance.randrange(len(whole))]
            yield name, chance.randbytes(len(whole))
            lines = whole.split(b"\n")
            for index in range(len(lines) if len(lines) > 1 else 0):
                yield name, b"\n".join(lines[:index] + lines[index + 1 :])
        text = (self.run_folder / "run.json").read_text()
        yield Path("run.json"), text[: chance.randrange(len(text) - 2)].encode()
        for index in range(len(json.loads(text)["steps"])):
            run = json.loads(text)
            run["steps"][index]["outcome"] = chance.choice(["failed", "timed_out", "skipped", "stopped", "waiting"])
            yield Path("run.json"), json.dumps(run).encode()
            del run["steps"][index]
            yield Path("run.json"), json.dumps(run).encode()

    def test_a_damaged_folder_passes_only_without_what_it_lists_as_left_out(self):
        self.write("project/main.py", SESSION)
        self.npuwb(*[word for word in self.sweep_words("--twice", *TWO_MODES) if word != "--no-check"])
        # As on another machine, where no owner's copy makes up for a change.
        shutil.rmtree(self.home)
        self.home.mkdir()
        self.assertEqual(self.reopen()["verdict"], "pass")
        for name, content in list(self.damages(random.Random(17))):
            path = self.run_folder / name
            whole = path.read_bytes()
            path.unlink() if content is None else path.write_bytes(content)
            report = self.reopen(statuses=(0, 1, 2))
            path.write_bytes(whole)
            if report["verdict"] == "pass":
                self.assertIn(":".join(name.parts[:2]), report["assessment"]["left_out"], (name, content))
