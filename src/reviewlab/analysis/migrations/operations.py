"""What a migration does, in terms that all the tools share."""

import re
from typing import Literal, NamedTuple

Kind = Literal["create_table", "drop_table", "rename_table", "empty_table", "add_column", "drop_column", "copy"]


class Operation(NamedTuple):
    """One step. `column` is a renamed table's new name. A `copy` moves data, and has the `words` that it mentions."""

    kind: Kind
    line: int
    table: str = ""
    column: str = ""
    is_required: bool = False  # an added column that allows no null, and has no default
    words: frozenset[str] = frozenset()

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.table.lower(), self.column.lower()

    @property
    def name(self) -> str:
        return f"{self.table}.{self.column}" if self.column else self.table


def make_copy(line: int, text: str) -> Operation:
    return Operation("copy", line, words=frozenset(re.findall(r"\w+|\*", text.lower().replace("(*)", ""))))
