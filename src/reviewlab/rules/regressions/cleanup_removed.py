"""The rule `cleanup-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import takes_a_lock, variables_in
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

_RELEASES = {
    "close", "Close", "aclose", "release", "unlock", "Unlock", "RUnlock", "shutdown", "dispose", "closeQuietly",
    "disconnect",
}  # fmt: skip
_OPENERS = Pattern(r"(?i)open|connect|closing|session|socket|cursor|file|stream|reader|writer|temporary|pool|client")


def _closers(function: n.Node) -> int:
    calls = sum(call.name in _RELEASES or "close" in call.name.lower() for call in function.find(n.Call))
    return calls + sum(len(each.items) for each in function.find(n.With) if not takes_a_lock(each))


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        is_delegated = revision.calls_new_code_elsewhere or any(map(_closers, revision.new_helpers))
        if _closers(revision.after) < _closers(revision.before) and not is_delegated:
            yield from [*_unmanaged(revision), *_unreleased(revision)]
        elif not is_delegated:
            yield from _no_longer_finally(revision)


def _unmanaged(revision: Revision) -> Iterator[Hit]:
    for block in revision.lost(n.With):
        for item in block.items:
            opened = item.value if isinstance(item, n.Assign) else None
            if isinstance(opened, n.Call) and _OPENERS.search(opened.name) and not revision.is_lost(opened):
                now = revision.counterpart(opened)
                if not any(isinstance(x.parent, n.With) and x in x.parent.items for x in (now, *now.ancestors())):
                    title = f"{revision.subject} no longer closes {code(opened)}"
                    yield revision.edit.old.hit(opened, title)


def _unreleased(revision: Revision) -> Iterator[Hit]:
    assigned = {name for assign in revision.has(n.Assign) if assign.value for name in variables_in(assign.target)}
    locks = group_by(filter(takes_a_lock, revision.has(n.Call)), lambda call: call.receiver and call.receiver.key)
    returned = {n.dotted(leaving.value) for leaving in revision.has(n.Jump)}
    called = {call.name for call in revision.has(n.Call)}
    for call in revision.lost(n.Call):
        if call.name in _RELEASES and call.receiver and not revision.is_called_more_elsewhere(call.name):
            names = variables_in(call.receiver)
            if taken := locks.get(call.receiver.key):
                consequence = f"{code(taken[0])} still takes the lock, so the next caller waits for ever."
                title = f"{revision.subject} no longer calls {code(call)}"
                is_only = call.name not in called
                yield revision.edit.old.hit(
                    call, title, consequence=consequence, cwe=667, severity="major" if is_only else None
                )
            elif names & assigned and not names & returned and call.name.lower() not in ("unlock", "runlock"):
                yield revision.edit.old.hit(call, f"{revision.subject} no longer calls {code(call)}")


def _no_longer_finally(revision: Revision) -> Iterator[Hit]:
    if any(each.cleanup for each in revision.after.find(n.Try)) or any(revision.gained(n.With)):
        return
    for attempt in revision.lost(n.Try):
        for call in attempt.cleanup.find(n.Call) if attempt.cleanup else ():
            if call.name in _RELEASES and not revision.is_lost(call):
                title = f"In {revision.subject}, {code(call)} is no longer in a `finally`"
                yield revision.edit.old.hit(call, title, consequence="An error before it now skips it.")


RULES = [
    FileRule(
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
                -    with open(path) as file:
                -        return file.read()
                +    file = open(path)
                +    return file.read()
            """}),
            Example({"fetch.go": """
                 package fetch
                 func Status(url string) int {
                     response, _ := http.Get(url)
                -    defer response.Body.Close()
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
    ),
]  # fmt: skip
