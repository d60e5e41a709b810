"""The rule `timeout-removed`."""

from collections.abc import Iterable, Iterator

from reviewlab.analysis.compare.checks import find_variables
from reviewlab.analysis.compare.delegation import (
    Site,
    find_definition,
    in_new,
    in_old,
    list_callees,
    list_origins,
    list_wrappers,
)
from reviewlab.analysis.compare.removals import (
    Removal,
    keeps_its_branch,
    list_dropped_options,
    list_new_forms,
    list_shortened_calls,
)
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement
from reviewlab.core.finding import Fix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import restore, rewrite
from reviewlab.rules.regressions._removal_exemptions import HANDED_OVER, OPTIONS_SPREAD
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import PLAIN_INTENT

_WAITS = {"join", "wait", "await", "result", "waitFor"}
_TIMEOUT = Pattern(r"(?i)time_?out|deadline")
_OPTION = Pattern(r"CURLOPT_\w*TIMEOUT\w*")
_DURATION = Pattern(r"(?i)time_?out|TimeUnit|SECONDS")
_SETS_TIMEOUT = Pattern(
    r"set\w+[tT]imeout|settimeout|(connect|read|write|call|or|With|Client)?[tT]imeout|wait_for|(With|Set\w*)Deadline"
)


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        hits = [*_find_lost_settings(revision), *_find_lost_arguments(revision)]
        yield from {hit.line: hit for hit in hits}.values()


def _sets_a_timeout(node: n.Node) -> bool:
    if isinstance(node, n.Call):
        sets_the_option = len(node.args) == 3 and _OPTION.fullmatch(n.dotted(node.args[1]))
        return bool(sets_the_option or (_SETS_TIMEOUT.fullmatch(node.name) and (node.args or node.keywords)))
    if isinstance(node, n.Keyword | n.Parameter):
        name, value = node.name, node.value if isinstance(node, n.Keyword) else node.default
    elif isinstance(node, n.KeyValue):
        name, value = node.name.text, node.value
    elif isinstance(node, n.Assign) and not isinstance(node.target, n.Name):
        name, value = node.target.text, node.value
    else:
        return False
    return bool(value and not n.is_null(value) and _TIMEOUT.search(name))


def _report(removal: Removal, title: str, fix: Fix | None = None) -> Hit:
    exemption = find_exemption(_EXEMPTIONS, removal)
    return Hit.at(removal.revision.comparison.old, removal.old, title, fix=fix, exemption=exemption)


def _find_lost_arguments(revision: Revision) -> Iterator[Hit]:
    names = {keyword.name for keyword in revision.lost(n.Keyword) if _sets_a_timeout(keyword)}
    for removal in list_dropped_options(revision, names):
        title = f"In {describe(revision)}, {quote(n.last_name(removal.new))} no longer has a timeout"
        yield _report(removal, title, _restore_argument(removal))
    for keyword in revision.gained(n.Keyword):
        if keyword.name in names and n.is_null(keyword.value):
            title = f"In {describe(revision)}, the timeout is now {quote(keyword.value)}"
            exemption = find_exemption(_EXEMPTIONS, Removal(revision, keyword, keyword.parent or keyword))
            yield Hit.at(revision.comparison.new, keyword, title, exemption=exemption)
    for old, new in list_shortened_calls(revision):
        dropped = old.args[len(new.args) :]
        is_wait = old.name in _WAITS and isinstance(dropped[0], n.Literal) and isinstance(dropped[0].value, int | float)
        if is_wait or any(_DURATION.search(n.dotted(argument)) for argument in dropped):
            title = f"In {describe(revision)}, {quote(new)} no longer has a timeout"
            yield _report(Removal(revision, old, new), title, rewrite(revision, old, new))


