"""Go's scopes, types and packages."""

import posixpath
import re
from collections.abc import Iterator
from typing import ClassVar

from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.symbols.scoping import Binding, ClassShape, Location, Scoping, TypeSyntax, split_list
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Lowering, Source, field_text, flatten, part, parts, text

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_BLOCKS = (
    "block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement",
    "expression_case", "type_case", "default_case", "communication_case",
)  # fmt: skip
_BASIC = re.findall(r"\w+", """
    bool byte rune string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64
    complex128
""")  # fmt: skip
_BUILTINS = re.findall(r"\w+", """
    any comparable error append cap clear close complex copy delete imag len make max min new panic print println real
    recover iota
""")  # fmt: skip


def _list_names(source: Source) -> list[Source]:
    return [name for name in source.children_by_field_name("name") if name.is_named]


def _bind_values(source: Source, names: list[Source], values: list[Source], start: int) -> Iterator[Binding]:
    for at, name in enumerate(names):
        binding = Binding(text(name), "variable", source, field_text(source, "type"), start=start)
        if len(values) == len(names):
            yield binding._replace(value=values[at])
        else:
            yield binding._replace(value=values[0], step=at) if len(values) == 1 else binding


def _bind_statement(source: Source, *, is_local: bool) -> Iterator[Binding]:
    kind, start = source.type, source.end_byte if is_local else 0
    declares = any(child.type == ":=" for child in source.children) if is_local else False
    if kind == "range_clause" and declares:
        for at, name in enumerate(parts(source.child_by_field_name("left"))):
            yield Binding(
                text(name), "variable", source, "", source.child_by_field_name("right") if at else None, "item", start
            )
    elif kind in ("short_var_declaration", "receive_statement") and declares:
        values = parts(source.child_by_field_name("right")) if kind[0] == "s" else []
        yield from _bind_values(source, parts(source.child_by_field_name("left")), values, start)
    elif kind in ("var_declaration", "const_declaration"):
        written = ""
        for spec in flatten(parts(source), "var_spec_list"):
            values = parts(spec.child_by_field_name("value"))
            # A constant with no value repeats the one above.
            written = field_text(spec, "type") or ("" if values or kind[0] == "v" else written)
            for binding in _bind_values(spec, _list_names(spec), values, spec.end_byte if is_local else 0):
                yield binding._replace(type=written, is_final=kind[0] == "c")
    elif kind == "type_declaration":
        for spec in parts(source):
            is_alias = spec.type == "type_alias"
            yield Binding(
                field_text(spec, "name"), "alias" if is_alias else "class", spec, field_text(spec, "type") * is_alias
            )
    elif kind in _FUNCTIONS[:2]:
        receiver = part(source.child_by_field_name("receiver"))
        owner = field_text(receiver, "type").lstrip("*").partition("[")[0] + "." if receiver else ""
        yield Binding(owner + field_text(source, "name"), "function", source)


def _bind_imports(root: Source) -> Iterator[Binding]:
    for declaration in parts(root, "import_declaration"):
        for spec in parts(part(declaration, "import_spec_list") or declaration, "import_spec"):
            module, alias = field_text(spec, "path")[1:-1], field_text(spec, "name")
            usual = re.sub(r"^go-|[-.]go$|\.v\d+$", "", re.sub(r"/v\d+$", "", module).rpartition("/")[2])
            for name in ["*" if alias == "." else alias] if alias else {usual, module.rpartition("/")[2]}:
                yield Binding(name, "import", spec, module=module)


def _list_fields(spec: Source) -> list[Source]:
    body = spec.child_by_field_name("type")
    if body and body.type == "struct_type":
        return parts(part(body))
    return parts(body) if body and body.type == "interface_type" else []


