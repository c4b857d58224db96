"""Check that includes point one way: app to ui to core, and in core only to earlier folders."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORE_FOLDERS = "base host tensor source graph adapter accuracy environment porting dumps runs fusion project"
LAYERS = [f"core/{name}" for name in CORE_FOLDERS.split()] + ["app/cli", "ui", "app/gui"]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def layer_of(path: str) -> int | None:
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def problems_in(name: str, text: str) -> Iterator[str]:
    own = layer_of(name)
    if own is None:
        yield f"{name}: its folder is not among the layers of {Path(__file__).name}"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = match[2]
        other = layer_of(header)
        if header.startswith("Q") and own < LAYERS.index("ui"):
            yield f"{name}:{number}: {LAYERS[own]} must not use Qt"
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
