"""The rule `timeout-removed`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.change_index import find_identifiers
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_WAITS = {"join", "wait", "await", "result", "waitFor"}
_TIMEOUT = Pattern(r"(?i)time_?out|deadline|wait_for")
_SETS_TIMEOUT = Pattern(
    r"^(set\w+Timeout|settimeout|(connect|read|write|call)?[tT]imeout|orTimeout|wait_for|WithTimeout|WithDeadline|Set\w*Deadline)$"
)


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        if not _sets_new_timeout(revision):
            hits = [*_find_lost_settings(revision), *_find_lost_arguments(revision)]
            yield from {hit.line: hit for hit in hits}.values()


def _sets_new_timeout(revision: Revision) -> bool:
    """Whether the change sets a timeout here or, as for a shared client, anywhere in the file."""
    in_helper = any(_TIMEOUT.search(helper.text) for helper in revision.new_helpers)
    return in_helper or revision.comparison.shared(_adds_timeout)


def _adds_timeout(context: FileComparison) -> bool:
    added = "\n".join(context.file.added.values())
    return bool(re.search(r"(?i)(time_?out|deadline|wait_for)\w*[\"']? *(\(|[=:](?! *(None|null)))", added))


def _find_lost_arguments(revision: Revision) -> Iterator[Hit]:
    context = revision.comparison
    keywords = (keyword for keyword in revision.lost(n.Keyword) if not n.is_null(keyword.value))
    names = {keyword.name for keyword in keywords if _TIMEOUT.search(keyword.name)}
    for keyword, call in revision.dropped_options(names):
        yield Hit.at(context.old, keyword, f"In {describe(revision)}, {quote(call.name)} no longer has a timeout")
    for keyword in revision.gained(n.Keyword):
        if keyword.name in names and n.is_null(keyword.value):
            yield Hit.at(context.new, keyword, f"In {describe(revision)}, the timeout is now {quote(keyword.value)}")
    for old, new in revision.shortened_calls():
        dropped = " ".join(arg.text for arg in old.args[len(new.args) :])
        is_wait = old.name in _WAITS and re.match(r"[\d.]+$", dropped)
        if is_wait or re.search(r"(?i)time_?out|TimeUnit|SECONDS", dropped):
            yield Hit.at(context.old, old, f"In {describe(revision)}, {quote(new)} no longer has a timeout")


def _find_lost_settings(revision: Revision) -> Iterator[Hit]:
    for node in revision.lost(n.Node):
        is_pair = isinstance(node, n.KeyValue) and _TIMEOUT.fullmatch(node.name.text.strip("'\""))
        is_call = isinstance(node, n.Call) and _SETS_TIMEOUT.match(node.name) and revision.has_fewer_calls_of(node.name)
        if (is_pair or is_call) and not _is_passed_on_elsewhere(revision, node):
            user = node.enclosing(n.Call)
            is_used = user and not revision.has_fewer_calls_of(user.name)
            if is_used or revision.find_surviving(node.children[1:]) or revision.find_surviving_after(node):
                title = f"{describe(revision)} no longer sets the timeout {quote(node)}"
                yield Hit.at(revision.comparison.old, node, title)


def _is_passed_on_elsewhere(revision: Revision, node: n.Node) -> bool:
    """Whether the change now sets a time limit from this entry's own value, in other words or another file."""
    if not isinstance(node, n.KeyValue) or not (words := find_identifiers(node.value.text)):
        return False
    sets = rf"(?i:time_?out|deadline)\w*[\"']? *[=:(] *{re.escape(node.value.text)}(?![\w.\[])"
    return any(re.search(sets, line) for line in revision.comparison.change_index.added.lines_with(min(words)))


RULE = FileRule(
    name="timeout-removed",
    summary="A call that had a timeout no longer has one.",
    reason="If the other side stops answering, the call now hangs and blocks its thread or worker.",
    advice="Restore the timeout.",
    confidence=0.6,
    cwe=1088,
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
    ],
    near_misses=[
        Example({"rates.py": """
             def rates(url):
            -    return requests.get(url, timeout=5).json()
            +    return requests.get(url, timeout=30).json()
        """}),
        Example({"rates.py": """
             def rates(flags):
            -    return fetch(flags | {"timeout": flags["patience"]})
            +    return fetch(flags)
        """, "client.py": """
             def fetch(flags):
            -    return Client(flags["url"], flags["timeout"]).get()
            +    return Client(flags["url"], timeout=flags["patience"]).get()
        """}),
    ],
)  # fmt: skip
