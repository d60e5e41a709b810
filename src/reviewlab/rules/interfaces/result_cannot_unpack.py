"""The rule `result-cannot-unpack`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_test
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote_start

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_MAX_FILES = 8


class _Misfit(NamedTuple):
    """A `return` of a function whose result is unpacked into another number of names."""

    function: n.Function
    jump: n.Jump
    unpacking: n.Assign
    file: "FileSymbols"


def _find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    jumps = (jump for jump in function.find(n.Jump) if jump.kind == "return" and jump.enclosing(n.Function) is function)
    sizes = {jump: size for jump in jumps if (size := _count_values(jump.value)) is not None}
    if len(set(sizes.values())) < 2 or max(sizes.values()) < 2:
        return
    for file, unpacking in _list_unpackings(function, version):
        wanted = _count_values(unpacking.target)
        for jump in [jump for jump, size in sizes.items() if wanted and size != wanted]:
            del sizes[jump]
            where = unpacking.line
            yield Hit(
                version.path,
                version.side,
                jump.line,
                jump.line,
                f"{quote_start(jump)} does not give the {wanted} values that a caller unpacks",
                jump.key,
                evidence=(Evidence("the caller", file.path, where, where, unpacking.text.partition("\n")[0]),),
                exemption=find_exemption(EXEMPTIONS, _Misfit(function, jump, unpacking, file)),
            )


def _count_values(value: n.Node | None) -> int | None:
    """How many values a tuple or list has; 0 for what cannot be unpacked at all, and None if that is unknown."""
    if isinstance(value, n.Collection):
        is_open = any(isinstance(item, n.Other | n.KeyValue) or item.text.startswith("*") for item in value.items)
        return None if is_open else len(value.items)
    return 0 if value is None or (isinstance(value, n.Literal) and not isinstance(value.value, str)) else None


def _list_unpackings(function: n.Function, version: ParsedFile) -> Iterator[tuple["FileSymbols", n.Assign]]:
    from reviewlab.analysis.cfg.nullness import find_result

    project, own = version.symbols.project, version.symbols.resolve(function)
    paths = sorted(project.layout.search(function.name, ("py",)) or (), key=lambda path: path != version.path)
    # A test knows which result its arguments give.
    paths = [path for path in paths if path == version.path or not is_test(path)]
    for file in filter(None, map(project.file, paths[:_MAX_FILES] if own else ())):
        callers = (one.node for one in file.document.list_definitions("function") if f"{function.name}(" in one.text)
        for assign in (assign for caller in callers for assign in caller.find(n.Assign)):
            is_unpacked = isinstance(assign.target, n.Collection)
            if is_unpacked and isinstance(call := find_result(assign.value), n.Call) and file.callee(call) == own:
                yield file, assign


def _is_chosen_by_caller(misfit: _Misfit) -> bool:
    """Whether the `return`, or another with the wanted values, is under a test of an optional parameter."""
    optional = {parameter.name for parameter in misfit.function.parameters if not parameter.required}
    branches = (branch for branch in misfit.function.find(n.If) if any(branch.find(n.Jump)))
    flags = (
        branch.condition.children[0] if isinstance(branch.condition, n.Unary) else branch.condition
        for branch in branches
    )
    return any(n.dotted(flag) in optional for flag in flags)


def _is_ruled_out(misfit: _Misfit) -> bool:
    """Whether the caller first tests an argument, or the `return` is for one class of argument."""
    from reviewlab.analysis.cfg.flow import analyse_flow

    branch, caller, value = misfit.jump.enclosing(n.If), misfit.unpacking.enclosing(n.Function), misfit.unpacking.value
    checks = (call for call in branch.condition.find(n.Call) if call.name == "isinstance") if branch else ()
    if any(n.dotted(argument) in misfit.function.parameter_names for call in checks for argument in call.args[:1]):
        return True
    if not caller or not value:
        return False
    given = {argument.key for call in value.find(n.Call) for argument in call.args}
    tests = analyse_flow(caller, misfit.file.document.language).tests_at(value)
    return any(read.key in given for test in tests for read in test.subject.walk())


def _is_expected(misfit: _Misfit) -> bool:
    attempt = misfit.unpacking.enclosing(n.Try)
    return any({"TypeError", "ValueError"} & {*handler.types} for handler in (attempt.handlers if attempt else ()))


_SIZE = " def size(shape, flat=False):\n+    if {}\n     return shape.width, shape.height\n def area(shape):\n"
_AREA = "     width, height = size(shape)"

EXEMPTIONS: list[Exemption[_Misfit]] = [
    Exemption(
        "chosen-by-argument",
        "an optional argument chooses what the function returns",
        _is_chosen_by_caller,
        Example({"shapes.py": _SIZE.format("flat: return 0") + _AREA}),
    ),
    Exemption(
        "ruled-out-by-caller",
        "the caller tests what it passes, or may never pass that class of argument",
        _is_ruled_out,
        Example({"shapes.py": _SIZE.format("shape.is_gone: return") + f"     if not shape.is_gone:{_AREA}"}),
    ),
    Exemption(
        "failure-is-caught",
        "the caller catches the failure",
        _is_expected,
        Example({"shapes.py": _SIZE.format("shape.is_gone: return") + f"     try:{_AREA}\n     except TypeError: ..."}),
    ),
]

RULE = FileRule(
    name="result-cannot-unpack",
    summary="One `return` of a function gives another number of values than the rest, which a caller unpacks.",
    reason="The caller raises `TypeError` or `ValueError` whenever this `return` runs.",
    advice="Return the same number of values on every path, or raise an error.",
    confidence=0.8,
    cwe=393,
    languages=("Python",),
    needs_whole_file=True,
    defers_to=("missing-return", "nullable-result-unchecked", "unsupported-operation"),
    check=lambda context: context.find_new(_find),
    exemptions=EXEMPTIONS,
    bad=[
        Example({"shapes.py": _SIZE.format("shape.is_gone: return False  <- minor") + _AREA}),
        Example({"shapes.py": _SIZE.format("shape.depth: return 1, 2, 3  <- minor") + _AREA}),
    ],
    near_misses=[
        Example({"shapes.py": _SIZE.format("shape.is_gone: return None") + "     return size(shape)"}),
        Example(
            {
                "shapes.py": _SIZE.format("shape.is_gone: return None") + "     pass",
                "tests/test_shapes.py": f"from shapes import size\ndef test_size(shape):\n{_AREA}",
            }
        ),
    ],
)
