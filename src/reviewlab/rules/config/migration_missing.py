"""The rule `migration-missing`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.rules.config._versions import cite_line
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.migrations.django import MigrationState
    from reviewlab.analysis.migrations.models import Drift
    from reviewlab.analysis.symbols.layout import Layout

_CONSEQUENCES = {
    "added": "The database will not have it, so queries that use it fail.",
    "removed": "The column stays, and if it allows no null, every insert fails.",
    "changed": "The column keeps its old definition, so the database and the model disagree about what is valid.",
}


def check(context: FileContext) -> Iterator[Hit]:
    if "model" not in context.path or not re.search(r"\bmodels\.\w+(Field|Key)\(|django", context.file.after or ""):
        return
    from reviewlab.analysis.migrations.models import find_app, find_drift, has_schema_changes, read_models

    old, new = read_models(context.old.document), read_models(context.new.document)
    if not has_schema_changes(old, new):
        return
    layout = context.sources.symbols("new").layout
    if not (state := _replay(context, layout, find_app(layout, context.path)[1])):
        return
    drifts = sorted(find_drift(old, new, state), key=lambda drift: drift.kind)
    # One command mends them all, so a model gets one comment, at a field that is added if there is one.
    for drift, *others in group_by(drifts, lambda one: (one.model.name, _has_moved((one, context)))).values():
        name = f"{drift.model.name}.{drift.name}".rstrip(".")
        is_removed = drift.kind == "removed"
        line = min(context.file.new_line_at(drift.line), len(context.file.lines("new"))) if is_removed else drift.line
        what = f"The {drift.detail} of {quote(name)}" if drift.detail else quote(name)
        more = f", and {len(others)} more of its fields differ" if len(others) > 1 else ""
        more = f", and {quote(others[0].name)} is {others[0].kind}" if len(others) == 1 else more
        node, path = drift.known or (None, "")
        yield Hit(
            context.path, "new", line, line, f"{what} is {drift.kind} with no migration{more}",
            identity=f"{name} {drift.kind}",
            quote=context.new.lines[line - 1].strip(),
            consequence=_CONSEQUENCES[drift.kind],
            severity="major" if drift.kind == "added" else "minor",
            evidence=(cite_line(path, layout.read(path) or "", node.line, "last defines it"),) if node else (),
            exemption=find_exemption([_MOVED], (drift, context)),
        )  # fmt: skip


def _replay(context: FileContext, layout: "Layout", paths: list[str]) -> "MigrationState | None":
    """None unless all of the app's migrations can be read, from the first."""
    from reviewlab.analysis.migrations.django import MigrationState

    texts = [layout.read(path) for path in paths]
    if not texts or None in texts or not (layout.is_whole or "/0001" in paths[0]):
        return None
    language = context.new.document.language
    try:
        parsed = (context.sources.parse(path, language, text or "") for path, text in zip(paths, texts, strict=True))
        return MigrationState(zip(paths, parsed, strict=True))
    except Unparsable:
        return None


def _has_moved(candidate: tuple["Drift", FileContext]) -> bool:
    drift, context = candidate
    if drift.kind != "removed":
        return False
    from reviewlab.analysis.migrations.models import read_models

    before = read_models(context.old.document)[drift.model.name]
    is_elsewhere = context.change_index.added.has_lines(context.old.lines[drift.line - 1], besides=context.path)
    return before.bases != drift.model.bases or is_elsewhere


def _edit_order(*lines: str, head: str = " class Order(models.Model):") -> Example:
    first = """
        class Migration(migrations.Migration):
            operations = [migrations.CreateModel("Order", [("code", models.CharField(max_length=10))])]
    """
    return Example({"shop/migrations/0001_initial.py": first, "shop/models.py": "\n".join([_IMPORT, head, *lines])})


_IMPORT = " from django.db import models"
_CODE = "    code = models.CharField(max_length=10)"
_MOVED: Exemption[tuple["Drift", FileContext]] = Exemption(
    "field-inherited",
    "the model's bases have changed, or the field has moved to another file, so it may now be inherited",
    _has_moved,
    _edit_order(f"-{_CODE}", "+    pass", head="-class Order(models.Model):\n+class Order(Coded):"),
)

RULE = FileRule(
    name="migration-missing",
    summary="A Django model or field is added, or a field removed or changed, and the app's migrations do not follow.",
    reason="The database no longer matches the model.",
    advice="Run `makemigrations`, and add the file that it writes to the change.",
    confidence=0.9,
    languages=("Python",),
    needs_whole_file=True,
    check=check,
    exemptions=[_MOVED],
    bad=[
        _edit_order(f" {_CODE}", "+    note = models.TextField(blank=True)  <- major"),
        _edit_order(f"-{_CODE}", "+    code = models.CharField(max_length=40)  <- minor"),
    ],
    near_misses=[
        _edit_order(f"-{_CODE}", '+    code = models.CharField(max_length=10, help_text="As printed")'),
        _edit_order(f" {_CODE}", "+    note = models.TextField()", "     class Meta:", "         managed = False"),
    ],
)