class Go(Scoping):
    """Go. A method is bound in its file as `Type.name`."""

    scopes: ClassVar = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys(_FUNCTIONS, "function"),
        "type_spec": "class",
    }
    assignments: ClassVar = {"assignment_statement": "left", "inc_statement": "", "dec_statement": ""}
    builtins: ClassVar = {name: name for name in (*_BASIC, *_BUILTINS)}
    literal_types: ClassVar = dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), "string")
    reserved = frozenset((*_BASIC, "any", "error", "append", "len", "make", "panic", "iota"))
    top_types = frozenset(("any",))
    sequence_types = frozenset(("[]",))
    mapping_types = frozenset(("map",))

    def bind(self, scope: Source) -> Iterator[Binding]:
        kind = self.scopes.get(scope.type)
        if kind == "class":
            for field in _list_fields(scope):
                written = field_text(field, "type")
                embedded = [written.partition("[")[0].rpartition(".")[2]] if written else []
                for name in list(map(text, _list_names(field))) or embedded:
                    yield Binding(name, "function" if field.type == "method_elem" else "variable", field, written)
        elif kind == "function":
            for role in ("receiver", "type_parameters", "parameters", "result"):
                listed = scope.child_by_field_name(role)
                for source in parts(listed) if listed and listed.type.endswith("parameter_list") else ():
                    written = "[]" * source.type.startswith("variadic") + field_text(source, "type")
                    for name in map(text, _list_names(source)):
                        if role == "type_parameters":
                            yield Binding(name, "alias", source)
                        else:
                            yield Binding(name, "variable" if role == "result" else "parameter", source, written)
        else:
            yield from self._bind_block(scope, is_local=kind is not None)

    def _bind_block(self, scope: Source, *, is_local: bool) -> Iterator[Binding]:
        if not is_local:
            yield from _bind_imports(scope)
        if value := scope.child_by_field_name("value"):
            for name in parts(scope.child_by_field_name("alias")):
                yield Binding(text(name), "variable", scope, start=value.end_byte)
        for source in flatten(flatten(parts(scope), "statement_list"), "for_clause"):
            yield from _bind_statement(source, is_local=is_local)

    def encloses(self, scope: Source, inner: Source) -> bool:
        return scope.type != "type_spec"

    def describe_class(self, cls: Source) -> ClassShape:
        body = cls.child_by_field_name("type")
        kind = body.type.removesuffix("_type") if body else ""
        embedded = (field for field in _list_fields(cls) if not _list_names(field))
        bases = tuple(field_text(field, "type") or text(field) for field in embedded)
        # `type A B` has B's fields, but not its methods.
        is_derived = kind in ("type_identifier", "qualified", "generic", "pointer") and text(body) not in _BASIC
        return ClassShape(kind if kind in ("struct", "interface") else "class", bases, is_derived)

    def is_enum_member(self, binding: Binding, enum: str) -> bool:
        is_typed = binding.type == enum or text(binding.value).startswith(f"{enum}(")
        return binding.is_final and is_typed and binding.name != "_"

    def is_reference(self, name: n.Name) -> bool:
        is_key = isinstance(name.parent, n.KeyValue) and name.parent.name is name  # most often a struct's field
        return not is_key and name.id != "_"

    def list_exports(self, root: Source) -> Iterator[Binding]:
        names = {one.name: None for source in parts(root) for one in _bind_statement(source, is_local=False)}
        return (Binding(name, "import", root, imported=name) for name in names)

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        if "." not in module.partition("/")[0] and module.partition("/")[0] in _STANDARD:
            return Location("external", module)
        if not (modules := layout.shared(_list_modules)):
            # With no go.mod, the longest ending of the path that is a folder stands in.
            names = module.split("/")
            endings = ("/".join(names[at:]) for at in range(len(names)))
            packages = (layout.shared(_locate_folder, ending, "") for ending in endings)
            return next((package for package in packages if package.paths), Location("external", module))
        for name, root in modules:
            if f"{module}/".startswith(f"{name}/"):
                package = layout.shared(_locate_folder, join(root, module[len(name) + 1 :]), "")
                return package if package.paths else Location("unknown")
        return Location("external", module)

    def locate_package(self, path: str, root: Source, layout: Layout) -> Location:
        tests = text(part(part(root, "package_clause"))) if path.endswith("_test.go") else ""
        return layout.shared(_locate_folder, posixpath.dirname(path), tests)

    def select_files(self, package: Location, name: str, layout: Layout) -> list[str]:
        owner, dot, last = name.rpartition(".")
        method = rf"(?m)^func\s*\([^)]*\b{re.escape(owner)}\b[^)]*\)\s*{re.escape(last)}"

        def may_declare(path: str) -> object:
            if (code := layout.read(path)) is None:
                return True
            return re.search(method, code) if dot else last in layout.shared(_list_leading_names, path)

        return [path for path in package.paths if layout.may_declare(path, last) and may_declare(path)]

    def is_closed(self, package: Location, layout: Layout) -> bool:
        return layout.is_whole and not layout.shared(_may_have_generated_files, package)

    def name_module(self, path: str, layout: Layout) -> str:
        folder = posixpath.dirname(path)
        inside = [(root, name) for name, root in layout.shared(_list_modules) if root in list_ancestors(path)]
        root, name = max(inside, default=("", ""))
        return join(name, folder.removeprefix(root).lstrip("/"))

    def split_type(self, written: str) -> TypeSyntax:
        written = written.lstrip("*")
        if found := re.fullmatch(r"(map)?\[([^\]]*)\](.+)", written, re.DOTALL):
            return TypeSyntax("map", (found[2], found[3])) if found[1] else TypeSyntax("[]", (found[3],))
        if not written.startswith("("):
            return super().split_type(written)
        results = [result.split(None, 1) for result in split_list(written[1:-1], ",")]
        if any(
            len(result) > 1 and result[0].isidentifier() and result[0] not in ("chan", "func") for result in results
        ):
            for at in reversed(range(len(results) - 1)):  # as in `(a, b int)`
                results[at] = results[at] if len(results[at]) > 1 else results[at + 1]
            results = [result[-1:] for result in results]
        return TypeSyntax("tuple" if len(results) > 1 else "|", tuple(" ".join(result) for result in results))

    def build_function(self, lower: Lowering, source: Source) -> n.Node:
        return lower.builders["function_declaration"](lower, source)


