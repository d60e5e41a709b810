"""Finds what Python 3.8 to 3.10 added. ty's stubs begin at 3.10, so it takes these to have always been there."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages.platform import Version
from reviewlab.analysis.syntax.lowering import Source, field_text, parts, text
from reviewlab.analysis.types.checker import Diagnostic
from reviewlab.analysis.types.places import (
    PythonFile,
    find_enclosing,
    find_scope,
    get_last_name,
    is_evaluated,
    is_field,
)

CODE = "added-later"

# By minor version: a module's member, a `.method` of a built-in type, or a `function(keyword`.
_ADDED = {
    8: """functools.cached_property functools.singledispatchmethod math.comb math.dist math.isqrt math.perm math.prod
        shlex.join statistics.fmean typing.Final typing.Literal typing.Protocol typing.TypedDict typing.final
        typing.get_args typing.get_origin typing.runtime_checkable copytree(dirs_exist_ok unlink(missing_ok""",
    9: """argparse.BooleanOptionalAction ast.unparse functools.cache importlib.resources.as_file
        importlib.resources.files math.lcm math.nextafter os.waitstatus_to_exitcode random.randbytes typing.Annotated
        .is_relative_to .removeprefix .removesuffix .with_stem md5(usedforsecurity sha1(usedforsecurity
        shutdown(cancel_futures""",
    10: """contextlib.aclosing dataclasses.KW_ONLY inspect.get_annotations itertools.pairwise sys.orig_argv
        sys.stdlib_module_names types.EllipsisType types.NoneType types.UnionType typing.Concatenate typing.ParamSpec
        typing.TypeAlias typing.TypeGuard typing.is_typeddict .bit_count .hardlink_to dataclass(kw_only
        dataclass(match_args dataclass(slots TemporaryDirectory(ignore_cleanup_errors zip(strict""",
}
_GENERICS = r"\b(?:list|dict|set|frozenset|tuple|type)(?=\[)"


def find_later_additions(path: str, file: PythonFile, version: Version, written: str) -> Iterator[Diagnostic]:
    """Looks only for what the `written` part of the file mentions, so that most files need no parsing."""
    for source, what, minor in _find_uses(file, version[1], written):
        (row, start), (end_row, end) = source.start_point, source.end_point
        start, end = (
            len(file.lines[line].encode(errors="replace")[:column].decode())
            for line, column in ((row, start), (end_row, end))
        )
        yield Diagnostic(path, CODE, f"`{what}` was added in Python 3.{minor}", row + 1, start, end_row + 1, end)


def _find_uses(file: PythonFile, supported: int, written: str) -> Iterator[tuple[Source, str, int]]:
    for minor, entries in _ADDED.items():
        for entry in entries.split() if minor > supported else ():
            owner, name = re.split(r"[.(](?=\w+$)", entry)
            if name in written and owner.rpartition(".")[2] in file.text:
                uses = (use for use in file.search(rf"\b{name}\b") if _is_use_of(use, entry, owner, file))
                yield from ((use, f"{entry}=...)" if "(" in entry else entry, minor) for use in uses)
    if supported < 9 and re.search(_GENERICS, written):
        uses = (use for use in file.search(_GENERICS) if use.type == "identifier" and _is_generic(use))
        yield from ((use, f"{text(use)}[...]", 9) for use in uses if is_evaluated(use, file))
    if supported < 10 and "|" in written:
        yield from ((use, "X | Y", 10) for use in file.search(r"\|") if _is_union(use) and is_evaluated(use, file))


def _is_use_of(use: Source, entry: str, owner: str, file: PythonFile) -> bool:
    if use.type != "identifier" or not (outer := use.parent):
        return False
    if "(" in entry:
        return is_field(use, "keyword_argument", "name") and get_last_name(find_enclosing(use, "call")) == owner
    if not is_field(use, "attribute", "attribute"):
        statement = find_enclosing(use, "import_from_statement")
        return bool(statement and field_text(statement, "module_name") == owner) and outer.type == "dotted_name"
    if owner:
        return field_text(outer, "object") == owner and bool(re.search(rf"(?m)^\s*import {owner}\b", file.text))
    return is_field(outer, "call", "function")


def _is_generic(name: Source) -> bool:
    """Whether the name is in an annotation, a list of bases or an alias, where it is the class and no variable."""
    if is_field(name, "attribute", "attribute"):
        return False
    if find_enclosing(name, "type"):
        return True
    outer = name.parent and name.parent.parent
    is_base = outer and is_field(outer, "class_definition", "superclasses")
    return bool(is_base or (outer and outer.type == "assignment" and not find_scope(name)))


def _is_union(source: Source) -> bool:
    """Whether `|` joins classes. In an annotation it does, but for the arguments of a call in `Annotated`."""
    if source.type not in ("union_type", "binary_operator"):
        return False
    holder = find_enclosing(source, "type", "call")
    is_in_annotation = bool(holder and holder.type == "type")
    return is_in_annotation or bool(parts(source, "none")) or get_last_name(holder) in ("isinstance", "issubclass")
