"""Locks, clean-up, timeouts and awaits that a change takes away."""

import re
from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import statements_after, variables_in
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_LOCK = re.compile(r"(?i)(?<![a-z])r?lock|Lock|mutex|semaphore|atomic|transaction|synchroni[sz]ed|Concurrent")
_TAKES = {"lock", "acquire", "Lock", "RLock", "lockInterruptibly"}
_RELEASES = {"close", "Close", "aclose", "release", "unlock", "Unlock", "RUnlock", "shutdown", "dispose", "closeQuietly", "disconnect"}  # fmt: skip
_OPENERS = re.compile(r"(?i)open|connect|closing|session|socket|cursor|file|stream|reader|writer|temporary|pool|client")
_TIMEOUT = re.compile(r"(?i)time_?out|deadline|wait_for")
_SETS_TIMEOUT = re.compile(
    r"^(set\w+Timeout|settimeout|(connect|read|write|call)?[tT]imeout|orTimeout|wait_for|WithTimeout|WithDeadline|Set\w*Deadline)$"
)


def _is_lock(node: n.Node) -> bool:
    if isinstance(node, n.With):
        return node.locks or any(
            re.search(r"(?i)(?<!b)lock|mutex|semaphore|atomic\(", each.text) for each in node.items
        )
    return (
        isinstance(node, n.Call)
        and node.name in _TAKES
        and node.receiver is not None
        and not node.constructs
        and isinstance(node.parent, n.Block | n.Unary)
    )


def _lock_count(function: n.Function) -> int:
    return sum(map(_is_lock, function.walk())) + ("synchronized" in function.modifiers)


def check_locks(edit: Edit) -> Iterator[Hit]:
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
        for lock in filter(_is_lock, revision.lost(n.Node)):
            guarded = lock.body.statements if isinstance(lock, n.With) else statements_after(lock)
            held = lock.items[0] if isinstance(lock, n.With) and lock.items else lock
            if revision.is_lost(held) and (exposed := revision.survivor(guarded)):
                consequence = (
                    f"{code(exposed)} can now run in two threads or tasks at once, and they can overwrite each other."
                )
                yield edit.old.hit(held, f"{revision.subject} no longer holds {code(held)}", consequence=consequence)


def _closers(function: n.Node) -> int:
    calls = sum(call.name in _RELEASES or "close" in call.name.lower() for call in function.find(n.Call))
    return calls + sum(len(each.items) for each in function.find(n.With) if not _is_lock(each))


def check_cleanup(edit: Edit) -> Iterator[Hit]:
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
                if not any(now in each.walk() for x in revision.after.find(n.With) for each in x.items):
                    title = f"{revision.subject} no longer closes {code(opened)}"
                    yield revision.edit.old.hit(opened, title)


def _unreleased(revision: Revision) -> Iterator[Hit]:
    for call in revision.lost(n.Call):
        if call.name in _RELEASES and call.receiver and not revision.is_called_more_elsewhere(call.name):
            names = variables_in(call.receiver)
            made = [
                x for x in revision.after.find(n.Assign) if x.value and not names.isdisjoint(variables_in(x.target))
            ]
            taken = [
                x
                for x in revision.after.find(n.Call)
                if _is_lock(x) and x.receiver and x.receiver.key == call.receiver.key
            ]
            is_handed_on = any(x.value and n.dotted(x.value) in names for x in revision.after.find(n.Exit))
            if taken:
                consequence = f"{code(taken[0])} still takes the lock, so the next caller waits for ever."
                title = f"{revision.subject} no longer calls {code(call)}"
                is_only = not any(x.name == call.name for x in revision.after.find(n.Call))
                yield revision.edit.old.hit(
                    call, title, consequence=consequence, cwe=667, severity="major" if is_only else None
                )
            elif made and not is_handed_on and call.name.lower() not in ("unlock", "runlock", "release"):
                yield revision.edit.old.hit(call, f"{revision.subject} no longer calls {code(call)}")


def _no_longer_finally(revision: Revision) -> Iterator[Hit]:
    for attempt in revision.lost(n.Try):
        for call in attempt.cleanup.find(n.Call) if attempt.cleanup else ():
            if (
                call.name in _RELEASES
                and not revision.is_lost(call)
                and not any(x.cleanup for x in revision.after.find(n.Try))
            ):
                if not any(revision.gained(n.With)):
                    title = f"In {revision.subject}, {code(call)} is no longer in a `finally`"
                    yield revision.edit.old.hit(call, title, consequence="An error before it now skips it.")


