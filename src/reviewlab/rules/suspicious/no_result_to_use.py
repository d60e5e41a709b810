"""The rule `no-result-to-use`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_own, is_generator, is_tested
from reviewlab.rules.example import new_file
from reviewlab.rules.rule import FileRule, Hit, limit_suspects, quote


def _find_empty_results(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    mutators = library_of(version.document.language).mutators
    stores = ((assign, assign.value) for assign in function.find(n.Assign) if isinstance(assign.value, n.Call))
    suspects = ((assign, call) for assign, call in stores if call.name in mutators or version.named(call.name))
    for assign, call in limit_suspects(suspects):
        if call.is_new or n.dotted(assign.target) == "_":
            continue
        is_in_place = call.name in mutators and _is_on_a_list(call, function, version)
        if is_in_place or (_returns_nothing(call, version) and _is_relied_on(assign, function)):
            title = f"{quote(call.name)} returns nothing, so {quote(assign.target)} gets no value"
            yield Hit.at(version, assign, title)


def _is_on_a_list(call: n.Call, function: n.Function, version: ParsedFile) -> bool:
    """Data frames and queries have methods of the same names, which do give a result."""
    if not version.document.language.semantics.explicit_self or call.receiver is None:
        return bool(n.last_name(call.receiver))
    values = [assign.value for assign in function.find(n.Assign) if assign.target.key == call.receiver.key]
    return any(
        value.grammar_type in ("list", "list_comprehension")
        or (isinstance(value, n.Call) and value.name in ("list", "sorted", "split"))
        for value in (call.receiver, *values)
        if value
    )


def _returns_nothing(call: n.Call, version: ParsedFile) -> bool:
    if not (target := version.symbols.target(call)):
        return False
    callee = target.function
    if callee is None or target.is_wrapped or target.is_async or callee.name != call.name:
        return False
    gives_result = any(jump.kind == "raise" or jump.value for jump in find_own(callee, n.Jump))
    # A body that does nothing is there to be overridden.
    does_work = any(isinstance(node, n.Call | n.Assign) for node in callee.body.walk())
    return does_work and not gives_result and not is_generator(callee)


def _is_relied_on(assign: n.Assign, function: n.Function) -> bool:
    """Whether the value is needed. `status = main()`, for `exit(status)`, works with none."""
    if isinstance(assign.target, n.Collection):
        return True
    later = (
        name for name in function.find(n.Name) if name.key == assign.target.key and name.offset > assign.end_offset
    )
    return any(
        is_tested(name) or isinstance(name.parent, n.Attribute | n.Index | n.Loop | n.Operation) for name in later
    )


RULE = FileRule(
    name="no-result-to-use",
    summary="A variable is assigned the result of a call that returns nothing.",
    reason="The variable becomes `None` or `undefined`, and whatever it held is lost.",
    advice="Call it as a statement, or make the function return its result.",
    confidence=0.85,
    cwe=394,
    languages=("Python", "JavaScript"),
    needs_whole_file=True,
    check=lambda context: context.find_new(_find_empty_results),
    bad=[
        new_file("shop.py", "def order(text):", "    names = text.split()", "    names = names.sort()  <- minor"),
        new_file(
            "shop.js",
            "function total(items) { sum(items) }",
            "const price = total(basket)  <- minor",
            "show(price.net)",
        ),
    ],
    near_misses=[
        new_file("shop.py", "def order(query):", '    query = query.sort("name")'),
        new_file(
            "shop.py",
            "class Shop:",
            "    def load(self):",
            "        pass",
            "    def open(self):",
            "        self.stock = self.load()",
        ),
    ],
)
