"""Runs the rules over the changed files, one at a time. This is the part of a review that runs in parallel."""

import gc
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.languages.embedded import has_shebang
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax.lowering import Unparsable, too_deep
from reviewlab.core.change import FileChange
from reviewlab.core.paths import language_name
from reviewlab.core.records import record
from reviewlab.rules.registry import select_rules
from reviewlab.rules.rule import FileContext, FileRule, Hit, ProjectRule, Rule
from reviewlab.runtime.workers.time_limit import OutOfTime, limit_time
from reviewlab.settings.schema import Policy

MAX_RULE_SECONDS = 20  # of processor time, for a file

TOO_SLOW = f"the rules needed over {MAX_RULE_SECONDS} s; split it, or list it under `exclude`"
NO_PARSER = "text rules only: there is no parser for this kind of file"
LONE_RETURN = "line {} has a lone carriage return, which only some programs take to end it; save with LF or CRLF"
PARTLY_PARSED = "the parser could not read all of line {}, which is either a mistake or newer syntax than it knows"
MINIFIED = "most findings on minified lines are left out"
INLINE_CODE = "#inline."  # is in the path that is given to the code of a page

_LONGEST_WRITTEN_LINE = 1000
_CALLS_IN_A_BUNDLE = 5000
_CALLS_IN_MINIFIED_CODE = 100
_CHARACTERS_PER_COLLECTION = 500_000


