"""The rule `refusal-does-not-stop`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, cite, limit_suspects, quote, quote_start

_MAY_REFUSE = Pattern(
    r"(?i)\b40[13]\b|forbid|unauthori[sz]ed|(permission|access)_?denied|(redirect\(|location:).*login"
)
_MAX_LINES = 10


def check(context: FileContext) -> Iterator[Hit]:
    return context.find_new(_find)


def _find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    if not _MAY_REFUSE.search(function.text if function.name else "".join(one.text for one in function.body.children)):
        return
    from reviewlab.analysis.access.responses import find_open_refusals

    for branch, refusal, work, is_certain in limit_suspects(find_open_refusals(function, version.symbols)):
        title = f"{quote(refusal)} has no `Abort`, so the next handler still runs"
        if work:
            title = f"{quote(refusal)} does not stop the handler, so {quote_start(work)} still runs"
        yield Hit(
            version.path,
            version.side,
            branch.line if refusal.line - branch.line < _MAX_LINES else refusal.line,
            refusal.line,
            title,
            refusal.key,
            quote=refusal.text,
            severity=None if is_certain else "minor",
            evidence=(cite(version, work, "this runs for a refused caller too"),) if work else (),
        )


RULE = FileRule(
    name="refusal-does-not-stop",
    summary="A handler answers 401 or 403, and then carries on.",
    reason="The code that the check should protect runs for those whom it refuses.",
    advice="Return or raise the refusal. In Gin's middleware, also call `Abort`.",
    category="vulnerability",
    severity="critical",
    confidence=0.9,
    cwe=698,
    needs_whole_file=True,
    languages=WITH_CONTROL_FLOW,
    check=check,
    defers_to=("auth-check-weakened", "auth-check-removed"),
    bad=[
        Example({"notes.js": """
            +function drop(req, res) {
            +  if (!req.user.isAdmin) res.sendStatus(403);  <- critical
            +  notes.delete(req.params.id);
            +}
        """}),
        Example({"gate.go": """
             package web
            +func Gate(c *gin.Context) {
            +    if !isAdmin(c) {  <- critical
            +        c.JSON(403, nil)
            +        return
            +    }
            +    c.Next()
            +}
        """}),
    ],
    near_misses=[
        Example({"Notes.jsx": """
            +import { useState } from "react";
            +async function drop(id) {
            +  const answer = await api.drop(id);
            +  if (answer.status === 401) setStatus(401);
            +  cache.delete(id);
            +}
        """}),
        Example({"sync.js": """
            +function leaveAndRedirect(page) { history.push(page); }
            +async function drop(id) {
            +  try { await api.drop(id); } catch (error) { leaveAndRedirect("/login"); }
            +  cache.delete(id);
            +}
        """}),
        Example({"views.py": "+def drop(user):\n+    if not user.is_admin:\n+        abort(403)\n+    notes.clear()"}),
    ],
)  # fmt: skip
