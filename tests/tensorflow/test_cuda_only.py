"""Checks the porter's facts about CuDNN layers and missing names against real TensorFlow."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import environments
import tensorflow_names

# TensorFlow 1 expects the bytes that h5py 2 gave for these attributes.
OLD_H5PY = """
import h5py, numpy
read = h5py.AttributeManager.__getitem__
def as_bytes(self, name):
    value = read(self, name)
    if isinstance(value, numpy.ndarray) and value.dtype == object:
        return numpy.array([text.encode() for text in value])
    return value.encode() if isinstance(value, str) else value
h5py.AttributeManager.__getitem__ = as_bytes
"""


class CudnnLayers(unittest.TestCase):
    def check_equal_to_cudnn(self, target):
        environment = environments.prefix(target)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        project = shutil.copytree(environments.HERE / "cudnn", folder / "project")
        environments.run_python(environment, ["make_model.py"], project)
        (project / "make_model.py").unlink()

        command = [os.environ["NPUWB"], "port", "-i", project, "-o", folder / "out", "-r", folder / "reports"]
        result = json.loads(environments.run([*command, "--target", target, "--json"], (0, 1)).stdout)
        found = {(finding["rule"], finding["file"]) for finding in result["findings"]}
        self.assertLessEqual({("cudnn-model-file", "model.hdf5"), ("cudnn-weights-file", "weights.h5")}, found)

        program = (OLD_H5PY if target == "tf1" else "") + "import predict"
        double = environments.HERE / "double"
        output = environments.run_python(environment, ["-c", program], Path(result["output"]), PYTHONPATH=double).stdout
        built, loaded = map(float, output.splitlines()[-1].split())
        self.assertLess(built, 1e-5)
        self.assertLess(loaded, 1e-5)

    def test_ported_layers_and_saved_models_follow_cudnn_in_tf1(self):
        self.check_equal_to_cudnn("tf1")

    def test_ported_layers_and_saved_models_follow_cudnn_in_tf2(self):
        self.check_equal_to_cudnn("tf2")


class MissingNames(unittest.TestCase):
    def test_the_facts_agree_with_the_installed_packages(self):
        facts = json.loads(tensorflow_names.FACTS.read_text())
        old, _ = tensorflow_names.names_in("tf1")
        new, compatible = tensorflow_names.names_in("tf2")
        lacking = tensorflow_names.lacking_in_tf2(old, new, compatible)
        self.assertEqual(lacking, {"moved": facts["moved"], "removed": facts["removed"]})
        self.assertLessEqual({"tf.Session", "tf.placeholder", "tf.flags"}, set(facts["moved"]))
        self.assertIn("tf.contrib", facts["removed"])
        self.assertIn("tf.data.AUTOTUNE", facts["added"])
        self.assertEqual([name for name in facts["added"] if name in old or name not in new | compatible], [])
        self.assertEqual([name for name in facts["later"] if name in new | compatible], [])
