"""Whether a fault stands, or ty only lacked something: a dependency, a file that was not read, an argument's length."""

import builtins
import posixpath
import re

from reviewlab.analysis.symbols.layout import list_ancestors
from reviewlab.analysis.syntax.lowering import parts, text
from reviewlab.analysis.types.faults import ABSTRACT_CLASSES, BUILTIN_CLASSES, NewFault
from reviewlab.analysis.types.modules import Modules, is_standard, list_imports
from reviewlab.core.text import is_one_slip_from

_SHORTEST_NAME = 5  # below this, many packages' names are a letter apart
_VALUE_CLASSES = {
    "Path", "datetime", "date", "timedelta", "Decimal", "UUID", "deque", "defaultdict", "OrderedDict", "Match",
    "Pattern", "_Environ", "TextIOWrapper", "Namespace", "stat_result", "struct_time", "ParseResult", "SplitResult",
    "CompletedProcess", "Popen", "BufferedReader", "BytesIO", "StringIO", "Counter",
}  # fmt: skip
_PLAIN_CLASSES = ("str", "bytes", "int", "list", "tuple", "dict", "set", "function")
_CONTAINERS = ("list", "dict", "set", "deque", "defaultdict", "OrderedDict", "Queue", "partial", "staticmethod")


def is_certain(fault: NewFault) -> bool:
    if fault.is_in_broken_file and not _is_about_another_file(fault):
        return False
    if fault.kind == "module":
        return _is_missing_module(fault)
    if fault.module:
        return _is_missing_member(fault)
    if fault.kind == "name":
        # Ruff finds the others, but cannot see what a star import brings.
        # Nor can ty, by a relative import in a file such as `prod-eu.py`, which it does not take for a module.
        path = fault.change.path
        is_module = path.rpartition("/")[2].removesuffix(".py").isidentifier() or "from ." not in fault.file.text
        return "import *" in fault.file.text and is_module and not fault.modules.has_unknown_names(path)
    if "module" in fault.classes:
        return fault.diagnostic.code == "not-callable" and _is_plain_module(fault)
    if fault.is_partly_known:
        return fault.diagnostic.line in fault.change.added and _is_misspelt(fault)
    if fault.kind == "attribute":
        # A function in a class's body may be a decorator, whose first parameter ty takes for an instance.
        return fault.is_of_builtins or not fault.name.startswith("__")
    if fault.kind == "operation":
        return all(_is_exact(name, fault) for name in fault.classes)
    if fault.kind == "uncalled" and not fault.callee:
        return fault.diagnostic.line in fault.change.added
    return not fault.callee or fault.kind == "uncalled" or _is_plain_call(fault)


def _is_about_another_file(fault: NewFault) -> bool:
    """Whether the project defines it elsewhere. What ty makes of a file that does not parse is a guess."""
    if fault.module:
        return fault.modules.find_stem(fault.module, fault.change.path) is not None
    is_defined_here = any(f"{word} {fault.callee.partition('.')[0]}" in fault.file.text for word in ("def", "class"))
    return fault.kind == "arguments" and fault.is_callee_own and not is_defined_here


def _is_plain_module(fault: NewFault) -> bool:
    name = fault.types[0].split("'")[1]
    stem = fault.modules.find_stem(name, fault.change.path)
    return is_standard(name) if stem is None else fault.modules.is_plain_module(stem)


def _is_exact(name: str, fault: NewFault) -> bool:
    """Whether a class is all that its instances are. Others are too often proxies, or stand for their subclasses."""
    if name in BUILTIN_CLASSES or name in _VALUE_CLASSES:
        return True
    family = fault.members.find_family(name)
    is_written_out = all("metaclass" not in text(one.source) for one in family.ancestors)
    return bool(family.ancestors) and is_written_out and not family.descendants and not fault.types[0].startswith("<")


def _is_misspelt(fault: NewFault) -> bool:
    """Whether an attribute is unlikely to be that of some other, unknown class which the value may have."""
    if fault.is_of_builtins:
        names = dir(getattr(builtins, fault.owner, None))
        return any(is_one_slip_from(fault.name, name) for name in names) and not fault.is_known_attribute
    return bool(fault.members.find_classes(fault.owner)) and not fault.is_known_attribute


