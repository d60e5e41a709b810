"""The rules that are sets of ruff's checks: the few that nearly always mean a bug."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.core.finding import Fix
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import is_one_slip_from, split_lines
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.ruff import SYNTAX_ERROR, Lint
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule
from reviewlab.rules.suspicious._declared_names import DeclaredNames

_MODULES_OF_A_HOST = 5
_IMPORTS = r"(?m)^[ \t]*(import|from) [\w., ]*\b({})\b"
_LOGGERS = "loguru|structlog|logbook"
_PYTHON_2_NAMES = Pattern(
    r"`(unicode|basestring|long|xrange|unichr|raw_input|reduce|file|cmp|reload|execfile|buffer|_)`"
)
# Looking a name up in `globals()` makes none.
_MAKES_NAMES = (
    r"globals\(\)(?!\.get\(|\[[^]\n]*\](?! *=[^=])|:)|(?m:^(# (MAGIC )?)?%run )"
    r"|(setattr|vars)\(_*builtins?_*\b|builtins?_*(\.__dict__|\[)|(?<![\w.])exec\(.*\.read(_text)?\(\)\)"
)


class _Candidate(NamedTuple):
    """A new diagnostic, with what its exemptions ask about."""

    diagnostic: dict[str, Any]
    lint: Lint
    lines: list[str]
    context: ProjectContext
    declared: DeclaredNames

    @property
    def name(self) -> str:
        """The undefined name, if that is the fault."""
        return self.diagnostic["message"].split("`")[1] if self.has_code("F821", "F822") else ""

    def has_code(self, *codes: str) -> bool:
        return self.diagnostic["code"] in codes

    def mentions(self, pattern: str) -> bool:
        return _mentions(pattern, self.lint.file.after or "")


def _find_new(lint: Lint, codes: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The new diagnostics. They are matched by code and message, so one that only moved or was reformatted is old."""
    if any(found["code"] == SYNTAX_ERROR for found in lint.after):
        return
    old, new = ([found for found in side if found["code"] in codes] for side in (lint.before, lint.after))
    if any(found["code"] == SYNTAX_ERROR for found in lint.before):
        # What the old file had is not known, so only lines that the change wrote count.
        new = [found for found in new if found["location"]["row"] in lint.file.added]
    # Python 3.14 reads Python 2's `except Error, name:` as two types.
    if not new or re.search(r"(?m)^[ \t]*except .+, *[a-z_]+ *:", lint.file.after or ""):
        return
    lines, old_lines = split_lines(lint.file.after or ""), split_lines(lint.file.before or "")
    known = Counter((found["code"], found["message"]) for found in old)
    # An undefined name is reported once. One that the file used before comes from its host, or is an old fault.
    reported = {("F821", one["message"]) for one in old if one["code"] == "F821" and not _is_quoted(one, old_lines)}
    for found in sorted(new, key=lambda found: (found["location"]["row"] in lint.file.added, _is_quoted(found, lines))):
        key = (found["code"], found["message"])
        known[key] -= 1
        if known[key] < 0 and key not in reported:
            if found["code"] == "F821":
                reported.add(key)
            yield found


def _find_undefined_behind_stars(lint: Lint, context: ProjectContext) -> Iterator[dict[str, Any]]:
    """The names that ty finds undefined in a file with a star import, where ruff gives up. They are in ruff's form."""
    faults = (fault for fault in context.type_faults if fault.kind == "name" and fault.change is lint.file)
    by_ruff = {found["message"] for found in lint.after}
    for name, place in {fault.name: fault.diagnostic for fault in reversed(list(faults))}.items():
        if (message := f"Undefined name `{name}`") not in by_ruff:
            start, end = ({"row": place.line, "column": column + 1} for column in (place.column, place.end_column))
            yield {"code": "F821", "message": message, "location": start, "end_location": end, "fix": None}


def _may_be_made_at_run_time(candidate: _Candidate) -> bool:
    # A module's `__getattr__` or star import can supply what it exports, but not what its own code names.
    is_exported = candidate.has_code("F822") and candidate.mentions(r"(?m)import \*|^def __getattr__")
    return is_exported or bool(candidate.name and candidate.mentions(_MAKES_NAMES) and not _is_slip(candidate))


def _is_slip(candidate: _Candidate) -> bool:
    """Whether the name occurs once, and is a letter away from one that the file often uses."""
    name, counts = candidate.name, Counter(re.findall(r"\w+", candidate.lint.file.after or ""))
    common = (
        word for word, count in counts.items() if count > 2 and word.lower().strip("_s") != name.lower().strip("_s")
    )
    return (
        counts[name] == 1 and len(name) > 4 and name.islower() and any(is_one_slip_from(name, word) for word in common)
    )