def _restore_argument(removal: Removal) -> Fix | None:
    call = removal.old.parent
    others = [child.key for child in call.children if child is not removal.old] if call else []
    is_the_only_edit = others == [child.key for child in removal.new.children]
    return rewrite(removal.revision, call, removal.new) if call and is_the_only_edit else None


def _find_lost_settings(revision: Revision) -> Iterator[Hit]:
    for node in revision.lost(n.Node):
        if not (isinstance(node, n.KeyValue | n.Call) and _sets_a_timeout(node) and keeps_its_branch(revision, node)):
            continue
        if isinstance(node, n.KeyValue) and not _TIMEOUT.fullmatch(node.name.text.strip("'\"")):
            continue
        if not _has_another_value(revision, node) and (user := _find_user(revision, node)):
            title = f"{describe(revision)} no longer sets the timeout {quote(node)}"
            fix = restore(revision, node) if isinstance(node.parent, n.Block) else None
            yield _report(Removal(revision, node, user), title, fix)


def _has_another_value(revision: Revision, setting: n.Node) -> bool:
    if isinstance(setting, n.Call) and (setting.name, *(arg.key for arg in setting.args)) in revision.shared(
        _list_links
    ):
        return True
    if any(_OPTION.fullmatch(n.dotted(one)) and not revision.is_lost(one) for one in setting.children):
        return True
    helpers = (call for call in revision.gained(n.Call) if _TIMEOUT.search(call.name))
    if isinstance(setting, n.Call) and any(
        given.key == part.key for call in helpers for given in call.args for old in setting.args for part in old.walk()
    ):
        return True
    name = setting.children[0].key
    is_still_named = revision.new_keys[name] >= revision.old_keys[name]
    return is_still_named and any(_sets_a_timeout(node.parent or node) for node in revision.new_by_key[name])


def _list_links(revision: Revision) -> set[tuple[str, ...]]:
    """The name and arguments of each new call in a chain. A link counts as new whenever one before it changes."""
    links = (call for call in revision.gained(n.Call) if isinstance(call.receiver, n.Call))
    return {(call.name, *(arg.key for arg in call.args)) for call in links}


def _find_user(revision: Revision, setting: n.Node) -> n.Node | None:
    """The surviving code that the timeout applied to."""
    statement, call = find_statement(setting), setting.enclosing(n.Call)
    if call and call in statement.walk() and (forms := list_new_forms(revision, call)):
        return forms[0]
    if isinstance(block := setting.parent, n.With):
        return revision.find_surviving(block.body.statements)
    if inner := revision.find_surviving(setting.children[1:]):
        return inner
    if call and call.receiver is setting:  # a link in a chain, which goes on without it
        return next((new for new in revision.gained(n.Call) if new.name == call.name), None)
    receiver = setting.receiver if isinstance(setting, n.Call) else None
    holder = statement.target if isinstance(statement, n.Assign) else receiver
    return revision.find_surviving_after(setting, find_variables(holder) if holder else [""])


def _count_timeouts(sites: Iterable[Site]) -> int:
    return len({node for site in sites for node in site.node.walk() if _sets_a_timeout(node)})


def _list_context(site: Site) -> list[Site]:
    """The statement, what made the values that it reads, and the other statements that configure those."""
    statement = find_statement(site.node)
    reads = [Site(site.file, node) for node in statement.walk() if n.dotted(node) not in ("", "self")]
    origins = [origin for read in reads for origin in list_origins(read, lambda _: None)]
    names, function = find_variables(statement), statement.enclosing(n.Function)
    settings = filter(_sets_a_timeout, function.walk() if function else ())
    related = [Site(site.file, one) for one in settings if names & find_variables(one.children[0])]
    made = [origin for origin in origins if not isinstance(origin.node, n.Parameter)]
    return [Site(site.file, statement), *made, *related]


