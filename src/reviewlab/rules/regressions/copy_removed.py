"""The rule `copy-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._skipped_steps import find_skipped
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote


def check(context: FileContext) -> Iterator[Hit]:
    consequence = "{user} now works on {value} itself, so a change to one is a change to both."
    yield from find_skipped(context, "copy", consequence)
    for revision in list_revisions(context):
        for old in revision.lost(n.Node):
            if (value := _find_copied(old)) and revision.is_reduced(old, value):
                title = f"In {describe(revision)}, {quote(old)} is now {quote(value)} itself"
                filled = consequence.format(user="The code", value=quote(value))
                yield Hit.at(context.old, old, title, consequence=filled)


def _find_copied(node: n.Node) -> n.Node | None:
    """What `[...x]`, `{**x}` or `x[:]` copies."""
    if isinstance(node, n.Collection) and len(node.items) == 1:
        only = node.items[0]
        return only.operand if isinstance(only, n.Unary) and only.op == "spread" else None
    return node.owner if isinstance(node, n.Index) and node.index.text == ":" else None


RULE = FileRule(
    name="copy-removed",
    summary="A defensive copy was removed, so a mutable value is now shared.",
    reason="A change made through one reference is visible through the other.",
    advice="Copy it again, unless neither side ever changes it.",
    cwe=374,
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
    ],
    near_misses=[
        Example({"options.py": """
             def with_defaults(options):
            -    options = options.copy()
            +    options = dict(options)
                 options.setdefault("retries", 3)
                 return options
        """}),
    ],
)  # fmt: skip
