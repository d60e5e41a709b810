"""Python's scopes and classes."""

import builtins
import enum
import re
import sys
from collections.abc import Iterable, Iterator
from typing import ClassVar

from reviewlab.analysis.languages.python.bindings import (
    ASSIGNING,
    DEFINITIONS,
    GROUPS,
    WRAPPERS,
    bind_parameters,
    bind_statement,
    bind_targets,
    find_scope,
)
from reviewlab.analysis.languages.python.modules import PythonModules
from reviewlab.analysis.symbols.scoping import Binding, ClassShape, TypeSyntax, find_matches, walk
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Source, field_text, part, parts, text

_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
# A walrus is the only binding in an expression, and is searched for apart.
_LEAVES = frozenset((
    *DEFINITIONS, *_COMPREHENSIONS, "lambda", "call", "string", "dictionary", "list", "attribute", "subscript",
    "return_statement", "raise_statement", "assert_statement", "comparison_operator", "binary_operator", "decorator",
    "boolean_operator", "import_statement", "import_from_statement",
))  # fmt: skip
_OBJECT = frozenset((*dir(type), "__weakref__", "__annotations__", "__slots__", "__orig_bases__", "__class_getitem__"))
_MAKES_MEMBERS = rb"__getattr(ibute)?__|\bsetattr\(|__setattr__|__dict__|\bvars\(|\blocals\(|__class__ *=[^=]"
# Each begins with plain text, which is searched for far faster than a choice or a word's boundary.
_MAKES_GLOBALS = (
    rb"def __getattr__\((?!self|cls)", rb"__getattr__\b(?<!.__getattr__)", rb"sys\.modules\[", rb"exec\((?<!\wexec\()",
    *(rb"%b(?<!\w%b)" % (code, code) for code in (rb"globals\(\)", rb"locals\(\)", rb"vars\(\)", rb"__builtins__\b")),
)  # fmt: skip


def _in_typing(*names: str) -> list[str]:
    return [f"{module}.{name}" for name in names for module in ("typing", "typing_extensions", "collections.abc")]


