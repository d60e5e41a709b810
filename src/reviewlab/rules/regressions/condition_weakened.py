"""The rule `condition-weakened`."""

from collections.abc import Iterator

from reviewlab.rules.file_context import FileContext
from reviewlab.rules.regressions.lost_checks import CWES, plain_losses, with_null_evidence
from reviewlab.rules.rule import Example, FileRule, Hit, code


def check(edit: FileContext) -> Iterator[Hit]:
    for loss in plain_losses(edit, "weakened"):
        lost = loss.check
        title = f"A condition in {loss.revision.subject} no longer tests {code(lost.node)}"
        consequence = f"{code(loss.exposed)} now decides alone, so what the lost test set apart takes the other path."
        hit = edit.old.hit(lost.node, title, consequence=consequence, cwe=CWES.get(lost.kind))
        yield with_null_evidence(hit, loss)


RULES = [
    FileRule(
        name="condition-weakened",
        summary="A condition lost one of its tests, and nothing took its place.",
        reason="The cases that the lost test set apart now take the other path.",
        advice="Put the test back, unless the rest of the condition implies it.",
        confidence=0.4,
        check=check,
        bad=[
            Example({"progress.py": """
                 def is_running(done, target):
                -    return target is not None and done < target
                +    return done < target
            """}),
            Example({"Reader.java": """
                 class Reader {
                     void skip() {
                -        while (at < text.length() && text.charAt(at) == ' ') at++;
                +        while (text.charAt(at) == ' ') at++;
                     }
                 }
            """}),
        ],
        near_misses=[
            Example({"progress.py": """
                 def report(done, target):
                -    if target is not None and done < target:
                +    if target is None:
                +        return
                +    if done < target:
                         draw(done)
            """}),
        ],
    ),
]  # fmt: skip
