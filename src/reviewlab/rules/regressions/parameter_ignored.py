"""The rule `parameter-ignored`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import way_out
from reviewlab.analysis.compare.permissions import enforces_access
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        if _is_a_stub(revision) or revision.new_calls or re.search(r"(?i)deprecat|locals\(\)", revision.after.text):
            continue
        known = {each.name for each in revision.before.parameters} - {"self", "cls"}
        used = {each.id for each in revision.after.body.find(n.Name)}
        for parameter in revision.after.parameters:
            name = parameter.name
            if name not in known or name in used or name.startswith("_") or parameter.kind in ("rest", "options"):
                continue
            uses = [each for each in revision.before.body.find(n.Name) if each.id == name]
            if uses and not any(_went_with_a_protection(each, revision) for each in uses):
                title = f"{revision.subject} still takes {code(name)} but no longer uses it"
                consequence = f"Whatever callers pass as {code(name)} now has no effect."
                yield edit.old.hit(uses[0], title, consequence=consequence)


def _went_with_a_protection(use: n.Name, revision: Revision) -> bool:
    """Another rule then has more to say."""
    holders = {each.holder for each in revision.lost_checks}
    return "timeout" in use.id.lower() or any(
        each in holders
        or (isinstance(each, n.Keyword) and "user" in each.text)
        or (isinstance(each, n.Call) and enforces_access(each.callee))
        for each in use.ancestors()
    )


def _is_a_stub(revision: Revision) -> bool:
    statements = [each for each in revision.after.body.statements if not isinstance(each, n.Literal)]
    leaving = way_out(revision.after.body)
    return not statements or (len(statements) == 1 and isinstance(leaving, n.Jump) and leaving.how == "raise")


RULES = [
    FileRule(
        name="parameter-ignored",
        summary="A function still takes a parameter, but the change removed its last use.",
        reason="Callers go on passing a value that no longer has any effect.",
        advice="Use the parameter again, or remove it and mend the callers.",
        cwe=1164,
        needs_whole_file=True,
        check=check,
        bad=[
            Example({"Parser.java": """
                 class Parser {
                     Tree read(byte[] data, int offset, int length) {
                -        return factory.open(data, offset, length).parse();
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
    ),
]  # fmt: skip
