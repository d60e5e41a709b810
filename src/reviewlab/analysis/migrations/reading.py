"""Chooses the reader for a migration, and finds the operations that a change adds."""

import re
from collections import Counter
from collections.abc import Iterable

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.file_kinds import MIGRATIONS
from reviewlab.analysis.migrations.operations import Operation
from reviewlab.analysis.migrations.programs import read_program
from reviewlab.analysis.migrations.rails import read_rails
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.core.change import Side
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern

_BACKWARDS = Pattern(
    r"(?i)(^|/)(down|revert|rollbacks?|undo|downgrades?)/|(^|[/._-])(down|rollback|undo|downgrade)\.sql$"
    r"|\.(down|undo|rollback)\.[^/]*$|(^|/)U\d[\d._]*__[^/]*$"
)


def list_new_operations(file: FileComparison) -> list[Operation]:
    old_path = file.file.old_path
    is_known = old_path and file.file.status != "copied" and MIGRATIONS.includes(old_path)
    if file.file.after is None or _BACKWARDS.search(file.path):
        return []
    known = Counter((one.key, one.is_required) for one in (_read(file, "old") if is_known else ()))
    operations = []
    for one in _read(file, "new"):
        known[one.key, one.is_required] -= 1
        if (known[one.key, one.is_required] < 0 or one.kind == "copy") and not re.search(r"[${]", one.name):
            operations.append(one)
    return operations


def _read(file: FileComparison, side: Side) -> Iterable[Operation]:
    text, ending = file.file.text(side), suffix(file.path)
    if file.language:
        return read_program((file.old if side == "old" else file.new).document)
    if ending in ("xml", "yml", "yaml") and "databaseChangeLog" in text:
        from reviewlab.analysis.migrations.liquibase import read_liquibase

        return read_liquibase(text, is_xml=ending == "xml")
    return read_sql(text) if ending == "sql" else read_rails(text) if ending == "rb" else ()
