"""The rule `weak-hash`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_go_handler, new_method, new_route
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit
from reviewlab.rules.security._calls import find_new_calls, list_algorithms, name_callee
from reviewlab.rules.security._shared import REQUIRED_BY_A_PROTOCOL, is_literal, join_changed_code, mentions

_HASH_LIBRARIES = ("hashlib", "Digest", "Hashing", "hashes", "Hash", "crypto", "Crypto", "md5", "sha1")
_HASH_SIGNS = r'md[245]|sha-?1|"sha"|hashlib\.new|digest\.getinstance|getdigest|createhash'
_HASH_BY_ARGUMENT = (
    "hashlib.new", "MessageDigest.getInstance", "DigestUtils.getDigest", "crypto.createHash", "crypto.hash",
    "subtle.digest",
)  # fmt: skip
_HASH_BY_NAME = (
    r"(?i)(?:^|\.)(?:hashlib|DigestUtils|Hashing|hashes|Hash|crypto-?js)[./](md[245]|sha1)(?:Hex|DigestAsHex|\.new)?$"
    r"|crypto/(md[45]|sha1)\.(?:New|Sum)$|^(?:js-|blueimp-)?(md5|sha1)$"
)
_WEAK_HASH = r"(?i)md[245]|sha-?1?"
_PASSWORD = r"(?i)passw|passphrase|pwd"
_SECURITY_USE = rf"{_PASSWORD}|secret|credential|signature|token"
_OTHER_USE = r"(?i)checksum|e_?tag\b|cache|fingerprint"


def check(context: FileContext) -> Iterator[Hit]:
    if mentions(context, _HASH_LIBRARIES) and re.search(_HASH_SIGNS, context.shared(join_changed_code).lower()):
        yield from find_new_calls(context, _SECURITY_USE, _check_call)


def _check_call(call: n.Call, version: ParsedFile) -> Hit | None:
    if not re.search(r"(?i)hash|digest|md[245]|sha|new$", call.callee.text):
        return None
    callee = name_callee(Site(version.symbols, call))
    if named := re.search(_HASH_BY_NAME, callee):
        candidates = [name for name in named.groups() if name]
    else:
        candidates = list_algorithms(version, call) if callee.endswith(_HASH_BY_ARGUMENT) else []
    algorithm = next((name.upper() for name in candidates if re.fullmatch(_WEAK_HASH, name)), None)
    if not algorithm:
        return None
    # A checksum or a cache key is as good with MD5 as with anything, so there must be a sign of another use.
    is_password = _hashes_a_password(call)
    if not is_password and not re.search(_SECURITY_USE, _read_surroundings(call)):
        return None
    title = f"A password is hashed with {algorithm}" if is_password else f"{algorithm} is a broken hash"
    severity = "major" if is_password and _is_stored(call) else None
    exemption = find_exemption(_EXEMPTIONS, call)
    if not (exemption or severity):
        exemption = find_exemption([REQUIRED_BY_A_PROTOCOL], f"{version.path} {_read_surroundings(call)}")
    return Hit.at(version, call, title, identity=algorithm.replace("-", ""), severity=severity, exemption=exemption)


def _hashes_a_password(call: n.Call) -> bool:
    update = call.parent.parent if isinstance(call.parent, n.Attribute) and call.parent.name == "update" else None
    inputs = update.args if isinstance(update, n.Call) else call.args
    return any(re.search(_PASSWORD, n.last_name(part)) for argument in inputs for part in argument.walk())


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
        new_route(
            'user.password = createHash("md5").update(req.body.password).digest("hex")  <- major',
            imports='import { createHash } from "node:crypto"',
        ),
        new_go_handler("user.Password = sha1.Sum([]byte(password))  <- major", imports="crypto/sha1"),
    ],
    exemptions=[*_EXEMPTIONS, REQUIRED_BY_A_PROTOCOL],
    near_misses=[
        new_go_handler("signature := hmac.New(sha1.New, secret)", imports="crypto/hmac crypto/sha1"),
        new_method(
            "byte[] etag(byte[] body) throws Exception", 'return MessageDigest.getInstance("MD5").digest(body);'
        ),
    ],
)
