"""The rule `cleanup-removed`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from reviewlab.analysis.compare.checks import find_variables, takes_a_lock
from reviewlab.analysis.compare.delegation import Site, in_new, is_passed_to, list_callees, list_uses
from reviewlab.analysis.compare.removals import Removal, keeps_its_branch, list_new_forms
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_callee, is_deferred, is_in_finally, with_arguments
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import restore
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, cite, describe, quote
from reviewlab.rules.stated_intent import EXACT_INTENT

_RELEASES = {
    "close", "Close", "aclose", "release", "unlock", "Unlock", "RUnlock", "shutdown", "dispose", "closeQuietly",
    "disconnect",
}  # fmt: skip
_OPENERS = Pattern(r"(?i)open|connect|closing|session|socket|cursor|file|stream|reader|writer|temporary|pool|client")
_TAKES_CHARGE = Pattern(r"(?i)clos(e|ing)|enter_\w*context|callback|cleanup|register|finalize")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        yield from [*_find_lost_with_blocks(revision), *_find_lost_releases(revision), *_find_lost_finally(revision)]


def _report(removal: Removal, title: str) -> Hit:
    """`removal.new` is what acquires the resource."""
    comparison = removal.revision.comparison
    evidence = (cite(comparison.new, removal.new, "it is still acquired here"),)
    return Hit.at(comparison.old, removal.old, title, evidence=evidence, exemption=find_exemption(_EXEMPTIONS, removal))


def _find_lost_with_blocks(revision: Revision) -> Iterator[Hit]:
    for block in revision.lost(n.With):
        for item in block.items:
            opened = item.value if isinstance(item, n.Assign) else None
            if isinstance(opened, n.Call) and _OPENERS.search(opened.name) and not revision.is_lost(opened):
                now = revision.counterpart(opened)
                if not _is_managed(now):
                    title = f"{describe(revision)} no longer closes {quote(opened)}"
                    yield _report(Removal(revision, opened, now), title)


def _is_managed(node: n.Node) -> bool:
    return any(isinstance(outer.parent, n.With) and outer in outer.parent.items for outer in (node, *node.ancestors()))


def _find_lost_releases(revision: Revision) -> Iterator[Hit]:
    for call in revision.lost(n.Call):
        if not (released := _find_released(revision, call)) or not keeps_its_branch(revision, call):
            continue
        if list_new_forms(revision, call):  # only its arguments changed
            continue
        title, fix = f"{describe(revision)} no longer calls {quote(call)}", restore(revision, find_statement(call))
        if lock := revision.shared(_index_locks).get(released.key):
            is_released = revision.new_keys[call.key] > 0
            if not is_released or _can_end_unreleased(in_new(revision, lock), revision.new_by_key[call.key]):
                hit = _report(Removal(revision, call, lock), title)
                consequence = f"{quote(lock)} still takes the lock, so the next caller blocks forever."
                yield replace(hit, consequence=consequence, cwe=667, severity=None if is_released else "major", fix=fix)
        elif "unlock" not in call.name.lower() and (acquired := _find_acquisition(revision, released)):
            others = revision.new_by_key.get(call.key)
            if not others or _can_end_unreleased(in_new(revision, acquired), others):
                yield replace(_report(Removal(revision, call, acquired), title), fix=fix)


def _is_a_release(node: n.Node) -> bool:
    return n.last_name(node) in _RELEASES or (isinstance(node, n.Call) and node.role == "release")


def _find_released(revision: Revision, call: n.Call) -> n.Node | None:
    if call.name in library_of(revision.comparison.old.document.language).closers and call.args:
        return call.args[0]
    return call.receiver if _is_a_release(call) else None


def _index_locks(revision: Revision) -> dict[str, n.Call]:
    return {call.receiver.key: call for call in filter(takes_a_lock, revision.has(n.Call)) if call.receiver}


def _find_acquisition(revision: Revision, resource: n.Node) -> n.Node | None:
    """The surviving call that gives the resource, directly or through a variable."""
    if isinstance(resource, n.Call):
        return None if revision.is_lost(resource) else revision.counterpart(resource)
    return next(filter(None, map(revision.shared(_index_acquisitions).get, sorted(find_variables(resource)))), None)


def _index_acquisitions(revision: Revision) -> dict[str, n.Node]:
    values = ((assign, assign.value) for assign in revision.has(n.Assign) if assign.value)
    kept = ((assign, value) for assign, value in values if any(value.find(n.Call)) and not revision.is_gained(value))
    return {name: value for assign, value in kept for name in find_variables(assign.target)}


def _can_end_unreleased(acquired: Site, releases: list[n.Node]) -> bool:
    """Whether a release was simply dropped from one path. A new `finally` or `defer` covers them all."""
    from reviewlab.analysis.cfg.graph import find_reachable

    if not (outer := acquired.flow) or any(_always_runs(release) for release in releases):
        return False
    flow = outer.flow_around(acquired.node)
    stops = {step for release in releases for step in flow.steps_of(release)}
    return flow.graph.exit in find_reachable(flow.steps_of(acquired.node), stops.__contains__, exceptional=False)


def _always_runs(release: n.Node) -> bool:
    return is_in_finally(release) or is_deferred(release)


def _find_lost_finally(revision: Revision) -> Iterator[Hit]:
    for attempt in revision.lost(n.Try):
        for call in attempt.finalizer.find(n.Call) if attempt.finalizer else ():
            if not (_is_a_release(call) or _find_released(revision, call)) or revision.is_lost(call):
                continue
            kept = list(attempt.body.find(n.Call))
            if any(map(revision.is_lost, kept)):  # the call that could fail may be the one that went
                continue
            flow = in_new(revision, now := revision.counterpart(call)).flow
            can_skip = flow and any(flow.dominates(revision.counterpart(inner), now) for inner in kept)
            if can_skip and not any(map(_always_runs, revision.new_by_key[call.key])) and not now.enclosing(n.With):
                title = f"In {describe(revision)}, {quote(call)} is no longer in a `finally`"
                yield Hit.at(revision.comparison.old, call, title, consequence="An error before it now skips it.")


def _list_holders(removal: Removal) -> list[Site]:
    """The new function's reads of the resource or lock."""
    revision, acquired = removal.revision, removal.new
    if isinstance(acquired, n.Call) and takes_a_lock(acquired) and acquired.receiver:
        return [in_new(revision, node) for node in revision.new_by_key[acquired.receiver.key]]
    if not isinstance(assign := acquired.parent, n.Assign) or isinstance(assign.target, n.Name):
        return list_uses(in_new(revision, acquired))
    target = assign.target
    kept_in = target.items[0] if isinstance(target, n.Collection) and target.items else target
    return [in_new(revision, node) for node in revision.new_by_key[kept_in.key] if node is not kept_in]


