"""The rule `destructive-migration`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.file_kinds import MIGRATIONS
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.config._migrations import collect_steps, new_migration
from reviewlab.rules.config._versions import cite_line, read_line
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.migrations.plan import Drop, Step

_MAX_CITED = 5
_REMOVES = Pattern(
    r"(?i)\b(remov|delet|drop|revert|deprecat|retir|replac|clean|unused|obsolete|legacy|rid of|rm\b|kill|sunset"
    r"|mov(e|ing)|migrate|merg|consolidat|no longer)"
)
_STILL_USED = "Once the migration has run, that code fails, and the data cannot be had back."


class _Candidate(NamedTuple):
    drop: "Drop"
    context: ProjectContext


def check(steps: list["Step"], context: ProjectContext) -> Iterator[Hit]:
    if not any(step.operation.kind.startswith("drop") for step in steps):
        return
    from reviewlab.analysis.migrations.plan import Plan
    from reviewlab.analysis.migrations.uses import find_use

    unused = []
    for drop in Plan(steps).drops:
        path, operation = drop.step
        if path not in context.change.by_path or (drop.is_restored and _is_a_first_creation(drop, context)):
            continue
        code = read_line(context.change.by_path[path].after or "", operation.line)
        title = f"The migration drops the {'column' if operation.column else 'table'} {quote(operation.name)}"
        hit = Hit(path, "new", operation.line, operation.line, title, operation.name.lower(), code)
        if not drop.is_restored and (use := find_use(operation, path, context.sources)):
            text = context.sources.symbols("new").layout.read(use.path) or ""
            yield replace(
                hit,
                title=f"{title}, which the code still uses",
                severity="minor" if use.is_conditional else "major",
                consequence=_STILL_USED,
                evidence=(cite_line(use.path, text, use.line, "still uses it"),),
            )
        else:
            unused.append(replace(hit, exemption=find_exemption(_EXEMPTIONS, _Candidate(drop, context))))
    # One comment a migration is enough to have it looked at.
    for first, *rest in group_by(unused, lambda hit: (hit.path, hit.exemption)).values():
        cited = tuple(Evidence("is dropped too", one.path, one.line, one.line, one.quote) for one in rest[:_MAX_CITED])
        yield replace(first, title=f"{first.title}, and {len(rest)} more", evidence=cited) if rest else first


def _is_a_first_creation(drop: "Drop", context: ProjectContext) -> bool:
    """Whether it is `DROP TABLE IF EXISTS` before the `CREATE` of a table that no earlier migration has."""
    path, operation = drop.step
    if operation.column or "exists" not in read_line(context.change.by_path[path].after or "", operation.line).lower():
        return False
    found = context.sources.symbols("old").layout.search(operation.table, (suffix(path),))
    return not any(MIGRATIONS.includes(one) and one != path for one in found or ())


def _is_announced(candidate: _Candidate) -> bool:
    change, operation = candidate.context.change, candidate.drop.step.operation
    name = re.sub(r"[\W_]|s$", "", (operation.column or operation.table).lower())
    sentences = (one for one in re.split(r"\.\s|\n\s*[\n*-]", change.description) if _REMOVES.search(one))
    return bool(_REMOVES.search(change.title)) or any(name in re.sub(r"[\W_]", "", one.lower()) for one in sentences)


_DROP = "ALTER TABLE orders DROP COLUMN total;"
_EXEMPTIONS: list[Exemption[_Candidate]] = [
    Exemption(
        "data-copied",
        "the change's migrations copy the data elsewhere, and no code is seen to use what they drop",
        lambda candidate: candidate.drop.is_copied,
        new_migration("UPDATE orders SET cents = total * 100;", _DROP),
    ),
    Exemption(
        "drop-announced",
        "the change says that it removes something, and no code is seen to use what it drops",
        _is_announced,
        new_migration(_DROP, title="Remove the stored totals"),
    ),
]

RULE = ProjectRule(
    name="destructive-migration",
    summary="A migration drops a table or a column. It blocks if a query or a model is sure to use it.",
    reason="The data is lost for good, and instances that still run the previous release fail if they use it.",
    advice="Release the code that stops using it first, and copy what must be kept. If it is meant, say so.",
    confidence=0.7,
    languages=(),
    files=MIGRATIONS,
    needs_whole_file=True,
    collect=collect_steps,
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        new_migration(f"{_DROP}  <- major", report='rows = db.execute("SELECT id, total FROM orders")'),
        Example({"shop/migrations/0002_order.py": """
            +class Migration(migrations.Migration):
            +    operations = [migrations.RemoveField(model_name="order", name="total")]  <- minor
        """}),
    ],
    near_misses=[
        new_migration("-- +goose Up", "ALTER TABLE orders ADD total int;", "-- +goose Down", _DROP),
        new_migration("ALTER TABLE orders ALTER COLUMN total DROP NOT NULL;", "DROP INDEX orders_total;"),
    ],
)  # fmt: skip
