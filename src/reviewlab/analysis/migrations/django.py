"""Django's migrations: their operations, and the models that an app's migrations add up to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import field

from reviewlab.analysis.migrations.literals import find_argument, is_literally, read_options, read_string
from reviewlab.analysis.migrations.operations import Operation
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.records import record

_TEXT_FIELDS = r"(Char|Text|Slug|Email|URL|File|Image|FilePath|Binary)Field"
_WITH_NO_FIELDS = r"(Add|Remove|Rename|Alter)(Index|Constraint|\w+Together|Model\w+)\w*|Run(Python|SQL)"


def read_django_operation(call: n.Call) -> Iterator[Operation]:
    """A model stands for its table, and a field for its column."""
    model = read_string(find_argument(call, 0, "model_name", "old_name" if call.name == "RenameModel" else "name"))
    if not model:
        return
    name = read_string(find_argument(call, 1, "new_name", "name"))
    if call.name == "CreateModel":
        yield Operation("create_table", call.line, model)
    elif call.name == "DeleteModel":
        yield Operation("drop_table", call.line, model)
    elif call.name == "RenameModel":
        yield Operation("rename_table", call.line, model, name)
    elif call.name == "RemoveField" and name:
        yield Operation("drop_column", call.line, model, name)
    elif call.name == "RenameField":
        yield Operation("add_column", call.line, model, read_string(find_argument(call, 2, "new_name")))
    elif call.name == "AddField" and name:
        yield Operation("add_column", call.line, model, name, _is_required(find_argument(call, 2, "field")))


def _is_required(made: n.Node | None) -> bool:
    if not isinstance(made, n.Call) or not n.dotted(made.callee).startswith("models."):
        return False
    options = {
        name for name, value in read_options(made).items() if "default" in name or not is_literally(value, False)
    }
    if options & {"default", "db_default", "null", "auto_now", "auto_now_add"}:
        return False
    # Django fills a blank text column with empty strings.
    is_blank_text = "blank" in options and re.fullmatch(_TEXT_FIELDS, made.name)
    return not is_blank_text and not re.search("Auto|ManyToMany|Generated|NullBoolean|Composite", made.name)


@record
class MigratedModel:
    """A model as the migrations leave it: each field's definition, with the path of the migration that gives it."""

    fields: dict[str, tuple[n.Node, str]] = field(default_factory=dict)
    has_table: bool = True


class MigrationState:
    """Replays an app's migrations, which are given in order. `unclear` holds the names in operations not known here."""

    def __init__(self, migrations: Iterable[tuple[str, Document]]) -> None:
        self.models: dict[str, MigratedModel] = {}
        self.unclear: set[str] = set()
        self.field_classes: set[str] = set()
        for path, document in migrations:
            definitions = {one.qualified_name: one for one in document.outline}
            operations = definitions["Migration.operations"].node if "Migration.operations" in definitions else None
            if isinstance(operations, n.Assign) and isinstance(operations.value, n.Collection):
                self._apply_all(operations.value, path)
            else:
                self.unclear |= {*re.findall(r"\w+", document.text.lower())}

    def _apply_all(self, operations: n.Node | None, path: str) -> None:
        for call in operations.items if isinstance(operations, n.Collection) else ():
            if isinstance(call, n.Call) and call.name in ("SeparateDatabaseAndState", "RunSQL"):
                self._apply_all(find_argument(call, 1 + (call.name == "RunSQL"), "state_operations"), path)
            elif not (isinstance(call, n.Call) and self._apply(call, path)):
                self.unclear |= {*re.findall(r"\w+", call.text.lower())}

    def _apply(self, call: n.Call, path: str) -> bool:
        """Whether the operation is understood."""
        first = read_string(find_argument(call, 0, "model_name", "old_name", "name")).lower()
        second = read_string(find_argument(call, 1, "old_name" if call.name == "RenameField" else "new_name", "name"))
        fields = self.models.get(first, MigratedModel()).fields
        if call.name == "CreateModel":
            return self._create(first, call, path)
        if call.name == "DeleteModel":
            self.models.pop(first, None)
        elif call.name == "RenameModel":
            self.models[second.lower()] = self.models.pop(first, MigratedModel())
        elif call.name in ("AddField", "AlterField") and (made := find_argument(call, 2, "field")):
            fields[second] = made, path
            self.field_classes.add(n.last_name(made))
        elif call.name == "RemoveField":
            fields.pop(second, None)
        elif call.name == "RenameField" and second in fields:
            fields[read_string(find_argument(call, 2, "new_name"))] = fields.pop(second)
        else:
            return bool(re.fullmatch(_WITH_NO_FIELDS, call.name))
        return first in self.models or call.name.endswith("Model")

    def _create(self, name: str, call: n.Call, path: str) -> bool:
        options, listed = read_options(find_argument(call, 2, "options")), find_argument(call, 1, "fields")
        has_table = not is_literally(options.get("managed"), False) and "proxy" not in options
        self.models[name] = model = MigratedModel(has_table=has_table)
        for pair in listed.items if isinstance(listed, n.Collection) else ():
            if not (isinstance(pair, n.Collection) and len(pair.items) == 2):
                return False
            model.fields[read_string(pair.items[0])] = pair.items[1], path
            self.field_classes.add(n.last_name(pair.items[1]))
        return isinstance(listed, n.Collection)
