"""Check that includes point one way: only to folders that docs/contributing/architecture.md lists earlier."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ARCHITECTURE = "docs/contributing/architecture.md"
FOLDER_CELLS = re.findall(r"^\| (`[^|]+) \|", (ROOT / ARCHITECTURE).read_text("utf-8"), re.MULTILINE)
LAYERS: list[str] = re.findall(r"`((?:app|core|ui)/\w+)`", " ".join(FOLDER_CELLS))
# Libraries that one folder wraps.
OWNERS = {r"Qsci/": "ui/code", r"QtCharts|QChart|Q\w+(Series|Axis)$": "ui/charts"}
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def layer_of(path: str) -> int | None:
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def problems_in(name: str, text: str) -> Iterator[str]:
    own = layer_of(name)
    if own is None:
        yield f"{name}: its folder is not in the table of {ARCHITECTURE}"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = match[2]
        other = layer_of(header)
        owner = next((folder for pattern, folder in OWNERS.items() if re.match(pattern, header)), LAYERS[own])
        if header.startswith("Q") and not name.startswith(("ui/", "app/gui/")):
            yield f"{name}:{number}: {LAYERS[own]} must not use Qt"
        elif owner != LAYERS[own]:
            yield f"{name}:{number}: only {owner} may include {header}"
        elif other is None and match[1] == '"':
            yield f"{name}:{number}: write the path of {header} from the top of the project"
        elif other is not None and (other > own or LAYERS[other] == "app/cli" != LAYERS[own]):
            yield f"{name}:{number}: {LAYERS[own]} must not include {LAYERS[other]}"


def main() -> int:
    paths = [path for top in ("app", "core", "ui") for path in (ROOT / top).rglob("*") if path.suffix in (".h", ".cpp")]
    problems = [
        problem
        for path in sorted(paths)
        for problem in problems_in(str(path.relative_to(ROOT)), path.read_text("utf-8"))
    ]
    print("\n".join(problems) or f"Layers: {len(paths)} files are in order")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
