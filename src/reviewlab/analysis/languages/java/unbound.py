"""Java's unbound names."""

import re

from reviewlab.analysis.languages.unbound import Unbound
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.symbol import Missing, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Import
from reviewlab.analysis.syntax.queries import is_callee

# Classes outside `java.lang` that code often forgets to import.
_IMPORTED = """
    ArrayDeque ArrayList Arrays BigDecimal Collections Collectors Duration Files HashMap HashSet Instant LinkedHashMap
    LinkedHashSet LinkedList List LocalDate LocalDateTime Locale Map Objects Optional Path Paths Pattern Set
    StandardCharsets Stream TimeUnit TreeMap TreeSet UUID
"""
_GENERATED = (
    r"(Q|Immutable|Modifiable|Dagger|Hilt|Auto)[A-Z_].*|R|BR|.*_.*"
    r"|.*(Impl|Builder|Factory|Binding|Config|Grpc|Protos?|Parser|Lexer|Listener|Visitor|Constants|Directions|Args)"
)
_DOMAIN = r"[a-z]{2,3}\.\w+"
_OTHER_SOURCES = ("kt", "groovy", "scala", "proto", "thrift", "avsc", "xsd", "wsdl", "json", "yaml", "yml", "xml")
# What may hold an identifier that is not a variable.
_NOT_USES = (
    "scoped_identifier", "switch_label", "break_statement", "continue_statement", "enum_constant", "method_reference",
    "package_declaration", "import_declaration", "type_pattern", "record_pattern", "record_pattern_component",
    "annotation_type_element_declaration", "annotation", "marker_annotation", "scoped_type_identifier",
)  # fmt: skip


class Java(Unbound):
    """A name may be inherited, imported by a wildcard, generated, or the start of a package's name."""

    def is_undefined(self, name: n.Name, file: FileSymbols) -> bool:
        outer, parent = name.source.parent, name.parent
        is_called = is_callee(name)
        if name.id in ("self", "this", "super") or name.id in file.scope.bindings or file.is_open or not outer:
            return False
        if not is_called and (outer.type in _NOT_USES or outer.child_by_field_name("name") == name.source):
            return False
        is_type = file.scoping.names_a_type(name) or name.grammar_type.endswith(("_type", "type_identifier"))
        is_type = is_type or (isinstance(parent, n.Attribute) and name.id[0].isupper())
        usage: Usage = "call" if is_called and not is_type else "value"
        classes = [scope.cls for scope in file.scope_at(name.source).chain() if scope.cls]
        if not classes or not all(isinstance(cls.member(name.id, usage), Missing) for cls in classes):
            return False
        if re.search(r"(?m)^import (module |static [\w.]+\*)", file.document.text):
            return False
        if is_type:
            return _lacks_import(name.id, file)
        return not re.match(r"[a-z]\w*(\.[a-z]\w*)*\.[A-Z]", _chain(name))

    def is_absent(self, imported: Import, file: FileSymbols) -> bool:
        layout, package = file.project.layout, file.resolve_module(imported.module)
        if not isinstance(package, ModuleSymbol) or not layout.is_whole or file.resolve_import(imported):
            return False
        # A project may put a class of its own into a library's package, to reach what is not public there.
        own = re.search(rf"(?m)^package ({_DOMAIN})", file.document.text)
        if own and re.match(rf"{_DOMAIN}|android", imported.module) and not imported.module.startswith(own[1]):
            return False
        # A class that each build variant declares for itself resolves to none of them.
        if imported.name == "*" or re.fullmatch(_GENERATED, imported.name) or package.may_declare(imported.name):
            return False
        # A class that other code already uses exists somewhere, perhaps in a library that shares the package.
        paths = layout.search(imported.name, ("java", *_OTHER_SOURCES))
        elsewhere = (path for path in paths or () if path not in layout.changed)
        wanted = f"{imported.module}.{imported.name}"
        return paths is not None and not any(
            not path.endswith(".java") or path in package.paths or wanted in (layout.read(path) or wanted)
            for path in elsewhere
        )


def _chain(name: n.Node) -> str:
    while isinstance(name.parent, n.Attribute):
        name = name.parent
    return n.dotted(name)


def _lacks_import(name: str, file: FileSymbols) -> bool:
    """Whether a class exists in another package. One that exists nowhere may be generated into this one."""
    layout = file.project.layout
    if file.wildcards or not layout.is_whole or not (name in _IMPORTED.split() or name in layout.shared(_list_classes)):
        return False
    return not any(name in sibling.exports.bindings for sibling in file.list_siblings(name))


def _list_classes(layout: Layout) -> set[str]:
    paths = (path for paths in layout.folders.values() for path in paths if path.endswith(".java"))
    names = {path.rpartition("/")[2].removesuffix(".java") for path in paths}
    # `java.lang` has more classes of these forms than the symbol layer lists.
    return {name for name in names if not re.search(r"(Exception|Error|Module|Package|Compiler|Readable|IO)$", name)}


UNBOUND = Java()
