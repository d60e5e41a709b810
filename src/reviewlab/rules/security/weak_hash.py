"""The rule `weak-hash`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit
from reviewlab.rules.security._shared import is_literal, join_changed_code, list_algorithms, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Invocation


_HASH_LIBRARIES = ("hashlib", "MessageDigest", "DigestUtils", "Hashing", "hashes", ".Hash")
_HASH_SIGNS = r'md[245]|sha-?1|"sha"|hashlib\.new|digest\.getinstance|getdigest'
_ANY_HASH = r"(?i)hash|digest|md[245]|sha"
_HASH_BY_ARGUMENT = ("hashlib.new", "MessageDigest.getInstance", "DigestUtils.getDigest")
_HASH_BY_NAME = r"(?i)(?:^|\.)(?:hashlib|DigestUtils|Hashing|hashes|Hash)\.(md[245]|sha1)(?:Hex|DigestAsHex|\.new)?$"
_WEAK_HASH = r"(?i)md[245]|sha-?1?"
_PASSWORD = r"(?i)passw|passphrase|pwd"
_SECURITY_USE = rf"{_PASSWORD}|secret|credential|signature|token"
_OTHER_USE = r"(?i)checksum|e_?tag\b|cache|fingerprint"


def check(context: FileContext) -> Iterator[Hit]:
    if not (mentions(context, _HASH_LIBRARIES) and re.search(_HASH_SIGNS, context.shared(join_changed_code).lower())):
        return
    if any(_may_hash_a_secret(one.text) for one in context.new.document.outline if one.kind != "class"):
        from reviewlab.rules.security._introduced import find_new_calls

        yield from find_new_calls(context, _check_call, _may_hash_a_secret)


def _may_hash_a_secret(code: str) -> bool:
    return bool(re.search(_ANY_HASH, code) and re.search(_SECURITY_USE, code))


def _check_call(call: "Invocation", version: ParsedFile) -> Hit | None:
    named = [match[1] for name in call.names if (match := re.search(_HASH_BY_NAME, name))]
    candidates = named or list_algorithms(call, _HASH_BY_ARGUMENT)
    algorithm = next((name.upper() for name in candidates if re.fullmatch(_WEAK_HASH, name)), None)
    if not algorithm:
        return None
    # A checksum or a cache key is as good with MD5 as with anything, so there must be a sign of another use.
    is_password = _hashes_a_password(call.node)
    if not is_password and not re.search(_SECURITY_USE, _read_surroundings(call.node)):
        return None
    title = f"A password is hashed with {algorithm}" if is_password else f"{algorithm} is a broken hash"
    severity = "major" if is_password and _is_stored(call.node) else None
    exemption = find_exemption(_EXEMPTIONS, call.node)
    return Hit.at(
        version, call.node, title, identity=algorithm.replace("-", ""), severity=severity, exemption=exemption
    )


def _hashes_a_password(call: n.Call) -> bool:
    return any(re.search(_PASSWORD, name.id) for arg in call.args for name in arg.find(n.Name))


def _read_surroundings(call: n.Call) -> str:
    return (call.enclosing(n.Function) or call.parent or call).text


def _is_stored(call: n.Call) -> bool:
    """Whether the hash is stored as the password. Other uses may be prescribed by an old protocol."""
    assignment = call.enclosing(n.Assign)
    return assignment is not None and re.search(_PASSWORD, assignment.target.text) is not None


_EXEMPTIONS: list[Exemption[n.Call]] = [
    Exemption(
        "not-used-for-security",
        "the call says that it protects nothing",
        lambda call: (flag := call.keyword("usedforsecurity")) and not is_literal(flag, True),
        new_file(
            "limits.py", "import hashlib", "def bucket(token):", "    return hashlib.md5(token, usedforsecurity=False)"
        ),
    ),
    Exemption(
        "used-as-a-checksum",
        "the code around it speaks of a checksum, an ETag, a cache or a fingerprint",
        lambda call: not _hashes_a_password(call) and re.search(_OTHER_USE, _read_surroundings(call)),
        new_file("limits.py", "import hashlib", "def cache_key(token):", "    return hashlib.md5(token).hexdigest()"),
    ),
]

RULE = FileRule(
    name="weak-hash",
    summary="MD5 or SHA-1 is used in code that handles passwords, secrets or signatures.",
    reason="Both have practical collision attacks, and are fast enough to try billions of passwords a second.",
    advice="Use scrypt, bcrypt or Argon2 for passwords, and SHA-256 otherwise. "
    "In Python, mark a use that protects nothing with `usedforsecurity=False`.",
    category="vulnerability",
    confidence=0.6,
    cwe=328,
    check=check,
    bad=[
        new_file(
            "accounts.py",
            "import hashlib",
            "def register(user, password):",
            "    user.password_hash = hashlib.md5(password.encode()).hexdigest()  <- major",
        ),
        new_method(
            "byte[] protect(byte[] password) throws Exception",
            'return MessageDigest.getInstance("SHA-1").digest(password);  <- minor',
        ),
    ],
    exemptions=_EXEMPTIONS,
    near_misses=[
        new_method(
            "byte[] etag(byte[] body) throws Exception", 'return MessageDigest.getInstance("MD5").digest(body);'
        ),
    ],
)
