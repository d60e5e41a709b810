"""The rule `swapped-arguments`. See Rice et al., "Detecting Argument Selection Defects" (OOPSLA 2017)."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.interfaces._new_calls import check_new_calls, cite_signature, find_name_line
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileRule, Hit, quote, replace_node

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature

_MAX_ARGUMENTS = 20
_FILLERS = frozenset(("get", "is", "the", "self"))
_ROLELESS = Pattern(r"[a-v]|\d+|arg|param|other|value|val|obj")  # `x`, `y` and `z` are coordinates
_REVERSALS = (
    "revers",
    "swap",
    "flip",
    "invert",
    "invers",
    "rotat",
    "transpos",
    "opposit",
    "mirror",
    "backward",
    "undo",
)
_COMMUTATIVE = ("*", "==", "!=", "&", "|", "^", "min", "max")


class _Swap:
    """Two arguments of a call, each with the parameter that it is passed to."""

    def __init__(self, call: n.Call, version: ParsedFile, target: "Signature", positions: tuple[int, int]) -> None:
        self.call = call
        self.version = version
        self.target = target
        self.positions = positions
        self.arguments = [call.args[at] for at in positions]
        self.parameters = [target.parameters[at] for at in positions]


def _check_call(call: n.Call, version: ParsedFile) -> Iterator[Hit]:
    given = [_split(_name_argument(argument)) for argument in call.args[:_MAX_ARGUMENTS]]
    if sum(map(bool, given)) < 2 or not (target := version.symbols.target(call)) or target.is_wrapped:
        return
    bound = target.bind(call).by_parameter
    pairs = zip(target.parameters, call.args[:_MAX_ARGUMENTS], strict=False)
    wanted = [_split(parameter.name) for parameter, argument in pairs if bound.get(parameter.name) is argument]
    moves = {
        here: there
        for here, there in permutations(range(len(wanted)), 2)
        if _fits_better(given[here], wanted[there], wanted[here]) and not wanted[there] <= given[there]
    }
    # One stray name is nearly always meant. Two or three that have taken each other's places are not.
    for here, there in moves.items():
        if here in (moves.get(there), moves.get(moves.get(there, -1))):
            yield _build_hit(_Swap(call, version, target, (here, there)), is_pair=here == moves[there])
            return


def _name_argument(argument: n.Node) -> str:
    """The name of a variable, field or getter. A bare `id` says little, so `user.id` keeps its owner."""
    while isinstance(argument, n.Cast | n.Unary):
        argument = argument.value if isinstance(argument, n.Cast) else argument.operand
    if isinstance(argument, n.Call) and not argument.args:
        argument = argument.callee
    if isinstance(argument, n.Attribute):
        is_vague = _split(argument.name) <= {"id", "name", "path", "value"}
        return f"{n.last_name(argument.owner)} {argument.name}" if is_vague else argument.name
    return argument.id if isinstance(argument, n.Name) else ""


def _split(name: str) -> frozenset[str]:
    return frozenset(split_words(name)) - _FILLERS if not name.startswith(("{", "[", "__")) else frozenset()


def _fits_better(argument: frozenset[str], other: frozenset[str], own: frozenset[str]) -> bool:
    """Whether an argument's words name the other parameter, and lack what tells its own parameter from that one."""
    telling = other - own
    is_related = argument == other or (argument & telling and (argument <= other or telling <= argument))
    return bool(argument and is_related) and not argument & (own - other)


def _build_hit(swap: _Swap, *, is_pair: bool) -> Hit:
    (first, second), (one, other) = swap.arguments, swap.parameters
    title = f"{quote(first)} is passed as {quote(one.name)}, and {quote(second)} as {quote(other.name)}"
    start = min(first.line, second.line, find_name_line(swap.call))
    return Hit(
        swap.version.path, swap.version.side, start, min(max(first.line, second.line), start + 10), title,
        identity=f"{swap.call.callee.key} {first.key} {second.key}",
        quote=first.text,
        evidence=cite_signature(swap.target, "declares the parameters"),
        fix=_exchange(swap) if is_pair else None,
        exemption=find_exemption(_EXEMPTIONS, swap),
    )  # fmt: skip


def _exchange(swap: _Swap) -> Fix | None:
    call, (first, second) = swap.call, sorted(swap.arguments, key=lambda argument: argument.offset)
    code = call.text.encode()
    before, between = (
        code[: first.offset - call.offset],
        code[first.end_offset - call.offset : second.offset - call.offset],
    )
    after = code[second.end_offset - call.offset :]
    return replace_node(
        swap.version, call, f"{before.decode()}{second.text}{between.decode()}{first.text}{after.decode()}"
    )


def _is_recursive(swap: _Swap) -> bool:
    return any(swap.target.function and node.source == swap.target.function.source for node in swap.call.ancestors())


def _is_also_called_in_order(swap: _Swap) -> bool:
    function, (here, there) = swap.call.enclosing(n.Function), swap.positions
    if not function:
        return False

    def list_pairs() -> set[tuple[str, ...]]:
        calls = (call for call in function.find(n.Call) if len(call.args) > max(here, there))
        return {(call.name, call.args[here].key, call.args[there].key) for call in calls}

    pairs: set[tuple[str, ...]] = swap.version.symbols.project.answer(
        (function, "arguments", here, there), list_pairs, set()
    )
    return (swap.call.name, swap.arguments[1].key, swap.arguments[0].key) in pairs