@record
class Scan:
    """The results of a scan: hits and facts by rule name, and the reasons for incomplete coverage by path."""

    hits: dict[str, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    exempt: dict[str, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    facts: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    failed: dict[str, str] = field(default_factory=dict)
    limits: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)

    def add_hits(self, rule_name: str, hits: Iterable[Hit]) -> None:
        for hit in hits:
            (self.exempt if hit.exemption else self.hits)[rule_name].append(hit)

    def merge(self, other: "Scan") -> None:
        for name, hits in (*other.hits.items(), *other.exempt.items()):
            self.add_hits(name, hits)
        for name, facts in other.facts.items():
            self.facts[name] += facts
        self.failed |= other.failed
        self.limits |= other.limits
        self.unread |= other.unread


def scan_files(
    files: Sequence[FileChange], change_index: ChangeIndex, policies: Mapping[str, Policy], sources: Sources
) -> Scan:
    scan = Scan()
    for file in files:
        # Trees are cyclic, and the collector cannot see the parser's memory that they hold.
        if sources.size > _CHARACTERS_PER_COLLECTION:
            sources.release()
            gc.collect(1)
        language = language_of(file.path) if file.kind == "file" and not _is_a_bundle(file) else None
        policy = policies[file.path]
        try:
            with limit_time(MAX_RULE_SECONDS):
                _scan_file(FileContext(file, language, change_index, policy, sources), select_rules(policy), scan)
        except OutOfTime:
            scan.failed[file.path] = TOO_SLOW
        except Unparsable as error:
            scan.failed[file.path] = error.cause
        except RecursionError:
            scan.failed[file.path] = too_deep().cause
    return scan


def _scan_file(context: FileContext, rules: Sequence[Rule], scan: Scan) -> None:
    if not context.file.hunks and context.file.status != "renamed":
        return
    rules = [rule for rule in rules if _applies(rule, context)]
    # Code after a lone carriage return can run although git and the parser take it for part of a comment.
    lone_returns = (at for at, text in context.file.added.items() if "\r" in text.strip())
    if (context.language or any(rule.files for rule in rules)) and (line := next(lone_returns, None)):
        raise Unparsable(LONE_RETURN.format(line))
    if _count_minified_calls(context.file) > _CALLS_IN_MINIFIED_CODE:
        # A minifier's idioms look like faults. Padding a line must not hide a vulnerability, though.
        rules = [rule for rule in rules if not rule.languages or rule.category == "vulnerability"]
        scan.limits[context.path] = MINIFIED
    for rule in rules:
        if isinstance(rule, FileRule):
            scan.add_hits(rule.name, _run_rule(rule, context, scan))
        elif isinstance(rule, ProjectRule):
            scan.facts[rule.name] += rule.collect(context)
    subject = next((f"read only as text, and for {rule.files.subject}" for rule in rules if rule.files), "")
    # A migration in SQL is its statements. One in another language can do anything else besides.
    is_read = any(rule.languages for rule in rules) or (subject and language_name(context.path) == "SQL")
    if not is_read and (reason := _explain_unread(context)):
        scan.unread[context.path] = f"{subject}: no other rule reads it" if subject else f"text rules only: {reason}"
    elif not context.language:
        scan.limits[context.path] = subject or NO_PARSER
    # Reading `pairs` enforces the nesting limit even where no rule applies, as in a test file.
    elif context.pairs and context.file.whole:
        for gap in context.new.document.gaps:
            is_new = not context.old.document.error_line
            if line := next((line for line in gap.lines if is_new or line in context.file.added), None):
                (scan.unread if gap.is_large else scan.limits).setdefault(context.path, PARTLY_PARSED.format(line))


def _explain_unread(context: FileContext) -> str:
    """Why no code rule read the file; empty if it is not program source."""
    file, name = context.file, language_name(context.path)
    if file.kind != "file" or not file.hunks:
        return ""
    if context.language:
        return f"every rule for this {name} code is off"
    if _is_a_bundle(file):
        return "it is a minified bundle; review its source, and list it under `exclude`"
    if name in ("Jupyter", "Vue", "Svelte"):
        return "its code is malformed or in a language with no rules" if file.whole else "hunks do not show its code"
    if name:
        return f"no built-in rule reads {name} code"
    text = file.text("new" if file.new_path else "old")
    # `Makefile` and `LICENSE` are known by their capitals, and most other files by a suffix.
    if not file.whole and text.startswith("\n") and re.fullmatch(r"[a-z][\w-]*", file.path.rpartition("/")[2]):
        return "hunks do not show whether it is a script"
    return "no built-in rule reads this script's language" if has_shebang(text) else ""


def _is_a_bundle(file: FileChange) -> bool:
    """Whether the file is minified JavaScript, whose names change with each build and so cannot be compared."""
    return _count_minified_calls(file) > _CALLS_IN_A_BUNDLE


def _count_minified_calls(file: FileChange) -> int:
    lines = (file.added if file.new_path else file.removed).values() if language_name(file.path) == "JavaScript" else ()
    return sum(line.count("(") for line in lines if len(line) > _LONGEST_WRITTEN_LINE)


def _run_rule(rule: FileRule, context: FileContext, scan: Scan) -> Iterator[Hit]:
    for hit in rule.check(context):
        if not rule.languages:
            yield hit
        elif (hit.severity or rule.severity) == "minor" and _is_on_a_minified_line(hit, context):
            scan.limits[context.path] = MINIFIED
        else:
            yield _add_scope(hit, context)


def _is_on_a_minified_line(hit: Hit, context: FileContext) -> bool:
    changed = context.file.removed if hit.side == "old" else context.file.added
    return len(changed.get(hit.line, "")) > _LONGEST_WRITTEN_LINE


def _applies(rule: Rule, context: FileContext) -> bool:
    if (context.is_test and not rule.reads_tests) or (rule.needs_whole_file and not context.file.whole):
        return False
    # Their globals come from other scripts and parts of them from the template, which would mislead other rules.
    if INLINE_CODE in context.path and not (rule.languages and rule.category == "vulnerability"):
        return False
    if rule.files:
        return context.file.kind == "file" and bool(rule.files.includes(context.path))
    if not rule.languages:
        # A rule for any text reads the real file.
        return not (isinstance(rule, FileRule) and context.path in context.change_index.extracts)
    return context.language is not None and context.language.name in rule.languages


def _add_scope(hit: Hit, context: FileContext) -> Hit:
    """Adds the enclosing definition to a hit's identity, so that one fault in two functions has two fingerprints."""
    definition = (context.old if hit.side == "old" else context.new).document.definition_at(hit.line)
    return replace(hit, identity=f"{definition.name if definition else ''} {hit.identity}")
