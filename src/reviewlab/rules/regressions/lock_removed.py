"""The rule `lock-removed`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import takes_a_lock
from reviewlab.analysis.compare.revision import revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

_LOCK = Pattern(r"(?i)(?<![a-z])r?lock|Lock|mutex|semaphore|atomic|transaction|synchroni[sz]ed|Concurrent")


def _lock_count(function: n.Function) -> int:
    return sum(map(takes_a_lock, function.walk())) + ("synchronized" in function.modifiers)


def check(edit: FileContext) -> Iterator[Hit]:
    # A lock added anywhere in the file, or a concurrent type, means that the locking was redesigned.
    counts = [
        sum(_lock_count(x) for x in side if x) for side in zip(*((x.before, x.after) for x in edit.pairs), strict=True)
    ]
    if (
        not counts
        or counts[1] >= counts[0]
        or any(re.search("Concurrent|Atomic|atomic\\.|volatile", x) for x in edit.file.added.values())
    ):
        return
    for revision in revisions(edit):
        if _lock_count(revision.after) >= _lock_count(revision.before) or any(
            map(_LOCK.search, (x.name for x in revision.new_calls))
        ):
            continue
        if "synchronized" in revision.before.modifiers and "synchronized" not in revision.after.modifiers:
            line = revision.before.body.line
            yield Hit(
                edit.path,
                "old",
                line,
                line,
                f"{revision.subject} is no longer `synchronized`",
                "synchronized",
                "synchronized",
            )
        for lock in filter(takes_a_lock, revision.lost(n.Node)):
            exposed = (
                revision.survivor(lock.body.statements) if isinstance(lock, n.With) else revision.survivor_after(lock)
            )
            held = lock.items[0] if isinstance(lock, n.With) and lock.items else lock
            if revision.is_lost(held) and exposed:
                consequence = (
                    f"{code(exposed)} can now run in two threads or tasks at once, and they can overwrite each other."
                )
                yield edit.old.hit(held, f"{revision.subject} no longer holds {code(held)}", consequence=consequence)


RULES = [
    FileRule(
        name="lock-removed",
        summary="Code that ran under a lock or in a transaction no longer does.",
        reason="Two threads or tasks can now be in this code at once, and overwrite each other's work.",
        advice="Take the lock again, unless the state is no longer shared.",
        cwe=362,
        check=check,
        bad=[
            Example({"counter.py": """
                 class Counter:
                     def add(self):
                -        with self._lock:
                -            self.total += 1
                +        self.total += 1
            """}),
            Example({"Counter.java": """
                 class Counter {
                -    synchronized void add() { total++; }
                +    void add() { total++; }
                 }
            """}),
            Example({"counter.go": """
                 package counter
                 func (c *Counter) Add() {
                -    c.mu.Lock()
                -    defer c.mu.Unlock()
                     c.total++
                 }
            """}),
        ],
        near_misses=[
            Example({"Counter.java": """
                 class Counter {
                -    synchronized void add() { total++; }
                +    void add() { synchronized (this) { total++; } }
                 }
            """}),
        ],
    ),
]  # fmt: skip
