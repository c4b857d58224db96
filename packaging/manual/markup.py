"""The Markdown that the generated pages are made of."""

import json
import re


def prose(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, so it stays readable."""
    return re.sub(r"[\\|*<`\[~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", r"\\\g<0>", text)


def code(value: object) -> str:
    text = value if isinstance(value, str) and value else json.dumps(value)
    return "`" + text.replace("|", "\\|") + "`"


def link_to(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def shell_block(lines: list[str]) -> str:
    return "\n".join(["```sh", *lines, "```"]) if lines else ""


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [header, *rows]]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines) if rows else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def page(title: str, introduction: str, sections: dict[str, str]) -> str:
    bodies = [f"## {heading}\n\n{body}" for heading, body in sections.items()]
    return paragraphs(f"# {title}", "<!-- Written by `packaging/dev.sh manual`. -->", introduction, *bodies) + "\n"
