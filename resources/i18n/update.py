"""Bring zh_CN.po up to date with the messages in the code, the facts and the scripts. Needs gettext."""

import argparse
import ast
import json
import re
import string
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CATALOGUE = "resources/i18n/zh_CN.po"
# The keys of resources/facts whose values are sentences for people.
PROSE_KEYS = {"advice", "basis", "cause", "needed", "reason", "remedy", "summary", "title"}


def sentences_in(facts: object, key: str = "") -> Iterator[str]:
    if isinstance(facts, dict):
        for name, value in facts.items():
            yield from sentences_in(value, name)
    elif isinstance(facts, list):
        for value in facts:
            yield from sentences_in(value, key)
    elif isinstance(facts, str) and key in PROSE_KEYS:
        yield facts.replace("{", "{{").replace("}", "}}")


def user_errors_in(script: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(script.read_text("utf-8"))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "UserError":
            yield from (str(first.value) for first in node.args[:1] if isinstance(first, ast.Constant))


def gettext(*command: str, text: str) -> str:
    return subprocess.run(
        [*command, "--no-wrap"], input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def wanted_messages(root: Path) -> str:
    """A template of all that the product can say."""
    sources = sorted(
        str(path) for top in ("app", "core", "ui") for path in (root / top).rglob("*") if path.suffix in (".h", ".cpp")
    )
    facts = [json.loads(path.read_text("utf-8")) for path in sorted((root / "resources/facts").glob("*.json"))]
    errors = [text for script in sorted((root / "resources/python").glob("*.py")) for text in user_errors_in(script)]
    facts_as_code = "\n".join(
        f"msg({json.dumps(text, ensure_ascii=False)});" for text in [*sentences_in(facts), *errors]
    )
    options = ["--c++", "--from-code=UTF-8", "--no-location", "-k", "-kmsg", "-ksay", "-kplural:2,3", "-o", "-"]
    template = gettext("xgettext", *options, *sources, "-", text=facts_as_code)
    # A "%" in a message is only text.
    return re.sub(r"(?m)^#, [a-z+]+-format\n", "", template)


@dataclass
class Entry:
    source: str = ""
    plural: str = ""
    translation: str = ""
    is_fuzzy: bool = False
    is_obsolete: bool = False


def entries_of(catalogue: str) -> dict[str, Entry]:
    entries = {}
    for paragraph in catalogue.split("\n\n"):
        fields = {"msgid": "", "msgid_plural": "", "msgstr": ""}
        keyword = ""
        for match in re.finditer(r'(?m)^(?:#~ )?(?:(msgid|msgid_plural|msgstr)(?:\[0\])? )?(".*")$', paragraph):
            keyword = match[1] or keyword
            fields[keyword] += ast.literal_eval(match[2])
        if source := fields["msgid"]:
            is_fuzzy = re.search(r"(?m)^#,.*fuzzy", paragraph) is not None
            is_obsolete = re.search(r"(?m)^#~ msgid", paragraph) is not None
            entries[source] = Entry(source, fields["msgid_plural"], fields["msgstr"], is_fuzzy, is_obsolete)
    return entries


def arguments_of(text: str) -> set[int] | None:
    """The arguments that a text shows, or None if fmt would refuse it."""
    try:
        fields = [name for _, name, _, _ in string.Formatter().parse(text) if name is not None]
    except ValueError:
        return None
    if not any(fields):
        return set(range(len(fields)))
    return {int(name) for name in fields} if all(name.isdigit() for name in fields) else None


def fault_of(wanted: Entry, found: Entry | None) -> str | None:
    if found is None or found.is_obsolete or found.plural != wanted.plural:
        return "missing"
    if not found.translation.strip():
        return "empty"
    if found.is_fuzzy:
        return "fuzzy"
    # One translation serves both numbers, so it needs the arguments of either.
    forms = [arguments_of(form) for form in (wanted.source, wanted.plural)]
    if forms[0] is None or forms[1] is None or arguments_of(found.translation) != forms[0] | forms[1]:
        return "placeholders differ"
    return None


def problems_of(catalogue: str, template: str) -> list[str]:
    wanted = entries_of(template)
    found = entries_of(catalogue)
    faults = [(fault_of(entry, found.get(source)), source) for source, entry in wanted.items()]
    faults += [("obsolete", source) for source in found if source not in wanted]
    return [f"{fault}: {json.dumps(source, ensure_ascii=False)}" for fault, source in faults if fault]


def update(catalogue: Path, template: str) -> None:
    merged = gettext("msgmerge", "--quiet", "--no-fuzzy-matching", str(catalogue), "-", text=template)
    lines = gettext("msgattrib", "--no-obsolete", text=merged).splitlines(keepends=True)
    # A date would change the file on every run.
    kept = [line for line in lines if not line.startswith('"POT-Creation-Date')]
    catalogue.write_text("".join(kept), "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; fail unless all is translated")
    parser.add_argument("--root", type=Path, default=ROOT, help="the source tree, by default this one")
    arguments = parser.parse_args()
    catalogue = arguments.root / CATALOGUE
    template = wanted_messages(arguments.root)
    if not arguments.check:
        update(catalogue, template)
        return 0
    if problems := problems_of(catalogue.read_text("utf-8"), template):
        print("\n".join(problems))
        print(f"{CATALOGUE}: {len(problems)} to fix. Run resources/i18n/update.py, then translate.")
        return 1
    print(f"Translations: all {len(entries_of(template))} messages are in Chinese")
    return 0


if __name__ == "__main__":
    sys.exit(main())
