"""The diagnostics that are reliable enough to report, read into their parts. Every other message is passed over."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Literal

from reviewlab.analysis.languages.platform import Minimum
from reviewlab.analysis.syntax.lowering import Source, field_text, parts
from reviewlab.analysis.types import later_additions
from reviewlab.analysis.types.checker import Diagnostic
from reviewlab.analysis.types.members import Members
from reviewlab.analysis.types.modules import Modules, is_standard
from reviewlab.analysis.types.places import PythonFile, find_enclosing, get_last_name, list_origins
from reviewlab.core.change import FileChange

Kind = Literal[
    "module", "imported name", "module attribute", "attribute", "arguments", "overloads", "argument type",
    "operation", "uncalled", "name", "syntax", "later addition",
]  # fmt: skip

_NAME, _TYPE = r"`(?P<name>[\w.]+)`", r"`(?P<type>[^`]+)`"
_CALLEE = r"(?:function |bound method |class |constructor )?`(?P<callee>[\w.]+)`"
_OBJECT = f"Object of type {_TYPE}"
# For each of ty's codes: the kind of fault, and the messages that count.
_MESSAGES: dict[str, list[tuple[Kind, str]]] = {
    "import-not-found": [("module", f"Cannot resolve imported module {_NAME}")],
    "missing-module-member": [("imported name", f"Module `(?P<module>[\\w.]+)` has no member {_NAME}")],
    "unresolved-reference": [("name", f"Name {_NAME} used when not defined")],
    "missing-attribute": [
        ("module attribute", f"Module `(?P<module>[\\w.]+)` has no member {_NAME}"),
        ("attribute", f"(?:Object of type|Class) {_TYPE} has no attribute {_NAME}"),
    ],
    "missing-union-attribute": [("attribute", f"Attribute {_NAME} is not defined on (?!`None` in).* in union {_TYPE}")],
    "missing-argument": [("arguments", f"No arguments? provided for required parameters? `.*` of {_CALLEE}")],
    "too-many-positional-arguments": [("arguments", f"Too many positional arguments to {_CALLEE}")],
    "unknown-argument": [("arguments", f"Argument {_NAME} does not match any known parameter of {_CALLEE}")],
    "parameter-already-assigned": [("arguments", f"Multiple values provided for parameter {_NAME} of {_CALLEE}")],
    "positional-only-parameter-as-kwarg": [("arguments", f"Positional-only parameter .* of {_CALLEE}")],
    "abstract-class-instantiation": [("arguments", f"Cannot instantiate {_CALLEE} with")],
    "no-matching-overload": [("overloads", f"No overload of {_CALLEE} matches arguments")],
    "invalid-argument-type": [
        ("argument type", f"Argument to {_CALLEE} is incorrect: Expected .*, found {_TYPE}$"),
        ("operation", r"Method `__getitem__` .* key of type `str` on object of type `(?P<type>str|(list|tuple)\[.*)`$"),
    ],
    "not-callable": [("operation", f"{_OBJECT} is not callable")],
    "not-iterable": [("operation", f"{_OBJECT} is not (?:async-)?iterable")],
    "not-subscriptable": [("operation", f"Cannot (?:delete )?subscript (?:on )?object of type {_TYPE}")],
    "invalid-assignment": [
        ("operation", "(?:Not enough|Too many) values to unpack"),
        ("operation", "Cannot assign to read-only property|Property `\\w+` defined in `\\w+` is read-only"),
        ("operation", f"Cannot assign to a subscript on an object of type {_TYPE}"),
    ],
    "unsupported-operator": [
        ("operation", f"Operator `[^`|]+` is not supported between objects of type {_TYPE} and `(?P<other>[^`]+)`"),
        ("operation", f".*perator `[^`|]+` is not supported (?:between two objects|for object) of type {_TYPE}"),
    ],
    "index-out-of-bounds": [("operation", r"Index -?\d+ is out of bounds for tuple .* with length [1-9]")],
    "invalid-await": [("operation", f"{_TYPE} is not awaitable")],
    "invalid-context-manager": [("operation", f"{_OBJECT} cannot be used with .* because it does not implement")],
    "invalid-raise": [("operation", f"Cannot raise object of type {_TYPE}")],
    "redundant-condition": [
        ("uncalled", "(?:Function|Method) `(?P<callee>[\\w.]+)` is always truthy"),
        ("uncalled", r"Expression `.*\)` is always truthy \(has type `tuple\[bool,"),
    ],
    "invalid-syntax": [("syntax", r"Cannot .* on Python 3\.\d+ \(syntax was added in Python 3\.\d+\)")],
    later_additions.CODE: [("later addition", "`(?P<name>[^`]+)`")],
}  # fmt: skip
CODES = _MESSAGES.keys() - {"invalid-syntax", later_additions.CODE}  # those that ty lets one choose

BUILTIN_CLASSES = {
    "None", "bool", "int", "float", "str", "bytes", "bytearray", "list", "tuple", "dict", "set", "frozenset", "range",
    "dict_keys", "dict_values", "dict_items", "map", "filter", "zip", "GeneratorType", "CoroutineType", "function",
    "Exception",
}  # fmt: skip
# A value that is declared as one of these is really of some other class.
ABSTRACT_CLASSES = {
    "Unknown", "Any", "object", "type", "Iterable", "Iterator", "Collection", "Sequence", "MutableSequence", "Mapping",
    "MutableMapping", "AbstractSet", "Awaitable", "IO", "TextIO", "BinaryIO", "Exception", "BaseException",
    "ModuleType", "Enum", "IntEnum", "Flag", "property", "cached_property",
}  # fmt: skip


def name_class(written: str, ignored: Collection[str] = ()) -> str | None:
    """The one class that a type is, if it is one. None for a union, a narrowed type, a callable and the like."""
    if written.startswith(("def ", "bound method ")):
        return "function"
    if re.fullmatch(r"<module '[\w.]+'>", written):
        return "module"
    if found := re.match(r"<super: <class '(\w+)|<class '(\w+)|type\[(\w+)\]$", written):
        written = found[found.lastindex or 0]
    while (shorter := re.sub(r"\[[^][]*\]", "", written)) != written:
        written = shorter
    names = {part.strip("()") for part in re.sub(" & ~Always(?:Falsy|Truthy)", "", written).split(" | ")}
    # What fails on an optional value and also on None, fails.
    name = names.pop() if len(names := names - {"None", *ignored} or names) == 1 else ""
    return name if name.isidentifier() and name not in ABSTRACT_CLASSES else None


class Fault:
    """A diagnostic of a reliable kind. Fields that its message does not give are empty."""

    def __init__(self, diagnostic: Diagnostic, kind: Kind, fields: dict[str, str], file: PythonFile) -> None:
        self.diagnostic = diagnostic
        self.kind = kind
        self.file = file
        self.is_in_broken_file = False
        self.name = fields.get("name", "")
        self.module = fields.get("module", "")
        self.callee = fields.get("callee", "")
        self.types = [fields[key] for key in ("type", "other") if key in fields]
        # ty adds `Unknown` to a default's type, a placeholder's, and that of what an overridable method returns.
        self.is_partly_known = diagnostic.code == "missing-union-attribute"
        unknown = ["Unknown"] if self.is_partly_known else []
        self.classes = [name_class(written, unknown) or "" for written in self.types]
        if kind == "attribute" and self.types == ["Exception"] and self._is_of_caught_error():
            self.classes = self.types

    def _is_of_caught_error(self) -> bool:
        """Whether the object is what a catch-all handler caught, and so can be of any class of error."""
        handler = find_enclosing(self.source, "except_clause")
        caught = field_text(handler, "value").split() if handler else []
        return caught == ["Exception", "as", field_text(self.source, "object")]

    @classmethod
    def read(cls, diagnostic: Diagnostic, file: PythonFile) -> "Fault | None":
        for kind, pattern in _MESSAGES.get(diagnostic.code, ()):
            if found := re.match(pattern, diagnostic.message):
                fault = cls(diagnostic, kind, found.groupdict(), file)
                return fault if fault._has_plain_types() else None
        return None

    def _has_plain_types(self) -> bool:
        if self.kind == "argument type" or self.diagnostic.code == "unsupported-operator":
            # Here it may be only None that does not fit, or only the items of two sequences.
            is_optional = any(re.search(r"None \||\| \(?None", written) for written in self.types)
            if is_optional or (self.kind == "operation" and set(self.classes) in ({"list"}, {"tuple"})):
                return False
        return all(self.classes)

    @property
    def key(self) -> tuple[str, ...]:
        """What is equal for two reports of one fault, wherever the code has moved and however it is laid out."""
        if self.kind in ("attribute", "module attribute", "imported name", "name"):
            return self.kind, self.name
        if self.kind in ("syntax", "later addition"):
            return "needs", self.needed_version
        if self.kind in ("operation", "argument type", "overloads"):
            return self.diagnostic.code, self.callee, *self.classes, "".join(self.text.split())
        return self.diagnostic.code, self.diagnostic.message

    @property
    def needed_version(self) -> str:
        found = re.search(r"added in Python ([\d.]+)", self.diagnostic.message)
        return found[1] if found else ""

    @property
    def text(self) -> str:
        """The code at fault, as far as the end of its first line."""
        place = self.diagnostic
        return self.file.lines[place.line - 1][
            place.column : place.end_column if place.end_line == place.line else None
        ]

    @cached_property
    def source(self) -> Source:
        return self.file.locate(self.diagnostic)

    @cached_property
    def call(self) -> Source | None:
        """The call whose arguments are at fault."""
        is_at_call = self.diagnostic.code in (
            "missing-argument",
            "no-matching-overload",
            "abstract-class-instantiation",
        )
        if not self.callee or self.kind == "uncalled":
            return None
        return self.source if is_at_call and self.source.type == "call" else find_enclosing(self.source, "call")

    @cached_property
    def operands(self) -> list[Source]:
        """The expressions on whose types the fault rests."""
        source, code = self.source, self.diagnostic.code
        if self.kind == "argument type":
            return [source.child_by_field_name("value") or source] if source.type == "keyword_argument" else [source]
        if self.kind == "attribute" or (self.kind == "operation" and code in ("not-callable", "not-subscriptable")):
            return parts(source)[:1] if source.type in ("attribute", "call", "subscript") else [source]
        if code == "unsupported-operator":
            return parts(source)
        if code in ("invalid-assignment", "index-out-of-bounds"):
            binder = find_enclosing(source, "assignment", "for_statement", "for_in_clause")
            is_unpacking = binder and "unpack" in self.diagnostic.message
            return binder.children_by_field_name("right")[:1] if binder and is_unpacking else parts(source)[:1]
        return [source] if self.kind == "operation" else []

    @cached_property
    def origins(self) -> list[Source]:
        return [origin for operand in self.operands for origin in list_origins(operand)]

    @cached_property
    def owner(self) -> str:
        """The class that lacks the attribute, or has the method that is called."""
        if self.callee:
            return self.callee.rpartition(".")[0]
        return self.enclosing_class if self.classes[:1] == ["Self"] else "".join(self.classes[:1])

    @property
    def enclosing_class(self) -> str:
        holder = find_enclosing(self.source, "class_definition")
        return field_text(holder, "name") if holder else ""

    @property
    def is_of_builtins(self) -> bool:
        return bool(self.classes) and BUILTIN_CLASSES.issuperset(self.classes)

    @property
    def called_name(self) -> str:
        """The callee's last name as the call spells it."""
        return get_last_name(self.call or self.source)


