"""Java's scopes, classes and packages."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from reviewlab.analysis.languages.java.syntax import lower_parameters
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.scoping import Binding, ClassShape, Location, Scoping, TypeSyntax, walk
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, flatten, part, parts, text, words

_CLASSES = tuple(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))
_METHODS = ("method_declaration", "constructor_declaration", "annotation_type_element_declaration")
_FUNCTIONS = (*_METHODS, "compact_constructor_declaration", "lambda_expression")
_BLOCKS = (
    "block", "constructor_body", "switch_block", "for_statement", "enhanced_for_statement", "catch_clause",
    "try_with_resources_statement",
)  # fmt: skip
_VARIABLES = ("local_variable_declaration", "field_declaration", "constant_declaration")
_OBJECT = frozenset(re.findall(r"\w+", """
    equals hashCode toString getClass notify notifyAll wait clone finalize class this super
"""))  # fmt: skip
_ENUM = frozenset(re.findall(r"\w+", """
    values valueOf name ordinal compareTo getDeclaringClass describeConstable
"""))  # fmt: skip
_PRIMITIVES = ("int", "long", "short", "byte", "char", "float", "double", "boolean", "void")
_LANG = """
    Object String StringBuilder StringBuffer CharSequence Integer Long Short Byte Character Float Double Boolean Number
    Void Math System Runtime Process ProcessBuilder Thread ThreadLocal Runnable Class ClassLoader Enum Record Iterable
    Comparable Cloneable AutoCloseable Appendable Throwable Error Exception RuntimeException IllegalArgumentException
    IllegalStateException NullPointerException UnsupportedOperationException IndexOutOfBoundsException AssertionError
    NumberFormatException InterruptedException ClassCastException ArithmeticException SecurityException Override
    ClassNotFoundException Deprecated SuppressWarnings FunctionalInterface SafeVarargs
