"""The rule `timeout-removed`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.change_index import words_in
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

_WAITS = {"join", "wait", "await", "result", "waitFor"}
_TIMEOUT = Pattern(r"(?i)time_?out|deadline|wait_for")
_SETS_TIMEOUT = Pattern(
    r"^(set\w+Timeout|settimeout|(connect|read|write|call)?[tT]imeout|orTimeout|wait_for|WithTimeout|WithDeadline|Set\w*Deadline)$"
)


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        if not _sets_one_anew(revision):
            yield from {hit.line: hit for hit in [*_settings(revision), *_arguments(revision)]}.values()


def _sets_one_anew(revision: Revision) -> bool:
    """Here or, for a shared client or session, anywhere in the file."""
    return revision.edit.shared(_adds_one) or any(_TIMEOUT.search(each.text) for each in revision.new_helpers)


def _adds_one(edit: FileContext) -> bool:
    added = "\n".join(edit.file.added.values())
    return bool(re.search(r"(?i)(time_?out|deadline|wait_for)\w*[\"']? *(\(|[=:](?! *(None|null)))", added))


def _arguments(revision: Revision) -> Iterator[Hit]:
    edit = revision.edit
    names = {each.name for each in revision.lost(n.Keyword) if _TIMEOUT.search(each.name) and not n.is_null(each.value)}
    for keyword, call in revision.dropped_options(names):
        yield edit.old.hit(keyword, f"In {revision.subject}, {code(call.name)} no longer has a timeout")
    for keyword in revision.gained(n.Keyword):
        if keyword.name in names and n.is_null(keyword.value):
            yield edit.new.hit(keyword, f"In {revision.subject}, the timeout is now {code(keyword.value)}")
    for old, new in revision.shortened_calls():
        dropped = " ".join(each.text for each in old.args[len(new.args) :])
        if (old.name in _WAITS and re.match(r"[\d.]+$", dropped)) or re.search(
            r"(?i)time_?out|TimeUnit|SECONDS", dropped
        ):
            yield edit.old.hit(old, f"In {revision.subject}, {code(new)} no longer has a timeout")


def _settings(revision: Revision) -> Iterator[Hit]:
    for node in revision.lost(n.Node):
        is_pair = isinstance(node, n.KeyValue) and _TIMEOUT.fullmatch(node.name.text.strip("'\""))
        is_call = isinstance(node, n.Call) and _SETS_TIMEOUT.match(node.name) and revision.has_fewer_calls_of(node.name)
        if (is_pair or is_call) and not _is_passed_on_elsewhere(revision, node):
            user = node.enclosing(n.Call)
            is_used = user and not revision.has_fewer_calls_of(user.name)
            if is_used or revision.survivor(node.children[1:]) or revision.survivor_after(node):
                yield revision.edit.old.hit(node, f"{revision.subject} no longer sets the time limit {code(node)}")


def _is_passed_on_elsewhere(revision: Revision, node: n.Node) -> bool:
    """Whether the change now sets a time limit from this entry's own value, in other words or another file."""
    if not isinstance(node, n.KeyValue) or not (words := words_in(node.value.text)):
        return False
    sets = rf"(?i:time_?out|deadline)\w*[\"']? *[=:(] *{re.escape(node.value.text)}(?![\w.\[])"
    return any(re.search(sets, line) for line in revision.edit.elsewhere.added.lines_with(min(words)))


RULES = [
    FileRule(
        name="timeout-removed",
        summary="A call that had a time limit no longer has one.",
        reason="If the other side stops answering, this now waits for ever, and holds its thread or worker meanwhile.",
        advice="Give it a time limit again.",
        confidence=0.6,
        cwe=1088,
        check=check,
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
            Example({"rates.py": """
                 def rates(flags):
                -    return fetch(flags | {"timeout": flags["patience"]})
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
    ),
]  # fmt: skip