def _is_set_here(removal: Removal) -> bool:
    revision = removal.revision
    wrappers = list_wrappers(revision, removal.new)
    if _count_timeouts([*wrappers, *filter(None, map(find_definition, wrappers))]):
        return True
    is_old = removal.old in revision.before.walk()
    before = _count_timeouts(_list_context(in_old(revision, removal.old))) if is_old else 1
    return _count_timeouts(_list_context(in_new(revision, removal.new))) >= max(before, 1)


def _is_set_by_callee(removal: Removal) -> bool:
    revision = removal.revision
    context = _list_context(in_new(revision, removal.new))
    callees = [callee for site in context for callee in list_callees(site)]
    # A callee that only hands on its caller's timeout has none without it.
    settings = ((callee, node) for callee in callees for node in callee.node.walk() if _sets_a_timeout(node))
    return any(not _is_left_to_the_caller(Site(callee.file, node)) for callee, node in settings)


def _is_left_to_the_caller(setting: Site) -> bool:
    origins = (origin.node for origin in list_origins(Site(setting.file, setting.node.children[-1])))
    return all(isinstance(origin, n.Parameter) and n.is_null(origin.default) for origin in origins)


_EXEMPTIONS = (
    OPTIONS_SPREAD,
    Exemption(
        "set-here",
        "the call, or the client that makes it, gets a timeout in another way",
        _is_set_here,
        Example({"rates.py": """
             class Rates:
                 def __init__(self):
            -        self.client = httpx.Client()
            +        self.client = httpx.Client(timeout=5)
                 def fetch(self, url):
            -        return self.client.get(url, timeout=5)
            +        return self.client.get(url)
        """}),
    ),
    Exemption(
        "set-by-callee",
        "the code that it calls sets a timeout",
        _is_set_by_callee,
        Example({"rates.py": """
             def fetch(url, timeout=5):
                 return requests.get(url, timeout=timeout)
             def rates():
            -    return fetch(RATES, timeout=5)
            +    return fetch(RATES)
        """}),
    ),
    HANDED_OVER,
)  # fmt: skip


RULE = FileRule(
    name="timeout-removed",
    summary="A call that had a timeout no longer has one.",
    reason="If the other side stops answering, the call now hangs and blocks its thread or worker.",
    advice="Restore the timeout.",
    confidence=0.6,
    cwe=1088,
    exemptions=(*_EXEMPTIONS, *PLAIN_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"rates.py": """
             def rates(url):
            -    return requests.get(url, timeout=5).json()  <- minor
            +    return requests.get(url).json()
        """}),
        Example({"Rates.java": """
             class Rates {
                 InputStream open(URLConnection connection) throws IOException {
            -        connection.setReadTimeout(5000);  <- minor
                     return connection.getInputStream();
                 }
             }
        """}),
        Example({"rates.py": """
             def rates(flags):
            -    return fetch(flags | {"timeout": flags["patience"]})  <- minor
            +    return fetch(flags)
        """, "client.py": """
             def fetch(flags):
            +    log(flags["patience"])
                 return Client(flags).get()
        """}),
        Example({"rates.py": """
             def get(url, timeout=None):
                 return requests.get(url, timeout=timeout)
             def rates(url, worker):
            +    worker.join(timeout=1)
            -    return get(url, timeout=5)  <- minor
            +    return get(url)
        """}),
    ],
    near_misses=[
        Example({"rates.py": """
             def rates(url):
            -    return requests.get(url, timeout=5).json()
            +    return requests.get(url, timeout=30).json()
        """}),
        Example({"Rates.java": """
             class Rates {
                 InputStream open(URLConnection connection) throws IOException {
            -        connection.setReadTimeout(5000);
            +        connection.setReadTimeout(limit);
                     return connection.getInputStream();
                 }
             }
        """}),
        Example({"Rates.java": """
             class Rates {
                 Page read(String url) {
            -        return Web.connect(url).timeout(5000).get();
            +        Session session = Web.newSession().timeout(5000);
            +        return session.request(url).get();
                 }
             }
        """}),
    ],
)  # fmt: skip
