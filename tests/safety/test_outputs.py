"""No output replaces an input or another output, and no edit is lost."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from workbench import NOBODY, TENSORFLOW, WorkbenchCase

SAMPLES = Path(__file__).resolve().parents[2] / "resources/samples"
MISSPELT = (
    "import npu_device\nnpu_device.global_options().precision_mod = 'force_fp16'\nnpu_device.open().as_default()\n"
)


class Outputs(WorkbenchCase):
    def assert_spared(self, path, *words):
        before = (self.folder / path).read_bytes()
        self.assertIn("never overwritten", self.npuwb(*words, path, "--force", statuses=[2]).stderr)
        self.assertEqual((self.folder / path).read_bytes(), before)

    def test_force_spares_the_files_of_input_folders(self):
        shutil.copytree(SAMPLES, self.folder / "s")
        for name in ("a/x.json", "b/x.json", "logs/train.log", "project/notes.pdf"):
            self.write(name, "[1]")
        self.write("project/train.py", TENSORFLOW)
        self.script(name="sweep/main.py")
        tensor = next(self.folder.glob("s/dumps/tf/*.npy"))
        profile = "s/fusion/off/classifier/profile"
        for path, *words in [
            ("a/x.json", "compare", "a", "b", "--csv"),
            (tensor, "dumps", "s/dumps/tf", "s/dumps/npu", "--csv"),
            ("logs/train.log", "doctor", "logs", "--pdf"),
            (f"{profile}/op_summary.csv", "profile", profile, "--pdf"),
            (
                "s/fusion/cpu/scores.npz",
                "fusion",
                "report",
                "s/fusion/off",
                "s/fusion/on",
                "--cpu",
                "s/fusion/cpu",
                "--pdf",
            ),
            ("project/notes.pdf", "port", "-i", "project", "--pdf"),
            ("sweep/main.py", *self.sweep_words(script=f"host:{self.folder}/sweep/main.py"), "--pdf"),
            ("sweep/main.py", *self.sweep_words(script="sweep/main.py"), "--pdf"),
        ]:
            with self.subTest(words[0]):
                self.assert_spared(path, *words)

    def test_force_spares_a_file_that_an_input_folder_links_to(self):
        self.write("b/x.json", "[1]")
        (self.folder / "a").mkdir()
        (self.folder / "a/x.json").symlink_to(self.write("store/x.json", "[1]"))
        for path in ("a/x.json", "store/x.json"):
            self.assert_spared(path, "compare", "a", "b", "--csv")

    def test_force_replaces_an_earlier_report_among_the_inputs(self):
        self.write("logs/train.log", "all is well")
        for _ in range(2):
            self.npuwb("doctor", "logs", "--pdf", "logs/doctor.pdf", "--force")

    def test_two_outputs_cannot_share_a_file(self):
        (self.folder / "here").symlink_to(".")
        for command in ("compare", "loss", "dumps"):
            done = self.npuwb(command, "--sample", "--pdf", "x", "--csv", "here/x", statuses=[2])
            self.assertIn("same file", done.stderr)
        self.assertFalse((self.folder / "x").exists())


class LintFix(WorkbenchCase):
    def assert_not_fixed(self, path):
        self.assertIn("file-not-fixed", self.npuwb("lint", "project", "--fix", statuses=[1]).stdout)
        self.assertEqual(path.read_text(), MISSPELT)

    def test_it_does_not_write_through_a_link(self):
        self.project.mkdir()
        (self.project / "a.py").symlink_to(self.write("library/a.py", MISSPELT))
        self.assert_not_fixed(self.folder / "library/a.py")

    def test_it_leaves_a_read_only_file(self):
        self.write("project/a.py", MISSPELT).chmod(0o444)
        self.assert_not_fixed(self.project / "a.py")

    @unittest.skipUnless(os.geteuid() == 0, "needs root, to act as another user")
    def test_it_keeps_the_owner(self):
        self.folder.chmod(0o755)
        program = shutil.copy(os.environ["NPUWB"], self.enterContext(tempfile.TemporaryDirectory(dir=self.folder)))
        os.chmod(os.path.dirname(program), 0o755)
        for owner, user in [(NOBODY, 0), (0, NOBODY)]:
            path = self.write("project/a.py", MISSPELT)
            os.chown(path, owner, owner)
            path.chmod(0o666)
            self.project.chmod(0o777)
            self.npuwb("lint", "project", "--fix", user=user, group=user, executable=program)
            self.assertIn("precision_mode =", path.read_text())
            self.assertEqual((path.stat().st_uid, path.stat().st_gid), (owner, owner))
            self.assertEqual(os.listdir(self.project), ["a.py"])


class ProjectFile(WorkbenchCase):
    def test_simultaneous_edits_are_all_kept(self):
        path = self.write("p.npuwb", "{}")
        for number in range(10):
            wanted = {key: f"{key} {number}" for key in ("title", "author", "notes")}
            for process in [self.start("project", path, f"--{key}", text) for key, text in wanted.items()]:
                self.finish(process)
            self.assertEqual(json.loads(path.read_text())["report"], wanted)
