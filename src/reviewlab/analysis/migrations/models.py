"""The Django models of a file, and where a change to them departs from the app's migrations."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import field
from typing import Literal, NamedTuple

from reviewlab.analysis.migrations.django import MigrationState
from reviewlab.analysis.migrations.literals import is_literally, read_options
from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.records import record

# The options that reach the database, with their defaults. Those with none depend on the class.
_SCHEMA_OPTIONS = {
    "null": False, "unique": False, "primary_key": False, "max_length": None, "max_digits": None,
    "decimal_places": None, "db_column": None, "db_index": None,
}  # fmt: skip
_SAME_COLUMN = {"EmailField": "CharField", "URLField": "CharField", "ImageField": "FileField"}


@record
class Model:
    """A class that has fields. They include those of its abstract bases in the same file."""

    name: str
    line: int
    bases: tuple[str, ...]
    fields: dict[str, n.Call] = field(default_factory=dict)
    meta: dict[str, n.Node | None] = field(default_factory=dict)

    @property
    def has_table(self) -> bool:
        is_off = any(name in self.meta and not is_literally(self.meta[name], False) for name in ("abstract", "proxy"))
        is_managed = "managed" not in self.meta or is_literally(self.meta["managed"], True)
        return is_managed and not is_off and "app_label" not in self.meta


class Drift(NamedTuple):
    """A field, or with no name a model, that the migrations lack. `known` is where they last define it."""

    kind: Literal["added", "removed", "changed"]
    model: Model
    name: str
    line: int
    detail: str = ""
    known: tuple[n.Node, str] | None = None


def read_models(document: Document) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for definition in document.outline:
        owner, _, inner = definition.owner.partition(".")
        if not owner and definition.kind == "class" and isinstance(node := definition.node, n.Class):
            model = Model(definition.name, definition.line, node.bases)
            for base in (models[name] for name in reversed(node.bases) if name in models):
                if "abstract" in base.meta:
                    model.fields |= base.fields
                    model.meta |= {name: value for name, value in base.meta.items() if name != "abstract"}
            models[definition.name] = model
        elif owner in models and definition.name:
            statement = definition.node if definition.kind == "statement" else None
            value = statement.value if isinstance(statement, n.Assign) else None
            if inner == "Meta":
                models[owner].meta[definition.name] = value
            elif not inner:
                models[owner].fields.pop(definition.name, None)
                if isinstance(value, n.Call) and re.search(r"(Field|(?<!Generic)ForeignKey)$", value.name):
                    models[owner].fields[definition.name] = value
    return models


def find_app(layout: Layout, path: str) -> tuple[str, list[str]]:
    """The folder of the app whose models a file holds, and its migrations in order. Both are empty if it has none."""
    for folder in list_ancestors(path):
        paths = layout.folders.get(join(folder, "migrations"), ())
        numbered = [one for one in paths if re.fullmatch(r"\d+_?\w*\.py", posixpath.basename(one))]
        if numbered or any(join(folder, name) in layout for name in ("apps.py", "migrations/__init__.py")):
            is_own = re.match(r"(\w+/)?\w*models?\w*(/|\.py)", path.removeprefix(folder).lstrip("/"))
            return (folder, numbered) if is_own else ("", [])
    return "", []


def has_schema_changes(old: dict[str, Model], new: dict[str, Model]) -> bool:
    def describe(models: dict[str, Model]) -> set[tuple[str, str, str]]:
        fields = ((model.name, *pair) for model in models.values() if model.has_table for pair in model.fields.items())
        return {(model, name, str(_describe(made))) for model, name, made in fields}

    return describe(old) != describe(new)


def find_drift(old: dict[str, Model], new: dict[str, Model], state: MigrationState) -> Iterator[Drift]:
    for model in (model for model in new.values() if model.has_table):
        before, migrated = old.get(model.name), state.models.get(model.name.lower())
        fields = {name: made for name, made in model.fields.items() if _has_storage(made, state)}
        if not migrated:
            is_new = fields and not before and model.name.lower() not in state.unclear
            if is_new and any(re.fullmatch(r"(\w+\.)*Model", base) for base in _list_roots(model, new)):
                yield Drift("added", model, "", model.line)
        elif migrated.has_table:
            drift = _compare(before.fields if before else {}, model, fields, migrated.fields)
            yield from (one for one in drift if one.name.lower() not in state.unclear)


def _compare(
    old: dict[str, n.Call], model: Model, fields: dict[str, n.Call], migrated: dict[str, tuple[n.Node, str]]
) -> Iterator[Drift]:
    for name, made in fields.items():
        if name not in old and name not in migrated and not made.keyword("name"):
            yield Drift("added", model, name, made.line)
        elif name in old and name in migrated and isinstance(known := migrated[name][0], n.Call):
            was, now, stored = _describe(old[name]), _describe(made), _describe(known)
            differing = (key for key in now if key in was and key in stored and was[key] == stored[key] != now[key])
            if key := next(differing, None):
                yield Drift("changed", model, name, made.line, key, migrated[name])
    for name in old:
        if name not in model.fields and name in migrated:
            yield Drift("removed", model, name, old[name].line, known=migrated[name])


def _list_roots(model: Model, models: dict[str, Model]) -> set[str]:
    """The bases that come from other files, however far up."""
    names = list(model.bases)
    for name in names:
        names += (base for base in (models[name].bases if name in models else ()) if base not in names)
    return {name for name in names if name not in models}


def _has_storage(made: n.Call, state: MigrationState) -> bool:
    """Whether it surely needs a column or a table. A library's field may be computed, unless it has been migrated."""
    is_known = n.dotted(made.callee).startswith("models.") or made.name in state.field_classes
    return is_known and not made.keyword("through")


def _describe(made: n.Call) -> dict[str, object]:
    """What is plain to see of a field's column."""
    options = read_options(made)
    if any(isinstance(node, n.Unary) for node in made.children) or made.name == "ManyToManyField":
        return {}
    given = {name: options.get(name) for name in _SCHEMA_OPTIONS}
    known: dict[str, object] = {
        name: value.value if isinstance(value, n.Literal) else _SCHEMA_OPTIONS[name]
        for name, value in given.items()
        if isinstance(value, n.Literal) or not value
    }
    if known.get("db_index", False) is None:
        known["db_index"] = bool(re.search("ForeignKey|OneToOne|Slug", made.name))
    if made.name == "TextField":
        known.pop("max_length", None)
    is_builtin = n.dotted(made.callee).startswith("models.")
    return ({"type": _SAME_COLUMN.get(made.name, made.name)} if is_builtin else {}) | known