def check_timeouts(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        mentions = [len(_TIMEOUT.findall(text)) for text in ("\n".join(edit.file.added.values()),)]
        gains = any(
            _TIMEOUT.search(x.label) for x in revision.gained(n.Node) if not isinstance(x, n.Function | n.Keyword)
        )
        if gains or (mentions[0] and revision.new_helpers):
            continue
        names = {
            each.name for each in revision.lost(n.Keyword) if _TIMEOUT.search(each.name) and not n.is_null(each.value)
        }
        for keyword, call in revision.dropped_options(names):
            yield edit.old.hit(keyword, f"In {revision.subject}, {code(call.name)} no longer has a timeout")
        for keyword in revision.gained(n.Keyword):
            if keyword.name in names and n.is_null(keyword.value):
                yield edit.new.hit(keyword, f"In {revision.subject}, the timeout is now {code(keyword.value)}")
        for pair in revision.lost(n.Pair):
            if (
                _TIMEOUT.fullmatch(pair.name.text.strip("'\""))
                and pair.parent
                and revision.survivor(pair.parent.children)
            ):
                yield edit.old.hit(pair, f"{revision.subject} no longer sets {code(pair)}")
        for call in revision.lost(n.Call):
            is_gone = revision.has_fewer_calls_of(call.name) and not revision.is_called_more_elsewhere(call.name)
            if _SETS_TIMEOUT.match(call.name) and is_gone and revision.survivor([*call.args, *statements_after(call)]):
                yield edit.old.hit(call, f"{revision.subject} no longer sets the time limit {code(call)}")


def check_awaits(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        for waiting in revision.lost(n.Unary):
            call = waiting.operand
            if waiting.op != "await" or not isinstance(call, n.Call) or revision.is_lost(call):
                continue
            if any(x.op == "await" for x in revision.gained(n.Unary)) or any(
                x.source.type == "for_statement" and x.text.startswith("async") for x in revision.gained(n.Loop)
            ):
                continue
            now = revision.counterpart(call)
            is_async = _is_async(edit, call.name)
            if (
                is_async is not False
                and _needs_its_result(now, revision)
                and "async" in (now.enclosing(n.Function) or revision.after).modifiers
            ):
                severity = "major" if is_async else None
                yield edit.new.hit(now, f"{code(now)} is no longer awaited", severity=severity)


def _is_async(edit: Edit, name: str) -> bool | None:
    """None where this file does not define it, and the change does not either."""
    own = [x.node for x in edit.new.document.outline if x.kind == "function" and x.name == name]
    if own:
        return all(isinstance(each, n.Function) and "async" in each.modifiers for each in own)
    return False if edit.elsewhere.added.defines(name, besides=edit.path) else None


def _needs_its_result(call: n.Node, revision: Revision) -> bool:
    """False where it is handed on: to `gather`, or in JavaScript to the caller."""
    parent = call.parent
    if isinstance(parent, n.Exit):
        return revision.edit.new.document.language.name == "Python"
    return isinstance(parent, n.Block | n.If | n.Assign) or (isinstance(parent, n.Unary) and parent.op == "not")


RULES = [
    FileRule(
        name="lock-removed",
        summary="Code that ran under a lock or in a transaction no longer does.",
        reason="Two threads or tasks can now be in this code at once, and overwrite each other's work.",
        advice="Take the lock again, unless the state is no longer shared.",
        cwe=362,
        check=check_locks,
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
    FileRule(
        name="cleanup-removed",
        summary="A file, connection or lock is still acquired, but no longer reliably released.",
        reason="Each call now leaks it, until the process runs out of handles or connections.",
        advice="Release it again, in a `with`, `finally`, try-with-resources or `defer`.",
        confidence=0.6,
        cwe=772,
        check=check_cleanup,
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
    FileRule(
        name="timeout-removed",
        summary="A call that had a time limit no longer has one.",
        reason="If the other side stops answering, this now waits for ever, and holds its thread or worker meanwhile.",
        advice="Give it a time limit again.",
        confidence=0.6,
        cwe=1088,
        check=check_timeouts,
        bad=[
            Example({"rates.py": """
                 def rates(url):
                -    return requests.get(url, timeout=5).json()
                +    return requests.get(url).json()
            """}),
            Example({"Rates.java": """
                 class Rates {
                     InputStream open(URLConnection connection) throws IOException {
                -        connection.setReadTimeout(5000);
                         return connection.getInputStream();
                     }
                 }
            """}),
        ],
        near_misses=[
            Example({"rates.py": """
                 def rates(url):
                -    return requests.get(url, timeout=5).json()
                +    return requests.get(url, timeout=30).json()
            """}),
        ],
    ),
    FileRule(
        name="await-removed",
        summary="An asynchronous call is no longer awaited.",
        reason="The code goes on without its result or its errors. In Python the call never runs at all.",
        advice="Await it again, or hand it to something that does.",
        confidence=0.7,
        languages=("Python", "JavaScript", "TypeScript"),
        check=check_awaits,
        bad=[
            Example({"orders.py": """
                 async def place(order):
                -    await store.save(order)
                +    store.save(order)
                     return order.id
            """}),
            Example({"login.ts": """
                 async function login(name: string, word: string) {
                -  if (await matches(name, word)) return start(name);
                +  if (matches(name, word)) return start(name);
                 }
            """}),
        ],
        near_misses=[
            Example({"orders.js": """
                 async function place(order) {
                -  return await store.save(order);
                +  return store.save(order);
                 }
            """}),
        ],
    ),
]  # fmt: skip
