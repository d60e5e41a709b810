"""Broken hashes and ciphers, and secrets that can be predicted."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import FileRule, Hit, code
from reviewlab.rules.security.examples import added, java
from reviewlab.rules.security.traced import LANGUAGES, FlowCheck, changed_code, last_parts, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Invocation

_HASH_LIBRARIES = ("hashlib", "MessageDigest", "DigestUtils", "Hashing", "hashes", ".Hash")
_HASH_SIGNS = r'md[245]|sha-?1|"sha"|hashlib\.new|digest\.getinstance|getdigest'
_HASH_BY_ARGUMENT = ("hashlib.new", "MessageDigest.getInstance", "DigestUtils.getDigest")
_HASH_BY_NAME = r"(?i)(?:^|\.)(?:hashlib|DigestUtils|Hashing|hashes|Hash)\.(md[245]|sha1)(?:Hex|DigestAsHex|\.new)?$"
_WEAK_HASH = r"(?i)md[245]|sha-?1?"
_PASSWORD = r"(?i)passw|passphrase|pwd"
_SECURITY_USE = rf"{_PASSWORD}|secret|credential|signature|token"
_OTHER_USE = r"(?i)checksum|e_?tag\b|cache|fingerprint"
_CIPHER_BY_ARGUMENT = ("Cipher.getInstance", "KeyGenerator.getInstance")
_CIPHER_BY_NAME = r"(?:Cipher|algorithms)\.(DES3?|TripleDES|ARC[24]|RC2|Blowfish)(?:\.new)?$|modes\.(ECB)$"
_WEAK_CIPHER = r"(?i)(DESede|TripleDES|DES|RC[24]|ARCFOUR|Blowfish)\b|AES\w*/(ECB)"
_GENERATOR_SIGNS = ("random.", "from random", "import random", "Math.random", "Random(", "Random.", "RandomStringUtils")
_SECRET_SIGNS = (
    r"passw|passphrase|secret|nonce|salt|token|session(\[|_?id|_?key)|cookie|otp\b|csrf|keyspec|parameterspec|aes\b|fernet|hmac"
    r"|(api|private|signing|encryption|access|auth)_?key|(auth|access|reset|verification|activation|login)_?code"
)


def _check_hashes(edit: FileContext) -> Iterator[Hit]:
    if mentions(edit, _HASH_LIBRARIES) and re.search(_HASH_SIGNS, edit.shared(changed_code).lower()):
        from reviewlab.rules.security.introduced import new_calls

        yield from new_calls(edit, _weak_hash)


def _weak_hash(call: "Invocation", version: FileVersion) -> Hit | None:
    named = [match[1] for name in call.names if (match := re.search(_HASH_BY_NAME, name))]
    algorithm = next((x for x in named or _algorithms(call, _HASH_BY_ARGUMENT) if re.fullmatch(_WEAK_HASH, x)), None)
    if not algorithm or call.node.keyword("usedforsecurity"):
        return None
    # A checksum or a cache key is as good with MD5 as with anything, so there must be a sign of another use.
    context = call.node.enclosing(n.Function) or call.node.parent or call.node
    is_password = any(re.search(_PASSWORD, name.id) for each in call.node.args for name in each.find(n.Name))
    if not is_password and (re.search(_OTHER_USE, context.text) or not re.search(_SECURITY_USE, context.text)):
        return None
    return version.hit(
        call.node,
        f"A password is hashed with {algorithm.upper()}" if is_password else f"{algorithm.upper()} is a broken hash",
        identity=algorithm.upper().replace("-", ""),
        severity="major" if is_password and _is_stored(call.node) else None,
    )


def _is_stored(call: n.Call) -> bool:
    """Old protocols prescribe MD5 over a password, so only a result kept as the password is surely wrong."""
    assignment = call.enclosing(n.Assign)
    return assignment is not None and re.search(_PASSWORD, assignment.target.text) is not None


def _check_ciphers(edit: FileContext) -> Iterator[Hit]:
    if mentions(edit, ("Cipher", "KeyGenerator", "ciphers")):
        from reviewlab.rules.security.introduced import new_calls

        # A key and the cipher that it is for are one choice.
        hits = sorted(new_calls(edit, _weak_cipher), key=lambda hit: "Cipher" in hit.quote)
        yield from {(hit.identity, edit.new.document.definition_at(hit.line)): hit for hit in hits}.values()


def _weak_cipher(call: "Invocation", version: FileVersion) -> Hit | None:
    matches = [re.search(_CIPHER_BY_NAME, name) for name in call.names]
    matches += [re.match(_WEAK_CIPHER, each) for each in _algorithms(call, _CIPHER_BY_ARGUMENT)]
    if algorithm := next((match[1] for match in matches if match and match[1]), None):
        return version.hit(call.node, f"{code(algorithm)} is a broken cipher", identity=algorithm.upper())
    by_default = "AES" in _algorithms(call, ("Cipher.getInstance",))
    if by_default or any(matches) or any(n.last_name(each) == "MODE_ECB" for each in call.node.args):
        consequence = "Equal blocks encrypt to equal blocks, so patterns in the data show, and blocks can be swapped."
        title = f"{code(call.node)} encrypts in ECB mode"
        # Single blocks, as in key wrapping, are a sound use of ECB.
        return version.hit(call.node, title, identity="ECB", consequence=consequence, severity="minor")
    return None


def _algorithms(call: "Invocation", factories: tuple[str, ...]) -> list[str]:
    """The names that a factory may be asked for here."""
    if not call.args or not any(name.endswith(factories) for name in call.names):
        return []
    return sorted(each for each in call.args[0].constants if isinstance(each, str))


def _may_make_secrets(edit: FileContext) -> bool:
    generators = (*_GENERATOR_SIGNS, *last_parts(edit.policy.flow.predictable))
    if not (mentions(edit, generators) and re.search(_SECRET_SIGNS, edit.file.text("new").lower())):
        return False
    # A changed helper may hold only the generator, or only the secret.
    changed = edit.shared(changed_code)
    return any(sign in changed for sign in generators) or re.search(_SECRET_SIGNS, changed.lower()) is not None


RULES = [
    FileRule(
        name="weak-hash",
        summary="MD5 or SHA-1 is used in code that handles passwords, secrets or signatures.",
        reason="Collisions can be made for both, and they are fast enough to try billions of passwords a second.",
        advice="Use scrypt, bcrypt or Argon2 for passwords, and SHA-256 otherwise. "
        "In Python, mark a use that protects nothing with `usedforsecurity=False`.",
        category="vulnerability",
        confidence=0.6,
        cwe=328,
        languages=LANGUAGES,
        check=_check_hashes,
        bad=[
            added(
                "accounts.py",
                "import hashlib",
                "def register(user, password):",
                "    user.password_hash = hashlib.md5(password.encode()).hexdigest()",
            ),
            java(
                "byte[] protect(byte[] password) throws Exception",
                'return MessageDigest.getInstance("SHA-1").digest(password);',
            ),
        ],
        near_misses=[
            added(
                "limits.py",
                "import hashlib",
                "def bucket(token):",
                "    return hashlib.md5(token, usedforsecurity=False).digest()[0]",
            ),
            java("byte[] etag(byte[] body) throws Exception", 'return MessageDigest.getInstance("MD5").digest(body);'),
        ],
    ),
    FileRule(
        name="weak-cipher",
        summary="Data is encrypted with DES, Triple DES, RC2, RC4 or Blowfish, or in ECB mode.",
        reason="Their keys or blocks are too short, or their output is biased, so the data can be recovered.",
        advice="Use AES in GCM mode, or ChaCha20-Poly1305, with a fresh nonce for each message.",
        category="vulnerability",
        severity="major",
        confidence=0.8,
        cwe=327,
        languages=LANGUAGES,
        check=_check_ciphers,
        bad=[
            added(
                "vault.py", "from Crypto.Cipher import DES", "def cipher(key):", "    return DES.new(key, DES.MODE_CBC)"
            ),
            java("Cipher cipher() throws Exception", 'return Cipher.getInstance("RC4");'),
        ],
        near_misses=[
            added(
                "vault.py", "from Crypto.Cipher import AES", "def cipher(key):", "    return AES.new(key, AES.MODE_GCM)"
            ),
            java("Cipher cipher() throws Exception", 'return Cipher.getInstance("RSA/ECB/OAEPPadding");'),
        ],
    ),
    FileRule(
        name="predictable-secret",
        summary="A key, password, token or cookie is made with a generator that is not meant for secrets.",
        reason="A few of its outputs give its state away, and with that every value that it will make.",
        advice="Use `secrets` in Python, and `SecureRandom` in Java.",
        category="vulnerability",
        severity="major",
        confidence=0.7,
        cwe=330,
        languages=LANGUAGES,
        check=FlowCheck(
            "secret",
            "{source} is predictable, and is used as a secret in {sink}",
            "Someone who sees a few of the generator's values can work out the others.",
            has_source=_may_make_secrets,
        ),
        bad=[
            added(
                "accounts.py",
                "import random",
                "def invite(user):",
                '    user.reset_token = "".join(random.choices(ALPHABET, k=32))',
            ),
            java(
                "Key generate()",
                "byte[] bytes = new byte[16];",
                "new Random().nextBytes(bytes);",
                'return new SecretKeySpec(bytes, "AES");',
            ),
        ],
        near_misses=[
            added("masking.py", "import random", "def corrupt(vocabulary):", "    token = random.choice(vocabulary)"),
            java("void pause(Session session) throws Exception", "Thread.sleep(500 + new Random().nextInt(500));"),
        ],
    ),
]
