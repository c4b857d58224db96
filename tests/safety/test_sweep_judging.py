"""A sweep judges several result files, and by the user's standards."""

import json
import os

from workbench import WorkbenchCase

SAVE_PARTS = """
os.makedirs('out', exist_ok=True)
json.dump([[0.9, 0.1], [0.3, 0.7]], open('out/a_scores.json', 'w'))
json.dump([[0.2, 0.8], [0.6, 0.4] if step == 'cpu' else [0.58, 0.42]], open('out/b_scores.json', 'w'))
json.dump([time.time()], open('out/timing.json', 'w'))
"""


class Judging(WorkbenchCase):
    def comparisons(self, *words, statuses=(0,), **what):
        done = self.sweep("--json", *words, statuses=statuses, **{"result": "out/*_scores.json", **what})
        return {one["key"]: one for one in json.loads(done.stdout)["comparisons"]}

    def test_each_file_of_a_pattern_is_an_output(self):
        self.script("", SAVE_PARTS)
        verdicts = {key: one["verdict"] for key, one in self.comparisons(statuses=[1]).items()}
        self.assertEqual(verdicts, {"a": "pass", "b": "fail"})

    def test_a_file_that_a_mode_does_not_write_prevents_a_pass(self):
        self.script("", SAVE_PARTS + "if step != 'cpu': os.remove('out/b_scores.json')\n")
        self.assertEqual(list(self.comparisons(statuses=[1])), ["a"])

    def test_earlier_files_of_a_pattern_come_back(self):
        earlier = self.write("project/out/a_scores.json", "[9]")
        self.script("", SAVE_PARTS)
        self.comparisons("--tol", "b=0.05", script=f"host:{self.project}/main.py")
        self.assertEqual(earlier.read_text(), "[9]")
        self.assertEqual(sorted(os.listdir(earlier.parent)), ["a_scores.json", "timing.json"])

    def test_the_run_keeps_its_criteria_and_labels(self):
        self.script("", SAVE_PARTS)
        labels = self.write("labels.json", "[1, 0]")
        flags = ["--criterion", "b:max_diff<=0.03", "--criterion", "b:accuracy_drop<=0", "--labels", labels.name]
        self.assertEqual(self.comparisons(*flags)["b"]["accuracy"]["candidate"], 1)
        again = json.loads(self.npuwb("runs", self.run_folder, "--json", cwd=self.home).stdout)
        self.assertEqual(again["comparisons"][1]["criteria"], ["b:max_diff<=0.03", "b:accuracy_drop<=0"])
