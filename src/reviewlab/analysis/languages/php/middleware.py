"""The middleware of Laravel's routes, controllers and kernel, and of Slim's routes."""

from collections.abc import Iterator, Mapping, Sequence

from reviewlab.analysis.languages.declared_access import DeclaredCheck, Guarded
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, list_returned
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

_METHODS = ("get", "post", "put", "patch", "delete", "options", "any", "match", "map", "view")
_RESOURCES = ("resource", "apiResource", "singleton", "apiSingleton")
_ROUTER = Pattern(r"(?i)route|router|app|group|api")
_PRIVILEGE = Pattern(
    r"^(can|signed|verified|password confirm)\b|\b(admin\w*|staff|owner|super ?user|moderator|roles?|permissions?|acl"
    r"|abilit(y|ies)|scopes?|authori[sz]e|authori[sz]ation|email is verified|validate signature)\b"
)
_LOGIN = Pattern(r"\b(auth|authenticated?|authentication|jwt|login|logged in|sanctum|api key|verify token)\b")
_CHECKS_NO_ONE = Pattern(
    r"^(web|api)$|\b(guest|throttle|bindings|cach\w+|track\w*|share|set|response"
    r"|cors|locale|localization|log\w*(?<!login)(?<!logged)|cookies?"
    r"|headers?|inertia|trim|proxies|redirect if authenticated|(start|authenticate|auth|from) session)\b"
)


def list_chain(call: n.Call) -> list[n.Call]:
    """All the calls of `a()->b()->c()`, given any of them."""
    while isinstance(link := call.parent, n.Attribute) and is_callee(link) and isinstance(link.parent, n.Call):
        call = link.parent
    chain = [call]
    while isinstance(receiver := chain[-1].receiver, n.Call):
        chain.append(receiver)
    return chain[::-1]


def read_name(node: n.Node | None) -> str:
    """A string's text, or the class in `A::class`, `new A` or `A::using()`."""
    if isinstance(node, n.Literal):
        return node.value.rpartition("\\")[2] if isinstance(node.value, str) else ""
    if isinstance(node, n.Template):
        return "".join(read_name(part) or part.text for part in node.parts)
    if isinstance(node, n.Call):
        return ":".join(filter(None, map(read_name, (node.receiver or node.callee, *node.args))))
    return n.last_name(node.owner if isinstance(node, n.Attribute) and node.name == "class" else node)


def read_option(options: Sequence[n.Node], key: str) -> list[n.Node]:
    """The values for a key in any of these arrays."""
    entries = (item for one in options if isinstance(one, n.Collection) for item in one.items)
    return [one.value for one in entries if isinstance(one, n.KeyValue) and read_name(one.name) == key]


def _list_items(nodes: Sequence[n.Node]) -> list[n.Node]:
    return [item for node in nodes for item in (_list_items(node.items) if isinstance(node, n.Collection) else [node])]


def read_middleware(given: Sequence[n.Node]) -> Iterator[DeclaredCheck]:
    for node in _list_items(given):
        name = read_name(node) or node.key
        words = " ".join(split_words(name if isinstance(node, n.Call) else name.partition(":")[0]))
        if isinstance(node, n.Function):
            yield DeclaredCheck(name, "unknown", node)
        elif "csrf" in words or "request forgery" in words:
            yield DeclaredCheck(name, "csrf", node)
        elif not _CHECKS_NO_ONE.search(words):
            is_privilege, is_login = _PRIVILEGE.search(words), _LOGIN.search(words)
            yield DeclaredCheck(name, "privilege" if is_privilege else "login" if is_login else "unknown", node)


def list_routes(code: n.Node) -> Iterator[Guarded]:
    for call in code.find(n.Call):
        if call.name in (*_METHODS, *_RESOURCES) and len(call.args) > 1:
            first = list_chain(call)[0]
            if _ROUTER.fullmatch(n.last_name(first.receiver)):
                yield _read_route(call)


