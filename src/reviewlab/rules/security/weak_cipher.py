"""The rule `weak-cipher`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._shared import list_algorithms, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.frame import Invocation

_CIPHER_BY_ARGUMENT = ("Cipher.getInstance", "KeyGenerator.getInstance")
_CIPHER_BY_NAME = r"(?:Cipher|algorithms)\.(DES3?|TripleDES|ARC[24]|RC2|Blowfish)(?:\.new)?$|modes\.(ECB)$"
_WEAK_CIPHER = r"(?i)(DESede|TripleDES|DES|RC[24]|ARCFOUR|Blowfish)\b|AES\w*/(ECB)"


def check(context: FileContext) -> Iterator[Hit]:
    if mentions(context, ("Cipher", "KeyGenerator", "ciphers")):
        from reviewlab.rules.security._introduced import find_new_calls

        # A key and the cipher that it is for are one choice.
        hits = sorted(find_new_calls(context, _check_call), key=lambda hit: "Cipher" in hit.quote)
        yield from {(hit.identity, context.new.document.definition_at(hit.line)): hit for hit in hits}.values()


def _check_call(call: "Invocation", version: ParsedFile) -> Hit | None:
    matches = [re.search(_CIPHER_BY_NAME, name) for name in call.names]
    matches += [re.match(_WEAK_CIPHER, name) for name in list_algorithms(call, _CIPHER_BY_ARGUMENT)]
    if algorithm := next((match[1] for match in matches if match and match[1]), None):
        return Hit.at(version, call.node, f"{quote(algorithm)} is a broken cipher", identity=algorithm.upper())
    by_default = "AES" in list_algorithms(call, ("Cipher.getInstance",))
    if by_default or any(matches) or any(n.last_name(arg) == "MODE_ECB" for arg in call.node.args):
        consequence = "Equal blocks encrypt to equal blocks, so patterns in the data show, and blocks can be swapped."
        title = f"{quote(call.node)} encrypts in ECB mode"
        # Single blocks, as in key wrapping, are a sound use of ECB.
        return Hit.at(version, call.node, title, identity="ECB", consequence=consequence, severity="minor")
    return None


RULE = FileRule(
    name="weak-cipher",
    summary="Data is encrypted with DES, Triple DES, RC2, RC4 or Blowfish, or in ECB mode.",
    reason="Their keys or blocks are too short, or their output is biased, so the data can be recovered.",
    advice="Use AES in GCM mode, or ChaCha20-Poly1305, with a fresh nonce for each message.",
    category="vulnerability",
    severity="major",
    confidence=0.8,
    cwe=327,
    check=check,
    bad=[
        new_file(
            "vault.py",
            "from Crypto.Cipher import DES",
            "def cipher(key):",
            "    return DES.new(key, DES.MODE_CBC)  <- major",
        ),
        new_method("Cipher cipher() throws Exception", 'return Cipher.getInstance("RC4");  <- major'),
    ],
    near_misses=[
        new_file(
            "vault.py", "from Crypto.Cipher import AES", "def cipher(key):", "    return AES.new(key, AES.MODE_GCM)"
        ),
        new_method("Cipher cipher() throws Exception", 'return Cipher.getInstance("RSA/ECB/OAEPPadding");'),
    ],
)
