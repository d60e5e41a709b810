"""Finds the calls that read a JSON Web Token unverified, and follows the token back and its claims on."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.cfg.paths import find_owner
from reviewlab.analysis.compare.delegation import Site, find_definition, find_receiver, list_origins
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.callers import find_callers
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax import queries
from reviewlab.core.paths import is_test
from reviewlab.rules.rule import limit_suspects
from reviewlab.rules.security._calls import find_option, list_constants, name_callee

_NEVER_VERIFIES = (
    r"(^|\.)get_unverified_claims$"  # python-jose
    r"|^(jsonwebtoken|hono/jwt|@nestjs/jwt\.JwtService|jose\.UnsecuredJWT)\.decode$|^jose\.decodeJwt$|^jwt-decode\b"
    r"|(^|auth0\.jwt\.)JWT\.decode(Jwt)?$|(^|\.)(SignedJWT|PlainJWT|JWTParser|JWSObject)\.parse$"  # Auth0 and Nimbus
    r"|\.parse(ClaimsJwt|PlaintextJwt|UnsecuredClaims|UnsecuredContent)$"
    r"|Jwts\.(parserBuilder\b.*|parser\b(?!.*\.build).*|.*\.unsecured\b.*)\.parse$"  # jjwt 0.12 refuses unless told to
    r"|\.(ParseUnverified|UnsafeClaimsWithoutVerification)$|jwt\.ParseInsecure$"
)
_VERIFIES_UNLESS_TOLD = (
    r"(^|\.)(jwt|jws|PyJWT|api_jwt)\.decode(_complete)?$|^jwt-simple\.decode$|^jsonwebtoken\.verify$"
    r"|jwt(-go)?\.((New)?Parser\.)?Parse(WithClaims|String)?$"
)
# Beside the libraries' own, these are the names of verifiers whose code cannot be read.
_VERIFIES = (
    r"(?i)(?<!un)verif|validat|introspect|parse(ClaimsJws|Signed)|processor\.process$|decoder\.decode$|\.Claims$"
)
_FILLS = ("ParseUnverified", "ParseWithClaims", "UnsafeClaimsWithoutVerification")  # their last variable, with claims
_GRANTS_NOTHING = r"(?i)(get_?)?(exp|expir\w+|iat|issued_?at|nbf|not_?before|iss|issuer|kid|key_?id|alg\w*|header\w*)"
_REPORTS = (
    r"(?i)(\w+\.)*((_?log(ger|ging)?|console|slog)\.\w+|print\w*|\w*(errorf?|exception)|errors\.New|abort\w*)"
    r"|\w+\.status\(4\d\d\)\.\w+"
)
_MAX_DEPTH = 3


class Use(NamedTuple):
    """Where claims end up, and the names by which they were picked on the way."""

    site: Site
    claims: tuple[str, ...]


class Trust(NamedTuple):
    """A use of unverified claims, and the token as the outermost caller that was followed has it."""

    use: Use
    token: Site


def find_token(site: Site) -> Site | None:
    """The token that a call reads without verifying it."""
    file, call = site
    assert isinstance(call, n.Call)
    if not (given := call.args or [keyword.value for keyword in call.keywords if keyword.name in ("jwt", "token")]):
        return None
    callee = name_callee(site)
    if callee.endswith(".parse") and (
        len(given) > 1 or (isinstance(call.parent, n.Cast) and "Jws" in call.parent.type)
    ):
        return None  # a handler or a cast decides what is accepted
    if re.search(_NEVER_VERIFIES, callee) or (re.search(_VERIFIES_UNLESS_TOLD, callee) and _is_told_not_to(site, call)):
        return Site(file, call.receiver if call.receiver and call.name.startswith("Unsafe") else given[0])
    return None


def _is_told_not_to(site: Site, call: n.Call) -> bool:
    switches = filter(None, (find_option(site, name) for name in ("verify_signature", "verify")))
    if any(set(list_constants(switch)) == {False} for switch in switches):
        return True
    listed = list_origins(algorithms) if (algorithms := find_option(site, "algorithms")) else []
    if any(str(name.value).lower() == "none" for one in listed for name in one.node.find(n.Literal)):
        return True
    last = Site(site.file, call.args[-1] if call.args else call)
    code = (find_definition(last) or last).node.text
    is_off = (call.name, len(call.args), code) == ("decode", 3, "true") or (call.name[0] == "P" and code == "nil")
    return is_off or "UnsafeAllowNoneSignatureType" in code or "WithVerify(false)" in call.text


def trace_back(token: Site) -> list[n.Node]:
    """The expressions from which a token is taken, one out of the next: `a.b()`, `a.b`, `a`, and what `a` was."""
    found: list[n.Node] = []
    pending = [token]
    while pending and len(found) < 30:
        for file, node in list_origins(pending.pop()):
            found.append(node)
            inner = node.args[:1] if isinstance(node, n.Call) and not _is_on_a_value(Site(file, node)) else []
            pending += (Site(file, earlier) for earlier in (find_owner(node), *inner) if earlier)
    return found


def _is_on_a_value(call: Site) -> bool:
    """Whether it is a method's call, and not that of a function such as `strings.TrimPrefix`."""
    root = next(call.node.find(n.Name), None)
    return bool(root and getattr(call.node, "receiver", None) and not call.file.resolve(root).external_name)


