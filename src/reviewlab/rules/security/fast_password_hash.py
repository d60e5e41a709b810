"""The rule `fast-password-hash`."""

from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import FileContext
from reviewlab.rules.security._flow_rule import make_flow_rule
from reviewlab.rules.security._shared import join_changed_code, list_last_names, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.flow import Flow
    from reviewlab.rules.security._introduced import NewFlow

_PASSWORD = Pattern(r"(?i)passw(or)?d|passphrase|pwd")
_HASHING = Pattern(r"(?i)hash(er|ed|lib|\w*\()|digest|md5|sha-?(1|2|3|5)|encrypt\w*\(")
_SLOW_HASH = Pattern(r"(?i)bcrypt|scrypt|argon|pbkdf")
_PROTOCOL = Pattern(r"(?i)pwned|hibp|breach|nonce|realm|challenge|cache|legacy|checksum|fingerprint")


def _find_flows(context: FileContext) -> list["NewFlow"]:
    if not _PASSWORD.search(context.file.text("new")):
        return []
    own = list_last_names(
        [call for sink in context.policy.flow.sinks if sink.kind == "password" for call in sink.calls]
    )
    if not (_HASHING.search(context.shared(join_changed_code)) or mentions(context, own)):
        return []
    from reviewlab.rules.security._introduced import find_own_flows

    return [found for found in find_own_flows(context, "password", _may_hash) if found.flow.strength == 2]


def _may_hash(code: str) -> bool:
    return _PASSWORD.search(code) is not None


def _read_surroundings(flow: "Flow") -> str:
    functions = (node.enclosing(n.Function) for node in (flow.site, flow.node, flow.taint.source))
    return "\n".join(function.text for function in functions if function)


_EXEMPTIONS: list[Exemption["Flow"]] = [
    Exemption(
        "hashed-again-slowly",
        "the same code uses a hash that is made for passwords",
        lambda flow: _SLOW_HASH.search(_read_surroundings(flow)),
        new_file(
            "accounts.py",
            "import bcrypt, hashlib",
            "def protect(password):",
            "    return bcrypt.hashpw(hashlib.sha256(password).hexdigest().encode(), bcrypt.gensalt())",
        ),
    ),
    Exemption(
        "not-for-storage",
        "the code around it speaks of a challenge, a breach list, a cache or an older format",
        lambda flow: _PROTOCOL.search(_read_surroundings(flow)),
        new_file(
            "client.py", "import hashlib", "def answer(password, nonce):", "    return hashlib.sha256(password + nonce)"
        ),
    ),
]

RULE = make_flow_rule(
    name="fast-password-hash",
    summary="A password is hashed with a fast, general-purpose hash such as SHA-256.",
    reason="Someone who gets the hashes can try billions of passwords a second, with or without a salt.",
    advice="Use Argon2, scrypt, bcrypt or PBKDF2.",
    confidence=0.7,
    cwe=916,
    sink="password",
    title="The password in {source} is hashed by {sink}, which is fast",
    consequence="If these hashes leak, most of the passwords can be guessed within hours.",
    find_flows=_find_flows,
    exemptions=_EXEMPTIONS,
    defers_to=("weak-hash",),
    bad=[
        new_file(
            "accounts.js",
            'const crypto = require("crypto")',
            'const digest = (text) => crypto.createHash("sha256").update(text).digest("hex")  <- minor',
            "exports.register = (form) => users.save({ name: form.name, hash: digest(form.password) })",
        ),
        new_method(
            "String protect(String salt, String password)", "return DigestUtils.sha256Hex(salt + password);  <- minor"
        ),
    ],
    near_misses=[
        new_file(
            "accounts.py", "import hashlib", "def index(password_token):", "    return hashlib.sha256(password_token)"
        ),
    ],
)
