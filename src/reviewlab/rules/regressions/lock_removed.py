"""The rule `lock-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import is_logging, takes_a_lock
from reviewlab.analysis.compare.delegation import (
    Site,
    find_definition,
    in_new,
    in_old,
    list_callers,
    list_origins,
    list_wrappers,
)
from reviewlab.analysis.compare.removals import Removal, keeps_its_branch, list_new_forms
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, list_statements_after
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._removal_exemptions import HANDED_OVER
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import EXACT_INTENT

_LOCKS = Pattern(r"(?i)(?<![a-z])r?lock|(?-i:Lock)|mutex|semaphore|atomic|transaction|synchroni[sz]ed")
_THREAD_SAFE = Pattern(r"Concurrent|Atomic|CopyOnWrite|Blocking|ThreadLocal|LongAdder|atomic\.|sync\.Map|Queue\(")
_RELEASES = ("release", "unlock", "runlock")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        before, after = revision.before, revision.after
        was_synchronized = "synchronized" in before.modifiers and "synchronized" not in after.modifiers
        if was_synchronized and (exposed := revision.find_surviving(before.body.statements)):
            line, title = before.body.line, f"{describe(revision)} is no longer `synchronized`"
            exemption = find_exemption(_EXEMPTIONS, Removal(revision, before, exposed))
            yield Hit(context.path, "old", line, line, title, "synchronized", "synchronized", exemption=exemption)
        for lock in filter(takes_a_lock, revision.lost(n.Node)):
            held = lock.items[0] if isinstance(lock, n.With) and lock.items else lock
            is_gone = revision.is_lost(held) and keeps_its_branch(revision, lock)
            if is_gone and (exposed := revision.find_surviving(_list_guarded(lock))):
                title = f"{describe(revision)} no longer holds {quote(held)}"
                consequence = f"{quote(exposed)} can now run in two threads or tasks at once, which is a race."
                exemption = find_exemption(_EXEMPTIONS, Removal(revision, lock, exposed))
                yield Hit.at(context.old, held, title, consequence=consequence, exemption=exemption)


def _list_guarded(lock: n.Node) -> list[n.Node]:
    """The statements that ran under a lock."""
    # A `using` declaration has no body, and holds to the end of its block.
    if isinstance(lock, n.Function) or (isinstance(lock, n.With) and lock.body.source != lock.source):
        return lock.body.statements
    guarded = []
    for statement in list_statements_after(lock):
        if _releases(statement):
            break
        guarded += statement.body.statements if isinstance(statement, n.Try) else [statement]
    return [statement for statement in guarded if not _is_deferred_release(statement)]


def _releases(node: n.Node) -> bool:
    return n.last_name(node).lower() in _RELEASES or (isinstance(node, n.Call) and node.role == "release")


def _is_deferred_release(statement: n.Node) -> bool:
    return isinstance(statement, n.Unary) and _releases(statement.operand)


def _is_under_a_lock(site: Site) -> bool:
    for outer in site.node.ancestors():
        if takes_a_lock(outer) or (isinstance(outer, n.Function) and "synchronized" in outer.modifiers):
            return True
    locks = filter(takes_a_lock, flow.function.find(n.Call)) if (flow := site.flow) else ()
    statement = find_statement(site.node)
    return any(not {statement, *statement.ancestors()}.isdisjoint(_list_guarded(lock)) for lock in locks)


def _count_locks(function: n.Node) -> int:
    is_synchronized = isinstance(function, n.Function) and "synchronized" in function.modifiers
    return sum(map(takes_a_lock, function.walk())) + is_synchronized


def _is_locked_here(removal: Removal) -> bool:
    for wrapper in list_wrappers(removal.revision, removal.new):
        definition = find_definition(wrapper)
        if _count_locks(definition.node) if definition else _LOCKS.search(n.last_name(wrapper.node)):
            return True
    return _is_under_a_lock(in_new(removal.revision, removal.new)) or bool(_list_inner_locks(removal))


def _list_inner_locks(removal: Removal) -> list[n.Node]:
    """New locks around a part of what the old one covered."""
    revision = removal.revision
    guarded = {node.key for statement in _list_guarded(removal.old) for node in statement.walk() if node.children}
    locks = filter(takes_a_lock, revision.gained(n.Node))
    return [lock for lock in locks if any(statement.key in guarded for statement in _list_guarded(lock))]


def _is_locked_by_callers(removal: Removal) -> bool:
    calls = list_callers(removal.revision)
    return bool(calls) and all(map(_is_under_a_lock, calls))


def _has_safe_state(removal: Removal) -> bool:
    """Whether the change gives something that the code uses a type that is safe to share."""
    revision, guarded = removal.revision, _list_guarded(removal.old)
    if len(guarded) == 1 and _is_one_volatile_access(in_new(revision, revision.counterpart(guarded[0]))):
        return True
    used = (node for statement in guarded for node in statement.walk() if n.dotted(node))
    kept = (node for node in used if revision.new_keys[node.key])
    return any(
        _is_thread_safe(in_new(revision, revision.counterpart(old))) and not _is_thread_safe(in_old(revision, old))
        for old in kept
    )


def _is_one_volatile_access(site: Site) -> bool:
    """Whether a statement only returns a `volatile` field or sets it to a constant. `total++` still needs the lock."""
    from reviewlab.analysis.symbols.declarations import Variable

    node = site.node
    field = node.value if isinstance(node, n.Jump) else None
    if isinstance(node, n.Assign) and isinstance(node.value, n.Literal) and node.text.split()[1:2] == ["="]:
        field = node.target
    symbol = site.file.resolve(field) if field and n.dotted(field) else None
    return isinstance(symbol, Variable) and "volatile" in symbol.file.document.lines[symbol.line - 1].split()


def _is_thread_safe(site: Site) -> bool:
    texts = [site.file.type_of(site.node).text, *(origin.node.text for origin in list_origins(site))]
    return any(map(_THREAD_SAFE.search, texts))


def _is_rewritten(removal: Removal) -> bool:
    revision = removal.revision
    calls = (call for statement in _list_guarded(removal.old) for call in statement.find(n.Call))
    lost = [call for call in calls if not revision.new_keys[call.key] and not is_logging(call)]
    return any(not _releases(call) and not list_new_forms(revision, call) for call in lost)


_EXEMPTIONS = (
    Exemption(
        "locked-here",
        "the code is still under a lock",
        _is_locked_here,
        Example({"Counter.java": """
             class Counter {
            -    synchronized void add() { total++; }
            +    void add() { synchronized (this) { total++; } }
             }
        """}),
    ),
    HANDED_OVER,
    Exemption(
        "locked-by-callers",
        "its callers in the changed files hold a lock",
        _is_locked_by_callers,
        Example({"counter.go": """
             package counter
             type Counter struct{ total int }
             func (c *Counter) bump() {
            -    c.mu.Lock()
            -    defer c.mu.Unlock()
                 c.total++
             }
             func (c *Counter) Add() {
                 c.mu.Lock()
                 defer c.mu.Unlock()
                 c.bump()
             }
        """}),
    ),
    Exemption(
        "state-made-safe",
        "what the lock protected is now of a type that threads can share",
        _has_safe_state,
        Example({"Users.java": """
             class Users {
            -    final Map<String, User> byName = new HashMap<>();
            -    synchronized User find(String name) { return byName.get(name); }
            +    final Map<String, User> byName = new ConcurrentHashMap<>();
            +    User find(String name) { return byName.get(name); }
             }
        """}),
    ),
    Exemption(
        "guarded-call-gone",
        "a call that the lock covered went with it",
        _is_rewritten,
        Example({"stock.py": """
             def take(item):
            -    with transaction.atomic():
            -        reload_for_update(item)
            -        item.decrement()
            +    item.decrement()
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="lock-removed",
    summary="Code that ran under a lock or in a transaction no longer does.",
    reason="Two threads or tasks can now be in this code at once, and overwrite each other's work.",
    advice="Take the lock again, unless the state is no longer shared.",
    cwe=362,
    exemptions=(*_EXEMPTIONS, *EXACT_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"stock.py": """
             def take(self, order):
            -    with self._lock:  <- minor
            -        if self.left >= order.size():
            -            self.left -= order.size()
            -        self.taken += 1
            +    size = order.size()
            +    if self.left >= size:
            +        self.left -= size
            +    self.taken += 1
        """}),
        Example({"counter.py": """
             class Counter:
                 def add(self):
            -        with self._lock:  <- minor
            -            self.total += 1
            +        self.total += 1
        """}),
        Example({"Counter.java": """
             class Counter {
            -    int total;
            +    volatile int total;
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
        Example({"counter.py": """
             class Counter:
                 def add(self):
            -        with self._lock:  <- minor
            -            self.total += 1
            +        self.total += 1
                 def rename(self, name):
            -        self.name = name
            +        with self._lock:
            +            self.name = name
        """}),
        Example({"tickets.php": """
             <?php
             function next_ticket($file) {
            -    flock($file, LOCK_EX);  <- minor
                 fwrite($file, (string) ((int) fgets($file) + 1));
            -    flock($file, LOCK_UN);
             }
        """}),
    ],
    near_misses=[
        Example({"Pump.java": """
             class Pump {
            -    private boolean running;
            +    private volatile boolean running;
                 boolean isRunning() {
            -        synchronized (lock) { return running; }
            +        return running;
                 }
             }
        """}),
        Example({"counter.py": """
             def add(counter):
            -    with counter.lock:
            -        counter.total += 1
                 notify(counter)
        """}),
    ],
)  # fmt: skip
