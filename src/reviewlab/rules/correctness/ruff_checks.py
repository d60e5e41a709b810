"""The rules that are sets of ruff's checks: the few that nearly always mean a bug."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import Any

from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.core.finding import Fix
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_lines
from reviewlab.rules.correctness._declared_names import DeclaredNames
from reviewlab.rules.example import Example
from reviewlab.rules.ruff import SYNTAX_ERROR, Lint
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule

_PYTHON_2_NAMES = Pattern(
    r"`(unicode|basestring|long|xrange|unichr|raw_input|reduce|file|cmp|reload|execfile|buffer|_)`"
)


def _find_new(lint: Lint, codes: Sequence[str], context: ProjectContext, names: DeclaredNames) -> Iterator[Hit]:
    """The new diagnostics. They are matched by code and message, so one that only moved or was reformatted is old."""
    if any(found["code"] == SYNTAX_ERROR for found in [*lint.before, *lint.after]):
        return
    # Python 3.14 reads Python 2's `except Error, name:` as two types.
    if re.search(r"(?m)^[ \t]*except .+, *[a-z_]+ *:", lint.file.after or ""):
        return
    old, new = ([found for found in side if found["code"] in codes] for side in (lint.before, lint.after))
    known = Counter((found["code"], found["message"]) for found in old)
    lines = split_lines(lint.file.after or "") if new else []
    # An undefined name is reported once. One that the file used before comes from its host, or is an old fault.
    reported = {key for key in known if key[0] == "F821"}
    for found in sorted(new, key=lambda found: found["location"]["row"] in lint.file.added):
        key = (found["code"], found["message"])
        known[key] -= 1
        if known[key] < 0 and key not in reported:
            if found["code"] == "F821":
                reported.add(key)
            if not _is_false_alarm(found, lint, lines, context, names):
                yield _build_hit(lint, found, lines)


def _is_false_alarm(
    diagnostic: dict[str, Any], lint: Lint, lines: list[str], context: ProjectContext, names: DeclaredNames
) -> bool:
    """Whether the file's context explains the diagnostic, as a star import explains an undefined name."""
    text, code = lint.file.after or "", diagnostic["code"]
    if code in ("PLE1205", "PLE1206"):
        # Ruff takes any name that looks like a logger's for one.
        return not _mentions(r"\blogging\b", text)
    if code == "B006":
        return not _is_mutated(diagnostic["location"], lines)
    if code in ("F704", "PLE1142") and lint.is_notebook:
        return _is_top_level(diagnostic, lines)
    if code not in ("F821", "F822"):
        return code == "B015" and (lint.is_notebook or lint.file.path in context.change_index.tests)
    is_dynamic = _mentions(r"import \*|globals\(\)|builtins|def __getattr__|(?m:^(# (MAGIC )?)?%run )", text)
    is_python_2_name = _PYTHON_2_NAMES.search(diagnostic["message"])
    is_for_python_2 = is_python_2_name and _mentions(r"PY[23]|version_info|six|__future__|gettext", text)
    name = diagnostic["message"].split("`")[1]
    return bool(is_dynamic or is_for_python_2 or names.includes(name, lint))


