"""Runs $NPUWB as a user would, in a home of its own. The scripts need no TensorFlow."""

import json
import os
import stat
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

from ssh_server import SshServer

MEBIBYTE = 1 << 20
NOBODY = 65534
# The lines by which a sweep knows that an NPU did the work, so that these runs can pass.
PRELUDE = """
import json, os, pathlib, sys, time
print('npuwb: the mode is set: test\\nnpuwb: graph begins: {"graph": 1, "function": "a"}\\na fully compiled on npu')
print('npuwb: graph ends: {"graph": 1}\\nnpuwb: the result came from: {"": [1]}')
step = os.environ["NPUWB_STEP"].split("/")[-1]
"""
SAVE = "\njson.dump([1.5, 2.5], open('y.json', 'w'))\n"
LIST = (
    "print('FILES', json.dumps(sorted(str(p) for p in pathlib.Path().rglob('*') if not p.is_dir() or p.is_symlink())))"
)
TENSORFLOW = "import tensorflow as tf\nif __name__ == '__main__':\n    sess = tf.Session()\n"


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


def open_to_others(folder):
    return [path for path in [folder, *folder.rglob("*")] if not path.is_symlink() and mode_of(path) & 0o077]


def holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [path for path in files if text.encode() in path.read_bytes()]


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} did not appear"
        time.sleep(0.01)


class WorkbenchCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="safety-"))).resolve()
        self.home = self.folder / "home"
        self.home.mkdir()
        self.project = self.folder / "project"
        self.run_folder = self.folder / "run"
        self.addCleanup(os.umask, os.umask(0o022))

    def write(self, name, content=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def sparse(self, name, size):
        path = self.write(name)
        os.truncate(path, size)
        return path

    def script(self, body="", save=SAVE, name="project/main.py"):
        return self.write(name, PRELUDE + textwrap.dedent(body) + save)

    def server(self):
        server = SshServer(self.folder / "server")
        self.addCleanup(server.stop)
        return server

    def start(self, *words, **options):
        variables = {"HOME": str(self.home), "PATH": os.defpath, "LC_ALL": "C.UTF-8"}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [os.environ["NPUWB"], *map(str, words)]
        return subprocess.Popen(command, text=True, env=variables, **{"cwd": self.folder, **streams, **options})

    def finish(self, process, statuses=(0,)):
        output, errors = process.communicate(timeout=200)
        self.assertIn(process.returncode, statuses, output[-2000:] + errors[-2000:])
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def npuwb(self, *words, statuses=(0,), **options):
        return self.finish(self.start(*words, **options), statuses)

    def sweep_words(self, *words, script="project/main.py", result="y.json"):
        host = ["--python", sys.executable, "--cann-script", "none"]
        what = ["--script", script, "--result", result, "--mode", "allow_fp32", "--no-check"]
        return ["sweep", "-o", self.run_folder, *host, *what, *words]

    def sweep(self, *words, statuses=(0,), **what):
        return self.npuwb(*self.sweep_words(*words, **what), statuses=statuses)

    def files_seen(self, step="cpu"):
        lines = (self.run_folder / step / "log").read_text().splitlines()
        return json.loads(next(line for line in lines if line.startswith("FILES"))[6:])

    def port(self, *words):
        self.write("project/train.py", TENSORFLOW)
        done = self.npuwb("port", "-i", "project", "-o", "out", "-r", "out", "--json", *words)
        self.port_remarks = done.stderr
        self.reports = Path(json.loads(done.stdout)["report"])
        return Path(json.loads(done.stdout)["output"])
