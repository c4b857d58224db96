"""The page of JSON keys: the entries of json_keys.toml, checked against the output for the built-in sample."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tomllib
from markup import code, link_to, page, paragraphs, table
from programs import ROOT, Entry, Programs

MEANINGS = Path(__file__).with_name("json_keys.toml")
# The names that lead from the top of the output to an object. A name that ends in [] is a list of objects.
Level = tuple[str, ...]


@dataclass
class Section:
    title: str
    about: str
    includes: list[str]
    meanings: dict[str, str]
    sources: list[str]
    outputs: list[Entry]

    def entries(self) -> Iterator[tuple[list[str], list[str], str]]:
        """The levels, the keys and the meaning of each entry, as they are written."""
        for names, meaning in self.meanings.items():
            levels, _, keys = names.rpartition(":")
            yield levels.split(), keys.split(), meaning

    def documented(self) -> dict[Level, dict[str, bool]]:
        """The keys of each level, and whether the built-in sample must produce them."""
        found: dict[Level, dict[str, bool]] = {}
        for levels, keys, _ in self.entries():
            for path in [f"{level}.{key}" for level in levels for key in keys] if levels else keys:
                names = path.replace("?", "").split(".")
                for depth, name in enumerate(names):
                    is_optional = "?" in "".join(path.split(".")[: depth + 1])
                    found.setdefault(tuple(names[:depth]), {}).setdefault(name.removesuffix("[]"), not is_optional)
        return found


def objects_at(objects: list[Entry], level: Level) -> list[Entry]:
    for name in level:
        values = [parent.get(name.removesuffix("[]")) for parent in objects]
        if name.endswith("[]"):
            values = [item for value in values if isinstance(value, list) for item in value]
        objects = [value for value in values if isinstance(value, dict)]
    return objects


def strings_in(folders: list[str]) -> set[str]:
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".py")]
    return {word for path in paths for word in re.findall(r'"(\w+)"', path.read_text("utf-8"))}


def problems_of(section: Section, allowed_at_top: set[str] | None) -> Iterator[str]:
    """With None, the section covers only a part of the top level, so any other key may be there."""
    in_sources = strings_in(section.sources)
    for level, keys in section.documented().items():
        printed = {key for one in objects_at(section.outputs, level) for key in one}
        known_elsewhere = set() if level else printed if allowed_at_top is None else allowed_at_top
        for key in sorted(printed - keys.keys() - known_elsewhere):
            yield f"{'.'.join([*level, key])} is in the output, but has no entry"
        for key in sorted(keys.keys() - printed):
            if keys[key] or key not in in_sources:
                where = "the output" if keys[key] else f"the output or in the sources {section.sources}"
                yield f"{'.'.join([*level, key])} has an entry, but is not in {where}"


def all_problems(sections: list[Section]) -> list[str]:
    common, *others = sections
    top_keys = {section.title: section.documented()[()].keys() for section in sections}
    problems = [f"{common.title}: {problem}" for problem in problems_of(common, None)]
    for section in others:
        allowed = {key for title in [common.title, *section.includes] for key in top_keys[title]}
        problems += [f"{section.title}: {problem}" for problem in problems_of(section, allowed)]
    return problems


def read_sections(programs: Programs) -> list[Section]:
    (programs.home / "samples").symlink_to(ROOT / "resources/samples")
    programs.ask("project", "--sample", "sample.npuwb")
    sections = [
        Section(
            title=entry["title"],
            about=entry.get("about", ""),
            includes=entry.get("includes", []),
            meanings=entry["keys"],
            sources=entry.get("sources", []),
            outputs=[programs.ask(*shlex.split(command)) for command in entry.get("commands", [])],
        )
        for entry in tomllib.loads(MEANINGS.read_text("utf-8"))["section"]
    ]
    sections[0].outputs += [output for section in sections[1:] for output in section.outputs]
    return sections


def section_text(section: Section) -> str:
    def names(written: list[str]) -> str:
        return ", ".join(code(name.replace("?", "")) for name in written)

    rows = []
    previous = None
    for levels, keys, meaning in section.entries():
        rows.append(["" if levels == previous else names(levels) or "Top level", names(keys), meaning])
        previous = levels
    included = " and ".join(map(link_to, section.includes))
    return paragraphs(
        section.about,
        f"The output also has the keys of {included}." if included else "",
        table(["In", "Keys", "Meaning"], rows),
    )


def json_page(programs: Programs) -> str:
    sections = read_sections(programs)
    if problems := all_problems(sections):
        raise SystemExit("\n".join(f"{MEANINGS.relative_to(ROOT)}: {problem}" for problem in problems))
    return page(
        "JSON output",
        "With `--json`, a command prints one object. This page lists its keys, and explains those that need it.\n"
        "`name[]` means each object of the list `name`. A number that is not finite is `null`.\n"
        "In scripts, read keys and ids. Sentences are translated, and their words can change between versions.",
        {section.title: section_text(section) for section in sections},
    )
