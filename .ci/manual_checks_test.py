"""Tests of the scripts that check the manual's links and write its reference pages."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "packaging/manual"))

from commands_page import Row, rows_of  # noqa: E402
from json_page import Section, all_problems  # noqa: E402

TARGET = """# The user's `own_terms`, [again](../README.md)

## 2. 比对预测结果（CPU 与 NPU）

## Limits

## Limits

_Underlined_ too
---

<a id="by-hand"></a>

```sh
# Not a heading
```
"""


def check_links(readme: str) -> tuple[int, str]:
    files = {"README.md": readme, "docs/a page.md": "", "docs/b.md": TARGET, ".gitignore": "built", "built": ""}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", folder], check=True)
        Path(folder, "docs").mkdir()
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        command = [sys.executable, str(ROOT / ".ci/check_links.py"), folder]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, done.stdout + done.stderr


def check_keys(entries: list[str], output: dict[str, Any]) -> list[str]:
    common = Section("All", "", [], {"schema": ""}, [], [{"schema": 1, **output}])
    return all_problems([common, Section("One", "", [], dict.fromkeys(entries, ""), ["core/report"], common.outputs)])


class Links(unittest.TestCase):
    def test_good_links_pass(self) -> None:
        readme = """# Top
[a](docs/b.md#the-users-own_terms-again) [b](docs/b.md#2-比对预测结果cpu-与-npu) [c](docs/b.md#limits-1 "Title")
[d](docs/b.md#underlined-too) [e](/docs/b.md#by-hand) [f](#top) [g](docs/) [h](docs/a%20page.md) [i](<docs/a page.md>)
[j](https://example.org/none#none) `[code](none.md)` <!-- [comment](none.md) -->

```
[fenced](none.md)
```
"""
        self.assertEqual(check_links(readme), (0, "Links: all of them in 3 files resolve\n"))

    def test_each_broken_link_fails_with_its_line(self) -> None:
        links = ["[a](none.md)", "![a](docs/B.md)", "[a](built)", "[a](../README.md)", "[`a`\tb](#none)"]
        links += ["[a](docs/b.md#limits-2)", "[a](docs/b.md#not-a-heading)", "[a](docs/b.md#比对)"]
        links += ["[a]: none.md", '<img src="none.png">']
        status, output = check_links("```\n```\n" + "\n".join(links))
        self.assertEqual(status, 1)
        self.assertEqual([int(line.split(":")[1]) for line in output.splitlines()], list(range(3, 3 + len(links))))


class HelpText(unittest.TestCase):
    def test_each_layout_of_a_row_is_read(self) -> None:
        lines = ["  --short  A meaning that", " " * 11 + "wraps", "  --mode,--modes MODE,... ... One space"]
        lines += ["  --criterion [KEY:]NAME<=X ...", " " * 30 + "On the next line"]
        self.assertEqual(
            rows_of(lines),
            [
                Row("--short", "A meaning that wraps"),
                Row("--mode,--modes MODE,... ...", "One space"),
                Row("--criterion [KEY:]NAME<=X ...", "On the next line"),
            ],
        )


class JsonKeys(unittest.TestCase):
    def test_a_complete_list_passes(self) -> None:
        self.assertEqual(check_keys(["free", "rows[]: id gaps?"], {"free": {"any": 1}, "rows": [{"id": 1}]}), [])

    def test_each_difference_fails(self) -> None:
        faults: list[tuple[list[str], dict[str, Any], str]] = [
            (["rows[]: id"], {"rows": [{"id": 1}], "extra": 1}, "One: extra is in the output, but has no entry"),
            (["rows[]: id"], {"rows": [{"id": 1}, {"extra": 1}]}, "rows[].extra is in the output"),
            (["rows[]: id gaps"], {"rows": [{"id": 1}]}, "rows[].gaps has an entry, but is not in the output"),
            (["rows: id"], {"rows": [{"id": 1}]}, "rows.id has an entry"),
            (["gaps?: no_such_key"], {}, "gaps.no_such_key has an entry, but is not in the output or in the sources"),
        ]
        for entries, output, words in faults:
            with self.subTest(words):
                (problem,) = check_keys(entries, output)
                self.assertIn(words, problem)


if __name__ == "__main__":
    unittest.main()