_STANDARD = re.findall(r"\w+", """
    archive bufio bytes cmp compress container context crypto database embed encoding errors flag fmt hash html image io
    iter log maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text
    time unicode unsafe
""")  # fmt: skip


def _list_leading_names(layout: Layout, path: str) -> set[str]:
    """The names that begin a line or follow its keyword. Those that the file declares are among them."""
    lists = re.findall(r"(?m)^(?:(?:func|type|var|const)\b)?[ \t]*((?:\w+, *)*\w+)", layout.read(path) or "")
    return set(re.findall(r"\w+", " ".join(lists)))


def _may_have_generated_files(layout: Layout, package: Location) -> bool:
    ignored = (layout.read(join(folder, ".gitignore")) or "" for folder in list_ancestors(f"{package.folder}/a"))
    is_generated = any("//go:generate" in (layout.read(path) or "") for path in package.paths)
    return is_generated or any(re.search(r"(?m)\.go$", code) for code in ignored)


def _list_modules(layout: Layout) -> list[tuple[str, str]]:
    """The name and folder of each go.mod, longest name first."""
    texts = ((folder, layout.read(path)) for folder in layout.folders if (path := join(folder, "go.mod")) in layout)
    named = ((re.search(r'(?m)^module\s+"?([^\s"]+)', code or ""), folder) for folder, code in texts)
    return sorted(((found[1], folder) for found, folder in named if found), reverse=True)


def _locate_folder(layout: Layout, folder: str, tests: str) -> Location:
    """A folder's package; with `tests`, the files that the tests in the package of that name see."""
    paths = [path for path in layout.folders.get(folder, ()) if path.endswith(".go")]
    if tests:
        paths = [
            path for path in paths if re.search(rf"(?m)^package {tests}\b", layout.read(path) or f"package {tests}")
        ]
    return Location("project", folder, tuple(path for path in paths if tests or not path.endswith("_test.go")), folder)


SCOPING = Go()
