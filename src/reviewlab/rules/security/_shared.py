"""Helpers of the security rules."""

from collections.abc import Sequence

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import FileContext

_SECURITY_SWITCH = Pattern(r"(?i)verif|valid|secure|cert|ssl|tls|trust|debug|dev|local|test|signed|unsafe|reject_?un")
_OLD_PROTOCOL = Pattern(r"(?i)ntlm|kerberos|\bvnc|gravatar|pwned|websocket-?(key|accept)")
_OPT_OUT = Pattern(r"(?i)insecure|self_?signed|skip_?(tls|ssl)?_?verif|verify_?(ssl|tls|cert)|(ssl|tls)_?verify")


def _is_chosen(node: n.Node) -> bool:
    for inner in (node, *node.ancestors()):
        match inner.parent:
            case n.If(condition=test) | n.Conditional(condition=test) | n.SwitchCase(values=[test, *_]):
                if _SECURITY_SWITCH.search(test.text):
                    return True
            case n.Operation(op="and" | "or", operands=[test, *_]) if test is not inner:
                if _SECURITY_SWITCH.search(test.text):
                    return True
            case n.Block(statements=statements, positions=positions):
                guards = (one for one in statements[: positions[inner]] if isinstance(one, n.If))
                if any(_OPT_OUT.search(one.condition.text) and any(one.then.find(n.Jump)) for one in guards):
                    return True
    return False


CHOSEN_BY_THE_USER: Exemption[n.Node] = Exemption(
    "chosen-by-the-user",
    "it stands under a condition about security or debugging, so whoever runs the program chooses it",
    _is_chosen,
    new_file(
        "billing.py",
        "def configure(context, insecure):",
        "    if insecure:",
        "        context.verify_mode = ssl.CERT_NONE",
    ),
)

REQUIRED_BY_A_PROTOCOL: Exemption[str] = Exemption(
    "required-by-a-protocol",
    "the code implements a protocol that prescribes the algorithm",
    lambda code: _OLD_PROTOCOL.search(code),
    new_file("ntlm.py", "from Crypto.Cipher import DES", "def answer(key):", "    return DES.new(key, DES.MODE_ECB)"),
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
