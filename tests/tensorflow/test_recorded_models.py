"""Takes models and their inputs from scripts, under real TensorFlow, and loads custom layers."""

import json
import os
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import numpy as np
from environments import HERE, prefix, run, run_python

LAYERS = """
import tensorflow as tf
from numpy import tanh
from .factor import FACTOR

class Scale(tf.keras.layers.Layer):
    def call(self, x):
        return FACTOR * x

def halved(x):
    return x / 2
"""
SAVE = """
import numpy as np, tensorflow as tf
from nets.layers import Scale, halved
layers = tf.keras.layers
model = tf.keras.Sequential([layers.Dense(3, halved, input_shape=[2]), Scale(), layers.Activation("tanh")])
model.save("../custom.h5")
np.save("../x.npy", np.ones([1, 2]))
np.save("../y.npy", model.predict(np.ones([1, 2])))
"""
TWO_MODELS = """
import os, sys
import numpy as np, tensorflow as tf
open("data.txt", "w").write("overwritten")
assert sys.argv[1:5] == ["", "--", "-5", "--password"], sys.argv
print(sys.argv)
os.environ["CUDA_VISIBLE_DEVICES"] = "0"
assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"
for units in (3, 2):
    dense = tf.keras.layers.Dense(units, kernel_initializer="ones", input_shape=[2])
    tf.keras.Sequential([dense], name=f"net{units}").predict(np.load(sys.argv[6]))
"""
SESSIONS = {
    "fed_session": "session",
    "iterator_session": "session",
    "loop_and_condition": "session",
    "python_inside": "session",
    "estimator": "estimator",
    "after_training": "predict",
    "every_source": "predict",
}


class Recordings:
    """Each of `cases` is a function of recorded_scripts.py, perhaps with a suffix, and what follows --record."""

    @classmethod
    def setUpClass(cls):
        cls.environment = prefix(cls.environment_name)
        cls.folder = Path(tempfile.mkdtemp(prefix="it's a recording "))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        script = ["--tree", str(HERE), "--file", str(HERE / "recorded_scripts.py")]
        flags = {
            name: [*script, "--arg", name.split(".")[0], "--record", *line.split()] for name, line in cls.cases.items()
        }
        package = cls.folder / "project/nets"
        package.mkdir(parents=True)
        for name, text in {"__init__": "", "factor": "FACTOR = 3", "layers": LAYERS}.items():
            (package / f"{name}.py").write_text(text)
        run_python(cls.environment, ["-c", SAVE], package.parent)
        flags["unknown_layer"] = ["--model", "../custom.h5", "--input", "../x.npy"]
        flags["custom"] = [*flags["unknown_layer"], "--custom-objects", str(package / "layers.py")]
        cls.log = run_python(cls.environment, [HERE / "recorded_cases.py", json.dumps(flags)], cls.folder).stderr

    def read(self, case, name):
        path = self.folder / case / f"{name}.json"
        self.assertTrue(path.is_file(), self.log.partition(f"/{case}\n")[2].partition("\ncase /")[0][-3000:])
        return json.loads(path.read_text())

    def mistake(self, case):
        mistake = self.read(case, "mistake")
        return mistake["sentence"].format(*mistake["values"])

    def first_output(self, case):
        name = next(iter(self.read(case, "model")["outputs"]))
        with np.load(self.folder / case / "outputs.npz") as archive:
            return archive[name]

    def taken(self, case, batches):
        """Checks that the model gives what the script got, and returns the facts of the recording."""
        np.testing.assert_allclose(self.first_output(case), np.load(self.folder / case / "expected.npy"), 1e-5, 1e-6)
        model = self.read(case, "model")
        self.assertEqual((model["form"], model["batches"]), ("recorded_" + self.cases[case].split()[0], batches))
        return model["recording"]

    def test_takes_the_weights_of_the_last_prediction(self):
        facts = self.taken("after_training", 3)
        self.assertEqual((facts["earlier_weights"], facts["others"]), (1, []))

    def test_takes_each_batch_of_a_generator_a_sequence_and_a_data_set(self):
        self.assertEqual(self.taken("every_source", 8)["others"], [])

    def test_a_session_keeps_its_names_and_leaves_out_training(self):
        facts = self.taken("fed_session", 3)
        self.assertEqual((facts["earlier_weights"], facts["training"], facts["others"]), (1, 2, []))
        self.assertLessEqual({"x", "head/scores", "head/kernel"}, set(self.read("fed_session", "nodes")))

    def test_a_session_that_reads_an_iterator_loses_no_batch(self):
        self.taken("iterator_session", 3)
        self.assertEqual(len(self.first_output("iterator_session")), 10)

    def test_variables_that_are_read_in_a_loop_or_a_condition(self):
        self.taken("loop_and_condition", 1)

    def test_python_code_within_the_model_is_named(self):
        self.assertIn("calls Python code at PyFunc", self.mistake("python_inside"))

    def test_the_predictions_of_one_estimator_are_one_model(self):
        self.assertEqual(self.taken("estimator", 4)["others"], [])
        self.assertIn("head/scores", self.read("estimator", "nodes"))

    def test_custom_objects_load_and_replace_nothing_of_keras(self):
        self.assertIn("--custom-objects FILE.py", self.mistake("unknown_layer"))
        np.testing.assert_allclose(self.first_output("custom"), np.load(self.folder / "y.npy"), 1e-5)