class Tracer:
    """Decides whether claims are trusted unverified. `verifiers` are the names of the project's own."""

    def __init__(self, verifiers: Sequence[str]) -> None:
        self._verifiers = verifiers

    def find_trust(self, read: Site, token: Site, inner: Use | None = None, depth: int = _MAX_DEPTH) -> Trust | None:
        """A use of what `read` gives, on a path that does not verify the token. `inner` is one inside its callee."""
        function = read.node.enclosing(n.Function)
        claims = inner.claims if inner else ()
        uses = list(_follow(read, claims))
        if (inner and not _is_returned(inner)) or (not inner and _is_the_only_check(function, uses)):
            uses = [Use(read, claims)]
        else:
            uses = [use for use in uses if not _is_idle(use)]
        checks = self._list_checks(read, token)
        if not (uses := [use for use in uses if not _is_covered(read, use.site.node, checks)]):
            return None
        use = min(uses, key=_is_returned)
        parameter = next((node for node in trace_back(token) if node.parent is function), None)
        callers = list(limit_suspects(_find_callers(token, parameter))) if isinstance(parameter, n.Parameter) else []
        if not callers or not depth:
            return Trust(use, token)
        return next(filter(None, (self.find_trust(*caller, use, depth - 1) for caller in callers)), None)

    def _list_checks(self, read: Site, token: Site) -> list[n.Call]:
        """The calls that verify the token, or what was parsed from it."""
        same = {read.node.key, *_identify(token)}
        scope = [read.node, *queries.list_functions_around(read.node)][-1]
        return [
            call
            for call in scope.find(n.Call)
            for operand in _list_operands(call)
            if call is not read.node
            and same & _identify(site := Site(read.file, operand))
            and self._verifies(call, site)
        ]

    def _verifies(self, call: n.Call, token: Site, depth: int = _MAX_DEPTH) -> bool:
        site = Site(token.file, call)
        callee = name_callee(site)
        names = (callee, n.dotted(call.callee), token.file.callee(call).qualified_name)
        if any(f".{name}".endswith(f".{own}") for name in names for own in self._verifiers):
            return True
        if (
            (parameter := find_receiver(token))
            and (function := parameter.node.parent)
            and function.children[-1].children
        ):
            operands = (
                (one, Site(parameter.file, given)) for one in function.find(n.Call) for given in _list_operands(one)
            )
            passing = (pair for pair in operands if parameter.node in trace_back(pair[1]))
            return depth > 0 and any(self._verifies(*pair, depth - 1) for pair in passing)
        if find_token(site) or (token.node is call.receiver and call.name == "verify" and queries.is_statement(call)):
            return False  # Nimbus returns false for a bad signature
        return bool(re.search(f"{_VERIFIES}|{_VERIFIES_UNLESS_TOLD}", callee or call.name))


def _list_operands(call: n.Call) -> list[n.Node]:
    return [*call.args, *(keyword.value for keyword in call.keywords), *filter(None, [call.receiver])]


def _identify(value: Site) -> set[str]:
    """Keys that two expressions share if they may be the same value. The parts of one unpacking are not."""
    origins = (origin.node for origin in list_origins(value, lambda _: None))
    return {one.key + (value.node.text if _is_unpacked(one) else "") for one in origins} | {value.node.key}


def _is_unpacked(value: n.Node) -> bool:
    return isinstance(value.parent, n.Assign) and value.parent.target.grammar_type == "object_pattern"


def _is_covered(read: Site, use: n.Node, checks: list[n.Call]) -> bool:
    """Whether the token is verified before the use, or the use only prepares for that, as by choosing a key."""
    checks = [check for check in checks if not _is_ignored(check, read.node)]
    if not checks or not read.flow:
        return False
    flow, function = read.flow.flow_around(read.node), read.node.enclosing(n.Function)
    if any(check.enclosing(n.Function) is not function or check in use.ancestors() for check in checks):
        return True
    if any(handler in read.node.ancestors() for check in checks for handler in queries.list_handlers_around(check)):
        return True  # only expiry is left
    is_next = any(flow.reaches(use, check) or flow.dominates(check, use) for check in checks)
    return is_next or (
        use is not read.node and not flow.reaches(read.node, use, avoiding=checks) and flow.reaches(read.node, use)
    )


