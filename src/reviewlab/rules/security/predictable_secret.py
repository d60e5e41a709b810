"""The rule `predictable-secret`."""

import re
from typing import TYPE_CHECKING

from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileContext
from reviewlab.rules.security._flow_rule import make_flow_rule
from reviewlab.rules.security._shared import join_changed_code, list_last_names, mentions

if TYPE_CHECKING:
    from reviewlab.rules.security._introduced import NewFlow

_GENERATOR_SIGNS = (
    "random.",
    "from random",
    "import random",
    "Math.random",
    "Random(",
    "Random.",
    "RandomStringUtils",
    "rand.",
    "pseudoRandom",
)
_SECRET_SIGNS = (
    r"passw|passphrase|secret|nonce|salt|token|session(\[|_?id|_?key)|cookie|otp\b|csrf|keyspec|parameterspec|aes\b|fernet|hmac"
    r"|(api|private|signing|encryption|access|auth)_?key|(auth|access|reset|verification|activation|login)_?code"
)


def _may_make_secrets(context: FileContext) -> bool:
    generators = (*_GENERATOR_SIGNS, *list_last_names(context.policy.flow.predictable))
    if not (mentions(context, generators) and re.search(_SECRET_SIGNS, context.file.text("new").lower())):
        return False
    # A changed helper may hold only the generator, or only the secret.
    changed = context.shared(join_changed_code)
    return any(sign in changed for sign in generators) or re.search(_SECRET_SIGNS, changed.lower()) is not None


def _find_flows(context: FileContext) -> list["NewFlow"]:
    if not _may_make_secrets(context):
        return []
    from reviewlab.rules.security._introduced import find_own_flows

    return context.shared(find_own_flows, "request", bool)


RULE = make_flow_rule(
    name="predictable-secret",
    summary="A key, password, token or cookie comes from a random generator that is not cryptographically secure.",
    reason="A few outputs reveal the generator's state, and so every later value.",
    advice="Use `secrets` in Python, `SecureRandom` in Java, `node:crypto` in JavaScript and `crypto/rand` in Go.",
    severity="major",
    confidence=0.7,
    cwe=330,
    sink="secret",
    title="{source} is predictable, and is used as a secret in {sink}",
    consequence="Someone who sees a few of the generator's values can work out the others.",
    find_flows=_find_flows,
    bad=[
        new_file(
            "accounts.py",
            "import random",
            "def invite(user):",
            '    user.reset_token = "".join(random.choices(ALPHABET, k=32))  <- minor',
        ),
        new_file(
            "accounts.py",
            "import random",
            "def invite(user):",
            '    user.reset_token = "".join(random.choice(ALPHABET) for _ in range(32))  <- minor',
        ),
        new_method(
            "Key generate()",
            "byte[] bytes = new byte[16];",
            "new Random().nextBytes(bytes);",
            'return new SecretKeySpec(bytes, "AES");  <- major',
        ),
    ],
    near_misses=[
        new_file("feeds.py", "import random", "def connect(client, keys):", "    client.api_key = random.choice(keys)"),
        new_file(
            "feeds.py",
            "import random",
            "def connect(client):",
            "    client.auth_token = post(URL, timeout=random.randint(5, 9)).text",
        ),
        new_file("masking.py", "import random", "def corrupt(vocabulary):", "    token = random.choice(vocabulary)"),
        new_method("void pause(Session session) throws Exception", "Thread.sleep(500 + new Random().nextInt(500));"),
    ],
)