class TensorFlow1(Recordings, unittest.TestCase):
    environment_name = "tf1"
    cases = SESSIONS


class TensorFlow2(Recordings, unittest.TestCase):
    environment_name = "tf2"
    cases = {  # noqa: RUF012
        **SESSIONS,
        **dict.fromkeys(["dictionaries", "text", "recurrent_in_threads", "exits.unused"], "predict"),
        **dict.fromkeys(["ragged", "lengths_in_one_buffer", "fixed_sizes", "in_a_function", "two_models"], "call"),
        **dict.fromkeys(["two_checkpoints", "decides_in_python", "random", "only_training", "exits", "fails"], "call"),
        "imports_adapter": "call",
        "two_models.second": "call --pick 2",
        "two_models.third": "call --pick 3",
        "dictionaries.limit": "predict --recorded-bytes 1",
        "dictionaries.chosen": "predict --calls 2 --output sum",
    }

    def npuwb(self, line, status):
        words = shlex.split(line)
        command = [os.environ["NPUWB"], words[0], "--python", self.environment / "bin/python", *words[1:]]
        variables = {"HOME": str(self.folder), "PATH": os.defpath, "NPUWB_LANG": "en", "LC_ALL": "C.UTF-8"}
        return run(command, [status], cwd=self.folder, env=variables).stdout

    def test_nested_ragged_and_text_inputs(self):
        self.taken("dictionaries", 3)
        self.assertEqual(list(self.read("dictionaries", "model")["outputs"]), ["gap", "sum"])
        self.taken("ragged", 2)
        self.taken("text", 1)

    def test_a_recurrent_model_that_threads_share(self):
        self.taken("recurrent_in_threads", 3)

    def test_calls_may_differ_in_shape(self):
        self.assertEqual(self.taken("lengths_in_one_buffer", 3)["other_shapes"], 0)
        self.assertEqual(self.taken("fixed_sizes", 2)["other_shapes"], 1)

    def test_nodes_have_the_names_of_the_scripts_own_graph(self):
        self.assertIn("net/scores/MatMul", self.read("after_training", "nodes"))
        self.assertLessEqual({"net/scores/MatMul", "shares"}, set(self.read("in_a_function", "nodes")))

    def test_a_function_that_calls_a_model_is_the_model(self):
        facts = self.taken("in_a_function", 3)
        self.assertEqual((facts["taken"]["name"], facts["training"], facts["others"]), ("serve", 1, []))

    def test_the_largest_model_is_taken_unless_another_is_picked(self):
        others = self.taken("two_models", 1)["others"]
        self.assertEqual(others, [{"number": 2, "name": "small", "weights": 10, "calls": 1}])
        self.assertEqual(self.first_output("two_models.second").shape, (10, 2))
        self.assertIn("from: 1 (large), 2 (small)", self.mistake("two_models.third"))

    def test_each_file_of_weights_is_a_model(self):
        facts = self.taken("two_checkpoints", 1)
        self.assertEqual((len(facts["others"]), facts["earlier_weights"]), (1, 1))

    def test_a_model_that_does_not_repeat_the_script_is_refused(self):
        self.assertIn("does not reproduce the script's result in call 1", self.mistake("decides_in_python"))
        self.assertIn("draws random numbers at", self.mistake("random"))

    def test_how_the_script_ends(self):
        self.taken("exits", 1)
        self.assertIn("made no call that --record predict can record", self.mistake("exits.unused"))
        self.assertIn("only to train it", self.mistake("only_training"))
        for case, status in (("fails", "3"), ("imports_adapter", "1")):
            self.assertEqual((self.folder / case / "status").read_text(), status)
            self.assertFalse((self.folder / case / "model.json").exists())

    def test_limits_of_the_recording(self):
        limited, chosen = (self.read(f"dictionaries.{case}", "model") for case in ("limit", "chosen"))
        self.assertEqual((limited["batches"], limited["recording"]["over_limit"]), (1, 2))
        self.assertEqual(
            (chosen["batches"], chosen["recording"]["over_limit"], list(chosen["outputs"])), (2, 0, ["sum"])
        )

    def test_a_preview_passes_for_one_of_two_models_only_if_it_was_picked(self):
        tree = self.folder / "tree"
        tree.mkdir()
        (tree / "two.py").write_text(TWO_MODELS)
        (tree / "data.txt").write_text("mine")
        rows = self.folder / "rows.npy"
        np.save(rows, [[0.1, 0.7]])
        script = "--script tree/two.py --original tree --record predict"
        words = f"-- '' -- -5 --password 'hunter2 $ecret' {shlex.quote(str(rows))}"
        shown = " ".join(self.npuwb(f"preview {script} --modes force_fp16 -o both {words}", 1).split())
        self.assertIn("Suspect", shown)
        self.assertIn("not checked: number 2, net2 (6 weights, 1 call)", shown)
        self.npuwb(f"preview {script} --modes force_fp16 --pick 2 --keep of/net1 -o picked {words}", 0)
        result = json.loads(self.npuwb(f"capture {script} --pick 1 --mode mixed_float16 --json -o one {words}", 0))
        self.assertIn("mixed_float16", json.dumps(result["npu_settings"]))
        self.assertEqual(np.load(next(Path(result["reference_folder"]).glob("*BiasAdd.0.*"))).shape, (1, 3))

        self.assertEqual((tree / "data.txt").read_text(), "mine")
        kept = [path for path in (self.folder / "picked").rglob("*") if path.is_file()]
        self.assertEqual([path for path in kept if b"hunter2" in path.read_bytes()], [])
        record = json.loads((self.folder / "picked/run.json").read_text())
        self.assertEqual(record["request"]["model"]["script"], "two.py")
        self.assertLessEqual({"two.py", "rows.npy"}, {Path(file["path"]).name for file in record["sources"]["files"]})

    def test_custom_objects_travel_with_their_project(self):
        line = "capture --model custom.h5 --input x.npy --custom-objects project/nets/layers.py --estimate -o travel"
        self.assertIn("A capture would take", self.npuwb(line, 0))

    def test_flags_that_do_not_fit_are_refused(self):
        for flags in (
            "--script project/nets/layers.py",
            "--script project/nets/layers.py --record call --input x.npy",
            "--script project/nets/layers.py --record call --model custom.h5",
            "--script project/nets/layers.py --record call --pick 0",
            "--script project/missing.py --record call",
            "--model custom.h5 --input x.npy --record call",
            "--model custom.h5 --input x.npy --custom-objects x.npy",
            "--model custom.h5 --input x.npy --mode float12",
        ):
            self.assertEqual(self.npuwb(f"capture {flags}", 2), "")


if __name__ == "__main__":
    unittest.main()
