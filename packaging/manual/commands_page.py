"""The page that lists every command with its options and examples, as --help prints them."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from markup import code, link_to, page, paragraphs, prose, shell_block, table
from programs import PAGES, Programs

# Options that several commands have with the same meaning are listed once. `npuwb preview` has all of them.
SHARED_FLAGS = {
    "Host options": "--host --ssh-config --prefix --snapshot --cann-script --python",
    "Model options": "--model --builder --custom-objects --input --output --feed --batch --signature --tags",
    "Verdict options": "--tol --labels --labels-key --kind --threshold --criterion",
    "Run options": "--device --time-limit --copy --share --leave-out --output-dir --detach --quiet",
}
FEWEST_SHARED = 4
# As in app/cli/help.cpp. A name can end a single space before this column.
MEANING_COLUMN = 30
WINDOW = "npu-workbench"


@dataclass(frozen=True)
class Row:
    name: str
    meaning: str

    @property
    def flag(self) -> str:
        return self.name.split()[0].split(",")[-1]


@dataclass
class Help:
    summary: str
    usage: str
    options: list[Row]
    subcommands: list[Row]
    examples: list[str]


def rows_of(lines: list[str]) -> list[Row]:
    """A line that is indented by more than two spaces continues the row above it."""
    joined = re.sub(r"\n {3,}", "  ", "\n".join(lines))
    rows = []
    for line in joined.splitlines():
        name_end = line.find("  ", 2) if "  " in line[2:] else MEANING_COLUMN
        rows.append(Row(line[:name_end].strip(), " ".join(line[name_end:].split())))
    return rows


def parse_help(text: str) -> Help:
    head, *blocks = [block.splitlines() for block in text.strip().split("\n\n")]
    lists = {title: lines for title, *lines in blocks if lines}
    if unknown := lists.keys() - {"Positionals:", "Options:", "Subcommands:", "Examples:"}:
        raise SystemExit(f"--help has the unknown heading {min(unknown)!r}. Add it to {__file__}.")
    usage = next(line for line in head if line.startswith("Usage: "))
    return Help(
        summary=" ".join(line for line in head if line != usage).removesuffix(".") + ".",
        usage=usage.removeprefix("Usage: "),
        options=rows_of(lists.get("Positionals:", []) + lists["Options:"]),
        subcommands=rows_of(lists.get("Subcommands:", [])),
        examples=[line.strip() for line in lists.get("Examples:", [])],
    )


def helps_from(programs: Programs, *words: str) -> Iterator[tuple[str, Help]]:
    """The help of this command, then of each command under it."""
    own = parse_help(programs.output_of(programs.npuwb, *words, "--help"))
    yield " ".join(["npuwb", *words]), own
    for subcommand in own.subcommands:
        yield from helps_from(programs, *words, subcommand.name)


def option_table(rows: list[Row]) -> str:
    cells = [[code(re.sub(r",(?=--)", ", ", row.name)), prose(row.meaning)] for row in rows]
    return table(["Argument or option", "Meaning"], cells)


def command_section(command: Help, common: list[Row], shared: dict[str, list[Row]]) -> str:
    own = [row for row in command.options if row not in common]
    links = []
    for heading, rows in shared.items():
        if sum(row in own for row in rows) >= FEWEST_SHARED:
            absent = ", ".join(code(row.flag) for row in rows if row not in own)
            links.append(link_to(heading) + (f" (without {absent})" if absent else ""))
            own = [row for row in own if row not in rows]
    return paragraphs(
        prose(command.summary),
        f"Usage: `{command.usage}`",
        shell_block(command.examples),
        option_table(own),
        f"It also takes: {', '.join(links)}." if links else "",
    )


def window_section(programs: Programs) -> str:
    if programs.window.exists():
        text = programs.output_of(programs.window, "--help")
        return command_section(parse_help(text.replace(str(programs.window), WINDOW)), [], {})
    print(f"There is no {programs.window}, so its part of commands.md stays as it is.", file=sys.stderr)
    return (PAGES / "commands.md").read_text("utf-8").partition(f"## {WINDOW}\n")[2].strip()


def commands_page(programs: Programs) -> str:
    helps = dict(helps_from(programs))
    commands = {name: command for name, command in helps.items() if not command.subcommands}
    common = [row for row in helps["npuwb"].options if all(row in command.options for command in commands.values())]
    alone = [Row(f"npuwb {row.name}", row.meaning) for row in helps["npuwb"].options if row not in common]
    by_flag = {row.flag: row for row in commands["npuwb preview"].options}
    shared = {heading: [by_flag[flag] for flag in flags.split()] for heading, flags in SHARED_FLAGS.items()}
    return page(
        "Command reference",
        paragraphs(
            "This page lists every command as `--help` describes it. You can repeat an option that ends in `...`.\n"
            "See also [Command line](command-line.md) and [JSON output](json.md).",
            " ·\n".join(link_to(name).replace("[npuwb ", "[") for name in [*commands, WINDOW]),
        ),
        {
            "Global options": option_table(common + alone),
            **{heading: option_table(rows) for heading, rows in shared.items()},
            **{name: command_section(command, common, shared) for name, command in commands.items()},
            WINDOW: window_section(programs),
        },
    )
