"""The rule `cleanup-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import find_variables, takes_a_lock
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_RELEASES = {
    "close", "Close", "aclose", "release", "unlock", "Unlock", "RUnlock", "shutdown", "dispose", "closeQuietly",
    "disconnect",
}  # fmt: skip
_OPENERS = Pattern(r"(?i)open|connect|closing|session|socket|cursor|file|stream|reader|writer|temporary|pool|client")


def _count_releases(function: n.Node) -> int:
    calls = sum(call.name in _RELEASES or "close" in call.name.lower() for call in function.find(n.Call))
    return calls + sum(len(block.items) for block in function.find(n.With) if not takes_a_lock(block))


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        is_delegated = revision.calls_new_code_elsewhere or any(map(_count_releases, revision.new_helpers))
        if _count_releases(revision.after) < _count_releases(revision.before) and not is_delegated:
            yield from [*_find_lost_with_blocks(revision), *_find_lost_releases(revision)]
        elif not is_delegated:
            yield from _find_lost_finally(revision)


def _find_lost_with_blocks(revision: Revision) -> Iterator[Hit]:
    for block in revision.lost(n.With):
        for item in block.items:
            opened = item.value if isinstance(item, n.Assign) else None
            if isinstance(opened, n.Call) and _OPENERS.search(opened.name) and not revision.is_lost(opened):
                now = revision.counterpart(opened)
                outward = (now, *now.ancestors())
                if not any(isinstance(node.parent, n.With) and node in node.parent.items for node in outward):
                    title = f"{describe(revision)} no longer closes {quote(opened)}"
                    yield Hit.at(revision.comparison.old, opened, title)


def _find_lost_releases(revision: Revision) -> Iterator[Hit]:
    assigned = {name for assign in revision.has(n.Assign) if assign.value for name in find_variables(assign.target)}
    locks = group_by(filter(takes_a_lock, revision.has(n.Call)), lambda call: call.receiver and call.receiver.key)
    returned = {n.dotted(leaving.value) for leaving in revision.has(n.Jump)}
    called = {call.name for call in revision.has(n.Call)}
    for call in revision.lost(n.Call):
        if call.name in _RELEASES and call.receiver and not revision.is_called_more_elsewhere(call.name):
            names = find_variables(call.receiver)
            if taken := locks.get(call.receiver.key):
                consequence = f"{quote(taken[0])} still takes the lock, so the next caller blocks forever."
                title = f"{describe(revision)} no longer calls {quote(call)}"
                severity = None if call.name in called else "major"
                yield Hit.at(revision.comparison.old, call, title, consequence=consequence, cwe=667, severity=severity)
            elif names & assigned and not names & returned and call.name.lower() not in ("unlock", "runlock"):
                yield Hit.at(revision.comparison.old, call, f"{describe(revision)} no longer calls {quote(call)}")


def _find_lost_finally(revision: Revision) -> Iterator[Hit]:
    if any(attempt.finalizer for attempt in revision.after.find(n.Try)) or any(revision.gained(n.With)):
        return
    for attempt in revision.lost(n.Try):
        for call in attempt.finalizer.find(n.Call) if attempt.finalizer else ():
            if call.name in _RELEASES and not revision.is_lost(call):
                title = f"In {describe(revision)}, {quote(call)} is no longer in a `finally`"
                yield Hit.at(revision.comparison.old, call, title, consequence="An error before it now skips it.")


RULE = FileRule(
    name="cleanup-removed",
    summary="A file, connection or lock is still acquired, but no longer reliably released.",
    reason="Each call now leaks it, until the process runs out of handles or connections.",
    advice="Release it again, in a `with`, `finally`, try-with-resources or `defer`.",
    confidence=0.6,
    cwe=772,
    check=check,
    bad=[
        Example({"notes.py": """
             def read(path):
            -    with open(path) as file:  <- minor
            -        return file.read()
            +    file = open(path)
            +    return file.read()
        """}),
        Example({"fetch.go": """
             package fetch
             func Status(url string) int {
                 response, _ := http.Get(url)
            -    defer response.Body.Close()  <- minor
                 return response.StatusCode
             }
        """}),
    ],
    near_misses=[
        Example({"notes.py": """
             def read(path):
            -    file = open(path)
            -    text = file.read()
            -    file.close()
            +    with open(path) as file:
            +        text = file.read()
                 return text
        """}),
    ],
)  # fmt: skip
