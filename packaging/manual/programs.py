"""Run the programs in an empty home folder, so that no setting of the user changes their answers."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PAGES = ROOT / "docs/reference"
Entry = dict[str, Any]


@dataclass
class Programs:
    npuwb: Path
    home: Path

    @property
    def window(self) -> Path:
        return self.npuwb.with_name("npu-workbench")

    def output_of(self, program: Path, *arguments: str) -> str:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        environment |= {"HOME": str(self.home), "LC_ALL": "C.UTF-8", "NPUWB_LANG": "en"}
        done = subprocess.run(
            [program, *arguments], cwd=self.home, env=environment, capture_output=True, encoding="utf-8", check=False
        )
        # Status 1 is a problem in the analysed data, and the built-in sample has some on purpose.
        if done.returncode not in (0, 1):
            raise SystemExit(f"{program.name} {' '.join(arguments)} ended with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def ask(self, *arguments: str) -> Entry:
        answer: Entry = json.loads(self.output_of(self.npuwb, *arguments, "--json"))
        return answer
