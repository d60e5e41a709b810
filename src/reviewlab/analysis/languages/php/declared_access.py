"""The checks that Laravel, Slim, Symfony and WordPress are told to make."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.declared_access import DeclaredAccess, DeclaredCheck, Guarded
from reviewlab.analysis.languages.php import middleware
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import text
from reviewlab.analysis.syntax.queries import has_raise, list_returned
from reviewlab.core.patterns import Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_SIGNS = Pattern(
    r"[mM]iddleware|Route::|authorizeResource|function authorize\b|class \w+Policy\b|@(IsGranted|Security)\("
    r"|permission_callback|[a-z]Request \$"
)
_ANNOTATION = Pattern(r"@(?:IsGranted|Security)\(.*\)")
_ONLY_A_LOGIN = Pattern(r"is_user_logged_in|(?i:auth)(\(\)->|::)check\(\)|IS_AUTHENTICATED")


def _list_guarded(file: "FileSymbols") -> Iterator[Guarded]:
    outline = file.document.outline
    members = group_by((one for one in outline if one.kind != "class"), lambda one: one.owner)
    for definition in outline:
        if definition.kind != "class":
            yield from middleware.list_routes(definition.node)
            yield from _list_rest_routes(definition.node)
        elif isinstance(cls := definition.node, n.Class):
            yield from _read_class(cls, [one.node for one in members.get(cls.name, ())])


def _read_class(cls: n.Class, members: Sequence[n.Node]) -> Iterator[Guarded]:
    methods = [one for one in members if isinstance(one, n.Function)]
    if any(base.endswith("Request") for base in cls.bases):
        checks = [check for one in methods if one.name == "authorize" for check in _read_verdict(one)]
        yield Guarded(cls.name, cls, checks, (cls.name, ""))
    elif cls.name.endswith("Policy"):
        # Without the method, Laravel refuses everyone.
        yield from (Guarded(f"{cls.name}::{one.name}", one, _read_verdict(one)) for one in methods if one.parameters)
    else:
        yield from middleware.list_groups(members)
        for action in middleware.list_actions(cls.name, members):
            annotated = (check for node in (cls, action.inline) if node for check in _read_annotations(node))
            yield action._replace(checks=[*action.checks, *annotated])


def _make_check(name: str, node: n.Node, written: str) -> DeclaredCheck:
    is_login = _ONLY_A_LOGIN.search(written) and not re.search(r"&&|\band\b", written)
    return DeclaredCheck(name, "login" if is_login else "privilege", node)


def _read_verdict(function: n.Function) -> list[DeclaredCheck]:
    """What a function that answers for access asks. It asks nothing if all that it can do is to agree, or to refuse."""
    results = list_returned(function)
    asked = [one for one in results if not isinstance(one, n.Literal) and n.last_name(one) not in ("allow", "deny")]
    if results and all(isinstance(one, n.Literal) and not one.value for one in results):
        return [DeclaredCheck("false", "unknown", results[0])]
    if len(results) > 1 or has_raise(function):
        asked += (branch.condition for branch in function.find(n.If))
    return [_make_check(" ".join(one.text.split()), one, one.text) for one in asked]


def _read_annotations(node: n.Node) -> Iterator[DeclaredCheck]:
    """Symfony's checks from before attributes, which are written in a comment."""
    if (comment := node.source.prev_sibling) and comment.type == "comment":
        for written in (found[0] for found in _ANNOTATION.finditer(text(comment))):
            yield _make_check(written, n.Other(comment, written, []), written)


def _list_rest_routes(code: n.Node) -> Iterator[Guarded]:
    for call in (one for one in code.find(n.Call) if one.name == "register_rest_route" and len(one.args) > 2):
        for endpoint in call.args[2].find(n.Collection):
            if not middleware.read_option([endpoint], "callback"):
                continue
            checks = []
            for given in middleware.read_option([endpoint], "permission_callback"):
                if isinstance(given, n.Function):
                    checks += _read_verdict(given)
                elif middleware.read_name(given) != "__return_true":
                    checks.append(_make_check(given.text, given, given.text))
            methods = " ".join(map(middleware.read_name, middleware.read_option([endpoint], "methods")))
            yield Guarded(f"{methods} {middleware.read_name(call.args[1])}".strip(), endpoint, checks)


DECLARED_ACCESS = DeclaredAccess(_SIGNS, _list_guarded)
