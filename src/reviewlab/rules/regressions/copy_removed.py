"""The rule `copy-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.removals import SkippedStep
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_target
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.regressions._skipped_steps import EXEMPTIONS, find_skipped, list_bare_uses, report
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit
from reviewlab.rules.stated_intent import PLAIN_INTENT

_READS = Pattern(
    r"len|length|size|isEmpty|get|keys|values|items|contains\w*|has|includes|indexOf|join|map|filter|stream"
    r"|sorted|sum|min|max|any|all|bool|str|repr"
)


def check(context: FileContext) -> Iterator[Hit]:
    for step in find_skipped(context, ["copy"]):
        yield report(step, "{user} now works on {value} itself, so a change to one is a change to both.", _EXEMPTIONS)


def _is_only_read(step: SkippedStep) -> bool:
    return all(_reads(use.node) for use in list_bare_uses(step))


def _reads(use: n.Node) -> bool:
    """Whether this use neither changes the value nor keeps it."""
    parent = use.parent
    if isinstance(parent, n.Attribute | n.Index) and parent.owner is use:
        outer = parent.parent
        if isinstance(outer, n.Call) and outer.callee is parent:
            return bool(_READS.fullmatch(outer.name))
        return not (is_target(parent) or isinstance(outer, n.Other | n.Unary))
    if isinstance(parent, n.Loop) and parent.iterable is use:
        # A loop needs its copy if its body can change the original.
        name = n.dotted(use.receiver or use if isinstance(use, n.Call) else use)
        return bool(name) and all(_reads(node) for node in parent.body.walk() if n.dotted(node) == name)
    if isinstance(parent, n.Call):
        return bool(_READS.fullmatch(parent.name))
    is_compared = isinstance(parent, n.Operation) and parent.op not in ("and", "or", "??")
    return is_compared or isinstance(parent, n.If | n.Template | n.Unary)


_EXEMPTIONS = (
    *EXEMPTIONS,
    Exemption(
        "only-read",
        "the code neither changes the value nor keeps it",
        _is_only_read,
        Example({"totals.py": """
             def mean(prices):
            -    prices = list(prices)
                 return sum(prices) / len(prices)
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="copy-removed",
    summary="A defensive copy was removed, so a mutable value is now shared.",
    reason="A change made through one reference is visible through the other.",
    advice="Copy it again, unless neither side ever changes it.",
    cwe=374,
    exemptions=(*_EXEMPTIONS, *PLAIN_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"Team.java": """
             class Team {
                 Team(List<String> names) {
            -        this.names = new ArrayList<>(names);  <- minor
            +        this.names = names;
                 }
             }
        """}),
        Example({"options.py": """
             def with_defaults(options):
            -    options = options.copy()  <- minor
                 options.setdefault("retries", 3)
                 return options
        """}),
        Example({"cache.py": """
             def expire(cache):
            -    for key in list(cache):  <- minor
            +    for key in cache:
                     del cache[key]
        """}),
        Example({"rank.js": """
             function rank(scores) {
            -  return [...scores].sort();  <- minor
            +  return scores.sort();
             }
        """}),
    ],
    near_misses=[
        Example({"options.py": """
             def with_defaults(options):
            -    options = options.copy()
            +    options = dict(options)
                 options.setdefault("retries", 3)
                 return options
        """}),
        Example({"sizes.py": """
             def sizes(files):
            -    return set(file.size for file in files), list((1, 2))
            +    return {file.size for file in files}, [1, 2]
        """}),
    ],
)  # fmt: skip
