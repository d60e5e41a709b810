"""The rule `condition-weakened`."""

from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._check_exemptions import EXEMPTIONS
from reviewlab.rules.regressions._lost_checks import CWES, find_lost_checks, name_function, report_loss
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote


def check(context: FileContext) -> Iterator[Hit]:
    for loss in find_lost_checks(context, "weakened"):
        title = f"A condition in {name_function(loss.revision, loss.node)} no longer tests {quote(loss.node)}"
        consequence = f"{quote(loss.exposed)} alone now decides, so some inputs take the other branch."
        holder = loss.check.holder
        if isinstance(holder, n.Operation) and holder.op != "and" and holder.operands[-1] is loss.node:
            title = f"{name_function(loss.revision, loss.node)} no longer falls back to {quote(loss.node)}"
            consequence = f"When {quote(loss.exposed)} gives nothing, nothing now takes its place."
        if isinstance(loss.node, n.Jump):
            title = f"{name_function(loss.revision, loss.node)} lost the null check {quote(holder)}"
            consequence = f"When {quote(loss.exposed)} is null, it used to stop. Now it goes on."
        yield report_loss(loss, title, consequence, cwe=CWES.get(loss.check.kind))


RULE = FileRule(
    name="condition-weakened",
    summary="Part of a condition was removed, and nothing replaced it.",
    reason="Inputs that the removed test distinguished now take the other branch.",
    advice="Put the test back, unless the rest of the condition implies it.",
    confidence=0.4,
    languages=WITH_CONTROL_FLOW,
    check=check,
    exemptions=EXEMPTIONS,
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
        Example({"Search.java": """
             class Search {
                 Rows run(boolean byName, boolean byDate) {
                     if (byName && byDate) throw new IllegalArgumentException();
            -        if (byName && !byDate) return names();
            +        if (byName) return names();
                     return dates();
                 }
             }
        """}),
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
