"""Write the generated pages of the manual from what the programs print.

Usage: references.py NPUWB [--check]

With --check nothing is written, and a page that is out of date is an error.
"""

import sys
import tempfile
from pathlib import Path

from catalogue_pages import options_page, rules_page
from commands_page import commands_page
from json_page import json_page
from programs import PAGES, Programs

WRITERS = {"rules.md": rules_page, "options.md": options_page, "commands.md": commands_page, "json.md": json_page}


def main() -> int:
    npuwb, only_check = Path(sys.argv[1]).resolve(), "--check" in sys.argv[2:]
    with tempfile.TemporaryDirectory() as home:
        texts = {name: write(Programs(npuwb, Path(home))) for name, write in WRITERS.items()}
    stale = []
    for name, text in texts.items():
        path = PAGES / name
        if not only_check:
            path.write_text(text, "utf-8")
        elif not path.exists() or path.read_text("utf-8") != text:
            stale.append(name)
            print(f"docs/reference/{name} is out of date. Run packaging/dev.sh manual.", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
