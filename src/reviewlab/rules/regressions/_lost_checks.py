"""What the rules that report a lost check share: how a loss becomes a hit, and how it is put back."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.access.permissions import decides_access
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_in_a_predicate
from reviewlab.core.finding import Fix
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.regressions._check_exemptions import LOSS_EXEMPTIONS
from reviewlab.rules.regressions._fixes import restore, revert
from reviewlab.rules.rule import FileContext, Hit, cite, describe, quote

if TYPE_CHECKING:
    from reviewlab.analysis.guards.losses import Loss

CWES = {"null": 476, "bounds": 1284, "empty": 754, "presence": 754}

_MAX_RESTORED = 20  # checks in one function: each fix reads all of it


def find_lost_checks(context: FileContext, *kinds: str) -> Iterator["Loss"]:
    """The losses of these kinds, except those of access checks, which have rules of their own."""
    for revision in (revision for revision in list_revisions(context) if revision.lost_checks):
        # What the parser could not read only seems to be gone. Such a file is never approved.
        unread = (gap.lines.start for gap in context.new.document.gaps if gap.is_large and context.file.whole)
        if not context.old.document.error_line and any(
            revision.after.line <= at <= revision.after.end_line for at in unread
        ):
            continue
        from reviewlab.analysis.guards.losses import find_losses

        for loss in revision.shared(find_losses):
            lost = (one for one in revision.parts_beside(loss.check) if not revision.keeps(one))
            if loss.kind in kinds and not any(map(decides_access, (loss.check, *lost))) and not _is_a_filter(loss):
                yield loss


def _is_a_filter(loss: "Loss") -> bool:
    """Whether it limited a query to an owner's records."""
    if not is_in_a_predicate(loss.node):
        return False
    from reviewlab.analysis.access.drops import find_drops

    return any(drop.filter.node is loss.node for drop in loss.revision.shared(find_drops))


def name_function(revision: Revision, node: n.Node) -> str:
    """The innermost named function around a node, as the subject of a sentence."""
    named = next((outer for outer in node.ancestors() if isinstance(outer, n.Function) and outer.name), None)
    return quote(named.name) if named and named is not revision.before else describe(revision)


def report_loss(loss: "Loss", title: str, consequence: str, **details: Any) -> Hit:
    """A hit on what was lost. It is major if the new code shows that the value can be null, and dereferences it."""
    from reviewlab.analysis.guards.origins import find_null_origin

    old, new = loss.revision.comparison.old, loss.revision.comparison.new
    hit = Hit.at(old, loss.node, title, consequence=consequence, **details)
    if exemption := find_exemption(LOSS_EXEMPTIONS, loss):
        return replace(hit, exemption=exemption)
    hit = replace(hit, fix=_put_back(loss))
    if not (failure := loss.failure):
        return replace(hit, evidence=(cite(new, loss.exposed, "it has none here"),)) if loss.kind == "default" else hit
    used = cite(new, failure.use, "it is used unchecked")
    if not (origin := find_null_origin(loss)):
        return replace(hit, evidence=(used,))
    # A field's type says only that it is null at some time, and its author may know that this is not one.
    is_sure = failure.kind == "dereference" and not isinstance(origin, n.Attribute)
    return replace(
        hit,
        severity="major" if is_sure else None,
        cwe=476,
        evidence=(cite(new, origin, "it can be null"), used),
        consequence=f"{quote(failure.operand)} can be null here, and {quote(failure.use)} then fails.",
    )


def _put_back(loss: "Loss") -> Fix | None:
    holder = loss.check.holder
    if loss.kind == "outrun" or len(loss.revision.lost_checks) > _MAX_RESTORED:
        return None
    is_whole = isinstance(holder.parent, n.Block) and not (isinstance(holder, n.If) and holder.otherwise)
    if is_whole and loss.kind in ("exit", "assertion", "validation", "adjustment", "ignored"):
        return restore(loss.revision, holder) or revert(loss.revision, holder)
    return revert(loss.revision, loss.check.condition if loss.kind in ("weakened", "value") else holder)


def describe_csrf(text: str) -> dict[str, Any]:
    """The fields of a hit that differ if the lost protection was against cross-site request forgery."""
    consequence = "Another site can now make a signed-in user's browser send this request."
    return {"cwe": 352, "consequence": consequence} if re.search(r"(?i)[cx]su?rf|antiforgery", text) else {}