def _read_route(route: n.Call) -> Guarded:
    groups = [outer for outer in route.ancestors() if isinstance(outer, n.Call) and outer.name == "group"]
    checks: list[DeclaredCheck] = []
    prefixes, controller = [], ""
    for link in (link for call in (*reversed(groups), route) for link in list_chain(call)):
        options = link.args if link.name == "group" or link is route else []
        given = link.args if link.name in ("middleware", "add", "addMiddleware") else read_option(options, "middleware")
        checks += read_middleware(given)
        if link.name == "can":
            checks.append(DeclaredCheck(f"can:{','.join(map(read_name, link.args))}", "privilege", link))
        elif link.name == "withoutMiddleware":
            names = set(map(read_name, _list_items(link.args)))
            checks = [check for check in checks if check.name not in names]
        elif link.name == "controller" and link.args:
            controller = read_name(link.args[0])
        prefixes += link.args[:1] if link.name in ("prefix", "group", "domain") else []
        prefixes += read_option(options, "prefix")
    parts = [*(one for one in prefixes if isinstance(one, n.Literal)), route.args[route.name in ("match", "map")]]
    path = "/".join(filter(None, (read_name(part).strip("/") for part in parts)))
    target = next(iter(read_option(route.args, "uses")), route.args[-1])
    owner, _, method = "@".join(map(read_name, _list_items([target]))).partition("@")
    handler = (controller, owner) if controller and not method else (owner, method)
    method = "" if route.name in _RESOURCES else route.name.upper()
    return Guarded(f"{method} /{path}".strip(), route, checks, handler, _list_items([target, route])[0])


def list_actions(cls: str, members: Sequence[n.Node]) -> Iterator[Guarded]:
    """A controller's public methods, with the middleware that its constructor or `middleware()` gives each."""
    methods = {one.name: one for one in members if isinstance(one, n.Function)}
    limited = list(_list_limited(methods))
    for name, method in methods.items():
        is_action = name not in ("__construct", "middleware") and not {"private", "protected"} & set(method.modifiers)
        if is_action:
            applied = (checks for checks, only, but in limited if (not only or name in only) and name not in but)
            yield Guarded(
                f"{cls}::{name}", method, [check for checks in applied for check in checks], (cls, name), method
            )


def _list_limited(methods: Mapping[str, n.Function]) -> Iterator[tuple[list[DeclaredCheck], set[str], set[str]]]:
    """Checks, each with the only methods that it is for and those that it leaves out."""

    def read_limit(call: n.Call, word: str) -> set[str]:
        given = [one for link in list_chain(call) if link.name == word for one in link.args]
        given += filter(None, [call.keyword(word), *read_option(call.args[1:], word)])
        return set(map(read_name, _list_items(given)))

    calls = list(methods["__construct"].find(n.Call)) if "__construct" in methods else []
    for item in _list_items(list_returned(methods["middleware"])) if "middleware" in methods else ():
        if isinstance(item, n.Call) and list_chain(item)[0].name == "Middleware":
            calls.append(list_chain(item)[0])
        else:
            yield list(read_middleware([item])), set(), set()
    for call in calls:
        if call.name.lower() == "middleware":
            yield list(read_middleware(call.args[:1])), read_limit(call, "only"), read_limit(call, "except")
        elif call.name == "authorizeResource":
            yield [DeclaredCheck(call.name, "privilege", call)], read_limit(call, "only"), read_limit(call, "except")


def list_groups(members: Sequence[n.Node]) -> Iterator[Guarded]:
    """The kernel's groups of middleware."""
    for member in members:
        if isinstance(member, n.Assign) and n.last_name(member.target) == "middlewareGroups" and member.value:
            for group in member.value.children:
                if isinstance(group, n.KeyValue):
                    yield Guarded(read_name(group.name), group, list(read_middleware([group.value])))
