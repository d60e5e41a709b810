"""Reporting a lost check that is not about permissions."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.losses import Loss, losses
from reviewlab.analysis.compare.permissions import decides_access
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Hit, code

CWES = {"null": 476, "bounds": 1284, "empty": 754, "presence": 754}

_MAY_GIVE_NULL = {
    "get", "getenv", "match", "search", "fullmatch", "first", "fetchone", "poll", "peek", "getParameter", "getHeader",
    "readLine", "getProperty", "find", "querySelector", "getElementById",
}  # fmt: skip


def plain_losses(edit: FileContext, *ways: str) -> Iterator[Loss]:
    return (loss for loss in losses(edit) if loss.way in ways and not decides_access(loss.check))


def with_null_evidence(hit: Hit, loss: Loss) -> Hit:
    """It blocks only where the new code both shows that the value can be null and uses it unchecked."""
    revision, value, use = loss.revision, loss.check.tested, loss.unchecked_use
    is_reached_into = isinstance(use, n.Attribute | n.Index) and use.owner.key == value.key
    if not (use and is_reached_into and (origin := _null_origin(revision, value, use))):
        return hit
    new = revision.edit.new
    evidence: tuple[Evidence, ...] = (new.evidence(origin, "it can be null"), new.evidence(use, "it is used unchecked"))
    consequence = f"{code(value)} can be null here, and {code(use)} then fails."
    return replace(hit, severity="major", cwe=476, evidence=evidence, consequence=consequence)


def _null_origin(revision: Revision, value: n.Node, use: n.Node) -> n.Node | None:
    assigned = [x for x in revision.assignments.get(value.key, ()) if x.offset < use.offset]
    if assigned:
        given = assigned[-1].value
        has_default = (
            isinstance(given, n.Call) and given.name in ("get", "getenv", "getProperty") and len(given.args) > 1
        )
        is_lookup = (
            isinstance(given, n.Call)
            and given.receiver is not None
            and given.name in _MAY_GIVE_NULL
            and not has_default
        )
        return assigned[-1] if is_lookup or n.is_null(given) else None
    for each in revision.after.parameters:
        declared = " ".join([each.type, *(x.text for x in each.decorators)])
        if each.name == n.dotted(value) and (
            n.is_null(each.default) or re.search(r"Optional\[|None|Nullable|null", declared)
        ):
            return each
    return None