class NewFault(Fault):
    """A fault that a change introduced. If `is_too_new`, it is one only on the project's `minimum` version."""

    def __init__(self, fault: Fault, change: FileChange, modules: Modules, members: Members) -> None:
        vars(self).update(vars(fault))
        self.change = change
        self.modules = modules
        self.members = members
        self.minimum: Minimum | None = None
        self.is_too_new = self.kind in ("syntax", "later addition")
        self.has_dependencies = False  # whether a class that the project lacks may be from an installed package

    @property
    def is_module_known(self) -> bool:
        """Whether the module is the project's or Python's own. Another's installed version may be out of date."""
        return is_standard(self.module) or self.modules.find_stem(self.module, self.change.path) is not None

    @cached_property
    def is_declared(self) -> bool:
        """Whether an operand's type is from the project's annotation of a parameter, a variable or a result."""
        if any(origin.type in ("typed_parameter", "typed_default_parameter", "assignment") for origin in self.origins):
            return True
        names = [get_last_name(origin) for origin in self.origins if origin.type == "call"]
        annotated = rf"def (?:{'|'.join(names)})\((?:[^()]|\([^()]*\))*\) *->"
        is_result = names and "CoroutineType" not in self.classes
        return bool(is_result) and any(re.search(annotated, text) for text in self.modules.list_read())

    @property
    def is_known_attribute(self) -> bool:
        """Whether any other class is known to have the attribute. If none does, no other value would help."""
        is_builtin = any(hasattr(kind, self.name) for kind in (str, bytes, list, dict, set, float))
        return is_builtin or bool(self.members.list_bindings(self.name))

    @cached_property
    def is_callee_own(self) -> bool:
        name = self.callee.partition(".")[0]
        return bool(name) and any(re.search(rf"\b(def|class) {name}\b", text) for text in self.modules.list_read())

    @property
    def is_in_package(self) -> bool:
        return self.modules.is_package(self.change.path.rpartition("/")[0])