def _is_announced(swap: _Swap) -> bool:
    names = [node.name for node in swap.call.ancestors() if isinstance(node, n.Function)]
    names += (node.condition.text for node in swap.call.ancestors() if isinstance(node, n.If | n.Conditional))
    nearby = swap.version.lines[max(swap.call.line - 2, 0) : swap.call.end_line]
    text = " ".join([*names, *nearby]).replace(swap.call.callee.text, "")
    return any(word.startswith(_REVERSALS) for word in split_words(text))


def _is_chosen_by_comparison(swap: _Swap) -> bool:
    keys = {argument.key for argument in swap.arguments}
    tests = (node.condition for node in swap.call.ancestors() if isinstance(node, n.If | n.Conditional))
    comparisons = (found for test in tests for found in test.find(n.Operation) if found.op in ("<", ">", "<=", ">="))
    return any(keys <= {node.key for node in comparison.walk()} for comparison in comparisons)


def _is_commutative(swap: _Swap) -> bool:
    names, function = {parameter.name for parameter in swap.parameters}, swap.target.function
    uses = [name for name in function.body.find(n.Name) if name.id in names] if function else []
    return bool(uses) and all(
        (use.parent.op if isinstance(use.parent, n.Operation) else n.last_name(use.parent)) in _COMMUTATIVE
        and use.parent is not None
        and names <= {n.dotted(child) for child in use.parent.children}
        for use in uses
    )


def _types_fit_as_written(swap: _Swap) -> bool:
    one, other = (swap.target.file.parse_type(parameter.type, parameter) for parameter in swap.parameters)
    first, second = (swap.version.symbols.type_of(argument).symbol for argument in swap.arguments)
    return bool(one and other and one.symbol != other.symbol and (first == one.symbol or second == other.symbol))


def _call_fit(*lines: str, body: str = "return width - height") -> Example:
    return new_file("sizes.py", "def fit(width, height):", f"    {body}", *lines)


_EXEMPTIONS: list[Exemption[_Swap]] = [
    Exemption(
        "recursive-call",
        "the function calls itself, where exchanging two parameters is a common step",
        _is_recursive,
        _call_fit(body="return 0 if is_wide() else fit(height, width)"),
    ),
    Exemption(
        "called-both-ways",
        "the same function also makes the call in the usual order",
        _is_also_called_in_order,
        _call_fit("def best(width, height):", "    return fit(width, height) or fit(height, width)"),
    ),
    Exemption(
        "reversal-announced",
        "the function's name, a condition or a comment there speaks of reversing",
        _is_announced,
        _call_fit("def fit_rotated(width, height):", "    check()", "    return fit(height, width)"),
    ),
    Exemption(
        "ordered-by-comparison",
        "a comparison of the two arguments leads to the call",
        _is_chosen_by_comparison,
        _call_fit("def best(width, height):", "    if height > width:", "        return fit(height, width)"),
    ),
    Exemption(
        "parameters-without-roles",
        "names such as `a` and `b` do not say what a parameter is for",
        lambda swap: all(_ROLELESS.fullmatch(word) for one in swap.parameters for word in _split(one.name)),
        new_file("order.py", "def less(a, b):", "    return a < b", "def more(a, b):", "    return less(b, a)"),
    ),
    Exemption(
        "order-has-no-effect",
        "the function only combines the two in a way that does not depend on their order",
        _is_commutative,
        _call_fit("def area(width, height):", "    return fit(height, width)", body="return width * height"),
    ),
    Exemption(
        "types-fit-as-written",
        "the parameters have different types, which the arguments match",
        _types_fit_as_written,
        new_file(
            "mail.ts",
            "function send(user: string, count: number) {}",
            "function remind(count: string, user: number) { send(count, user); }",
        ),
    ),
]

RULE = FileRule(
    name="swapped-arguments",
    summary="The names of a call's arguments match its parameters, but in another order.",
    reason="Each value is used for the other's purpose, and nothing complains if their types agree.",
    advice="Pass them in the order of the parameters.",
    confidence=0.8,
    cwe=683,
    check=lambda context: merge_repeats(check_new_calls(context, _check_call), lambda hit: repr(hit.evidence)),
    exemptions=_EXEMPTIONS,
    bad=[
        Example({
            "bank/ledger.py": "def move(amount, source, target):\n    target.add(source.take(amount))",
            "bank/bills.py": """
                +from bank.ledger import move
                +def pay(bill, source_account, target_account):
                +    move(bill.total, target_account, source_account)  <- minor
            """,
        }),
        Example({"Rooms.java": """
             class Rooms {
                 void book(long roomId, long guestId) {}
            +    void admit(Guest guest, Room room) { book(guest.getId(), room.getId()); }  <- minor
             }
        """}),
        Example({"dates.go": """
             package dates
             func format(year, month, day int) string { return "" }
            +func label(day, month, year int) string { return format(month, day, year) }  <- minor
        """}),
        Example({"login.js": """
             class Session { constructor(userName, password) {} }
            +const start = (form) => new Session(form.password, form.user_name);  <- minor
        """}),
    ],
    near_misses=[
        _call_fit("def best(width, height):", "    return fit(height=height, width=width)"),
        _call_fit("def square(height):", "    return fit(height, height)"),
        _call_fit("def beside(height, gap):", "    return fit(height, gap)"),
    ],
)  # fmt: skip