"""
_WELL_KNOWN = {
    "java.util": "List ArrayList LinkedList Map HashMap LinkedHashMap TreeMap Set HashSet TreeSet Collection "
    "Collections Arrays Optional Objects Iterator Deque ArrayDeque Queue Random Scanner Properties UUID Base64 Locale",
    "java.io": "File InputStream OutputStream Reader Writer FileInputStream FileOutputStream FileReader FileWriter "
    "BufferedReader BufferedWriter InputStreamReader ObjectInputStream PrintWriter IOException Serializable Closeable",
    "java.nio.file": "Path Paths Files",
    "java.net": "URL URI Socket ServerSocket HttpURLConnection URLDecoder URLEncoder",
    "java.sql": "Connection DriverManager Statement PreparedStatement ResultSet SQLException",
}
# Lombok's annotations: those whose members are named after the fields, and those that may add any member.
_GENERATES = rb"@(lombok\.[\w.]*)?(Data|Getter|Setter|Value|With|\w+Constructor|X?Slf4j|\w*Log\w*|Flogger)\b"
_GENERATES_ANY = (
    rb"@(lombok\.[\w.]*)?(\w*Builder|Delegate|UtilityClass|Accessors|WithBy|FieldNameConstants)\b"
    rb"|\bstatic(Name|Constructor) *="
)
_INTERFACES = {
    "java.lang.AutoCloseable": "close",
    "java.io.Closeable": "close",
    "java.lang.Comparable": "compareTo",
    "java.lang.Runnable": "run",
    "java.lang.Iterable": "iterator forEach spliterator",
    "java.util.Iterator": "hasNext next remove forEachRemaining",
}


def _bind_variable(source: Source, named: Source, start: int = 0) -> Binding:
    written = field_text(source, "type") + field_text(named, "dimensions")
    is_final = "final" in words(part(source, "modifiers")) or source.type == "constant_declaration"
    value, name = named.child_by_field_name("value"), field_text(named, "name")
    return Binding(name, "variable", source, "" if written == "var" else written, value, "", start, is_final=is_final)


def _bind_parameters(listed: Source | None) -> Iterator[Binding]:
    for source in [listed] if listed and listed.type == "identifier" else parts(listed):
        if declarator := part(source, "variable_declarator"):
            written = text(next(child for child in parts(source) if child.type != "modifiers"))
            yield Binding(field_text(declarator, "name"), "parameter", source, f"{written}[]")
        else:
            binding = _bind_variable(source, source)
            yield binding._replace(name=binding.name or text(source), kind="parameter")


def _bind_declaration(source: Source, *, is_local: bool) -> Iterator[Binding]:
    if source.type in _CLASSES:
        yield Binding(field_text(source, "name"), "class", source)
    elif source.type in _METHODS:
        yield Binding(field_text(source, "name"), "function", source)
    elif source.type == "enum_constant":
        yield Binding(field_text(source, "name"), "enum member", source)
    elif source.type in _VARIABLES:
        for named in source.children_by_field_name("declarator"):
            yield _bind_variable(source, named, named.start_byte if is_local else 0)
    elif source.type == "import_declaration":
        path = text(part(source, "scoped_identifier", "identifier"))
        module, _, name = path.rpartition(".")
        is_all = part(source, "asterisk")
        yield (
            Binding("*", "import", source, module=path)
            if is_all
            else Binding(name, "import", source, module=module, imported=name)
        )


def _bind_pattern(source: Source) -> Iterator[Binding]:
    if source.type == "instanceof_expression" and (name := source.child_by_field_name("name")):
        yield Binding(text(name), "variable", source, field_text(source, "right"), start=name.start_byte)
    elif source.type in ("type_pattern", "record_pattern_component") and len(found := parts(source)) > 1:
        yield Binding(text(found[-1]), "variable", source, text(found[-2]), start=source.start_byte)


class Java(Scoping):
    """Java. An anonymous class is its `class_body`."""

    scopes: ClassVar = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys(_FUNCTIONS, "function"),
        **dict.fromkeys((*_CLASSES, "object_creation_expression", "enum_constant"), "class"),
    }
    assignments: ClassVar = {"assignment_expression": "left", "update_expression": ""}
    builtins: ClassVar = {name: f"java.lang.{name}" for name in _LANG.split()} | {name: name for name in _PRIMITIVES}
    literal_types: ClassVar = {
        "string_literal": "java.lang.String",
        "character_literal": "char",
        **dict.fromkeys(("true", "false"), "boolean"),
    }
    reserved = frozenset((*_PRIMITIVES, "String", "Object", "Override", "Integer", "Long", "System", "Math"))
    sequence_types = frozenset((
        "[]", "java.lang.Iterable", *(f"java.util.{name}" for name in ("List", "ArrayList", "Set", "Collection")),
    ))  # fmt: skip
    plain_bases = frozenset(("java.lang.Object", "java.io.Serializable", "java.lang.Cloneable"))

    def bind(self, scope: Source) -> Iterator[Binding]:
        kind = self.scopes.get(scope.type)
        for parameter in parts(scope.child_by_field_name("type_parameters")):
            yield Binding(text(part(parameter, "type_identifier")), "alias", parameter)
        if kind == "function":
            yield from _bind_parameters(scope.child_by_field_name("parameters"))
        if kind == "class":
            components = _bind_parameters(scope.child_by_field_name("parameters"))
            yield from (component._replace(kind="variable") for component in components)
            body = scope.child_by_field_name("body") or part(scope, "class_body")
            for member in flatten(parts(body), "enum_body_declarations"):
                yield from _bind_declaration(member, is_local=False)
            return
        if scope.type == "enhanced_for_statement":
            body = scope.child_by_field_name("body") or scope
            yield _bind_variable(scope, scope)._replace(step="item", start=body.start_byte)
        for caught in parts(scope, "catch_formal_parameter"):
            yield Binding(field_text(caught, "name"), "variable", caught, text(part(caught, "catch_type")))
        for resource in parts(scope.child_by_field_name("resources")):
            yield _bind_variable(resource, resource)
        for source in flatten(parts(scope), "switch_block_statement_group"):
            yield from _bind_declaration(source, is_local=kind is not None)
        if kind and re.search(rb"instanceof|case ", scope.text or b""):
            for source in walk(scope, (*_BLOCKS, *_FUNCTIONS, "class_body")):
                yield from _bind_pattern(source)

    def encloses(self, scope: Source, inner: Source) -> bool:
        if self.scopes[scope.type] != "class":
            return True
        body = scope.child_by_field_name("parameters") or scope.child_by_field_name("body") or part(scope, "class_body")
        return body is not None and inner.start_byte >= body.start_byte

    def list_components(self, lower: Lowering, record: Source) -> list[n.Parameter]:
        return lower_parameters(lower, record)

    def describe_class(self, cls: Source) -> ClassShape:
        listed = parts(part(part(cls, "super_interfaces", "extends_interfaces"), "type_list"))
        bases = [*parts(part(cls, "superclass")), *listed, *cls.children_by_field_name("type")]
        kind = cls.type.removesuffix("_declaration") if cls.type in _CLASSES else "class"
        implicit = _OBJECT | (_ENUM if kind == "enum" else set())
        implicit |= {component.name for component in _bind_parameters(cls.child_by_field_name("parameters"))}
        if re.search(_GENERATES, code := cls.text or b""):
            implicit |= {
                field_text(cls, "name"),
                "log",
                "LOG",
                "logger",
                "LOGGER",
                "canEqual",
                *self._name_accessors(cls),
            }
        is_open = cls.type in ("enum_constant", "annotation_type_declaration") or re.search(_GENERATES_ANY, code)
        if field_text(cls, "name").endswith("Builder") and (outer := cls.parent and cls.parent.parent):
            is_open = is_open or re.search(_GENERATES_ANY, outer.text or b"")  # Lombok completes it
        return ClassShape(kind, tuple(map(text, bases)), bool(is_open), implicit)

    def _name_accessors(self, cls: Source) -> Iterator[str]:
        for field in (binding.name for binding in self.bind(cls) if binding.kind == "variable"):
            stems = {stem[:1].upper() + stem[1:] for stem in (field, field.removeprefix("is"), field.lstrip("_"))}
            yield from (field, *(verb + stem for verb in ("get", "is", "set", "with") for stem in stems))

    def has_member(self, external: str, name: str) -> bool | None:
        return name in _INTERFACES[external].split() if external in _INTERFACES else super().has_member(external, name)

    def pick_wildcard(self, modules: Sequence[str], name: str, usage: str) -> str:
        if known := [module for module in modules if name in _WELL_KNOWN.get(module, "").split()]:
            return known[0]
        # A class gives methods and constants, and a package gives classes.
        is_member = usage == "call" or name.isupper()
        fitting = [module for module in modules if module.rpartition(".")[2][:1].isupper() == is_member]
        return fitting[0] if len(fitting) == 1 and is_member and len(name) > 1 else ""

    def keeps_members(self, decorator: str) -> bool:
        return not decorator.startswith("lombok.experimental.")

    def is_reference(self, name: n.Name) -> bool:
        parent = name.source.parent
        is_method = parent and parent.type == "method_reference" and parts(parent)[0] != name.source
        return super().is_reference(name) and not is_method and not (parent and parent.type.startswith("scoped"))

    def names_a_type(self, node: n.Node) -> bool:
        return node.grammar_type in ("object_creation_expression", "annotation", "marker_annotation", "type_identifier")

    def is_qualified(self, dotted: str) -> bool:
        return re.match(r"(java|javax|jakarta|com|org|net|io)(\.[a-z]\w*)+\.[A-Z]", dotted) is not None

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        names = module.split(".")
        for length in () if names[0] in ("java", "javax") else range(len(names), 0, -1):
            package = layout.shared(_locate_package, ".".join(names[:length]))
            rest = tuple(names[length:])
            if package.paths and (not rest or self.select_files(package, rest[0], layout)):
                return package._replace(rest=rest)
            if package.paths and rest[0][:1].isupper():
                return Location("unknown")  # it may be generated
        return Location("external", module)

    def locate_package(self, path: str, root: Source, layout: Layout) -> Location:
        name = text(part(part(root, "package_declaration"), "scoped_identifier", "identifier"))
        if name and f"/{posixpath.dirname(path)}".endswith("/" + name.replace(".", "/")):
            return layout.shared(_locate_package, name)
        beside = layout.folders.get(posixpath.dirname(path), ())
        return Location("project", name, tuple(other for other in beside if other.endswith(".java")))

    def select_files(self, package: Location, name: str, layout: Layout) -> list[str]:
        named = [path for path in package.paths if f"/{path}".endswith(f"/{name}.java")]
        if named or name in self.builtins or not name[:1].isupper():
            return named
        heading = rf"(?m)^(?:final |abstract |sealed )*(?:class|interface|enum|record) {re.escape(name)}\b"
        others = (path for path in package.paths if layout.may_declare(path, name))  # it need not have its own file
        return [path for path in others if re.search(heading, layout.read(path) or "")]

    def list_exports(self, root: Source) -> Iterator[Binding]:
        names = (field_text(source, "name") for source in parts(root, *_CLASSES))
        return (Binding(name, "import", root, imported=name) for name in names)

    def is_closed(self, package: Location, layout: Layout) -> bool:
        return False  # a build may generate classes, and a library may share the package

    def name_module(self, path: str, layout: Layout) -> str:
        return found[1] if (found := re.search(r"(?m)^package\s+([\w.]+)", layout.read(path) or "")) else ""

    def split_type(self, written: str) -> TypeSyntax:
        return super().split_type(re.sub(r"^(@[\w.]+\s+|\? extends )+", "", written))


def _locate_package(layout: Layout, name: str) -> Location:
    paths = (path for folder in layout.find_folders(name.replace(".", "/")) for path in layout.folders[folder])
    return Location("project", name, tuple(path for path in paths if path.endswith(".java")))


SCOPING = Java()
