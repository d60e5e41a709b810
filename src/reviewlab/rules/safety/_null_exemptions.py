"""The exemptions that the rules about null share."""

from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption

if TYPE_CHECKING:
    from reviewlab.analysis.nulls.unchecked import UncheckedUse
    from reviewlab.analysis.nulls.uses import NullUse


def _may_stop_first(found: "NullUse | UncheckedUse") -> bool:
    from reviewlab.analysis.languages.nulls import spell_callee

    return not all(found.use.nulls.returning_calls.fullmatch(spell_callee(call.callee)) for call in found.calls)


NULL_EXEMPTIONS: list[Exemption["NullUse | UncheckedUse"]] = [
    Exemption(
        "failure-is-caught",
        "a handler around it catches the failure",
        lambda found: found.use.is_handled(specifically=found.is_certain),
        new_file(
            "probe.py",
            "def probe():",
            "    value = None",
            "    try:",
            "        value.name",
            "    except AttributeError as error:",
            "        return error",
        ),
    ),
    Exemption(
        "may-raise-first",
        "the branch with the null makes a call that may never return",
        _may_stop_first,
        new_file("users.py", "def name(user):", "    if user is None:", "        give_up()", "    return user.name"),
    ),
    Exemption(
        "nil-safe-method",
        "generated getters and `String` methods accept a nil receiver",
        lambda found: found.use.is_method_call and found.use.nulls.safe_methods.fullmatch(n.last_name(found.use.node)),
        new_file("a.go", "package a", "func name() string {", "\tvar user *pb.User", "\treturn user.GetName()", "}"),
    ),
]
