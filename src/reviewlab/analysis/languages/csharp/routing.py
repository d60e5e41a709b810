"""ASP.NET's routes, put in the form that the analysis knows from other frameworks: `get(path, checks..., handler)`."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

_ATTRIBUTE = Pattern(r"Http(Get|Post|Put|Patch|Delete)")
_MAPPERS = {
    **{f"Map{method}": method for method in ("Get", "Post", "Put", "Patch", "Delete")},
    **dict.fromkeys(("Map", "MapMethods", "MapHub", "MapHealthChecks"), "Handle"),
    "MapGroup": "Group",
}
_CHECKS = ("RequireAuthorization", "AllowAnonymous", "AddEndpointFilter", "DisableAntiforgery")
_CONVENTIONS = Pattern(r"(With|Produces|Accepts|Require|Disable|Exclude|Cache|Has|MapToApi|Add)\w*")


def rename_attribute(name: str) -> str:
    return found[1] if (found := _ATTRIBUTE.fullmatch(name)) else name


def _is_mapping(node: n.Node | None) -> bool:
    return isinstance(node, n.Call) and node.role == "route"


def rewrite(call: n.Call) -> n.Call:
    """A call that maps a route or adds a convention to one, in that form. Any other stays as it is."""
    if not (isinstance(member := call.callee, n.Attribute) and (receiver := call.receiver)):
        return call
    if call.name in _MAPPERS and call.args and _takes_a_path(call):
        first = call.args[0]
        path = str(first.value) if isinstance(first, n.Literal) else first.text
        callee = n.Attribute(member.source, receiver, _MAPPERS[call.name])
        handler = call.args[1:] or [n.Other(first.source, member.text, [])] * (call.name != "MapGroup")
        mapping = n.Call(
            call.source, callee, [n.Literal(first.source, "/" + path.lstrip("/")), *handler], call.keywords
        )
        mapping.role = "route"
        return mapping
    name = member.source.child_by_field_name("name")
    is_check = call.name in _CHECKS
    if not name or not (is_check or (_is_mapping(receiver) and _CONVENTIONS.fullmatch(call.name))):
        return call
    check = n.Call(call.source, n.Name(name, call.name), call.args, call.keywords)
    check.start = name
    if not (isinstance(receiver, n.Call) and _is_mapping(receiver)):
        return n.Call(call.source, n.Attribute(member.source, receiver, "Use"), [check])
    # A route's other conventions, such as its name, do not bear on any rule.
    at = len(receiver.args) - (receiver.name != "Group")
    given = [*receiver.args[:at], *[check] * is_check, *receiver.args[at:]]
    mapping = n.Call(call.source, receiver.callee, given, receiver.keywords)
    mapping.role = "route"
    return mapping


def _takes_a_path(call: n.Call) -> bool:
    """Object mappers have a `Map` too."""
    return call.name != "Map" or (len(call.args) == 2 and call.args[0].text.startswith('"/'))
