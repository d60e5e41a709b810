"""The rule `weak-cipher`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_go_handler, new_method, new_route
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._calls import find_new_calls, list_algorithms, name_callee
from reviewlab.rules.security._shared import REQUIRED_BY_A_PROTOCOL, join_changed_code, mentions

_CIPHER_SIGNS = r"(?i:cipher)|KeyGenerator|DES|RC[24]|Blowfish|ECB|AES|(?i:\b(des|rc[24]|bf|ecb)\b)"
_CIPHER_BY_ARGUMENT = r"(Cipher|KeyGenerator)\.getInstance$|crypto\.create(C|Dec)ipher(iv)?$"
_CIPHER_BY_NAME = (
    r"(?:Cipher|algorithms)\.(DES3?|TripleDES|ARC[24]|RC2|Blowfish)(?:\.new)?$|modes\.ECB$"
    r"|(?i:crypto-?js)\.(DES|TripleDES|RC4|Blowfish)\.(?:en|de)crypt$|crypto/(des|rc4|blowfish)\.New\w*Cipher$"
)
_WEAK_CIPHER = r"(?i)(DESede|TripleDES|DES3?|RC[24]|ARCFOUR|Blowfish|BF)\b|AES[\w-]*[/-]ECB"


def check(context: FileContext) -> Iterator[Hit]:
    is_cryptographic = mentions(context, ("ipher", "KeyGenerator", "crypto-js", "CryptoJS"))
    if is_cryptographic and re.search(_CIPHER_SIGNS, context.shared(join_changed_code)):
        # A key and the cipher that it is for are one choice.
        hits = sorted(find_new_calls(context, _CIPHER_SIGNS, _check_call), key=lambda hit: "Cipher" in hit.quote)
        yield from {(hit.identity, context.new.document.definition_at(hit.line)): hit for hit in hits}.values()


def _check_call(call: n.Call, version: ParsedFile) -> Hit | None:
    if not re.search(_CIPHER_SIGNS, call.text):
        return None
    callee = name_callee(Site(version.symbols, call))
    names = list_algorithms(version, call) if re.search(_CIPHER_BY_ARGUMENT, callee) else []
    matches = [re.search(_CIPHER_BY_NAME, callee), *(re.match(_WEAK_CIPHER, name) for name in names)]
    if algorithm := next((name for match in matches if match for name in match.groups() if name), None):
        title = f"{quote(algorithm)} is a broken cipher"
        exemption = find_exemption(
            [REQUIRED_BY_A_PROTOCOL], f"{version.path} {(call.enclosing(n.Function) or call).text}"
        )
        return Hit.at(version, call, title, identity=algorithm.upper(), exemption=exemption)
    by_default = "AES" in names and callee.endswith("Cipher.getInstance")
    is_asked_for = any(
        n.last_name(arg) == "MODE_ECB" or (isinstance(arg, n.Collection) and ".mode.ECB" in arg.text)
        for arg in call.args
    )
    if by_default or is_asked_for or any(matches):
        consequence = "Equal blocks encrypt to equal blocks, so patterns in the data show, and blocks can be swapped."
        title = f"{quote(call)} encrypts in ECB mode"
        # Single blocks, as in key wrapping, are a sound use of ECB.
        return Hit.at(version, call, title, identity="ECB", consequence=consequence, severity="minor")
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
        new_route('crypto.createCipheriv("des-ede3-cbc", key, iv)  <- major', imports='import crypto from "crypto"'),
        new_go_handler("block, err := des.NewCipher(key)  <- major", imports="crypto/des"),
    ],
    exemptions=[REQUIRED_BY_A_PROTOCOL],
    near_misses=[
        new_file(
            "vault.py", "from Crypto.Cipher import AES", "def cipher(key):", "    return AES.new(key, AES.MODE_GCM)"
        ),
        new_method("Cipher cipher() throws Exception", 'return Cipher.getInstance("RSA/ECB/OAEPPadding");'),
    ],
)
