"""The operations of all the migrations of a change, in order, and what they do to data that already exists."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.migrations.operations import Operation
from reviewlab.analysis.syntax.indexes import index_by

_SCRATCH = re.compile(r"(?i)(^|_)(te?mp|temporary|bak|backup)(_|\d*$)")


class Step(NamedTuple):
    """An operation, and the migration that holds it."""

    path: str
    operation: Operation


class Drop(NamedTuple):
    """A table or column that existed before the change, and that it drops."""

    step: Step
    is_copied: bool  # its data is read by an earlier step
    is_restored: bool  # a later step makes one of that name


class Plan:
    """Replays the steps, knowing which tables and columns are the change's own, and so hold nothing yet."""

    def __init__(self, steps: Iterable[Step]) -> None:
        # Stable, so that a migration's own steps stay in order.
        self._steps = sorted(steps, key=lambda step: re.sub(r"\d+", lambda number: number[0].zfill(20), step.path))
        self._copies = index_by((step.operation for step in self._steps), lambda operation: operation.words)
        self._last_made = {name: at for at, step in enumerate(self._steps) if (name := _name_made(step.operation))}
        self.drops: list[Drop] = []
        self.required: list[Step] = []
        self._replay()

    def _replay(self) -> None:
        # Alembic's file names say nothing of their order, so a table made anywhere in the change counts as new.
        dropped = {step.operation.table.lower() for step in self._steps if step.operation.kind == "drop_table"}
        own = {(table, "") for kind, table, _ in self._keys() if kind == "create_table" and table not in dropped}
        emptied: set[str] = set()
        for at, (step, (kind, table, column)) in enumerate(zip(self._steps, self._keys(), strict=True)):
            is_own = (table, "") in own or bool(_SCRATCH.search(table))
            if kind == "create_table":
                own.add((table, ""))
            elif kind == "empty_table":
                emptied.add(table)
            elif kind == "rename_table" and (table, "") in own:
                own.add((column, ""))
            elif kind == "add_column":
                own.add((table, column))
                self.required += [step] if step.operation.is_required and not is_own and table not in emptied else []
            elif kind in ("drop_table", "drop_column") and not is_own and (table, column) not in own:
                is_restored = self._last_made.get((table, column), -1) > at
                self.drops.append(Drop(step, self._is_copied(table, column), is_restored))
                own.add((table, column))
        # What is dropped with its table needs no word of its own.
        self.drops = [one for one in self.drops if _is_whole(one) or one.step.operation.table.lower() not in dropped]

    def _keys(self) -> Iterator[tuple[str, str, str]]:
        return (step.operation.key for step in self._steps)

    def _is_copied(self, table: str, column: str) -> bool:
        if not column:
            return table in self._copies
        is_named = column in self._copies or f"{column}_id" in self._copies
        return is_named or any("*" in copy.words for copy in self._copies.get(table, ()))


def _is_whole(drop: Drop) -> bool:
    return drop.step.operation.kind == "drop_table"


def _name_made(operation: Operation) -> tuple[str, str] | None:
    kind, table, column = operation.key
    return {"create_table": (table, ""), "add_column": (table, column), "rename_table": (column, "")}.get(kind)
