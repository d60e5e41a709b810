"""An endpoint: what it does, and the checks that stand before it."""

import re
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.access.operations import WRITES, find_write, is_work
from reviewlab.analysis.access.permissions import names_a_check, names_a_refusal, to_phrase
from reviewlab.analysis.access.refusals import may_refuse
from reviewlab.analysis.access.requirements import (
    Requirement,
    RequirementReader,
    find_name,
    list_bodies,
    make_requirement,
    spell,
)
from reviewlab.analysis.access.routes import Route, read_method
from reviewlab.analysis.compare.checks import find_checks, is_logging
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, read_text
from reviewlab.core.patterns import Pattern

_DEPTH = 3  # of calls
_NAMED_AS_A_GUARD = Pattern(
    r"\b(auth|authenticat\w+|authori[sz]\w+|protect(ed)?|guards?|jwt|logged in|signed in|login required|secured"
    r"|restrict\w*|permissions?|roles?|(is|requires?|ensure|with|only|verify|check|must be)"
    r" (admin|staff|user|login|session|token|api key|owner)|admins? (only|required|middleware))\b"
)
_NAMED_AS_A_CHECK = Pattern(
    r"\b(perm\w*|auth|access|acl|policy|guard|security)( \w+)? (check|require|assert|ensure|can)\b"
)
_THE_CALLER = Pattern(
    r"\b((request|req|self|g|session|state|locals|current|auth|logged in) user|get user( id)? (c|r|ctx)|principal)\b"
)
_MARKS_AS_PUBLIC = Pattern(
    r"(?i)\b((is)?public|permit_?all|allow_?any|(allow_?)?anonymous|(skip|no)_?auth)\b"
    r"|(login|auth\w*)_?not_?required|permission_classes\W+[])]"
)
_PRECEDES_A_LOGIN = Pattern(
    r"\b(log ?(in|out)|sign ?(in|up|out)|register|registration|web ?hooks?|callback|oauth\d?|oidc|saml|sso|forgot\w*"
    r"|(reset|recover) password|password (reset|recovery)|(verify|confirm) (email|account)|activate account|public"
    r"|unsubscribe|contact$|authenticate|(auth|refresh) token|token refresh|well known|csp|captcha)\b"
)
_IS_A_PUBLIC_PAGE = Pattern(
    r"\b(health\w*|ping|live(ness|z)?|read(y|yz|iness)|status|version|metrics|robots|favicon|manifest|sitemap|static"
    r"|assets|docs|openapi|swagger|about|terms|privacy|pricing|home|landing)\b"
)
_SECRET = Pattern(
    r"\b(token|signature|signed|signer|hmac|secret|(api|access) key|compare digest|(check|verify) password)\b"
)


class Guard(NamedTuple):
    """A check of an endpoint. It `is_attached` as a decorator or middleware, or else is made in the handler."""

    use: n.Node
    requirement: Requirement
    is_attached: bool = True

    @property
    def is_deliberate(self) -> bool:
        """Whether it is there to check, unlike a call for some other work that may refuse on the way."""
        is_for_work = (
            isinstance(self.use, n.Call) and not self.is_attached and not isinstance(self.use.parent, n.If | n.Block)
        )
        return (
            not is_for_work
            or self.requirement.raises
            or _NAMED_AS_A_GUARD.search(spell(find_name(self.use))) is not None
        )

    @property
    def text(self) -> str:
        """How it is written. A class is a check by one of its bases."""
        bases = filter(names_a_check, self.use.bases) if isinstance(self.use, n.Class) else ()
        return next(iter(bases), read_text(self.use))

    @property
    def name(self) -> str:
        return n.last_name(find_name(self.use)) or getattr(self.use, "type", "") or self.text


