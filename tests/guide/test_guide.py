"""Follows the guide in both languages, as far as that needs neither TensorFlow nor a server."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GUIDE = ROOT / "docs/guide"
PROGRAMS = Path(os.environ["NPUWB"]).parent


def commands_of(page):
    return re.findall(r"(?:<!-- needs: \w+ -->\n)?```sh\n.*?```", page.read_text("utf-8"), re.DOTALL)


class Guide(unittest.TestCase):
    def follow(self, guide, language):
        home = self.enterContext(tempfile.TemporaryDirectory())
        variables = {"HOME": home, "PATH": f"{PROGRAMS}:{os.defpath}", "LC_ALL": "C.UTF-8", "NPUWB_LANG": language}
        abilities = ["window"] if (PROGRAMS / "npu-workbench").exists() else []
        return subprocess.run(
            [HERE / "follow.sh", guide, *abilities], cwd=home, env=variables, capture_output=True, text=True
        )

    def test_the_commands_run_and_print_what_the_pages_show(self):
        for guide, language in ((GUIDE, "en"), (GUIDE / "zh-CN", "zh_CN")):
            with self.subTest(language):
                done = self.follow(guide, language)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertIn("$ npuwb report model.npuwb --pdf", done.stdout)

    def test_other_output_is_noticed(self):
        self.assertIn("the output does not have", self.follow(GUIDE, "zh_CN").stderr)

    def test_the_translation_has_the_same_commands(self):
        for page in GUIDE.glob("*.md"):
            self.assertEqual(commands_of(page), commands_of(GUIDE / "zh-CN" / page.name), page.name)

    def test_the_readmes_show_commands_of_the_guide(self):
        followed = {line for page in GUIDE.glob("*.md") for block in commands_of(page) for line in block.splitlines()}
        for readme in ROOT.glob("README*.md"):
            shown = {line for block in commands_of(readme) for line in block.splitlines()}
            self.assertEqual({line for line in shown - followed if not line.startswith("packaging/dev.sh")}, set())
