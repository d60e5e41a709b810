"""The routes that a file declares, in any of the usual ways, each with what is applied to it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.core.patterns import Pattern

EXPORTS = "exports"  # the group of the handlers that a file exports by their methods' names

_METHOD = Pattern(r"(?i)(?:require_)?(get|post|put|patch|delete)(?:mapping)?")
_NAMED_METHOD = Pattern(r"(?:[\"'.]|Method)(GET|POST|PUT|PATCH|DELETE|Post|Put|Patch|Delete|Get)\b")
_ANY_METHOD = Pattern(
    r"(?i)(api_|add_)?route|all|any|handle(func)?|(re_)?path|requestmapping|api_view|action|websocket"
)
_HANDLER = Pattern(r"^_?req(uest)?\b.*\b(res|reply|response)\b|ResponseWriter|(gin|echo)\.Context|fiber\.Ctx")
_RESPONDS = Pattern(r"return .*(render|redirect|[rR]esponse)")
_VIEW_CLASS = Pattern(r"(View|ViewSet|Resource|Handler)$")
_MAKES_A_GROUP = {"Group", "group", "Route", "route", "With", "Use", "use", "PathPrefix", "Subrouter"}


class Route(NamedTuple):
    """A way in. `node` is a route's call, a handler or a view class, and `group` is the same for its neighbours.

    `applied` holds its decorators, its middleware and that of its router. `method` is empty if it is not known.
    """

    node: n.Node
    name: str
    method: str
    path: str
    group: object
    applied: list[n.Node]
    handler: n.Node
    is_routed: bool = True  # otherwise it only looks like a handler, and its route is elsewhere

    @property
    def label(self) -> tuple[str, object]:
        """What it is known by in either version of its file."""
        return self.name, self.group if isinstance(self.group, tuple) else ""


def read_method(route: n.Node) -> str:
    """The HTTP method of a route's call or decorator, the one that writes if it has several."""
    if found := _METHOD.fullmatch(n.last_name(route)):
        return found[1].lower()
    if not isinstance(route, n.Call) or not _ANY_METHOD.fullmatch(route.name):
        return ""
    whole = route.parent.parent if isinstance(route.parent, n.Attribute) and route.parent.parent else route
    parts = [*route.args[:1], *route.keywords, *(whole.children[1:] if whole is not route else ())]
    methods = {found[1].lower() for part in parts for found in _NAMED_METHOD.finditer(part.text)}
    is_flask = route.name == "route" and isinstance(route.parent, n.Function)
    return min(methods - {"get"}, default="get" if methods or is_flask else "")


def list_routes(file: FileSymbols, definitions: Iterable[Definition] | None = None) -> list[Route]:
    """The routes of a whole file, or of some definitions. Those lack the middleware that other ones add."""
    found: list[Route] = []
    calls: list[n.Call] = []
    for definition in file.document.outline if definitions is None else definitions:
        found += _read_definition(definition, file.path)
        if definition.kind != "class":
            calls += definition.node.find(n.Call)
            nested = (one for one in definition.node.find(n.Function) if one is not definition.node)
            found += (route for function in nested for route in _read_decorated(function, ""))
    routers = _Routers(file, calls)
    return sorted([*found, *filter(None, map(routers.read_route, calls))], key=lambda route: route.node.offset)


def _read_definition(definition: Definition, path: str) -> Iterator[Route]:
    name, owner = definition.name, definition.owner
    if definition.kind == "class":
        header = definition.make_header()
        if header and any(_VIEW_CLASS.search(n.last_name(base)) for base in header.decorators):
            yield Route(definition.node, name, "", "", "classes", header.decorators, definition.node, False)
        return
    node = definition.node
    if name.isupper() and _METHOD.fullmatch(name) and not owner:  # a route handler of Next.js or SvelteKit
        handler = node.value if isinstance(node, n.Assign) and node.value else node
        yield Route(
            node,
            name,
            name.lower(),
            path.rpartition("app/")[2].rpartition("/")[0],
            EXPORTS,
            [handler] * isinstance(handler, n.Call),
            handler,
        )
    elif isinstance(node, n.Function):
        decorated = list(_read_decorated(node, owner))
        yield from decorated
        signature = ", ".join(parameter.text for parameter in node.parameters)
        is_verb = bool(owner and _METHOD.fullmatch(name) and node.parameter_names[:1] == ["self"])
        is_a_view = node.parameter_names[:1] == ["request"] and (node.decorators or _RESPONDS.search(node.text))
        if not decorated and name[:1] != "_" and (is_verb or is_a_view or _HANDLER.search(signature)):
            method = next(filter(None, map(read_method, node.decorators)), name if is_verb else "")
            yield Route(node, name, method, "", ("handlers", owner), node.decorators, node, False)