class Endpoint:
    """A route with its file. Each answer is worked out when first asked."""

    def __init__(self, route: Route, file: FileSymbols, reader: RequirementReader) -> None:
        self.route = route
        self.file = file
        self._reader = reader
        self._words = to_phrase(f"{route.name} {route.path} {n.last_name(route.handler)}")

    @cached_property
    def handlers(self) -> list[tuple[n.Function, FileSymbols]]:
        """The functions that answer it. Empty if they cannot be found."""
        file, route = self.file, self.route
        if isinstance(route.node, n.Class):
            members = (one for one in file.document.outline if one.owner == route.name and one.kind == "function")
            bodies = [(member.node, file) for member in members]
        elif any(route.handler.find(n.Function)):
            bodies = [(route.handler, file)]
        else:
            names = (one for one in route.handler.walk() if not is_callee(one) and _is_whole(one))
            bodies = [pair for name in names for pair in list_bodies(file.resolve(name).follow())]
        return [(function, home) for body, home in bodies if (function := next(body.find(n.Function), None))]

    @cached_property
    def writes(self) -> bool:
        method, inline = self.route.method, next(self.route.handler.find(n.Function), None)
        is_declared = method != "get" if method else WRITES.search(self._words)
        return bool(is_declared or (inline and find_write(inline.body)))

    @cached_property
    def is_public(self) -> bool:
        """Whether it is marked as public, or is of a kind that must work before one has signed in."""
        route = self.route
        marks = [route.node] if isinstance(route.node, n.Class) else set(route.applied) - {route.handler}
        is_a_page = _IS_A_PUBLIC_PAGE.search(self._words) and not self.writes and not re.search(r"[:<{[]", route.path)
        return bool(
            is_a_page
            or (_PRECEDES_A_LOGIN.search(self._words) and not re.search(r"/admin/.*[:<{[]", route.path))
            or any(_MARKS_AS_PUBLIC.search(one.text) for one in marks)
        )

    @property
    def touches_no_data(self) -> bool:
        if isinstance(self.route.node, n.Class):
            return not (self.handlers or re.search(r"\b(model|queryset)\b", self.route.node.text))
        for function, file in self.handlers:
            names = (file.resolve(name) for name in function.body.find(n.Name) if not is_callee(name))
            shared = (one for one in names if isinstance(one, Variable) and not one.is_local)
            tables = ((one.name, one.value) for one in shared)
            reads_state = any(
                isinstance(value, n.Collection) and not (name.isupper() and value.items) for name, value in tables
            )
            looks_up = any(not isinstance(one.index, n.Literal) for one in function.body.find(n.Index))
            if reads_state or looks_up or find_write(function.body) or any(map(is_work, function.body.walk())):
                return False
        return bool(self.handlers)

    @property
    def uses_the_caller(self) -> bool:
        return any(_THE_CALLER.search(spell(function)) for function, _ in self.handlers)

    @property
    def picks_a_record(self) -> bool:
        """Whether the request says which records it is about, by a parameter or by its method."""
        names = " ".join(one.name for function, _ in self.handlers for one in function.parameters)
        is_keyed = re.search(r"[:<{[]", self.route.path) or re.search(r"\b(id|pk|uuid|slug|key)\b", to_phrase(names))
        return bool(is_keyed) or self.route.method == "delete" or (self.writes and not self.route.method)

    @property
    def takes_a_secret(self) -> bool:
        words = " ".join([to_phrase(self.route.path), *(spell(function.body) for function, _ in self.handlers)])
        return _SECRET.search(words) is not None and not self.guards

    @cached_property
    def guards(self) -> list[Guard]:
        route, reader = self.route, self._reader
        applied = [part for one in route.applied if one is not route.handler for part in _unpack(one)]
        if route.handler in route.applied:
            applied += _list_wrappers(route.handler)
        found = [guard for one in applied for guard in read_attached(reader, one, self.file)]
        if isinstance(route.node, n.Class):
            found += (
                Guard(one.node, one) for one in reader.refuel().read_symbol(self.file.resolve(route.node), _DEPTH)
            )
        for function, file in self.handlers:
            found += (Guard(*pair) for pair in reader.refuel().read_signature(function, file, _DEPTH))
            inside = reader.read_statements(function.body.walk(), find_checks(function.body), file, _DEPTH)
            found += (Guard(use.condition if isinstance(use, n.If) else use, one, False) for use, one in inside)
            refusals = (one.condition for one in function.body.find(n.If) if names_a_refusal(one.then.text))
            calls = (one for one in function.body.find(n.Call) if _may_be_a_check(one, file))
            found += (Guard(use, make_requirement(use, file), False) for use in (*refusals, *calls))
        return [guard for guard in found if guard.requirement.kind != "csrf"]


def _may_be_a_check(call: n.Call, file: FileSymbols) -> bool:
    if is_logging(call) or not _NAMED_AS_A_CHECK.search(spell(call.callee)):
        return False
    return not (target := file.target(call)) or not target.function or may_refuse(target.function)


def _unpack(applied: n.Node) -> list[n.Node]:
    """The single items of a list of middleware, of a route's options, or of its decorator's dependencies."""
    if isinstance(applied, n.Keyword | n.KeyValue):
        return _unpack(applied.value)
    is_a_list = isinstance(applied, n.Collection) or (isinstance(applied, n.Call) and read_method(applied))
    parts = [part for part in applied.children if not is_callee(part)]
    return (
        [item for part in parts for item in _unpack(part)]
        if is_a_list or n.last_name(applied) == "Depends"
        else [applied]
    )


def _list_wrappers(handler: n.Node) -> list[n.Node]:
    """`f` and `g` in `f(g(handler))`, and any argument of theirs that is named as a guard."""
    if not isinstance(handler, n.Call) or handler.name == "bind":
        return []
    named = [one for one in handler.args if _NAMED_AS_A_GUARD.search(to_phrase(n.dotted(one)))]
    return [handler.callee, *named, *(wrapper for one in handler.args for wrapper in _list_wrappers(one))]


def _can_refuse(code: n.Node) -> bool:
    return names_a_refusal(code.text) or re.search(r"(?i)redirect\(.*(log|sign).?in", code.text) is not None


def _is_whole(name: n.Node) -> bool:
    return not isinstance(name.parent, n.Attribute) or name.parent.name == "bind"


def read_attached(reader: RequirementReader, use: n.Node, file: FileSymbols) -> list[Guard]:
    """The checks in a decorator, middleware or setting: those that are read, or else able to refuse, or named so."""
    if found := reader.refuel().read_applied(use, file, _DEPTH):
        return [Guard(use, requirement) for requirement in found]
    if isinstance(use, n.Function):
        return [Guard(use, make_requirement(use, file, "login"))] * names_a_refusal(use.text)
    for part in use.walk():
        if isinstance(part, n.Literal) and str(part.value).startswith("rest_framework.permissions.Is"):
            return [Guard(part, make_requirement(part, file, to_phrase(part.text.rpartition(".")[2])))]
        if (
            isinstance(part, n.Name | n.Attribute)
            and _is_whole(part)
            and part.enclosing(n.Function) is use.enclosing(n.Function)
        ):
            words, bodies = to_phrase(n.last_name(part)), list_bodies(file.resolve(part).follow())
            is_handler = isinstance(part.parent, n.Call) and not is_callee(part) and part is not use
            if not is_handler and (_NAMED_AS_A_GUARD.search(words) or any(_can_refuse(body) for body, _ in bodies)):
                names = " ".join(body.name for body, _ in bodies if isinstance(body, n.Function))
                return [Guard(part, make_requirement(part, file, f"{words} {to_phrase(names)} login"))]
    return []
