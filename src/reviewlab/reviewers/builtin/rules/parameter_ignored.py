"""The rule `parameter-ignored`."""

from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import way_out
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n


def check(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        if _is_a_stub(revision) or "deprecat" in revision.after.text.lower() or "locals()" in revision.after.text:
            continue
        for parameter in revision.after.parameters:
            uses = [x for x in revision.before.body.find(n.Name) if x.id == parameter.name]
            was_there = any(each.name == parameter.name for each in revision.before.parameters)
            is_unused = not any(x.id == parameter.name for x in revision.after.body.find(n.Name))
            is_own = (
                parameter.name in ("self", "cls")
                or parameter.name.startswith("_")
                or parameter.kind in ("rest", "options")
            )
            if uses and was_there and is_unused and not is_own and not revision.new_calls:
                title = f"{revision.subject} still takes {code(parameter.name)} but no longer uses it"
                consequence = f"Whatever callers pass as {code(parameter.name)} now has no effect."
                yield edit.old.hit(uses[0], title, consequence=consequence)


def _is_a_stub(revision: Revision) -> bool:
    statements = [each for each in revision.after.body.statements if not isinstance(each, n.Literal)]
    leaving = way_out(revision.after.body)
    return not statements or (len(statements) == 1 and isinstance(leaving, n.Exit) and leaving.how == "raise")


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