class Python(PythonModules):
    """Python. An assignment anywhere in a function makes the name local to all of it."""

    scopes: ClassVar = {
        **dict.fromkeys(_COMPREHENSIONS, "block"),
        "function_definition": "function",
        "lambda": "function",
        "type_alias_statement": "block",
        "class_definition": "class",
    }
    builtins: ClassVar = {
        name: name
        for name in (*dir(builtins), "WindowsError", "PythonFinalizationError", "reveal_type", "exit", "quit")
        if name not in ("_", "__name__", "__doc__", "__package__", "__spec__", "__loader__")
    }
    module_attributes = frozenset((
        *dir(type(re)), "__name__", "__file__", "__path__", "__package__", "__spec__", "__loader__", "__builtins__",
        "__cached__", "__annotations__", "__qualname__", "__module__", "_", "get_ipython", "display",
    ))  # fmt: skip
    literal_types: ClassVar = {
        **dict.fromkeys(("string", "concatenated_string"), "str"),
        **dict.fromkeys(("true", "false"), "bool"),
        **{kind: kind for kind in ("list", "set", "tuple", "float")},
        "list_comprehension": "list",
        "set_comprehension": "set",
        "integer": "int",
        **dict.fromkeys(("dictionary", "dictionary_comprehension"), "dict"),
    }
    null_types = frozenset(("None",))
    top_types = frozenset(("object", "type", *_in_typing("Any", "Type", "Literal", "Callable", "TypeAlias")))
    transparent_types = frozenset(_in_typing("Annotated", "ClassVar", "Final", "Required", "NotRequired"))
    sequence_types = frozenset((
        "list", "set", "frozenset", "collections.deque",
        *_in_typing("List", "Set", "Sequence", "Iterable", "Iterator", "Collection", "Generator", "AsyncIterator"),
    ))  # fmt: skip
    mapping_types = frozenset(("dict", "collections.defaultdict", *_in_typing("Dict", "Mapping", "MutableMapping")))
    future_types = (*_in_typing("Coroutine", "Awaitable"), "asyncio.Task", "asyncio.Future")
    plain_bases = frozenset(("object", "abc.ABC", *_in_typing("Generic", "Protocol")))
    enum_bases = frozenset((
        *(f"enum.{name}" for name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")),
        *(f"django.db.models.{name}Choices" for name in ("", "Text", "Integer")),
    ))  # fmt: skip
    property_decorators = frozenset((
        "property", "functools.cached_property", "abc.abstractproperty", "django.utils.functional.cached_property",
    ))  # fmt: skip
    plain_decorators = frozenset((
        "staticmethod", "classmethod", "abc.abstractmethod", "functools.cache", "functools.lru_cache", "enum.unique",
        "functools.total_ordering", "dataclasses.dataclass",
        *_in_typing("overload", "override", "final", "runtime_checkable"),
    ))  # fmt: skip
    record_makers = frozenset(("dataclasses.dataclass", *_in_typing("NamedTuple")))
    descriptor_method = "__get__"
    is_dynamic = True
    knows_all_globals = True

    def bind(self, scope: Source) -> Iterator[Binding]:
        if scope.type in _COMPREHENSIONS:
            targets = (target for clause in parts(scope, "for_in_clause") for target in bind_targets(clause))
            yield from (binding._replace(name=text(name)) for name, binding in targets)
            return
        if scope.type == "type_alias_statement":
            names = re.findall(r"[\[,]\s*\**(\w+)", field_text(scope, "left"))
            yield from (Binding(name, "alias", scope) for name in names)
            return
        if self.scopes.get(scope.type) == "function":
            yield from bind_parameters(scope)
        for parameter in parts(scope.child_by_field_name("type_parameters")):
            yield Binding(re.split(r"[:=\s]", text(parameter).lstrip("*"))[0], "alias", parameter)
        body, is_class = scope.child_by_field_name("body") or scope, scope.type == "class_definition"
        for source in walk(body, _LEAVES):
            # A class's body reads the outer name until it has bound its own.
            for binding in bind_statement(source):
                yield binding._replace(start=source.end_byte) if is_class else binding
        for source in find_matches(body, b":="):
            if source.type == "named_expression" and find_scope(source) == scope:
                yield Binding(field_text(source, "name"), "variable", source, value=source.child_by_field_name("value"))
        # Inner functions may assign this scope's names.
        for source in () if is_class else find_matches(body, rb"nonlocal " if scope.parent else rb"global "):
            if source.type in ("global_statement", "nonlocal_statement") and find_scope(source) != scope:
                yield from (Binding(text(name), "variable", source) for name in self._list_rebound(source, scope))

    def _list_rebound(self, statement: Source, scope: Source) -> list[Source]:
        """The names of a `global` or `nonlocal` statement that may be this scope's."""
        if not scope.parent:
            return parts(statement)
        statements = walk(scope.child_by_field_name("body") or scope, _LEAVES)
        own = {binding.name for source in statements for binding in bind_statement(source)}
        own |= {binding.name for binding in bind_parameters(scope)}
        return [name for name in parts(statement) if text(name) in own]

    def encloses(self, scope: Source, inner: Source) -> bool:
        if scope.type in _COMPREHENSIONS:
            clause = part(scope, "for_in_clause")
            first = clause and clause.child_by_field_name("right")
            return not (first and first.start_byte <= inner.start_byte < first.end_byte)
        body = scope.child_by_field_name("body")
        return body is None or inner.start_byte >= body.start_byte

    def bind_fields(self, cls: Source) -> Iterator[Binding]:
        methods = (source for source in walk(cls, _LEAVES) if source.type == "function_definition")
        for method in methods:
            receiver = next((one.name for one in bind_parameters(method)), "")
            for name in find_matches(method, rb"\b%b(?=\.\w+\s*[-+*/|&:,)\]=i])" % re.escape(receiver).encode()):
                attribute = statement = name.parent
                while statement and (statement == attribute or statement.type in (*GROUPS, *WRAPPERS)):
                    statement = statement.parent
                if attribute and statement and statement.type in ASSIGNING and statement.type[:3] != "aug":
                    found = (binding for target, binding in bind_targets(statement) if target == attribute)
                    yield from (binding._replace(name=field_text(attribute, "attribute")) for binding in found)
        for slots in re.findall(r"__slots__\s*=\s*[(\[{]([^)\]}]*)", text(cls)):
            yield from (Binding(name, "variable", cls) for name in re.findall(r"\w+", slots))

    def describe_class(self, cls: Source) -> ClassShape:
        listed = parts(cls.child_by_field_name("superclasses"))
        bases = tuple(text(base) for base in listed if base.type != "keyword_argument")
        has_metaclass = any(re.match(r"metaclass\s*=(?!\s*(abc\.)?ABCMeta$)", text(base)) for base in listed)
        code = cls.text or b""
        is_open = has_metaclass or re.search(_MAKES_MEMBERS + rb"|__init_subclass__|__new__", code) is not None
        is_abstract = re.search(r"Mixin|Protocol|\bABC", field_text(cls, "name") + field_text(cls, "superclasses"))
        private = re.findall(r"\b__\w+", text(cls))
        implicit = _OBJECT.union(f"_{field_text(cls, 'name').lstrip('_')}{name}" for name in private)
        return ClassShape("class", bases, is_open, implicit, bool(is_abstract), has_metaclass or b"def __new__" in code)

    def has_member(self, external: str, name: str) -> bool | None:
        module, _, last = external.rpartition(".")
        cls = getattr(enum if module == "enum" else builtins, last, None) if module in ("", "enum") else None
        if not isinstance(cls, type) or external in self.plain_bases:
            return super().has_member(external, name)
        # Other versions of Python differ in their private members. A metaclass's are its classes'.
        if name.startswith("_") or cls is type or name in ("name", "value"):
            return None
        return hasattr(cls, name)

    def is_standard(self, external: str) -> bool:
        return "." not in external or external.partition(".")[0] in sys.stdlib_module_names

    def takes_class(self, method: Source) -> bool:
        is_marked = any(text(decorator) == "@classmethod" for decorator in parts(method.parent, "decorator"))
        return is_marked or field_text(method, "name") in ("__new__", "__init_subclass__", "__class_getitem__")

    def is_enum_member(self, binding: Binding, enum: str) -> bool:
        is_value = binding.kind == "variable" and binding.value is not None and binding.value.type != "lambda"
        return is_value and not binding.name.startswith("_")

    def make_parameters(self, cls: n.Class, members: Iterable[Binding]) -> list[n.Parameter] | None:
        options = "".join(decorator.text for decorator in cls.decorators).replace(" ", "")
        if "init=" in options:
            return None
        kind, parameters = "keyword" if "kw_only=True" in options else "plain", []
        for member in (member for member in members if member.type and "ClassVar" not in member.type):
            value = "".join(text(member.value).split())
            field = value if re.match(r"(dataclasses\.)?field\(", value) else ""
            if member.type.endswith("KW_ONLY"):
                kind = "keyword"
            elif "init=False" not in field:
                has_default = "default" in field if field else value
                default = n.Other(member.value, value, []) if member.value and has_default else None
                own_kind = "keyword" if "kw_only=True" in field else kind
                parameters.append(n.Parameter(member.source, member.name, member.type, default, own_kind))
        return parameters

    def is_reference(self, name: n.Name) -> bool:
        parent = name.source.parent
        if not parent or parent.type not in ("dotted_name", "aliased_import", "keyword_pattern", "member_type"):
            return True
        outer = parent.parent
        return parent.type == "dotted_name" and part(parent) == name.source and bool(outer and "pattern" in outer.type)

    def names_a_class(self, external: str) -> bool:
        name = external.rpartition(".")[2]
        return isinstance(getattr(builtins, external, None), type) or bool(re.fullmatch(r"[A-Z]\w*[a-z]\w*", name))

    def may_narrow(self, node: n.Attribute) -> bool:
        owner = re.escape(node.owner.text)
        tests = rf"\b(isinstance|hasattr|type|issubclass|is_?\w+)\({owner}\b|\bmatch {owner}\b"
        return re.search(tests, text(find_scope(node.source))) is not None

    def is_public(self, root: Source, name: str) -> bool:
        code = text(root)
        lists = re.findall(r"(?m)^__all__\b[^=\n]*= *[(\[]([^()\[\]]*)[)\]] *$", code)
        if len(lists) == 1 == code.count("__all__") and "*" not in lists[0] and " for " not in lists[0]:
            return re.search(rf"""["']{re.escape(name)}["']""", lists[0]) is not None
        return not name.startswith("_") or "__all__" in code

    def is_open(self, root: Source) -> bool:
        found = (one for pattern in _MAKES_GLOBALS for one in find_matches(root, pattern))
        return any("string" not in one.type and one.type != "comment" for one in found)

    def split_type(self, written: str) -> TypeSyntax:
        if written[:1] in "\"'" and written[-1:] == written[:1] and written.count(written[:1]) == 2:
            return TypeSyntax("|", (written[1:-1].strip(),))
        name, arguments = found = super().split_type(written)
        last = name.rpartition(".")[2]
        if last in ("Optional", "Union"):
            return TypeSyntax("|", (*arguments, "None") if last == "Optional" else arguments)
        if last == "Literal":
            return TypeSyntax(name)
        return TypeSyntax("tuple", arguments) if last == "Tuple" else found


SCOPING = Python()
