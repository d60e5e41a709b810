"""The rule `parameter-ignored`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.removals import Removal, list_new_forms
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_user
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.regressions._removal_exemptions import HANDED_OVER, OPTIONS_SPREAD
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import STATED_INTENT


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        known = set(revision.before.parameter_names) - {"self", "cls"}
        used = {name.id for name in revision.after.body.find(n.Name)}
        for parameter in revision.after.parameters:
            name = parameter.name
            if name not in known or name in used or name.startswith("_") or parameter.is_variadic:
                continue
            uses = [use for use in revision.before.body.find(n.Name) if use.id == name]
            if removal := next(filter(None, (_find_dropped(revision, use) for use in uses)), None):
                title = f"{describe(revision)} still takes {quote(name)} but no longer uses it"
                consequence = f"It no longer reaches {quote(n.last_name(removal.new))}, whatever callers pass."
                exemption = find_exemption(_EXEMPTIONS, removal)
                yield Hit.at(context.old, uses[0], title, consequence=consequence, exemption=exemption)


def _find_dropped(revision: Revision, use: n.Name) -> Removal | None:
    """The call that was passed the parameter, if it is still made, with fewer arguments."""
    call = find_user(use)
    if not isinstance(call, n.Call) or call.callee is use or is_logging(call):
        return None
    shorter = (new for new in list_new_forms(revision, call) if len(new.children) < len(call.children))
    return next((Removal(revision, use, new) for new in shorter), None)


_EXEMPTIONS = (
    OPTIONS_SPREAD,
    HANDED_OVER,
)  # fmt: skip


RULE = FileRule(
    name="parameter-ignored",
    summary="A function still takes a parameter, but no longer passes it on or uses it.",
    reason="Callers go on passing a value that no longer has any effect.",
    advice="Use the parameter again, or remove it and update the callers.",
    cwe=1164,
    defers_to=("timeout-removed", "conversion-removed", "auth-check-removed", "auth-check-weakened"),
    needs_whole_file=True,
    exemptions=(*_EXEMPTIONS, *STATED_INTENT),
    languages=WITH_CONTROL_FLOW,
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
