"""Check that each relative link and #anchor in the Markdown files resolves, as it would on GitHub.

The argument is a git work tree, by default this one.
"""

import html
import posixpath
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

FENCED_CODE = re.compile(r"^[ >]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(^[ >]*(?P=fence)[`~]*[ ]*$|\Z)", re.M | re.S)
# A code span ends within its paragraph.
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)((?:(?!\n\n).)+?)(?<!`)\1(?!`)", re.S)
COMMENT = re.compile(r"<!--.*?-->", re.S)
HEADING = re.compile(r"^ {0,3}#{1,6} +(.*?)(?: +#+)? *$|^([^\s|#>*-].*)\n(?:=+|-+) *$", re.M)
HTML_ANCHOR = re.compile(r"""<\w[^>]*\s(?:id|name)=["']([^"']+)""")
LINK = re.compile(
    r"(?<!\\)\]\(\s*(?:<([^>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))"  # [text](target)
    r"|^ {0,3}\[(?!\^)[^\]\n]+\]: *<?([^\s>]+)"  # [label]: target
    r"""|<\w[^>]*\s(?:href|src)=["']([^"']+)""",
    re.M,
)
EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)


def without(pattern: re.Pattern[str], text: str) -> str:
    """The line numbers stay the same."""
    return pattern.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def slug_of(heading: str) -> str:
    """GitHub keeps the letters and digits of every script, - and _, and turns each space into -."""
    parts = re.split(r"`+", re.sub(r"\]\([^)]*\)", "", heading))
    parts[::2] = [html.unescape(re.sub(r"<[^>]+>|\b_+(\S.*?)_+\b", r"\1", part)) for part in parts[::2]]
    words = "".join(parts).strip().lower().replace(" ", "-")
    return "".join(one for one in words if one in "-_" or unicodedata.category(one).startswith(("L", "M", "Nd", "Nl")))


def anchors_in(text: str) -> set[str]:
    anchors: set[str] = set()
    for match in HEADING.finditer(text):
        slug = anchor = slug_of(match[1] or match[2] or "")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        anchors.add(anchor)
    return anchors | {anchor.lower() for anchor in HTML_ANCHOR.findall(text)}


def problems_in(name: str, text: str, paths: set[str], anchors: dict[str, set[str]]) -> Iterator[str]:
    text = without(CODE_SPAN, text)
    for match in LINK.finditer(text):
        link = next(filter(None, match.groups()))
        if EXTERNAL.match(link):
            continue
        address, _, anchor = link.partition("#")
        path = unquote(address.partition("?")[0])
        folder = "" if path.startswith("/") else posixpath.dirname(name)
        target = posixpath.normpath(posixpath.join(folder, path.lstrip("/"))) if path else name
        line = text.count("\n", 0, match.start()) + 1
        if target not in paths:
            yield f"{name}:{line}: {link}: the repository has no such file"
        elif anchor and target in anchors and unquote(anchor).lower() not in anchors[target]:
            yield f"{name}:{line}: {link}: {target} has no such heading"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True).stdout.decode("utf-8", "replace")
    names = sorted(name for name in listed.split("\0") if name and (root / name).exists())
    paths = {str(path) for name in names for path in [name, *PurePosixPath(name).parents]}
    texts = {
        name: without(COMMENT, without(FENCED_CODE, (root / name).read_text("utf-8")))
        for name in names
        if name.endswith(".md")
    }
    anchors = {name: anchors_in(text) for name, text in texts.items()}
    problems = [problem for name, text in texts.items() for problem in problems_in(name, text, paths, anchors)]
    print("\n".join(problems) or f"Links: all of them in {len(texts)} files resolve")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
