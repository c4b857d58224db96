"""Runs the environment checks on conda-forge's TensorFlow builds, which have the wrong ABI and no adapter."""

import json
import os
import tempfile
import unittest

import environments
from environments import HERE


class EnvironmentChecks(unittest.TestCase):
    def check(self, stack, *flags, **variables):
        python = environments.prefix(stack) / "bin/python"
        with tempfile.TemporaryDirectory() as home:
            command = [os.environ["NPUWB"], "env", "--python", python, "--json", *flags]
            done = environments.run(
                command, accepted_statuses=(1,), env={"HOME": home, "PATH": os.defpath, **variables}
            )
        result = json.loads(done.stdout)
        self.assertEqual(result["stack"], stack)
        return {check["id"]: (check["status"], check["found"]) for check in result["checks"]}

    def test_tensorflow_2(self):
        checks = self.check("tf2")
        self.assertEqual(checks["tf-abi"], ("fail", "ABI 1"))
        self.assertEqual(checks["adapter-import"], ("fail", "Not installed"))
        self.assertEqual(checks["tf-version"][0], "warn")
        self.assertEqual(checks["keras-version"], ("pass", "2.6.0"))
        self.assertEqual(checks["numpy-version"][0], "pass")

    def test_tensorflow_1(self):
        checks = self.check("tf1")
        self.assertEqual(checks["tf-abi"], ("fail", "ABI 1"))
        self.assertEqual(checks["adapter-import"], ("fail", "Not installed"))
        self.assertEqual(checks["tf-version"], ("fail", "1.14.0"))
        self.assertEqual(checks["keras-version"][0], "skip")

    def test_a_sum_computed_on_the_cpu_proves_no_device(self):
        for stack in ("tf1", "tf2"):
            with self.subTest(stack):
                checks = self.check(stack, "--open-device", PYTHONPATH=str(HERE / "double"))
                self.assertEqual(checks["open-device"], ("warn", "6.0, but the log does not show its graph on the NPU"))