def _is_plain_call(fault: NewFault) -> bool:
    arguments = fault.call and fault.call.child_by_field_name("arguments")
    if not arguments or fault.owner in ABSTRACT_CLASSES:
        return False
    if fault.kind == "argument type":
        expected, found = fault.diagnostic.message.partition("Expected ")[2].partition(", found")[0], fault.classes[0]
        # A container takes anything, whatever ty has inferred of its items; and 1 does for True.
        is_harmless = fault.callee.partition(".")[0] in _CONTAINERS or expected == "`bool`" or f"{found}[" in expected
        return (found in _PLAIN_CLASSES or found in _VALUE_CLASSES) and not is_harmless
    # The stubs of `dict` and `str.format` reject keywords that the real ones take.
    if fault.kind == "overloads" and fault.callee in ("dict.__init__", "str.format"):
        return False
    return bool(fault.name) or not parts(arguments, "list_splat", "dictionary_splat")


def is_standard_import(fault: NewFault) -> bool:
    """A module that no version's stubs have may still exist, since they leave out the internal ones."""
    return fault.kind == "module" and is_standard(fault.name)


def _is_missing_module(fault: NewFault) -> bool:
    modules, importer = fault.modules, fault.change.path
    if (stem := modules.find_stem(fault.name, importer)) is None:
        if is_standard(fault.name):
            return fault.minimum is not None and fault.name.partition(".")[0] not in modules.top_names
        is_new = fault.diagnostic.line in fault.change.added
        return is_new and bool(find_full_name(fault) or find_intended_package(fault))
    if not _is_absent(modules, stem):
        return False
    # Anybody may add modules to a folder that is no package, and a top-level name may also be a dependency's.
    holder = next(filter(modules.exists, list_ancestors(stem)), "")
    is_own = fault.name.startswith(".") or modules.is_package(holder)
    return is_own and not _is_open(modules, holder)


def _is_missing_member(fault: NewFault) -> bool:
    modules, importer = fault.modules, fault.change.path
    if (stem := modules.find_stem(fault.module, importer)) is None:
        # It is installed, unless ty found a file of the project by a path that we do not take.
        top = fault.module.partition(".")[0]
        return (is_standard(top) or fault.has_dependencies) and top not in modules.top_names
    file = modules.find_file(stem)
    if not file or modules.has_unknown_names(file) or (file == importer and "." not in fault.module):
        return False
    is_package = posixpath.dirname(file) == stem
    return not is_package or (_is_absent(modules, f"{stem}/{fault.name}") and not _is_open(modules, stem))


def _is_absent(modules: Modules, stem: str) -> bool:
    """Whether nothing could be imported from here: no source, and no file from which a module is compiled."""
    if not modules.is_complete or modules.exists(stem):
        return False
    return not any(path.startswith((f"{stem}.", f"{stem}/")) for path in modules.paths)


def _is_open(modules: Modules, stem: str) -> bool:
    """Whether a package takes modules from elsewhere too."""
    code = modules.read(file) if (file := modules.find_file(stem)) else ""
    return code is None or any(word in code for word in ("__path__", "declare_namespace", "sys.modules", "meta_path"))


def find_intended_package(fault: NewFault) -> str:
    """The project's own package that an import misspells, if no other file knows the name as a dependency's."""
    modules, (top, dot, _) = fault.modules, fault.name.partition(".")
    # A prefix or a suffix makes another package's name.
    own = (name for name in modules.top_packages if len(name) >= _SHORTEST_NAME and name not in top and top not in name)
    near = [name for name in own if name[0] == top[0] and name[-1] == top[-1] and is_one_slip_from(top, name)]
    if not (near and modules.is_complete and (dot or not fault.has_dependencies)):
        return ""
    return near[0] if modules.search([top], ("py", "toml", "txt", "cfg", "in")).keys() <= {fault.change.path} else ""


def find_full_name(fault: NewFault) -> str:
    """The name of a module of the importer's package, if the import leaves out its start and no other file does."""
    modules, importer, top = fault.modules, fault.change.path, fault.name.partition(".")[0]
    packages = [folder for folder in list_ancestors(importer) if modules.is_package(folder)]
    files = (modules.find_file(f"{folder}/{fault.name.replace('.', '/')}") for folder in packages)
    file = next(filter(None, files), importer)
    # A script has its own folder on its path, and a wrapper is named for the dependency that it imports.
    if file == importer or not modules.is_complete or re.search(r"__main__|sys\.path", fault.file.text):
        return ""
    names = [name for one in list_imports(fault.file.text) if one.module == fault.name for name in one.names]
    defined = (re.search(rf"(?m)^(def |class )?{re.escape(name)}\b", modules.read(file) or "") for name in names)
    if not names or not all(defined):
        return ""
    others = modules.search([top]) | {importer: ""}
    if any(one.module.partition(".")[0] == top for content in others.values() for one in list_imports(content)):
        return ""
    return re.sub(r"(/__init__)?\.pyi?$", "", posixpath.relpath(file, f"{packages[-1]}/..")).replace("/", ".")
