"""Which of the project's functions a call may run: the declared one, an override, or an interface's implementations."""

import re

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import UNKNOWN, Value
from reviewlab.core.paths import suffix

_MAX_IMPLEMENTATIONS = 4
_MAX_FILES = 30


def list_targets(frame: Frame, call: Invocation) -> list[Signature]:
    """Every function that the call may run. Empty if one of them is not known."""
    declared = _find_declared(frame, call.node, call.receiver)
    if declared and declared.function and not _is_abstract(declared.function):
        return [declared]
    owner = declared.symbol.owner if declared and declared.symbol else None
    if not owner or not any(value.all_taints for value in (call.receiver, *call.inputs)):
        return []
    name, none = call.node.name, list[ClassSymbol]()
    heirs = frame.file.project.answer((owner, name, "heirs"), lambda: _list_heirs(owner, name), none)
    found = [one for heir in heirs if (one := _find_method(heir, call.node)) and one.bind(call.node).fits]
    concrete = {
        one.function: one
        for one in found
        if one.function and not (_is_abstract(one.function) or one.function in frame.stack)
    }
    return list(concrete.values()) if len(concrete) <= _MAX_IMPLEMENTATIONS else []


def resolve(frame: Frame, call: n.Call) -> Signature | None:
    """The one function of the project that a call runs."""
    found = _find_declared(frame, call, UNKNOWN)
    return found if found and found.function and not _is_abstract(found.function) else None


def _find_declared(frame: Frame, call: n.Call, receiver: Value) -> Signature | None:
    """The function that a call names, going by the class of the object where that was seen being made."""
    if not call.receiver and frame.semantics.implicit_this and not call.is_new:
        receiver = frame.variables.get("self", UNKNOWN)
    # `require("./store")(db)`
    if isinstance(loader := call.callee, n.Call) and loader.name == "require" and loader.args:
        module = frame.file.resolve_module(loader.args[0].text[1:-1])
        made = module.value if isinstance(module, ModuleSymbol) else None
        return made.signatures[-1] if isinstance(made, FunctionSymbol) and made.signatures else None
    is_static = call.receiver and receiver.cls and isinstance(frame.file.resolve(call.receiver), ClassSymbol)
    return (_find_method(receiver.cls, call) if receiver.cls and not is_static else None) or frame.file.target(call)


def _find_method(cls: ClassSymbol, call: n.Call) -> Signature | None:
    if cls.file.semantics.overloads:
        fitting = [one for one in cls.list_overloads(call.name) if one.bind(call).fits]
        return fitting[0] if len(fitting) == 1 else None
    method = cls.member(call.name, "call")
    return method.signatures[-1] if isinstance(method, FunctionSymbol) and method.signatures else None


def _is_abstract(function: n.Function) -> bool:
    statements = [node for node in function.body.statements if not isinstance(node, n.Literal) and node.text != "..."]
    is_marked = "abstractmethod" in map(n.last_name, function.decorators)
    return is_marked or not statements or (len(statements) == 1 and "NotImplemented" in statements[0].text)


def _list_heirs(cls: ClassSymbol, method: str) -> list[ClassSymbol]:
    """The classes that implement one. Where interfaces are structural, those that have all of its methods."""
    project = cls.file.project
    is_structural = cls.file.semantics.methods_outside_classes
    word = method if is_structural else cls.name
    heading = rf"func \([^)]*\) {method}\(" if is_structural else rf"\bclass\s[^:{{]*\b{re.escape(word)}\b"
    # A search is costly, and most implementations are in a file that is named after what they implement.
    sources = project.layout.shared(_list_sources, suffixes_like(cls.path))
    named = (path for path in sources if word in path.rpartition("/")[2] and path != cls.path)
    likely = [
        path for path in named if re.search(rf"(implements|extends)[^{{]*\b{word}\b", project.layout.read(path) or "")
    ]
    paths = likely or project.layout.search(word, suffixes_like(cls.path)) or []
    paths = [path for path in paths if re.search(heading, project.layout.read(path) or "")]
    paths = [path for path in paths if not TestCode().includes(path, project.layout.read)]
    files = filter(None, map(project.file, paths if len(paths) <= _MAX_FILES else []))
    if is_structural:
        owners = [owner for file in files for owner in _list_owners(file, method)]
        return [owner for owner in owners if all(owner.member(name, "call") for name in cls.own_members())]
    return [heir for file in files for heir in file.list_classes() if _descends(heir, cls)]


def _list_sources(layout: Layout, suffixes: tuple[str, ...]) -> list[str]:
    return [path for paths in layout.folders.values() for path in paths if suffix(path) in suffixes]


def _list_owners(file: FileSymbols, method: str) -> list[ClassSymbol]:
    names = (one.owner for one in file.document.list_definitions("function") if one.name == method)
    return [cls for name in names if (cls := file.find_class(name))]


def _descends(heir: ClassSymbol, cls: ClassSymbol) -> bool:
    # What a TypeScript class implements is not among its bases.
    header = (heir.body.source.text or b"").partition(b"{")[0].decode(errors="replace")
    return heir != cls and bool(heir.inherits(cls) or re.search(rf"\bimplements\b.*\b{re.escape(cls.name)}\b", header))
