"""The pages that list the porting rules and the adapter's options."""

import json

from markup import code, page, prose, table
from programs import ROOT, Entry, Programs


def rules_page(programs: Programs) -> str:
    rules = programs.ask("port", "--rules")["rules"]

    def porting(rule_class: str) -> list[Entry]:
        return [rule for rule in rules if rule["class"] == rule_class and not rule["lint"]]

    def reason(rule: Entry) -> str:
        return prose(f"{rule['reason']} {rule['caveat']}".strip())

    safe = [[code(rule["rule"]), reason(rule)] for rule in porting("safe")]
    review = [[code(rule["rule"]), prose(rule["reason"]), prose(rule["caveat"])] for rule in porting("review")]
    manual = [[code(rule["rule"]), rule["level"], reason(rule)] for rule in porting("manual")]
    lint = [
        [code(rule["rule"]), rule["level"], "" if rule["class"] == "manual" else "yes", reason(rule)]
        for rule in programs.ask("lint", "--rules")["rules"]
    ]
    return page(
        "Rule reference",
        "This page lists the rules of [porting](porting.md) and of the [lint](lint.md).\n"
        "`npuwb port --explain RULE` also shows an example.",
        {
            "Safe fixes": table(["Rule", "Why"], safe),
            "Fixes to review": table(["Rule", "Why", "What to check"], review),
            "Findings to fix by hand": table(["Rule", "Level", "Why"], manual),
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


def options_page(programs: Programs) -> str:
    options = programs.ask("config", "--list")["options"]
    groups = json.loads((ROOT / "resources/facts/adapter_options.json").read_text("utf-8"))["groups"]
    header = ["Key", "Meaning", "Default", "Values", "Session", "`NPURunConfig`", "`global_options()`"]
    return page(
        "Option reference",
        "This page lists the adapter's options by the keys that [`npuwb config`](configure.md) takes. The last three\n"
        "columns show how each dialect writes the option. An empty cell means that the dialect does not have it.\n"
        "The defaults and values are those of a session. For another dialect, run\n"
        "`npuwb config --list --dialect global`, for example.",
        {
            group["title"]: table(header, [option_row(option) for option in options if option["group"] == group["id"]])
            for group in groups
        },
    )
