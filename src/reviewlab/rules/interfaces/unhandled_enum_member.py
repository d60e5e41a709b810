"""The rule `unhandled-enum-member`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.exceptions import is_failure
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import is_test
from reviewlab.core.text import abridge, count, find_words
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.enums import Dispatch, Enum
    from reviewlab.analysis.symbols.file import FileSymbols

_MAX_SHOWN = 5
_MAX_ENUMS = 20


class _Gap:
    """A switch, and the new members that it lacks."""

    def __init__(self, file: "FileSymbols", dispatch: "Dispatch", missing: list[str]) -> None:
        self.file = file
        self.dispatch = dispatch
        self.missing = missing


def check(context: FileContext) -> Iterator[Hit]:
    # Two types may gain the same member, which one switch leaves out.
    return merge_repeats(_find_gaps(context), lambda hit: str(hit.evidence))


def _find_gaps(context: FileContext) -> Iterator[Hit]:
    held = dict.fromkeys(map(context.new.document.definition_at, context.file.added))
    if not (statements := [one for one in held if one and one.kind == "statement" and one.name]):
        return
    from reviewlab.analysis.enums import find_enum, look_up_enum

    found = (find_enum(context.new.symbols, statement) for statement in statements)
    for enum in list({enum.symbol: enum for enum in found if enum}.values())[:_MAX_ENUMS]:
        path = context.file.old_path if enum.symbol.path == context.path else enum.symbol.path
        old = context.sources.symbols("old").file(path) if path else None
        if old and (before := look_up_enum(old, enum.symbol.local_name)):
            yield from _check_enum(enum, before, context)


def _check_enum(enum: "Enum", before: "Enum", context: FileContext) -> Iterator[Hit]:
    from reviewlab.analysis.enums import find_dispatches

    kept = [member for member in enum.members if member in before.members]
    added = {member: line for member in enum.members if member not in kept and (line := _locate(member, enum, context))}
    if not added or len(kept) < 2:
        return
    by_exemption: dict[str, list[_Gap]] = {}
    for file, dispatch, handled in find_dispatches(enum, kept):
        missing = [member for member in added if member not in handled]
        if missing and not is_test(file.path) and (not dispatch.default or _only_fails(dispatch.default, file)):
            gap = _Gap(file, dispatch, missing)
            by_exemption.setdefault(find_exemption(_EXEMPTIONS, gap), []).append(gap)
    for exemption, gaps in by_exemption.items():
        missing = [member for member in added if any(member in gap.missing for gap in gaps)]
        places, names = count(len(gaps), "place"), abridge([quote(member) for member in missing])
        yield Hit(
            context.path, "new", added[missing[0]], added[missing[0]],
            f"{quote(enum.symbol.name)} gains {names}, but {places} that handled every member left that out",
            identity=" ".join([enum.symbol.name, *missing]),
            quote=missing[0],
            evidence=tuple(map(_cite, gaps[:_MAX_SHOWN])),
            exemption=exemption,
        )  # fmt: skip


def _locate(member: str, enum: "Enum", context: FileContext) -> int | None:
    """The added line that declares a member, if it is in this file."""
    if declared := getattr(enum.symbol, "enum_members", {}).get(member):
        return int(declared.line) if declared.path == context.path else None
    written = rf"""["']{re.escape(member)}["']|\b{re.escape(member)}:"""
    lines = (line for line, text in context.file.added.items() if re.search(written, text))
    return min(lines, key=lambda line: (line < enum.symbol.line, line), default=None)


def _cite(gap: _Gap) -> Evidence:
    node = gap.dispatch.node
    note = f"has no case for {abridge([quote(member) for member in gap.missing])}"
    return Evidence(note, gap.file.path, node.line, node.line, node.text.partition("\n")[0].strip())


def _only_fails(default: n.Block, file: "FileSymbols") -> bool:
    """Whether a default reports an error, and so does not handle a new member."""
    return any(is_failure(statement, file) for statement in default.statements)


def _has_fallback(gap: _Gap) -> bool:
    dispatch, following = gap.dispatch, gap.dispatch.following
    leaves = (branch.statements[-1] for branch in dispatch.branches if branch.statements)
    if (
        dispatch.default
        or not following
        or not all(isinstance(last, n.Jump) and last.kind != "break" for last in leaves)
    ):
        return False
    value = following.value if isinstance(following, n.Jump) else following
    results = value.items if isinstance(value, n.Collection) else [value] if value else []
    is_empty = all(isinstance(result, n.Literal) and not result.value for result in results)
    return not (is_empty or is_failure(following, gap.file))


def _names_them_elsewhere(gap: _Gap) -> bool:
    function = gap.dispatch.node.enclosing(n.Function)
    return function is not None and find_words(" ".join(gap.missing)) <= find_words(function.text)


def _add_size(*body: str, marker: str = "") -> Example:
    enum = [" from enum import Enum", " class Size(Enum):", "     SMALL = 1", "     LARGE = 2"]
    price = ["from sizes import Size", "def price(size):", *(f"    {line}" for line in body)]
    return Example({"sizes.py": "\n".join([*enum, f"+    HUGE = 3{marker}"]), "prices.py": "\n".join(price)})


_CHAIN = ("if size is Size.SMALL:", "    return 3", "elif size is Size.LARGE:", "    return 5")
_EXEMPTIONS: list[Exemption[_Gap]] = [
    Exemption(
        "fallback-follows",
        "every case leaves the function, so the code after them serves as a default",
        _has_fallback,
        _add_size(*_CHAIN, "return ask(size)"),
    ),
    Exemption(
        "handled-nearby",
        "the same function deals with the new member in another place",
        _names_them_elsewhere,
        _add_size("assert size is not Size.HUGE", *_CHAIN),
    ),
]

RULE = FileRule(
    name="unhandled-enum-member",
    summary="An enum gains a member, and a switch that handled all the others has no case for it.",
    reason="For the new member the switch does nothing, or fails.",
    advice="Add a case for it, or a default that handles it.",
    confidence=0.75,
    cwe=478,
    needs_whole_file=True,
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        _add_size(*_CHAIN, marker="  <- minor"),
        _add_size(
            "match size:", "    case Size.SMALL | Size.LARGE: return 3", "    case _: raise KeyError(size)",
            marker="  <- minor",
        ),
        Example({
            "shop/Payment.java": " enum Payment {\n     CARD,\n+    VOUCHER,  <- minor\n     CASH\n }",
            "shop/Fees.java": """
                class Fees {
                    int of(Payment payment) { return switch (payment) { case CARD -> 2; case CASH -> 0; }; }
                }
            """,
        }),
        Example({
            "state.ts": """
                -export type State = "open" | "paid";
                +export type State = "open" | "paid" | "void";  <- minor
            """,
            "badge.ts": """
                import type { State } from "./state";
                function colour(state: State) {
                  switch (state) { case "open": return "red"; case "paid": return "green"; }
                }
            """,
        }),
        Example({"shapes.ts": """
             interface Disc { kind: "disc"; radius: number }
            -type Shape = Disc | { kind: "dot" };
            +type Shape = Disc | { kind: "dot" } | { kind: "ring"; width: number };  <- minor
             function area(shape: Shape) { switch (shape.kind) { case "disc": return 1; case "dot": return 0; } }
        """}),
        Example({"sides.js": """
            -const Side = Object.freeze({ LEFT: 1, RIGHT: 2 });
            +const Side = Object.freeze({ LEFT: 1, RIGHT: 2, BOTH: 3 });  <- minor
             function sign(side) { switch (side) { case Side.LEFT: return -1; case Side.RIGHT: return 1; } }
        """}),
        Example({"sides.py": """
             from typing import Literal
            -Side = Literal["left", "right"]
            +Side = Literal["left", "right", "both"]  <- minor
             def sign(side: Side):
                 if side == "left": return -1
                 if side == "right": return 1
        """}),
        Example({"level.go": """
             package alerts
             import "fmt"
             type Level int
             const (
                 Low Level = iota
                 High
            +    Urgent  <- minor
             )
             func delay(level Level) (int, error) {
                 switch level {
                 case Low, High:
                     return 60, nil
                 default:
                     return 0, fmt.Errorf("no such level")
                 }
             }
        """}),
    ],
    near_misses=[
        _add_size(*_CHAIN, "else:", "    return 9"),
        _add_size("match size:", "    case Size.SMALL | Size.LARGE: return 3", "    case other: return ask(other)"),
        _add_size("match size:", "    case Size.SMALL: return 3"),
    ],
)  # fmt: skip
