"""Helpers of the rules that report a lost check."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reviewlab.analysis.compare.losses import Loss, find_losses
from reviewlab.analysis.compare.permissions import decides_access
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.rules.rule import FileContext, Hit, cite, quote

CWES = {"null": 476, "bounds": 1284, "empty": 754, "presence": 754}

_MAY_GIVE_NULL = {
    "get", "getenv", "match", "search", "fullmatch", "first", "fetchone", "poll", "peek", "getParameter", "getHeader",
    "readLine", "getProperty", "find", "querySelector", "getElementById",
}  # fmt: skip


def find_lost_checks(context: FileContext, *kinds: str) -> Iterator[Loss]:
    """The losses of these kinds, except those of access checks, which have rules of their own."""
    return (loss for loss in find_losses(context) if loss.kind in kinds and not decides_access(loss.check))


def add_null_evidence(hit: Hit, loss: Loss) -> Hit:
    """Makes the hit major if the new code both shows that the value can be null and uses it unchecked."""
    revision, value, use = loss.revision, loss.check.tested, loss.unchecked_use
    is_dereferenced = isinstance(use, n.Attribute | n.Index) and use.owner.key == value.key
    if not (use and is_dereferenced and (origin := _find_null_origin(revision, value, use))):
        return hit
    new = revision.comparison.new
    evidence: tuple[Evidence, ...] = (cite(new, origin, "it can be null"), cite(new, use, "it is used unchecked"))
    consequence = f"{quote(value)} can be null here, and {quote(use)} then fails."
    return replace(hit, severity="major", cwe=476, evidence=evidence, consequence=consequence)


def describe_csrf(text: str) -> dict[str, Any]:
    """The fields of a hit that differ if the lost protection was against cross-site request forgery."""
    consequence = "Another site can now make a signed-in user's browser send this request."
    return {"cwe": 352, "consequence": consequence} if re.search(r"(?i)[cx]su?rf", text) else {}


def _find_null_origin(revision: Revision, value: n.Node, use: n.Node) -> n.Node | None:
    assigned = [assign for assign in revision.assignments.get(value.key, ()) if assign.offset < use.offset]
    if assigned:
        given = assigned[-1].value
        if not isinstance(given, n.Call):
            return assigned[-1] if n.is_null(given) else None
        has_default = given.name in ("get", "getenv", "getProperty") and len(given.args) > 1
        is_lookup = given.receiver is not None and given.name in _MAY_GIVE_NULL and not has_default
        return assigned[-1] if is_lookup else None
    for parameter in revision.after.parameters:
        declared = " ".join([parameter.type, *(decorator.text for decorator in parameter.decorators)])
        is_nullable = n.is_null(parameter.default) or re.search(r"Optional\[|None|Nullable|null", declared)
        if is_nullable and parameter.name == n.dotted(value):
            return parameter
    return None