def _may_be_another_logger(candidate: _Candidate) -> bool:
    # A file that uses another library may still import `logging`, to quiet a dependency.
    is_standard = candidate.mentions(_IMPORTS.format("logging")) and not candidate.mentions(_IMPORTS.format(_LOGGERS))
    if not candidate.has_code("PLE1205", "PLE1206") or is_standard:
        return False
    row = candidate.diagnostic["location"]["row"]
    return not re.search(r"%[sdr]\b", "".join(candidate.lines[row - 1 : row + 1]))


def _is_from_python_2(candidate: _Candidate) -> bool:
    is_old_name = candidate.name not in ("", "_") and _PYTHON_2_NAMES.search(candidate.diagnostic["message"])
    return bool(is_old_name) and candidate.mentions(r"PY[23]|version_info|six|__future__")


@lru_cache(maxsize=3)
def _mentions(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None


def _is_top_level(candidate: _Candidate) -> bool:
    above = candidate.lines[: candidate.diagnostic["location"]["row"]]
    return not next((line for line in reversed(above) if line[:1].isalpha()), "").startswith(("def ", "class "))


def _is_harmless(diagnostic: dict[str, Any], lines: list[str]) -> bool:
    place = diagnostic["location"]
    if diagnostic["code"] == "B009":
        # Only in a test is `getattr` with no default taken to be safe. Elsewhere it quiets a type checker.
        return not re.search(r"\b(if|elif|not) \(*$", lines[place["row"] - 1][: place["column"] - 1])
    return diagnostic["code"] == "B006" and not _is_mutated(place, lines)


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
    is_misplaced = lint.is_notebook and "%" in line
    # For `getattr`, ruff offers plain access, which fails just the same.
    fix = None if is_misplaced or diagnostic["code"] == "B009" else _build_fix(diagnostic, lines)
    hit = Hit(lint.file.path, "new", start["row"], start["row"], title, identity, code, fix=fix)
    return replace(hit, severity="minor") if _PYTHON_2_NAMES.search(title) else hit


def _is_quoted(diagnostic: dict[str, Any], lines: list[str]) -> bool:
    """Whether an undefined name is in quotes, and so is an annotation that is never run."""
    row, column = diagnostic["location"]["row"], diagnostic["location"]["column"]
    return diagnostic["code"] == "F821" and "".join(lines[row - 1 : row])[column - 2 : column - 1] in ("'", '"')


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


def _make_rule(
    listed: str, bad: str, near_miss: str, exemptions: Sequence[Exemption[_Candidate]] = (), **fields: Any
) -> ProjectRule[None]:
    codes = listed.split()

    def check(_: list[None], context: ProjectContext) -> Iterator[Hit]:
        # A broken test shows all its faults when it runs, so one finding is enough.
        tests, hits = context.change_index.tests, list(find(context))
        # A name that many modules use and none defines is most likely put there by what loads them.
        counts = Counter(hit.title for hit in hits if "F821" in codes and hit.path not in tests)
        common = {title for title, count in counts.items() if count >= _MODULES_OF_A_HOST}
        yield from merge_repeats(replace(hit, severity="minor") for hit in hits if hit.title in common)
        rest = (hit for hit in hits if hit.title not in common)
        yield from merge_repeats(rest, lambda hit: "" if hit.path in tests else f"{hit.path} {hit.identity}")

    def find(context: ProjectContext) -> Iterator[Hit]:
        declared = DeclaredNames(context.project)
        for lint in context.lint:
            diagnostics = list(_find_new(lint, codes))
            if "F821" in codes:
                diagnostics += _find_undefined_behind_stars(lint, context)
            lines = split_lines(lint.file.after or "") if diagnostics else []
            for diagnostic in diagnostics:
                hit = _build_hit(lint, diagnostic, lines)
                has_moved = context.change_index.removed.has_lines(lint.file.added.get(hit.line, ""), besides=hit.path)
                if not _is_harmless(diagnostic, lines) and ("F821" in codes or not has_moved):
                    candidate = _Candidate(diagnostic, lint, lines, context, declared)
                    yield replace(hit, exemption=find_exemption(exemptions, candidate))

    fields |= {"bad": [Example({"app.py": bad})], "near_misses": [Example({"app.py": near_miss})]}
    return ProjectRule(languages=("Python",), ruff_codes=codes, exemptions=exemptions, check=check, **fields)


_MADE_AT_RUN_TIME: Exemption[_Candidate] = Exemption(
    "names-made-at-run-time",
    "the file adds to its globals or to `builtins` as it runs",
    _may_be_made_at_run_time,
    new_file("app.py", "globals().update(limit=3)", "print(limit)"),
)
_PYTHON_2_NAME: Exemption[_Candidate] = Exemption(
    "python-2-name",
    "it is a built-in name of Python 2, which the file also supports",
    _is_from_python_2,
    new_file("app.py", "import six", "text = unicode if six.PY2 else str"),
)
_DECLARED_NAME: Exemption[_Candidate] = Exemption(
    "declared-name",
    "the program that runs the file supplies the name, or the project declares it",
    lambda candidate: candidate.name and candidate.declared.includes(candidate.name, candidate.lint),
    Example({"ruff.toml": 'builtins = ["host"]', "app.py": "+host()"}),
)
_QUOTED_ANNOTATION: Exemption[_Candidate] = Exemption(
    "quoted-annotation",
    "it is only in a quoted annotation, which Python does not evaluate",
    lambda candidate: _is_quoted(candidate.diagnostic, candidate.lines),
    new_file("app.py", 'def stop(worker: "Worker"): ...'),
)
_OTHER_LOGGER: Exemption[_Candidate] = Exemption(
    "not-a-standard-logger",
    "the logger may not be `logging`'s, the message has no `%`, and another logger may format it in another way",
    _may_be_another_logger,
    new_file("app.py", "import logging", "import loguru", "logger = loguru.logger.bind()", 'logger.info("Sent {}", 3)'),
)
_NOTEBOOK_AWAIT: Exemption[_Candidate] = Exemption(
    "top-level-await",
    "a notebook may await outside any function",
    lambda found: found.has_code("F704", "PLE1142") and found.lint.is_notebook and _is_top_level(found),
    new_file("app.py", "# %%", "import asyncio", "if input():", "    await asyncio.sleep(1)"),
)
_RUN_FOR_ITS_OUTCOME: Exemption[_Candidate] = Exemption(
    "shown-or-tested",
    "a notebook shows a comparison's result, and a test may expect it to raise",
    lambda found: (
        found.has_code("B015") and (found.lint.is_notebook or found.lint.file.path in found.context.change_index.tests)
    ),
    new_file("tests/test_sizes.py", "def test_order(size):", "    size < None"),
)

UNDEFINED_NAME = _make_rule(
    "F821 F822 F823",
    name="undefined-name",
    exemptions=[_MADE_AT_RUN_TIME, _PYTHON_2_NAME, _DECLARED_NAME, _QUOTED_ANNOTATION],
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
    "F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 PLE1205 PLE1206 PLE1300 PLE1307",
    name="broken-format",
    exemptions=[_OTHER_LOGGER],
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
    "F701 F702 F704 F706 F707 B002 B016 B030 F901 PLE0100 PLE0101 PLE0115 PLE0117 PLE0118 PLE1142 PLE1132"
    " F404 F406 F407 F621 F622 F633 PLE0241 PLE0303 PLE0304 PLE0305 PLE0307 PLE0308 PLE0309 PLE0643 PLE1507 PLE1700"
    " PLW0245 PLW1501 PLE0302 RUF016",
    name="statement-cannot-work",
    exemptions=[_NOTEBOOK_AWAIT],
    summary="A statement is invalid where it stands, such as `await` outside an async function.",
    reason="The module does not compile, or the statement fails whenever it runs.",
    advice="Move or rewrite the statement as the title says.",
    severity="major",
    confidence=0.95,
    bad="-async def load(store):\n+def load(store):\n     return await store.read()  <- major",
    near_miss="+async def load(store):\n+    return await store.read()",
)

CODE_WITHOUT_ITS_EFFECT = _make_rule(
    "F601 F602 F631 F632 F634 B003 B009 B012 B015 B029 B032 B035 PLW0133 PLW0177 PLW0711 PLW2101 RUF024",
    name="code-without-its-effect",
    exemptions=[_RUN_FOR_ITS_OUTCOME],
    summary="Code runs, but does not do what it appears to.",
    reason="There is no error: a condition always has the same result, or a value or exception is silently lost.",
    advice="Rewrite it as the title says.",
    confidence=0.8,
    cwe=670,
    bad='+def is_admin(role):\n+    return role is "admin"  <- minor\n+if getattr(str, "tag"): ...  <- minor',
    near_miss='+def is_unset(role):\n+    return getattr(role, "name") is None',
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
