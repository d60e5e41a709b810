"""The rule `unverified-jwt`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.rules.example import new_file, new_go_handler, new_method, new_route
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, cite, quote
from reviewlab.rules.security._calls import find_new_calls, name_callee
from reviewlab.rules.security._flow_rule import make_flow_rule
from reviewlab.rules.security._shared import mentions

_LIBRARIES = ("jwt", "Jwt", "JWT", "jose", "jsonwebtoken")
_READS = r"(?i)decode|parse|verif"
_REQUEST = r"(?i)^(req|request)$"
_REQUEST_PART = r"(?i)^(ctx|event|handshake|query|body|form|params?)$|header|cookie|getParameter|FormValue|PostForm"
_PROVIDER = (
    r"(?i)^(post(For(Object|Entity))?|json|fetch|exchange\w*|(fetch|acquire|request|refresh)\w*token\w*|getenv)\($"
    r"|^(resp|\w*response|token_?(set|data)|tokens|environ|env)$"
)
_IDENTITY = r"(?i)sub|user|role|admin|mail|scope|permission|tenant|group|name|id$"
_BROWSER = r"\b(localStorage|sessionStorage|document|window)\.|use client|from .(react|vue|@angular|svelte)"
_SERVER = r"\breq(uest)?\.(headers?|cookies)|\b(express|koa|fastify|nestjs|jsonwebtoken|hono)\b|next/(server|headers)"


class _Read(NamedTuple):
    """A call whose unverified claims are trusted."""

    site: Site
    is_own: bool
    is_from_request: bool
    has_callers: bool


def _collect(context: FileContext) -> Iterator[Hit]:
    changed = (*context.file.added.values(), *context.file.removed.values())
    if mentions(context, _LIBRARIES) and any(
        re.search(f"{_READS}|jw[ts]|token|claim|payload|none", line) for line in changed
    ):
        sanitisers = (one for one in context.policy.flow.sanitisers if "jwt" in one.kinds or not one.kinds)
        patterns = (call.rpartition(".") for sanitiser in sanitisers for call in sanitiser.calls)
        verifiers = [owner + dot + name for owner, dot, names in patterns for name in names.split("|")]
        for hit in find_new_calls(context, _READS, partial(_check_call, verifiers)):
            scope = context.new.document.definition_at(hit.line)
            yield replace(hit, identity=f"{scope.name if scope else ''} {hit.identity}")


def _check_call(verifiers: list[str], call: n.Call, version: ParsedFile) -> Hit | None:
    if not re.search(_READS, call.name):
        return None
    from reviewlab.rules.security._tokens import Tracer, find_token, trace_back

    site = Site(version.symbols, call)
    if not (token := find_token(site)) or not (trust := Tracer(verifiers).find_trust(site, token)):
        return None
    sources, use = [one for one in trace_back(trust.token) if not is_callee(one)], trust.use
    origins = [_name_source(source) for source in sources]
    has_request = any(re.search(_REQUEST, name) for name in origins)
    is_own = not has_request and any(re.search(_PROVIDER, name) for name in origins)
    is_from_request = has_request or (not is_own and any(re.search(_REQUEST_PART, name) for name in origins))
    # With no request in sight, only a function that is handed a token and says who its bearer is blocks.
    identifies = any(re.search(_IDENTITY, claim) for claim in use.claims) or not isinstance(
        use.site.node.parent, n.Assign
    )
    parameters = (one for one in sources if isinstance(one, n.Parameter))
    is_given = any(one is sources[0] or re.search(r"(?i)token|jwt|auth|cred|bearer", one.name) for one in parameters)
    if not (is_from_request or identifies):
        return None  # a token of unknown origin is only kept
    return Hit.at(
        version,
        call,
        f"{quote(n.dotted(call.callee) or call.name)} does not verify the signature of {quote(token.node)}",
        identity=call.name,
        severity=None if is_from_request or is_given else "minor",
        evidence=(cite(use.site.file, use.site.node, "Its claims are trusted here"),),
        exemption=find_exemption(_EXEMPTIONS, _Read(site, is_own, is_from_request, trust.token != token)),
    )


def _name_source(source: n.Node) -> str:
    return source.name if isinstance(source, n.Parameter) else n.last_name(source) + "(" * isinstance(source, n.Call)


def _is_in_a_browser(read: _Read) -> bool:
    text, library = read.site.file.document.text, name_callee(read.site)
    if read.is_from_request or re.search(_SERVER, text):
        return False
    return library.startswith("jwt-decode") or (library == "jose.decodeJwt" and bool(re.search(_BROWSER, text)))


def _is_opted_into(read: _Read) -> bool:
    tests = (outer.condition for outer in read.site.node.ancestors() if isinstance(outer, n.If | n.Conditional))
    settings = (test.text for test in tests if not any(test.find(n.Call)))
    return any(re.search(r"(?i)debug|develop|dev_?mode|insecure|skip|verify", setting) for setting in settings)


def _is_named_as_unverified(read: _Read) -> bool:
    function = read.site.node.enclosing(n.Function)
    is_named = function and re.search(r"(?i)unverified|unsafe|insecure|peek|inspect|without_?verif", function.name)
    return bool(is_named) and not (read.has_callers or read.is_from_request)


_PYJWT = 'jwt.decode(token, options={"verify_signature": False})'
_EXEMPTIONS: list[Exemption[_Read]] = [
    Exemption(
        "own-token",
        "the token comes from a provider's response or the environment, and not from a user",
        lambda read: read.is_own,
        new_file("login.py", "def log_in():", '    token = http.post(URL).json()["id_token"]', f"    return {_PYJWT}"),
    ),
    Exemption(
        "read-in-a-browser",
        "nothing shows that the code runs on a server, and a browser has no key and guards nothing",
        _is_in_a_browser,
        new_file("menu.js", 'import { jwtDecode } from "jwt-decode"', "const name = (token) => jwtDecode(token).name"),
    ),
    Exemption(
        "verification-optional",
        "a setting or an argument chooses not to verify",
        _is_opted_into,
        new_file("login.py", "def read(token, verify):", "    if not verify:", f"        return {_PYJWT}"),
    ),
    Exemption(
        "named-as-unverified",
        "its function's name tells callers that nothing is verified, and none is seen to trust the result",
        _is_named_as_unverified,
        new_file("tokens.py", "def peek(token):", f"    return {_PYJWT}"),
    ),
]


def _add_reads(flows: ProjectRule[Any]) -> ProjectRule[Any]:
    """Adds the libraries' unverified reads to the flows into a project's own sinks."""

    def check(facts: list[Any], context: ProjectContext) -> list[Hit]:
        reads = [fact for fact in facts if isinstance(fact, Hit)]
        others = flows.check([fact for fact in facts if not isinstance(fact, Hit)], context)
        return list({(hit.path, hit.line): hit for hit in (*reads, *others)}.values())

    return replace(
        flows,
        collect=lambda context: [*_collect(context), *flows.collect(context)],
        check=check,
        exemptions=[*_EXEMPTIONS, *flows.exemptions],
    )


RULE = _add_reads(
    make_flow_rule(
        name="unverified-jwt",
        summary="The claims of a JSON Web Token are trusted, and its signature is not verified.",
        reason="Anyone can write a token with any claims, and so pass as any user.",
        advice="Verify the token with your key and a fixed list of algorithms, and use the claims that this returns.",
        severity="major",
        confidence=0.85,
        cwe=347,
        sink="jwt",
        title="The token in {source} reaches {sink} unverified",
        consequence="Anyone can write a token with any claims, and so pass as any user.",
        bad=[
            new_file("login.py", "import jwt", "def find_user(token):", f'    return {_PYJWT}["sub"]  <- major'),
            new_route("req.user = jwt.decode(req.cookies.token)  <- major", imports='import jwt from "jsonwebtoken"'),
            new_method("String findUser(String token)", "return JWT.decode(token).getSubject();  <- major"),
            new_go_handler(
                "claims := jwt.MapClaims{}",
                'jwt.NewParser().ParseUnverified(r.Header.Get("X-Token"), claims)  <- major',
                'listOrders(w, claims["sub"])',
                imports="github.com/golang-jwt/jwt/v5",
            ),
        ],
        near_misses=[
            new_method("Date findExpiry(String token)", "return JWT.decode(token).getExpiresAt();"),
            new_route(
                "const { tenant } = jwt.decode(req.cookies.token)",
                "req.user = jwt.verify(req.cookies.token, keys[tenant])",
                imports='import jwt from "jsonwebtoken"',
            ),
        ],
    )
)
