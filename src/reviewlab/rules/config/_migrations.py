"""What the rules about migrations collect from each file."""

from typing import TYPE_CHECKING

from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext

if TYPE_CHECKING:
    from reviewlab.analysis.migrations.plan import Step


def collect_steps(context: FileContext) -> list["Step"]:
    from reviewlab.analysis.migrations.plan import Step
    from reviewlab.analysis.migrations.reading import list_new_operations

    return [Step(context.path, operation) for operation in context.shared(list_new_operations)]


def new_migration(*lines: str, title: str = "", **others: str) -> Example:
    files = {f"{name}.py": text for name, text in others.items()}
    return Example({"migrations/002_orders.sql": "\n".join(f"+{line}" for line in lines), **files}, title=title)