def _extend(use: n.Node) -> n.Node:
    """`a.b.c` for `a`, short of any method that is called on it."""
    while isinstance(outer := use.parent, n.Attribute) and not is_callee(outer):
        use = outer
    return use


def _releases(use: n.Node) -> bool:
    held = _extend(use)
    method = held.parent if isinstance(held.parent, n.Attribute) else held
    return _is_a_release(with_arguments(method)) or _is_managed(use)


def _is_released_otherwise(removal: Removal) -> bool:
    revision = removal.revision
    for file, use in _list_holders(removal):
        held = _extend(use)
        if not revision.is_gained(find_statement(use)) and not isinstance(held.parent, n.Call):
            continue
        is_handed = (
            isinstance(call := held.parent, n.Call) and not file.target(call) and _TAKES_CHARGE.search(call.name)
        )
        is_another = _releases(use) and use.enclosing(n.Call) not in revision.new_by_key.get(removal.old.key, ())
        if is_handed or is_another or is_passed_to(Site(file, held), _releases):
            return True
    return _is_managed(removal.new) or _is_released_by_a_method(removal)


def _is_released_by_a_method(removal: Removal) -> bool:
    """Whether the same release of a field is now in a callee, or in a method that the change writes."""
    revision, old = removal.revision, removal.old
    if not (isinstance(old, n.Call) and _is_a_release(old) and isinstance(old.receiver, n.Attribute)):
        return False
    callees = (callee.node for callee in list_callees(in_new(revision, revision.after)))
    is_field = n.dotted(old.receiver).startswith("self.")
    return (is_field and revision.has_moved(old)) or any(node.key == old.key for one in callees for node in one.walk())


