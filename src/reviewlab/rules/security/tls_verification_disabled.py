"""The rule `tls-verification-disabled`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example, new_file, new_go_handler, new_method, new_route
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote, replace_node
from reviewlab.rules.security._calls import name_option
from reviewlab.rules.security._shared import CHOSEN_BY_THE_USER, is_literal, mentions

_HTTP_CALLS = {"get", "post", "put", "patch", "delete", "head", "options", "request", "stream", "Client", "AsyncClient"}
_TRUST_ANYONE = {
    "_create_unverified_context", "NoopHostnameVerifier", "AllowAllHostnameVerifier", "ALLOW_ALL_HOSTNAME_VERIFIER",
    "TrustAllStrategy", "InsecureTrustManagerFactory",
}  # fmt: skip
_SWITCHES = {  # the value that turns each off, and the one that turns it on
    "rejectUnauthorized": ("false", "true"),
    "strictSSL": ("false", "true"),
    "NODE_TLS_REJECT_UNAUTHORIZED": ("0", '"1"'),
    "InsecureSkipVerify": ("true", "false"),
}
_TLS_SIGNS = ("verify", "CERT_NONE", "ostnameVerifier", "checkServerTrusted", *_TRUST_ANYONE, *_SWITCHES)
_OWN_CHECK = r"VerifyPeerCertificate|VerifyConnection|PeerCertificates|getPeerCertificate|\.authorized\b"
_ON_PURPOSE = r"(?i)insecure|unverified|unsafe|no_?verify|trust_?all"


def check(context: FileContext) -> Iterator[Hit]:
    if mentions(context, _TLS_SIGNS):
        for hit in context.find_new(_find_unverified):
            yield replace(hit, exemption=hit.exemption or find_exemption(_FILE_EXEMPTIONS, (hit, context)))


def _was_already_off(candidate: tuple[Hit, FileContext]) -> bool:
    hit, context = candidate
    pairs = (pair for pair in context.pairs if pair.after and pair.after.line <= hit.line <= pair.after.end_line)
    earlier = (old for pair in pairs if pair.before for old in _find_unverified(pair.before, context.old))
    return any(not old.exemption for old in earlier)


def _find_unverified(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for node in function.walk():
        if _trusts_anyone(node) and not _is_imported(node):
            _, on = _SWITCHES.get(name_option(node), ("", ""))
            if not on and isinstance(node, n.Keyword) and is_literal(node.value, False):
                on = "True"
            culprit = node.name if isinstance(node, n.Function) and node.name else node
            title = f"{quote(culprit)} accepts any server's certificate"
            fix = replace_node(version, node.children[-1], on) if on else None
            yield Hit.at(version, node, title, fix=fix, exemption=find_exemption(_EXEMPTIONS, node))


def _is_imported(node: n.Node) -> bool:
    # A file's top-level statements share a block that has the grammar type of the first.
    statements = (outer for outer in node.ancestors() if not isinstance(outer, n.Function | n.Block))
    return any(outer.grammar_type.startswith("import") for outer in statements)


def _trusts_anyone(node: n.Node) -> bool:
    match node:
        case n.Keyword() | n.KeyValue() | n.Assign() if switch := _SWITCHES.get(name_option(node)):
            return isinstance(node.value, n.Literal) and node.value.text.strip("'\"`") == switch[0]
        case n.Keyword(name="verify" | "verify_ssl", parent=n.Call() as call):
            return is_literal(node.value, False) and _is_http(call, node)
        case n.Keyword(name="cert_reqs", value=value) | n.Assign(target=n.Attribute(name="verify_mode"), value=value):
            return isinstance(value, n.Name | n.Attribute | n.Literal) and "CERT_NONE" in value.text
        case n.Assign(target=n.Attribute(name="verify", owner=owner), value=value):
            return is_literal(value, False) and "session" in owner.text.lower()
        case n.Function(name="checkServerTrusted", body=body):
            return not body.statements and body.grammar_type == "block"
        case n.Function(body=n.Block(statements=[n.Jump(value=value)])) if is_literal(value, True):
            is_verifier = node.name == "verify" and any(parameter.type == "SSLSession" for parameter in node.parameters)
            return is_verifier or n.last_name(node.parent).endswith("ostnameVerifier")
        case n.Name(id=name) | n.Attribute(name=name):
            return name in _TRUST_ANYONE
    return False


def _is_http(call: n.Call, switch: n.Keyword) -> bool:
    """Whether the call is an HTTP request: tokens and archives have a `verify` option too."""
    hints = r"(?i)requests|httpx|session|client|url|https:"
    return switch.name == "verify_ssl" or (call.name in _HTTP_CALLS and re.search(hints, call.text) is not None)


def _is_named_as_insecure(node: n.Node) -> bool:
    holders = (outer for outer in node.ancestors() if isinstance(outer, n.Function | n.Assign))
    return any(re.search(_ON_PURPOSE, one.name if isinstance(one, n.Function) else one.target.text) for one in holders)


_EXEMPTIONS: list[Exemption[n.Node]] = [
    CHOSEN_BY_THE_USER,
    Exemption(
        "named-as-insecure",
        "the name of its function or variable tells callers that nothing is verified",
        _is_named_as_insecure,
        new_file(
            "billing.py", "import requests", "def get_unverified(url):", "    return requests.get(url, verify=False)"
        ),
    ),
    Exemption(
        "certificate-inspected",
        "the code examines the certificate itself",
        lambda node: re.search(_OWN_CHECK, (node.enclosing(n.Function) or node).text),
        new_go_handler("config := &tls.Config{InsecureSkipVerify: true, VerifyConnection: checkPin}"),
    ),
]
_FILE_EXEMPTIONS: list[Exemption[tuple[Hit, FileContext]]] = [
    Exemption(
        "already-unverified",
        "the function already accepted any certificate",
        _was_already_off,
        Example({"rates.py": """
             def rates(session, url):
                 session.get(url, verify=False)
            +    session.post(url, verify=False)
        """}),
    ),
    Exemption(
        "health-check",
        "the file is a health check, which asks its own server only whether it is up",
        lambda candidate: re.search(r"(?i)health[-_]?check\.\w+$", candidate[0].path),
        new_file("healthcheck.js", "https.get({ port: 8443, rejectUnauthorized: false })"),
    ),
]  # fmt: skip

RULE = FileRule(
    name="tls-verification-disabled",
    summary="A TLS connection accepts any certificate, or any host name.",
    reason="An attacker on the network can impersonate the server, and read or change the traffic.",
    advice="Leave verification on. For a private certificate authority, give the client its certificate.",
    category="vulnerability",
    severity="major",
    confidence=0.85,
    cwe=295,
    check=check,
    bad=[
        new_file(
            "billing.py",
            "import requests",
            "def rates(url):",
            "    return requests.get(url, verify=False, timeout=5)  <- major",
        ),
        new_method(
            "void prepare(HttpsURLConnection link)", "link.setHostnameVerifier((host, session) -> true);  <- major"
        ),
        new_route("const agent = new https.Agent({ rejectUnauthorized: false })  <- major"),
        new_go_handler("config := &tls.Config{InsecureSkipVerify: true}  <- major"),
    ],
    exemptions=[*_EXEMPTIONS, *_FILE_EXEMPTIONS],
    near_misses=[
        new_file("Client.java", "import org.apache.http.conn.ssl.NoopHostnameVerifier;", "class Client {}"),
        new_go_handler("config := &tls.Config{InsecureSkipVerify: settings.SkipVerify}"),
        new_method(
            "void prepare(HttpsURLConnection link)", "link.setHostnameVerifier((host, session) -> HOST.equals(host));"
        ),
    ],
)
