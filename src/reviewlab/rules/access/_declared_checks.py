"""The part of `auth-check-removed` that is about named middleware, and hooks such as a form request's `authorize`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.languages.declared_access import declared_access_of
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._lost_checks import describe_csrf
from reviewlab.rules.rule import FileContext, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.access.declared import DeclaredLoss


def find_lost_declarations(context: FileContext) -> Iterator[Hit]:
    """One hit for each check, however many routes it covered. Hunks do not show the groups around a route."""
    file = context.file
    if not (
        file.whole and file.after and declared_access_of(context.old.document.language).signs.search(file.before or "")
    ):
        return
    from reviewlab.analysis.access.declared import find_declared_losses

    hits: dict[tuple[int, str], Hit] = {}
    for loss in find_declared_losses(context):
        key = loss.check.node.line, loss.check.name
        if key not in hits or hits[key].exemption:
            hits[key] = _report(loss)
    yield from {(hit.side, hit.line): hit for hit in sorted(hits.values(), key=lambda hit: not hit.exemption)}.values()


def _report(loss: "DeclaredLoss") -> Hit:
    context, check, name = loss.comparison, loss.check, quote(loss.after.name)
    title = f"{name} is no longer protected by {quote(check.name)}"
    details: dict[str, Any] = describe_csrf(check.kind)
    if loss.lesser:
        title = f"{name} now requires only {quote(loss.lesser.name)}, not {quote(check.name)}"
        details = {"consequence": "By its name, the new check admits more users.", "cwe": 863, "severity": "minor"}
    details |= {"identity": f"{loss.after.name} {check.name}", "exemption": find_exemption(EXEMPTIONS, loss)}
    if any(line in context.file.removed for line in range(check.node.line, check.node.end_line + 1)):
        return Hit.at(context.old, check.node, title, **details)
    # The check is still written, and the route has left its reach.
    lines = context.file.added or {context.file.new_line_at(check.node.line): ""}
    line = min(lines, key=lambda line: abs(line - loss.after.node.line))
    return Hit(context.path, "new", line, line, title, **details)


def _edit_route(old: str, new: str, **others: str) -> Example:
    route = "Route::delete('/posts/{post}', [Posts::class, 'destroy'])"
    files = {f"{name}.php": text for name, text in others.items()}
    return Example({"routes.php": f" <?php\n-{route}{old};\n+{route}{new};", **files})


BAD = Example({"routes.php": """
     <?php
    -Route::middleware(['auth', 'can:admin'])->group(function () {  <- critical
    +Route::middleware('auth')->group(function () {
         Route::delete('/users/{user}', [Users::class, 'destroy']);
     });
"""})  # fmt: skip

EXEMPTIONS: list[Exemption["DeclaredLoss"]] = [
    Exemption(
        "other-middleware",
        "another middleware or verdict stands in its place, or implies it",
        lambda loss: loss.is_replaced,
        _edit_route("->middleware('auth')", "->middleware('auth:sanctum')"),
    ),
    Exemption(
        "checked-by-the-handler",
        "the handler, its class or its routes make such a check",
        lambda loss: not loss.lesser and loss.is_made_for_the_handler,
        _edit_route(
            "->can('delete', 'post')",
            "",
            Posts="<?php\nclass Posts {\n    function destroy($post) { Gate::authorize('delete', $post); }\n}",
        ),
    ),
    Exemption(
        "declared-elsewhere",
        "the change applies the same middleware to a whole file of routes, or to the application",
        lambda loss: loss.is_declared_elsewhere,
        _edit_route("->middleware('auth')", "", app=" <?php\n+Route::middleware('auth')->group('routes.php');"),
    ),
]
