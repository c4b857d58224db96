"""Write the manual's rule and option references from what npuwb lists.

Usage: references.py NPUWB [--check]

With --check nothing is written, and a page that is out of date is an error.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Entry = dict[str, Any]


def ask(npuwb: str, *arguments: str) -> Entry:
    done = subprocess.run([npuwb, *arguments, "--json", "--lang", "en"], capture_output=True, check=True)
    answer: Entry = json.loads(done.stdout)
    return answer


def prose(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, so it stays readable."""
    return re.sub(r"[\\|*<`\[]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", r"\\\g<0>", text)


def code(value: object) -> str:
    text = value if isinstance(value, str) and value else json.dumps(value)
    return "`" + text.replace("|", "\\|") + "`"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [header, *rows]]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines)


def page(title: str, introduction: str, sections: dict[str, str]) -> str:
    parts = [f"# {title}", "<!-- Written by `packaging/dev.sh manual`. -->", introduction]
    parts += [f"## {heading}\n\n{body}" for heading, body in sections.items()]
    return "\n\n".join(parts) + "\n"


def rules_page(npuwb: str) -> str:
    rules = ask(npuwb, "port", "--rules")["rules"]

    def porting(rule_class: str) -> list[Entry]:
        return [rule for rule in rules if rule["class"] == rule_class and not rule["lint"]]

    def reason(rule: Entry) -> str:
        return prose(f"{rule['reason']} {rule['caveat']}".strip())

    safe = [[code(rule["rule"]), reason(rule)] for rule in porting("safe")]
    review = [[code(rule["rule"]), prose(rule["reason"]), prose(rule["caveat"])] for rule in porting("review")]
    manual = [[code(rule["rule"]), rule["level"], reason(rule)] for rule in porting("manual")]
    lint = [
        [code(rule["rule"]), rule["level"], "" if rule["class"] == "manual" else "yes", reason(rule)]
        for rule in ask(npuwb, "lint", "--rules")["rules"]
    ]
    return page(
        "Rule reference",
        "The rules of [porting](porting.md) and of the [lint](lint.md). `npuwb port --explain RULE` adds an example.",
        {
            "Safe fixes": table(["Rule", "Why"], safe),
            "Fixes to review": table(["Rule", "Why", "What to check"], review),
            "Findings to mend by hand": table(["Rule", "Level", "Why"], manual),
            "Lint": table(["Rule", "Level", "Fix", "Why"], lint),
        },
    )


def accepted_values(option: Entry) -> str:
    if option["type"] == "switch":
        return "`true`, `false`"
    if option["values"]:
        return ", ".join(map(code, option["values"]))
    if option["least"] is not None:
        return f"{option['least']} or more" if option["most"] is None else f"{option['least']} to {option['most']}"
    return f"Such as {code(option['example'])}" if option["example"] else ""


def option_row(option: Entry) -> list[str]:
    successor = f" Use {code(option['successor'])} instead." if option["successor"] else ""
    return [
        code(option["key"]),
        prose(option["summary"]) + successor,
        "" if option["default"] is None else code(option["default"]),
        accepted_values(option),
        code("." + option["field"]) if option["field"] else "",
        *(code(option[dialect]) if option[dialect] else "" for dialect in ("runconfig", "global")),
    ]


def options_page(npuwb: str) -> str:
    options = ask(npuwb, "config", "--list")["options"]
    groups = json.loads((ROOT / "resources/facts/adapter_options.json").read_text("utf-8"))["groups"]
    header = ["Key", "Meaning", "Default", "Values", "Session", "`NPURunConfig`", "`global_options()`"]
    return page(
        "Option reference",
        "The adapter's options, by the keys that [`npuwb config`](configure.md) takes. The last three columns give\n"
        "each dialect's spelling, and are empty where it lacks the option. Defaults and values are a session's;\n"
        "`npuwb config --list --dialect global` gives those of another dialect.",
        {
            group["title"]: table(header, [option_row(option) for option in options if option["group"] == group["id"]])
            for group in groups
        },
    )


def main() -> int:
    npuwb, only_check = sys.argv[1], "--check" in sys.argv[2:]
    stale = []
    for name, text in {"rules.md": rules_page(npuwb), "options.md": options_page(npuwb)}.items():
        path = ROOT / "docs/reference" / name
        if not only_check:
            path.write_text(text, "utf-8")
        elif not path.exists() or path.read_text("utf-8") != text:
            stale.append(name)
            print(f"docs/reference/{name} is out of date. Run packaging/dev.sh manual.", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
