"""What a preview says about blocklists, once it has measured the ranges."""

from __future__ import annotations

import copy
from typing import Any

from preview_graph import Operator
from preview_rules import Rules

MIXED_FLOAT16 = {"rule": "mixed", "format": "float16"}


def needs_float32(finding: dict[str, Any]) -> bool:
    """A tiny constant is an epsilon, which float16 usually loses without harm."""
    return bool(finding["kind"] == "exceeds" or (finding["kind"] == "underflows" and not finding["constant"]))


def merged(mixlist: dict[str, Any], black: list[str]) -> dict[str, Any]:
    """CANN refuses a file that says two things about one type."""
    result = copy.deepcopy(mixlist)
    for parts in result.values():
        for types in parts.values():
            types[:] = [name for name in types if name not in black]
    result.setdefault("black-list", {}).setdefault("to-add", []).extend(black)
    return result


def advised_blocklist(
    rules: Rules,
    operators: list[Operator],
    kept: set[Operator],
    findings: dict[Operator, dict[str, Any]],
    mixlist: dict[str, Any],
) -> dict[str, Any] | None:
    """The user's list, plus the types whose values do not fit float16. A type is added only if it is still in 16 bits.

    Returns None if that needs a matrix type, which would switch float16 off.
    """
    advised = None
    lowered = rules.lowered(operators, MIXED_FLOAT16, kept) - kept
    for operator, finding in findings.items():
        if operator not in lowered or not needs_float32(finding):
            continue
        if rules.is_matrix(operator) or rules.cannot_be_kept(operator, "float16"):
            return None
        advised = merged(advised or mixlist, rules.mixlist_for([rules.type_of(operator)])["black-list"]["to-add"])
        lowered = rules.with_mixlist(advised).lowered(operators, MIXED_FLOAT16, kept) - kept
    return advised


def range_summary(
    rules: Rules,
    operators: list[Operator],
    kept: set[Operator],
    findings: dict[Operator, dict[str, Any]],
    mixlist: dict[str, Any],
) -> dict[str, Any]:
    """`findings` are in running order."""
    lowered = rules.lowered(operators, MIXED_FLOAT16, kept) - kept
    types = {rules.type_of(one) for one in operators if one.inputs and rules.kind(one) not in ("passing", "unknown")}
    named = {name for parts in mixlist.values() for names in parts.values() for name in names}
    return {
        "ranges": [
            {"name": operator.name, "type": operator.node.op, "blocked": operator not in lowered, **finding}
            for operator, finding in findings.items()
        ],
        "types": sorted(types),
        "mixlist": mixlist,
        "unused_types": sorted(named - types - set(rules.mixlist_for(types)["black-list"]["to-add"])),
        "advised_blocklist": advised_blocklist(rules, operators, kept, findings, mixlist),
    }