@lru_cache(maxsize=3)
def _mentions(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None


def _is_top_level(diagnostic: dict[str, Any], lines: list[str]) -> bool:
    above = lines[: diagnostic["location"]["row"]]
    return not next((line for line in reversed(above) if line[:1].isalpha()), "").startswith(("def ", "class "))


def _is_mutated(place: dict[str, int], lines: list[str]) -> bool:
    """Whether the function changes the parameter whose default is at `place`."""
    head = re.sub(r"\[[^][]*\]", "", lines[place["row"] - 1][: place["column"] - 1]).rpartition(",")[2]
    parameter = re.search(r"(\w+)\s*(?::[^=]*)?=\s*$", head)
    body = "\n".join(takewhile(lambda line: not re.match(r"\s*(async )?def ", line), lines[place["row"] :]))
    name = parameter[1] if parameter else r"\w+"
    changes = rf"(?<![.\w]){name}(\.(append|extend|insert|add|update|setdefault|pop)\(|\[[^]]*\] *[+-]?=(?!=)| \+=)"
    return re.search(changes, body) is not None


def _build_hit(lint: Lint, diagnostic: dict[str, Any], lines: list[str]) -> Hit:
    start, end = diagnostic["location"], diagnostic["end_location"]
    line = lines[start["row"] - 1]
    code = line[start["column"] - 1 : end["column"] - 1 if end["row"] == start["row"] else None]
    title = f"{diagnostic['message'].rstrip('.')} (ruff {diagnostic['code']})"
    # Not the message: a dismissal must outlive a release of ruff that rewords it.
    identity = f"{diagnostic['code']} {code} {strip_whitespace(line)}"
    # Ruff saw the line without its magic, so the columns of its fix may be off.
    fix = None if lint.is_notebook and "%" in line else _build_fix(diagnostic, lines)
    hit = Hit(lint.file.path, "new", start["row"], start["row"], title, identity, code, fix=fix)
    # A name in quotes is an annotation, which is never run.
    is_harmless = diagnostic["code"] == "F821" and line[start["column"] - 2 : start["column"] - 1] in ("'", '"')
    return replace(hit, severity="minor") if is_harmless or _PYTHON_2_NAMES.search(title) else hit


def _build_fix(diagnostic: dict[str, Any], lines: list[str]) -> Fix | None:
    fix = diagnostic["fix"]
    if not fix or fix["applicability"] != "safe" or len(fix["edits"]) != 1:
        return None
    start, end = fix["edits"][0]["location"], fix["edits"][0]["end_location"]
    if start["row"] != end["row"]:
        return None
    line = lines[start["row"] - 1]
    fixed = line[: start["column"] - 1] + fix["edits"][0]["content"] + line[end["column"] - 1 :]
    return Fix(start["row"], start["row"], line, fixed)


def _make_rule(listed: str, bad: str, near_miss: str, **fields: Any) -> ProjectRule[None]:
    codes = listed.split()

    def check(_: list[None], context: ProjectContext) -> Iterator[Hit]:
        names = DeclaredNames(context.project)
        for lint in context.lint:
            for hit in _find_new(lint, codes, context, names):
                line = lint.file.added.get(hit.line, "")
                if "F821" in codes or not context.change_index.removed.has_lines(line, besides=hit.path):
                    yield hit

    fields |= {"bad": [Example({"app.py": bad})], "near_misses": [Example({"app.py": near_miss})]}
    return ProjectRule(languages=("Python",), ruff_codes=codes, check=check, **fields)


UNDEFINED_NAME = _make_rule(
    "F821 F822 F823",
    name="undefined-name",
    summary="A name is used but never defined.",
    reason="Python raises `NameError` or `UnboundLocalError` as soon as this line runs.",
    advice="Import or define the name, or fix its spelling.",
    severity="major",
    confidence=0.95,
    cwe=457,
    bad="-import json\n def load(text):\n     return json.loads(text)  <- major",
    near_miss=" def load(text):\n+    text = text.strip()\n     return already_missing(text)",
)

BROKEN_FORMAT = _make_rule(
    "F501 F502 F503 F505 F506 F507 F509 F521 F524 F525 PLE1205 PLE1206 PLE1300 PLE1307",
    name="broken-format",
    summary="A format string does not match its arguments.",
    reason="Formatting raises an error, or the log message is lost, whenever this line runs.",
    advice="Make the placeholders and the arguments agree.",
    severity="major",
    confidence=0.95,
    cwe=628,
    bad='+def label(name, size):\n+    return "%s: %d of %d" % (name, size)  <- major',
    near_miss='+def label(name, size):\n+    return "%s: %d" % (name, size)',
)

STATEMENT_CANNOT_WORK = _make_rule(
    "F701 F702 F704 F706 F707 B002 B016 B030 F901 PLE0100 PLE0101 PLE0115 PLE0117 PLE0118 PLE1142 PLE1132",
    name="statement-cannot-work",
    summary="A statement is invalid where it stands, such as `await` outside an async function.",
    reason="The module does not compile, or the statement fails whenever it runs.",
    advice="Move or rewrite the statement as the title says.",
    severity="major",
    confidence=0.95,
    bad="-async def load(store):\n+def load(store):\n     return await store.read()  <- major",
    near_miss="+async def load(store):\n+    return await store.read()",
)

CODE_WITHOUT_ITS_EFFECT = _make_rule(
    "F601 F631 F632 F634 B012 B015 B025 B029 B032 B035 PLW0133 PLW0177 PLW0711",
    name="code-without-its-effect",
    summary="Code runs, but does not do what it appears to.",
    reason="There is no error: a condition always has the same result, or a value or exception is silently lost.",
    advice="Rewrite it as the title says.",
    confidence=0.8,
    cwe=670,
    bad='+def is_admin(role):\n+    return role is "admin"  <- minor',
    near_miss="+def is_unset(role):\n+    return role is None",
)

MUTABLE_DEFAULT = _make_rule(
    "B006",
    name="mutable-default",
    summary="A parameter's default is a list, dictionary or set that the function changes.",
    reason="The default is created once, so changes to it persist between calls.",
    advice="Default to `None`, and create the value inside the function.",
    confidence=0.8,
    cwe=665,
    bad="+def add(item, basket=[]):  <- minor\n+    basket.append(item)\n+    return basket",
    near_miss="+def total(prices=[]):\n+    return sum(prices)",
)
