"""The rule `result-discarded`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import read_constant
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_statement
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

_IMMUTABLE = ("str", "string", "String", "BigDecimal", "BigInteger", "time.Time")


def _find_discarded(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for call in (call for call in function.find(n.Call) if isinstance(call.parent, n.Block)):
        if _builds_error(call, version) and is_statement(call):
            yield Hit.at(version, call, f"{quote(call)} builds an error, but nothing raises or returns it")
        elif _is_pure(call, version) and is_statement(call):
            title = f"{quote(call)} changes nothing, and its result is not used"
            yield Hit.at(version, call, title, exemption=find_exemption(_EXEMPTIONS, call))
    for test in function.find(n.Operation):
        if test.op == "==" and is_statement(test) and not version.document.language.semantics.explicit_self:
            yield Hit.at(version, test, f"{quote(test)} compares, and does not assign")


def _is_pure(call: n.Call, version: ParsedFile) -> bool:
    library, receiver = library_of(version.document.language), call.receiver
    if any(isinstance(arg, n.Function) for arg in call.args):
        return False
    if library.pure_functions.fullmatch(n.dotted(call.callee)):
        return not _is_declared(call, version)
    if receiver is None or call.keywords or n.dotted(receiver) in ("self", "super"):
        return False
    # Files, routers and documents are changed by a `replace` of their own, but not from one text to another.
    is_text_swap = call.name == "replace" and [read_constant(arg) is not None for arg in call.args] == [True, True]
    if (is_text_swap and n.last_name(receiver) != "classList") or library.pure_methods.fullmatch(call.name):
        is_module = any(imported.alias == n.dotted(receiver) for imported in version.document.imports)
        return not is_module and not _is_declared(call, version)
    if call.name not in library.value_methods:
        return False
    return read_constant(receiver) is not None or version.symbols.find_declared_type(receiver) in _IMMUTABLE


def _is_declared(call: n.Call, version: ParsedFile) -> bool:
    """Whether the project has a function or variable of its own behind the familiar name."""
    callee = version.symbols.callee(call)
    return bool(callee and not callee.external_name) or bool(version.named(call.name, "function"))


def _builds_error(call: n.Call, version: ParsedFile) -> bool:
    if not library_of(version.document.language).error_makers.fullmatch(n.dotted(call.callee)):
        return False
    if call.is_new or not version.document.language.semantics.callable_classes:
        return call.is_new or (call.receiver is not None and bool(version.symbols.callee(call).external_name))
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    return n.dotted(call.receiver) != "self" and not isinstance(version.symbols.callee(call), FunctionSymbol)


def _is_probe(call: n.Call) -> bool:
    block = call.parent
    holder = block.parent if block else None
    return isinstance(holder, n.Try) and holder.body.statements == [call]


_EXEMPTIONS: list[Exemption[n.Call]] = [
    Exemption(
        "called-to-see-if-it-fails",
        "the call is all that a `try` holds, so its exception is the answer",
        _is_probe,
        new_file(
            "name.py",
            "def check(name):",
            "    try:",
            "        name.lower()",
            "    except AttributeError:",
            "        fail()",
        ),
    )
]

RULE = FileRule(
    name="result-discarded",
    summary="A statement computes a value, or builds an error, and drops it.",
    reason="The code goes on with the old value, or as if nothing had gone wrong.",
    advice="Assign or return the result, or raise the error.",
    confidence=0.9,
    cwe=252,
    exemptions=_EXEMPTIONS,
    defers_to=("code-without-its-effect",),
    check=lambda context: context.find_new(_find_discarded),
    bad=[
        new_file("name.py", "def clean(name):", '    name.replace("-", "_")  <- minor', "    return name"),
        new_file("name.py", "def check(name):", "    if not name:", '        errors.UsageError("no name")  <- minor'),
        new_method("void check(String name)", 'if (name.isEmpty()) new IllegalStateException("no name");  <- minor'),
        new_method("void charge(BigDecimal price, BigDecimal tax)", "price.add(tax);  <- minor"),
        new_file("name.js", "names.concat(others)  <- minor", "state.isDone === true  <- minor"),
        new_file(
            "name.go",
            "package name",
            'import "fmt"',
            "func check(name string) {",
            '\tfmt.Errorf("no %s", name)  <- minor',
            "}",
        ),
    ],
    near_misses=[
        new_file(
            "name.py", "def save(draft, final):", "    draft.replace(final)", "    return [n.strip() for n in draft]"
        ),
        new_method("String clean(String name, int how)", "return switch (how) { default -> name.trim(); };"),
        new_method("void charge(List<Long> prices, Long tax)", "prices.add(tax);"),
    ],
)
