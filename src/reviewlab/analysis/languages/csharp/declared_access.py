"""The checks that an ASP.NET application declares as it starts: those of its policies, and those for all requests."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.declared_access import DeclaredAccess, DeclaredCheck, Guarded
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_SIGNS = Pattern(r"\.Add(Authorization|Controllers|Mvc|RazorPages|Policy)|FallbackPolicy|MapControllers|Filters\.Add")
_ASKS_FOR_A_PRIVILEGE = ("RequireRole", "RequireClaim", "RequireUserName", "RequireScope")
_AUTHORIZES = Pattern(r"\bAuthorize(Filter|Attribute)\b")


def _read_global(node: n.Node) -> DeclaredCheck | None:
    if isinstance(node, n.Assign) and n.last_name(node.target) == "FallbackPolicy" and not n.is_null(node.value):
        return DeclaredCheck("FallbackPolicy", "login", node)
    if not isinstance(node, n.Call):
        return None
    if node.name == "SetFallbackPolicy":
        return DeclaredCheck("FallbackPolicy", "login", node)
    if node.name == "RequireAuthorization" and "MapControllers(" in getattr(node.parent, "text", ""):
        return DeclaredCheck(node.name, "login", node)
    if node.name == "Add" and n.last_name(node.receiver) == "Filters":
        if "AutoValidateAntiforgeryToken" in node.text:
            return DeclaredCheck("AutoValidateAntiforgeryToken", "csrf", node)
        return DeclaredCheck("AuthorizeFilter", "login", node) if _AUTHORIZES.search(node.text) else None
    return None


def _read_policy(builder: n.Node) -> Iterator[DeclaredCheck]:
    for call in builder.find(n.Call):
        if call.name == "RequireAuthenticatedUser":
            yield DeclaredCheck(call.name, "login", call)
        elif call.name.startswith(("Require", "Add", "Combine")):
            name = " ".join([call.name, *(argument.text for argument in call.args)])
            yield DeclaredCheck(name, "privilege" if call.name in _ASKS_FOR_A_PRIVILEGE else "unknown", call)


def _list_guarded(file: "FileSymbols") -> Iterator[Guarded]:
    code = (one.node for one in file.document.outline if one.kind != "class" and _SIGNS.search(one.text))
    nodes = [node for one in code for node in one.walk()]
    if nodes:
        yield Guarded("The application", nodes[0], list(filter(None, map(_read_global, nodes))))
    for call in (one for one in nodes if isinstance(one, n.Call) and one.name == "AddPolicy" and one.args[1:]):
        name, builder = call.args[:2]
        # A builder that is handed to other code may be given any requirement there.
        if isinstance(builder, n.Function) and all(one.receiver or one.is_new for one in builder.find(n.Call)):
            yield Guarded(name.text.strip('"'), call, list(_read_policy(builder)))


DECLARED_ACCESS = DeclaredAccess(_SIGNS, _list_guarded)
