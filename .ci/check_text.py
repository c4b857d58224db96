"""Check that no text for people bypasses the message catalogue. The argument is a source tree, by default this one."""

import json
import re
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROSE_KEYS: set[str] = runpy.run_path(str(ROOT / "resources/i18n/update.py"))["PROSE_KEYS"]
# The keys of resources/facts whose values have English words and stay as they are.
CODE_KEYS = {"code", "command", "example", "import"}
MATCHING_KEYS = {"after", "before", "device_proof", "keywords", "no_proof", "pattern", "patterns"}
MATCHING_KEYS |= {"ended_by", "opened_by", "pattern_parts", "unless"}
LOG_MARK_KEYS = {"all_nodes", "engine_starts", "function_compiled", "function_partly_compiled", "offloaded_nodes"}
LOG_MARK_KEYS |= {"graph_begins", "graph_ends", "mode_refused", "mode_set", "no_result", "origins", "session_compiled"}
LOG_MARK_KEYS |= {"keeping_begins", "keeping_done", "kept_not_found"}
CITATION_KEYS = {"note", "operators_source", "source", "sources"}
UNTRANSLATED_KEYS = CODE_KEYS | MATCHING_KEYS | LOG_MARK_KEYS | CITATION_KEYS

# How many leading arguments come before the values of the placeholders.
TRANSLATORS = {"msg": 1, "say": 1, "plural": 3}
SHOWS_TEXT = re.compile(
    r"verbatim|toQt|showMessage|drawText|information|warning|critical|question|get(Open|Save)FileNames?"
    r"|set(\w*Text|\w*Title|\w*Tip|WhatsThis|AccessibleName|AccessibleDescription|Prefix|Suffix|\w*Labels?)"
    r"|(add|insert)(Action|Button|Items?|Menu|Row|Section|Tab)"
    r"|Q(Action|CheckBox|GroupBox|Label|Menu|PushButton|RadioButton|\w*Item)"
)
READS_TEXT = {"contains", "ends_with", "endsWith", "find", "isAnyOf", "starts_with", "startsWith"}
FOR_DEVELOPERS = {"logic_error", "static_assert", "QRegularExpression", "setStyleSheet", "setObjectName"}
# The same in every language.
NAMES = re.compile(
    r"\b(NPU Workbench|AI Core|Ascend|Atlas|Bazel|Keras|Python|Qt|English|Inf|True|False|Ctrl|Shift|Alt|Esc)\b"
    r"|^fusion [a-z]+$|npuwb: ignore"
)
COMMAND = re.compile(r"(^|[\s(`])(npuwb|npu-smi|npu-workbench|python3?|import)\b")
# Files of keywords, of shell or roff text, and of the phrases by which messages are known.
FILES_OF_CODE = {"app/cli/completion.cpp", "ui/code/colours.cpp", "ui/theme/window_sentences.cpp"}

STRING = r'"(?:\\.|[^\\"\n])*"'
TOKEN = re.compile(
    rf"""//[^\n]*|/\*.*?\*/|\#include[^\n]*|R"(\w*)\(.*?\)\1"|(?<!\w)'(?:\\.|[^\\'\n])+'"""
    rf"|(?P<string>{STRING}(?:\s*{STRING})*)|(?P<stream>std::c(?:out|err)\b)"
    r"|(?P<open>(?P<callee>\w*)[({])|(?P<close>[)}])|(?P<mark>[,;])",
    re.DOTALL,
)


@dataclass
class Call:
    name: str
    argument: int = 0


def words_of(literal: str) -> str:
    """Without quotes, escapes, markup and names."""
    text = "".join(part[1:-1] for part in re.findall(STRING, literal))
    return NAMES.sub("_", re.sub(r"<[^>]*(>|$)|^[^<]*['\"]>|&\w+;", "_", re.sub(r"\\[nt]", "\n", text)))


def is_prose(words: str) -> bool:
    two_words = re.search(r"(?<![\w./-])[A-Za-z][a-z]+ [a-z]{2,}(?![\w/=(])", words)
    return two_words is not None and not COMMAND.search(words)


def is_caption(words: str) -> bool:
    return re.search(r"(^|\s)&?[A-Z][a-z]+(?![\w/=(])", words) is not None and not COMMAND.search(words)


def bypasses_catalogue(file: str, words: str, calls: list[Call], is_printed: bool) -> bool:
    named = [call for call in calls if call.name not in ("", "QString", "QStringLiteral", "string")]
    inner = named[-1] if named else Call("")
    if inner.argument < TRANSLATORS.get(inner.name, 0) or inner.name in READS_TEXT | FOR_DEVELOPERS:
        return False
    if inner.name in TRANSLATORS or SHOWS_TEXT.fullmatch(inner.name) or is_printed:
        return is_prose(words) or is_caption(words)
    # Core also holds the code that it generates and the English that it parses.
    return not file.startswith("core/") and file not in FILES_OF_CODE and is_prose(words)


def problems_in_code(file: str, text: str) -> Iterator[str]:
    calls: list[Call] = []
    is_printed = False
    for token in TOKEN.finditer(text):
        problem = None
        if token["open"]:
            calls.append(Call(token["callee"]))
            if token["callee"] in ("tr", "qsTr", "QT_TR_NOOP"):
                problem = "use say(), as nothing translates tr()"
            elif token["callee"] == "fact" and (key := re.match(r'[\w.]*\("(\w+)"', text[token.end() :])):
                problem = None if key[1] in PROSE_KEYS else f"add {key[1]} to PROSE_KEYS of resources/i18n/update.py"
        elif token["close"]:
            del calls[-1:]
        elif token["mark"] == "," and calls:
            calls[-1].argument += 1
        elif token["mark"] == ";" or token["stream"]:
            is_printed = bool(token["stream"])
        elif token["string"] and bypasses_catalogue(file, words_of(token["string"]), calls, is_printed):
            problem = f"give {token['string'].splitlines()[0]} to msg() or say()"
        if problem:
            line = text.count("\n", 0, token.start()) + 1
            yield f"{file}:{line}: {problem}"


def keys_of_stray_prose(facts: object, key: str = "") -> Iterator[str]:
    if key in UNTRANSLATED_KEYS:
        return
    if isinstance(facts, dict):
        for name, value in facts.items():
            yield from keys_of_stray_prose(value, name)
    elif isinstance(facts, list):
        for value in facts:
            yield from keys_of_stray_prose(value, key)
    elif isinstance(facts, str) and key not in PROSE_KEYS and is_prose(facts):
        yield key


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT
    paths = [path for top in ("app", "core", "ui") for path in (root / top).rglob("*") if path.suffix in (".h", ".cpp")]
    problems = [
        problem
        for path in sorted(paths)
        for problem in problems_in_code(str(path.relative_to(root)), path.read_text("utf-8"))
    ]
    problems += [
        f"{path.relative_to(root)}: {key} holds prose. Add it to PROSE_KEYS, or to UNTRANSLATED_KEYS if it is not shown"
        for path in sorted((root / "resources/facts").glob("*.json"))
        for key in sorted(set(keys_of_stray_prose(json.loads(path.read_text("utf-8")))))
    ]
    print("\n".join(problems) or f"Text: all of it in {len(paths)} files goes through the catalogue")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
