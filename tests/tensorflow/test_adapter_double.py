"""A double that accepted anything would make the tests of ported scripts meaningless."""

import tempfile
import unittest
from pathlib import Path

import environments


class AdapterDouble(unittest.TestCase):
    def assert_strict(self, environment, *suites):
        arguments = [environments.HERE / "double/strictness.py", *suites]
        with tempfile.TemporaryDirectory() as folder:
            result = environments.run_python(environments.prefix(environment), arguments, Path(folder))
        self.assertRegex(result.stderr, r"Ran [1-9]\d* tests? .*\n\nOK\n")

    def test_npu_bridge_is_strict(self):
        self.assert_strict("tf1", "GraphApi")

    def test_npu_device_is_strict(self):
        self.assert_strict("tf2", "GraphApi", "DeviceApi")

    def test_an_open_device_is_strict(self):
        self.assert_strict("tf2", "OpenDevice")
