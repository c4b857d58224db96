"""Follows the whole guide. Its server is an sshd on this machine, with real TensorFlow and the adapter double."""

import json
import os
import shlex
import tempfile
import unittest
from pathlib import Path

from environments import HERE, prefix, run
from ssh_server import SshServer
from test_fusion_run import MSPROF


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


class Guide(unittest.TestCase):
    def test_the_commands_for_tensorflow_and_a_server_run(self):
        tensorflow = prefix("tf1")
        home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="guide-")))
        (home / "tf").symlink_to(tensorflow)
        server = SshServer(home / "server")
        self.addCleanup(server.stop)
        config = server.home / "config"
        config.write_text(config.read_text().replace("Host npu\n", "Host npu-01\n"))
        write_program(home / "bin/ssh", f'#!/bin/sh\nexec /usr/bin/ssh -F {shlex.quote(str(config))} "$@"\n')
        write_program(server.home / "bin/msprof", MSPROF)
        (server.home / "venv").symlink_to(tensorflow)
        (server.home / "Ascend/cann/opp").mkdir(parents=True)
        (server.home / "Ascend/cann/set_env.sh").write_text(
            f"export PYTHONPATH={shlex.quote(str(HERE / 'double'))} PATH=~/bin:$PATH\n"
            "export NPUWB_ADAPTER_LOG=none NPUWB_ADAPTER_FUSION=Tanh\n"
        )
        path = os.pathsep.join([str(home / "bin"), str(Path(os.environ["NPUWB"]).parent), os.defpath])
        follow = [HERE.parent / "guide/follow.sh", HERE.parents[1] / "docs/guide", "tensorflow", "server"]
        run(follow, cwd=home, env={"HOME": str(home), "PATH": path, "LC_ALL": "C.UTF-8"})

        # The status 1 can also mean that a process failed, so look at the steps of each run.
        for folder in ("sweep_run", "tuned", "confirmed", "cpu_run", "fusion_run"):
            steps = json.loads((home / "demo" / folder / "run.json").read_text())["steps"]
            self.assertEqual({step["outcome"] for step in steps}, {"succeeded"}, folder)
