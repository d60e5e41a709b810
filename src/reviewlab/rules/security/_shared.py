"""Helpers of the security rules."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import FileContext

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Invocation

_SECURITY_SWITCH = Pattern(r"(?i)verif|valid|secure|cert|ssl|tls|trust|debug|dev|local|test")

CHOSEN_BY_THE_USER: Exemption[n.Node] = Exemption(
    "chosen-by-the-user",
    "it stands under a condition about security or debugging, so whoever runs the program chooses it",
    lambda node: any(
        _SECURITY_SWITCH.search(outer.condition.text)
        for outer in node.ancestors()
        if isinstance(outer, n.If | n.Conditional)
    ),
    new_file(
        "billing.py",
        "def configure(context, insecure):",
        "    if insecure:",
        "        context.verify_mode = ssl.CERT_NONE",
    ),
)


def mentions(context: FileContext, signs: Sequence[str]) -> bool:
    text = context.file.text("new")
    return any(sign in text for sign in signs)


def join_changed_code(context: FileContext) -> str:
    """The changed functions as they are now, and the changed lines outside them."""
    return "\n".join([*(pair.after.text for pair in context.pairs if pair.after), *context.file.added.values()])


def list_last_names(patterns: Sequence[str]) -> list[str]:
    return [last for pattern in patterns for last in pattern.rpartition(".")[2].split("|")]


def is_literal(node: n.Node | None, value: bool | str) -> bool:
    return isinstance(node, n.Literal) and type(node.value) is type(value) and node.value == value


def list_algorithms(call: "Invocation", factories: tuple[str, ...]) -> list[str]:
    """The algorithm names that this call may pass, if it calls one of `factories`."""
    if not call.args or not any(name.endswith(factories) for name in call.names):
        return []
    return sorted(constant for constant in call.args[0].constants if isinstance(constant, str))
