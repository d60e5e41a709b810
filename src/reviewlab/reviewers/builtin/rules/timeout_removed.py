"""The rule `timeout-removed`."""

from collections.abc import Iterator

from reviewlab.core.patterns import Pattern
from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import statements_after
from reviewlab.reviewers.builtin.protection.revision import revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_TIMEOUT = Pattern(r"(?i)time_?out|deadline|wait_for")
_SETS_TIMEOUT = Pattern(
    r"^(set\w+Timeout|settimeout|(connect|read|write|call)?[tT]imeout|orTimeout|wait_for|WithTimeout|WithDeadline|Set\w*Deadline)$"
)


def check(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        gained = (each for each in revision.gained(n.Node) if not isinstance(each, n.Function | n.Keyword))
        if any(_TIMEOUT.search(x.label) for x in gained) or any(_TIMEOUT.search(x.text) for x in revision.new_helpers):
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
        ],
        near_misses=[
            Example({"rates.py": """
                 def rates(url):
                -    return requests.get(url, timeout=5).json()
                +    return requests.get(url, timeout=30).json()
            """}),
        ],
    ),
]  # fmt: skip
