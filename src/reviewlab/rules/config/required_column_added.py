"""The rule `required-column-added`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.file_kinds import MIGRATIONS
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.rules.config._migrations import collect_steps, new_migration
from reviewlab.rules.config._versions import read_line
from reviewlab.rules.example import Example
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.migrations.plan import Step


def check(steps: list["Step"], context: ProjectContext) -> Iterator[Hit]:
    if not any(step.operation.is_required for step in steps):
        return
    from reviewlab.analysis.migrations.plan import Plan

    required = (step for step in Plan(steps).required if step.path in context.change.by_path)
    for (path, first), *rest in group_by(required, lambda step: (step.path, step.operation.table)).values():
        more = f", and so {'is one' if len(rest) == 1 else f'are {len(rest)}'} more" if rest else ""
        yield Hit(
            path, "new", first.line, first.line, f"{quote(first.name)} is added as NOT NULL with no default{more}",
            identity=first.name.lower(),
            quote=read_line(context.change.by_path[path].after or "", first.line),
        )  # fmt: skip


RULE = ProjectRule(
    name="required-column-added",
    summary="A migration adds a `NOT NULL` column with no default to an existing table.",
    reason="The migration fails if the table has rows, except in MySQL, which fills them with zeros or empty strings.",
    advice="Give it a default; or add it as nullable, fill it, and then make it `NOT NULL`.",
    confidence=0.8,
    languages=(),
    files=MIGRATIONS,
    needs_whole_file=True,
    collect=collect_steps,
    check=check,
    bad=[
        new_migration("ALTER TABLE orders ADD COLUMN code text NOT NULL;  <- minor"),
        Example({"alembic/versions/4f2a_code.py": """
            +def upgrade():
            +    op.add_column("orders", sa.Column("code", sa.Text(), nullable=False, default=""))  <- minor
        """}),
    ],
    near_misses=[
        new_migration("ALTER TABLE orders ADD COLUMN code text NOT NULL DEFAULT '';"),
        new_migration("CREATE TABLE refunds (id int);", "ALTER TABLE refunds ADD COLUMN code text NOT NULL;"),
    ],
)  # fmt: skip
