"""What the tests of sweeps share: a host with the adapter double, and a small Keras model."""

import json
import os
import shlex
import tempfile
import textwrap
import unittest
from pathlib import Path

from environments import HERE, prefix, run
from ssh_server import SshServer

KERAS = """
import numpy as np, tensorflow as tf
inner = tf.keras.Sequential([tf.keras.layers.Dense(3, "tanh", kernel_initializer="ones", input_shape=[2])])
model = tf.keras.Sequential([inner, tf.keras.layers.Softmax()])
x = np.arange(10, dtype="float32").reshape(5, 2) / 9
"""


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


class SweepCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="sweep-")))
        self.run_folder = self.folder / "run"
        self.adapter("NPUWB_ADAPTER_LOG=Tanh")

    def adapter(self, variables):
        (self.folder / "set_env.sh").write_text(
            f"export PYTHONPATH={shlex.quote(str(HERE / 'double'))} {variables}\n"
            'export NPUWB_ADAPTER_RECORD="$NPUWB_OUT/adapter.json"\n'
        )

    def tree(self, name, script):
        (self.folder / name).mkdir()
        (self.folder / name / "main.py").write_text(textwrap.dedent(script))
        return self.folder / name

    def trees(self, original, ported):
        return ["--script", "main.py", "--original", self.tree("a b", original), "--ported", self.tree("移植", ported)]

    def server(self):
        server = SshServer(self.folder / "server")
        self.addCleanup(server.stop)
        return server

    def npuwb(self, *words, statuses=(0, 1)):
        variables = {"HOME": str(self.folder), "PATH": os.defpath, "LC_ALL": "C.UTF-8"}
        return run([os.environ["NPUWB"], *words], statuses, cwd=self.folder, env=variables)

    def sweep(self, environment, *words):
        host = ["--python", prefix(environment) / "bin/python", "--cann-script", self.folder / "set_env.sh"]
        self.report = json.loads(self.npuwb("sweep", "--json", "-o", self.run_folder, *host, *words).stdout)
        self.modes = {mode["mode"]: mode for mode in self.report["sweep"]["modes"]}
        return self.report["sweep"]

    def assert_passes(self, shapes):
        self.assertEqual(self.report["verdict"], "pass", self.report["sweep"])
        self.assertEqual({entry["key"]: entry["shape"] for entry in self.report["comparisons"]}, shapes)
        self.assertEqual({entry["emulated"] for entry in self.report["comparisons"]}, {False})
        self.assertFalse((self.run_folder / "cpu/out/adapter.json").exists())

    def assert_received(self, step, event, options, hf32):
        events = json.loads((self.run_folder / step / "out/adapter.json").read_text())
        events = [entry for entry in events if entry["name"] == event]
        self.assertTrue(events)
        for entry in events:
            received = {
                key: value
                for key, value in entry["options"].items()
                if "precision_mode" in key or "mixlist" in key or "cache" in key
            }
            self.assertEqual((received, entry["tf32" if event == "device" else "hf32"]), (options, hf32))
