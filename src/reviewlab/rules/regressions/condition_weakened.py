"""The rule `condition-weakened`."""

from collections.abc import Iterator

from reviewlab.rules.example import Example
from reviewlab.rules.regressions._lost_checks import CWES, add_null_evidence, find_lost_checks
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote


def check(context: FileContext) -> Iterator[Hit]:
    for loss in find_lost_checks(context, "weakened"):
        lost = loss.check
        title = f"A condition in {describe(loss.revision)} no longer tests {quote(lost.node)}"
        consequence = f"{quote(loss.exposed)} alone now decides, so some inputs take the other branch."
        hit = Hit.at(context.old, lost.node, title, consequence=consequence, cwe=CWES.get(lost.kind))
        yield add_null_evidence(hit, loss)


RULE = FileRule(
    name="condition-weakened",
    summary="Part of a condition was removed, and nothing replaced it.",
    reason="Inputs that the removed test distinguished now take the other branch.",
    advice="Put the test back, unless the rest of the condition implies it.",
    confidence=0.4,
    check=check,
    bad=[
        Example({"progress.py": """
             def is_running(done, target):
            -    return target is not None and done < target  <- minor
            +    return done < target
        """}),
        Example({"Reader.java": """
             class Reader {
                 void skip() {
            -        while (at < text.length() && text.charAt(at) == ' ') at++;  <- minor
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
)  # fmt: skip
