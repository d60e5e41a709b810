"""The rule `parameter-ignored`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import find_exit
from reviewlab.analysis.compare.permissions import enforces_access
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        if _is_a_stub(revision) or revision.new_calls or re.search(r"(?i)deprecat|locals\(\)", revision.after.text):
            continue
        known = {parameter.name for parameter in revision.before.parameters} - {"self", "cls"}
        used = {name.id for name in revision.after.body.find(n.Name)}
        for parameter in revision.after.parameters:
            name = parameter.name
            if name not in known or name in used or name.startswith("_") or parameter.kind in ("rest", "options"):
                continue
            uses = [use for use in revision.before.body.find(n.Name) if use.id == name]
            if uses and not any(_was_in_a_removed_check(use, revision) for use in uses):
                title = f"{describe(revision)} still takes {quote(name)} but no longer uses it"
                consequence = f"Whatever callers pass as {quote(name)} now has no effect."
                yield Hit.at(context.old, uses[0], title, consequence=consequence)


def _was_in_a_removed_check(use: n.Name, revision: Revision) -> bool:
    """Whether this use was part of a check or a timeout, whose loss another rule reports."""
    holders = {check.holder for check in revision.lost_checks}
    return "timeout" in use.id.lower() or any(
        ancestor in holders
        or (isinstance(ancestor, n.Keyword) and "user" in ancestor.text)
        or (isinstance(ancestor, n.Call) and enforces_access(ancestor.callee))
        for ancestor in use.ancestors()
    )


def _is_a_stub(revision: Revision) -> bool:
    statements = [statement for statement in revision.after.body.statements if not isinstance(statement, n.Literal)]
    leaving = find_exit(revision.after.body)
    return not statements or (len(statements) == 1 and isinstance(leaving, n.Jump) and leaving.kind == "raise")


RULE = FileRule(
    name="parameter-ignored",
    summary="A function still takes a parameter, but the change removed its last use.",
    reason="Callers go on passing a value that no longer has any effect.",
    advice="Use the parameter again, or remove it and update the callers.",
    cwe=1164,
    needs_whole_file=True,
    check=check,
    bad=[
        Example({"Parser.java": """
             class Parser {
                 Tree read(byte[] data, int offset, int length) {
            -        return factory.open(data, offset, length).parse();  <- minor, minor
            +        return factory.open(data).parse();
                 }
             }
        """}),
    ],
    near_misses=[
        Example({"report.py": """
            -def render(rows, width):
            -    return table(rows, width)
            +def render(rows):
            +    return table(rows)
        """}),
    ],
)  # fmt: skip