def _is_ignored(check: n.Call, read: n.Node) -> bool:
    """Whether the token is read although the check failed. An expired token has had its signature checked."""
    handlers = (one for one in queries.list_handlers_around(check) if "xpired" not in one.text)
    return any(one in read.ancestors() or one.body.text.strip("{} \n\t") in ("", "pass") for one in handlers)


def _is_returned(use: Use) -> bool:
    return isinstance(use.site.node.parent, n.Jump)


def _is_the_only_check(function: n.Function | None, uses: list[Use]) -> bool:
    """Whether parsing alone lets a request in, with no claim read."""
    is_a_gate = function and re.search(r"(?i)auth|verif|valid|guard|protect", function.name)
    return bool(is_a_gate) and all(_is_idle(use) and not (use.claims or _is_reported(use.site.node)) for use in uses)


def _follow(site: Site, claims: tuple[str, ...], depth: int = 6) -> Iterator[Use]:
    """Where claims go, through members, casts and variables."""
    file, node = site
    function, parent = node.enclosing(n.Function), node.parent
    variables: list[tuple[n.Node, tuple[str, ...]]] = []
    if isinstance(node, n.Call) and node.name in _FILLS:
        filled = (
            arg.operand if isinstance(arg, n.Unary) else arg for arg in node.args[node.name.startswith("P") :][:1]
        )
        variables += ((name, ()) for name in filled)
    if not (parent and depth):
        return
    if find_owner(parent) is node:
        keys = [key.text.strip("'\"") for key in parent.children[1:2]] or [n.last_name(parent)]
        yield from _follow(Site(file, parent), (*claims, *keys), depth)
    elif (
        isinstance(parent, n.Cast)
        or queries.is_await(parent)
        or (isinstance(parent, n.Operation) and parent.op in ("or", "??"))
    ):
        yield from _follow(Site(file, parent), claims, depth)
    elif function and isinstance(parent, n.Assign) and isinstance(parent.target, n.Name | n.Collection):
        targets = queries.list_targets(parent.target)
        if _is_unpacked(node):
            variables += ((names[-1], (names[0].id,)) for one in targets if (names := list(one.find(n.Name))))
        else:
            variables += ((target, ()) for target in targets[:1])
    else:
        yield Use(site, claims)
    for variable, key in variables:
        reads = (
            name
            for name in (function or node).find(n.Name)
            if name.id == variable.text and name.offset > node.end_offset
        )
        for read in limit_suspects(one for one in reads if not queries.is_overwritten(one) and not queries.is_key(one)):
            yield from _follow(Site(file, read), (*claims, *key), depth - 1)


def _is_idle(use: Use) -> bool:
    """Whether a value grants nothing: it describes the token, or is dropped, logged or tested for presence or type."""
    node, parent = use.site.node, use.site.node.parent
    compared = parent.operands if isinstance(parent, n.Operation) and parent.op not in ("and", "or") else []
    names = (*use.claims, *(one.text.strip("'\"") for one in compared if not use.claims))
    if any(re.fullmatch(_GRANTS_NOTHING, name) for name in names) or _is_reported(node) or isinstance(parent, n.Block):
        return True
    is_type_test = n.last_name(parent) == "isinstance" or (isinstance(parent, n.Unary) and parent.op == "typeof")
    return is_type_test or (not use.claims and (queries.is_tested(node) or any(map(n.is_null, compared))))


def _is_reported(node: n.Node) -> bool:
    """Whether it goes into a log or an error."""
    statement = queries.find_statement(node)
    calls = (call for call in statement.find(n.Call) if call in node.ancestors())
    return queries.is_raise(statement) or any(re.fullmatch(_REPORTS, call.callee.text) for call in calls)


def _find_callers(token: Site, parameter: n.Parameter) -> Iterator[tuple[Site, Site]]:
    """Each call of the parameter's function, with what it passes for it."""
    home, function = token.file, parameter.parent
    if not (isinstance(function, n.Function) and function.name):
        return
    found = home.project.layout.search(function.name, suffixes_like(home.path)) or ()
    others = [path for path in found if path != home.path and not is_test(path)][:10]
    for file in filter(None, [home, *map(home.project.file, others)]):
        for call, target in find_callers(file, function, home):
            if argument := target.bind(call).by_parameter.get(parameter.name):
                yield Site(file, call), Site(file, argument)