def _is_handed_on(removal: Removal) -> bool:
    released = removal.old.receiver.key if isinstance(removal.old, n.Call) and removal.old.receiver else ""
    for _, use in _list_holders(removal):
        held = _extend(use) if _extend(use).key == released else use
        outermost = [held, *takewhile(_carries, held.ancestors())][-1]
        parent = outermost.parent
        is_stored = isinstance(parent, n.Assign) and isinstance(parent.target, n.Attribute | n.Index)
        is_given = isinstance(parent, n.Jump) or (isinstance(parent, n.Other) and parent.kind.startswith("yield"))
        if is_given or (is_stored and parent and outermost is not parent.children[0]):
            return True
    return False


def _carries(node: n.Node) -> bool:
    """Whether an expression's value holds its operands."""
    is_constructed = isinstance(node, n.Call) and (node.is_new or (not node.receiver and node.name[:1].isupper()))
    return is_constructed or isinstance(node, n.Collection | n.KeyValue | n.Keyword | n.Unary)


_EXEMPTIONS = (
    Exemption(
        "released-otherwise",
        "other code now releases it",
        _is_released_otherwise,
        Example({"notes.py": """
             def drain(file):
            -    return file.read()
            +    with file:
            +        return file.read()
             def read(path):
                 file = open(path)
                 text = drain(file)
            -    file.close()
                 return text
        """}),
    ),
    Exemption(
        "handed-on",
        "it is returned or stored, for other code to release",
        _is_handed_on,
        Example({"notes.py": """
             def read(path):
            -    with open(path) as file:
            -        return file.read()
            +    file = open(path)
            +    return file
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="cleanup-removed",
    summary="A file, connection or lock is still acquired, but no longer reliably released.",
    reason="Each call now leaks it, until the process runs out of handles or connections.",
    advice="Release it again, in a `with`, `finally`, try-with-resources or `defer`.",
    confidence=0.6,
    cwe=772,
    exemptions=(*_EXEMPTIONS, *EXACT_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"notes.py": """
             def read(path):
            -    with open(path) as file:  <- minor
            -        return file.read()
            +    file = open(path)
            +    return file.read()
        """}),
        Example({"Mail.java": """
             class Mail {
                 void send(String text) {
            -        client.post(text).close();  <- minor
            +        client.post(text);
                 }
             }
        """}),
        Example({"fetch.go": """
             package fetch
             func Status(url string) int {
                 response, _ := http.Get(url)
            -    defer response.Body.Close()  <- minor
                 return response.StatusCode
             }
        """}),
        Example({"counter.go": """
             package counter
             func (c *Counter) Add(file *os.File) {
                 c.mu.Lock()
            -    defer c.mu.Unlock()  <- major
            +    file.Close()
                 c.total++
             }
        """}),
        Example({"Jobs.java": """
             class Jobs {
                 void run(Job job) {
                     lock.lock();
            -        try { job.run(); } finally { lock.unlock(); }  <- minor
            +        job.run();
            +        lock.unlock();
                 }
             }
        """}),
    ],
    near_misses=[
        Example({"site.js": """
             function serve(done) {
               const server = listen();
            -  server.close();
            +  return () => server.close(done);
             }
        """}),
        Example({"Mail.java": """
             class Mail {
                 void send(String text) {
                     Entity body = encode(text);
            -        client.post(body).close();
            +        queue.add(body);
                 }
             }
        """}),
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