def _read_decorated(function: n.Function, owner: str) -> Iterator[Route]:
    for route in function.decorators:
        name = n.last_name(route)
        if (_METHOD.fullmatch(name) or _ANY_METHOD.fullmatch(name)) and name != "Path" and "require_" not in name:
            parts = (part for part in function.decorators if part is route or n.last_name(part) == "Path")
            texts = (literal.value for part in parts for literal in part.find(n.Literal))
            path = next((text for text in texts if isinstance(text, str) and not text.isupper()), "")
            router = n.dotted(route.receiver) if isinstance(route, n.Call) else ""
            yield Route(
                function, function.name, read_method(route), path, (owner, router), function.decorators, function
            )
            return


def _read_path(call: n.Call) -> str | None:
    first = call.args[0] if call.args else None
    return first.value.split(" ")[-1] if isinstance(first, n.Literal) and isinstance(first.value, str) else None


class _Routers:
    """Follows a route's receiver back through its groups, to collect their prefixes and middleware."""

    def __init__(self, file: FileSymbols, calls: list[n.Call]) -> None:
        self._file = file
        self._is_echo = re.search(r"\becho\.(New|Echo|Group)", file.document.text)  # middleware follows the handler
        self._uses: dict[object, list[n.Call]] = {}
        for call in calls:
            if call.name in ("use", "Use", "addHook") and call.receiver and n.dotted(call.receiver):
                self._uses.setdefault(self._identify(call.receiver), []).append(call)

    def read_route(self, call: n.Call) -> Route | None:
        is_route = _METHOD.fullmatch(call.name) or _ANY_METHOD.fullmatch(call.name)
        if not is_route or not call.args or isinstance(call.parent, n.Function):
            return None
        path, chain = _read_path(call), call.receiver
        while isinstance(chain, n.Call) and _METHOD.fullmatch(chain.name):  # `route("/a").get(f).post(g)`
            chain = chain.receiver
        is_chained = path is None and isinstance(chain, n.Call) and chain.name == "route"
        parts = call.args if is_chained else call.args[1:]
        is_absolute = path is not None and (path[:1] in ("/", "") or call.name.endswith("path"))
        is_used = isinstance(call.parent, n.Assign | n.Unary | n.Jump) and not call.name.endswith("path")
        if not (is_chained or is_absolute) or not parts or is_used or isinstance(parts[-1], n.Literal | n.Collection):
            return None
        if call.name == "Route" or n.last_name(parts[-1]) == "include":
            return None
        group, prefix, inherited = self._follow(chain, call, 8)
        path = prefix + (path or "")
        inherited += (
            argument for use in self._uses.get(group, ()) if _covers(use, call, path) for argument in use.args
        )
        method = read_method(call)
        name = f"{method.upper()} {path}".strip()
        handler = parts[0 if self._is_echo else -1]
        return Route(call, name, method, path, group, [*inherited, *parts, *call.keywords], handler)

    def _identify(self, router: n.Node) -> object:
        return found if isinstance(found := self._file.resolve(router), Variable) else router.key

    def _follow(self, router: n.Node | None, route: n.Call, depth: int) -> tuple[object, str, list[n.Node]]:
        """A router's identity, its prefix, and the middleware that it was made with or inherits."""
        if router is None or not depth:
            return None, "", []
        if isinstance(router, n.Call):
            group, prefix, applied = self._follow(router.receiver, route, depth - 1)
            path = _read_path(router) if router.name in _MAKES_A_GROUP else None
            given = [one for one in (*router.args, *router.keywords) if not isinstance(one, n.Function | n.Literal)]
            return group, prefix + (path or ""), applied + given
        group = self._identify(router)
        maker = group.value if isinstance(group, Variable) and group.file is self._file else None
        for outer in route.ancestors():  # `r.Group(func(r chi.Router) { ... })`
            if (
                isinstance(outer, n.Function)
                and n.dotted(router) in outer.parameter_names
                and outer in router.ancestors()
            ):
                maker = outer.parent if isinstance(outer.parent, n.Call) else None
                break
        if not isinstance(maker, n.Call):
            return group, "", []
        parent, prefix, applied = self._follow(maker, route, depth - 1)
        uses = (use for use in self._uses.get(parent, ()) if use.offset < maker.offset)
        return group, prefix, applied + [argument for use in uses for argument in use.args]


def _covers(use: n.Call, route: n.Call, path: str) -> bool:
    """Whether middleware applies to a route of its router. Fastify's hooks do so wherever they are added."""
    if use.name == "addHook":
        return True
    return use.offset < route.offset and path.startswith(re.split(r"[*:]", _read_path(use) or "")[0].rstrip("/"))
