"""The rule `lock-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import takes_a_lock
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_LOCK = Pattern(r"(?i)(?<![a-z])r?lock|Lock|mutex|semaphore|atomic|transaction|synchroni[sz]ed|Concurrent")
_CONCURRENT = Pattern(r"Concurrent|Atomic|atomic\.|volatile")


def _count_locks(function: n.Function) -> int:
    return sum(map(takes_a_lock, function.walk())) + ("synchronized" in function.modifiers)


def check(context: FileContext) -> Iterator[Hit]:
    # A lock added anywhere in the file, or a concurrent type, means that the locking was redesigned.
    before = sum(_count_locks(pair.before) for pair in context.pairs if pair.before)
    after = sum(_count_locks(pair.after) for pair in context.pairs if pair.after)
    if after >= before or any(map(_CONCURRENT.search, context.file.added.values())):
        return
    for revision in list_revisions(context):
        locks_otherwise = any(_LOCK.search(call.name) for call in revision.new_calls)
        if locks_otherwise or _count_locks(revision.after) >= _count_locks(revision.before):
            continue
        if "synchronized" in revision.before.modifiers and "synchronized" not in revision.after.modifiers:
            line, title = revision.before.body.line, f"{describe(revision)} is no longer `synchronized`"
            yield Hit(context.path, "old", line, line, title, identity="synchronized", quote="synchronized")
        for lock in filter(takes_a_lock, revision.lost(n.Node)):
            exposed = (
                revision.find_surviving(lock.body.statements)
                if isinstance(lock, n.With)
                else revision.find_surviving_after(lock)
            )
            held = lock.items[0] if isinstance(lock, n.With) and lock.items else lock
            if revision.is_lost(held) and exposed:
                consequence = f"{quote(exposed)} can now run in two threads or tasks at once, which is a race."
                title = f"{describe(revision)} no longer holds {quote(held)}"
                yield Hit.at(context.old, held, title, consequence=consequence)


RULE = FileRule(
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
            -        with self._lock:  <- minor
            -            self.total += 1
            +        self.total += 1
        """}),
        Example({"Counter.java": """
             class Counter {
            -    synchronized void add() { total++; }  <- minor
            +    void add() { total++; }
             }
        """}),
        Example({"counter.go": """
             package counter
             func (c *Counter) Add() {
            -    c.mu.Lock()  <- minor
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
)  # fmt: skip
