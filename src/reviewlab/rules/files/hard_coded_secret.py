"""The rule `hard-coded-secret`."""

import re
from base64 import urlsafe_b64decode
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Severity
from reviewlab.core.paths import is_prose, is_source, suffix
from reviewlab.core.patterns import Pattern
from reviewlab.core.secrets import Secret, find_secrets, names_a_secret
from reviewlab.core.text import split_words
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit

_SAMPLE_PATH = Pattern(
    r"(?i)(^|[/._-])(docs?|docs_src|fixtures?|locales?|i18n|mocks?|sample|template)([/._-]|$)|\.example"
    r"|(^|/)(README|METADATA|PKG-INFO)$|(^|/)(langs?|languages|intl|l10n|translations?)/.*\.(json|ya?ml|properties)$"
    r"|(^|/)(langs?|l10n|translations?)/[a-z]{2}([_-][a-z]{2,4})?[./]|\.env\.(test|ci|e2e)|/ci\.py$"
    r"|(^|[/._-])(tests?|testing|e2e|seeds?|seeders?)[/._-]|(^|/)\.(vscode|idea|run|dredd)/"
)
_DEVELOPMENT_PATH = Pattern(
    r"(?i)(^|[/._-])(benchmarks?|demo|debug|examples?|dev|devcontainer|compose|workflows|contrib"
    r"|cypress|Makefile)([/._-]|$)"
)
_LOCAL_URL = Pattern(r"@(localhost|127\.0\.0\.1|[\w-]+[:/\"']|[\w.]*example\.)")
# A name and its value as two strings: XML attributes, a Kubernetes variable, a setter, PHP's `define`.
_PAIR = Pattern(
    r"""(?:\b(?:key|name)(?:=|"?: )["']?|define\(["']|\.set(?=[A-Z]))(?P<name>[\w.:-]{3,80}+)"""
    r"""(?:["']?,?\s{1,80}"?value(?:=|"?: )["']?|["'], ?["']|\(")(?P<value>[^\s"']{20,500})"""
)
# Issuers give these prefixes to the keys that they mean for browsers and apps.
_EMULATOR_KEYS = ("Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N")  # Azurite and the Cosmos DB emulator have one each, for all
_PUBLISHABLE = Pattern(r"pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|pub[a-f\d]{32}$|public[_-]|(?:appl|goog)_")
_PUBLIC_NAME = Pattern(
    r"(?i:public|publishable|anon(?!y)|search_?(?:only|api)|site_?key)|\b(?:VITE|REACT_APP|GATSBY|VUE_APP)_"
)
_CLIENT_CONFIG = Pattern(
    r"(?i)authDomain|messagingSenderId|mobilesdk_app_id|GOOGLE_APP_ID|firebase_?(?:config|options|api)|maps/api/js"
    r"|maps/embed|geo\.API_KEY|google_?maps|docsearch|indexName"
)
_MADE_UP = Pattern(r"(?i)abcdef|123456|0{8}|x{6}|[-_](test|fake|mock)|dummy|example|invalid|secret")
_REPEATS = Pattern(r"(?i)((?!(.)\2)[a-z]{3,12})[\d_-]?\1[\d_-]?\1")
_HASH = Pattern(r"(?i)\{\w+\}.{20}|(pbkdf2|argon2|[bs]crypt|sha\d|md5)[\w:-]*\$")
# How Laravel validates or stores a field.
_FIELD_RULES = Pattern(r"hashed|encrypted(:\w+)?|(required\w*|nullable|sometimes|bail|string|confirmed)[|:].*")
_HOLDS_HASHES = Pattern(r"(?i)hash|digest|sha-?\d|md5|<column\b|\binsert\b")
# With no space, `#` may start a macro or a private field, and `//` a registry's name.
_COMMENT = Pattern(r"\s*((#+|//+|--|;)\s|<!--(?!.*-->\s*\S))")
_LONGEST_WRITTEN_LINE = 1000
_KEY_HEADER = "-----BEGIN " + "PRIVATE KEY-----"
_NAMES_ANOTHER = frozenset({"existing", "pull", "tls", "cert", "certificate", "external", "from", "credentials"})


class _Credential(NamedTuple):
    value: str
    secret: Secret
    line: str
    path: str
    is_in_sample: bool
    is_in_test: bool


def check(context: FileContext) -> Iterator[Hit]:
    numbers, lines = list(context.file.added), list(context.file.added.values())
    written = lines
    if suffix(context.path) == "ipynb":
        lines = [line.replace('\\"', '"') for line in lines]
    text = "\n".join(lines)
    secrets = find_secrets(text)
    secrets += _find_pairs(text, {secret.start for secret in secrets})
    if not secrets:
        return
    old, new = context.file.text("old"), context.file.lines("new")
    removed = context.change_index.removed.texts.values()
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    is_sample = context.is_test or is_prose(context.path) or _SAMPLE_PATH.search(context.path) is not None
    # Once a line, however many secrets it has.
    is_moved = cache(lambda at: context.change_index.removed.has_lines(written[at]))
    is_client_config = cache(lambda line: any(map(_CLIENT_CONFIG.search, new[max(line - 12, 0) : line + 12])))
    last_key_line, seen = -1, set()
    for secret in secrets:
        at = bisect_right(starts, secret.start) - 1
        value, line = text[secret.start : secret.end], numbers[at]
        if secret.kind == "a private key":
            # After a header with no key, long names in the code look like its lines.
            if not re.search(r"[\d+/]", value):
                continue
            is_continuation, last_key_line = line - last_key_line <= 1, line
            if is_continuation:
                continue
        if value in seen or value in old or is_moved(at):
            continue
        if not secret.certain and _looks_generated(value) and any(value in text for text in removed):
            continue
        if not (secret.certain or _looks_real(secret, value, text, context.path)):
            continue
        is_example = is_sample or bool(_COMMENT.match(lines[at])) or _is_in_documentation(context, line)
        # A provider's token is live wherever it stands.
        is_live = secret.certain and secret.kind != "a private key"
        is_strong = secret.certain or _looks_generated(value)
        severity: Severity = "critical" if is_live or (is_strong and not is_example) else "minor"
        title = f"A credential is hard-coded: {secret.kind}"
        if _is_for_clients(secret, lines[at], context.path, in_config=is_client_config(line)):
            severity, title = "minor", "A client-side key is hard-coded: restrict its use"
        credential = _Credential(value, secret, lines[at], context.path, is_example, context.is_test)
        exemption = find_exemption(_EXEMPTIONS, credential)
        seen.add("" if exemption else value)
        yield Hit(context.path, "new", line, line, title, identity=value, severity=severity, exemption=exemption)


def _is_in_documentation(context: FileContext, line: int) -> bool:
    """Whether a line is in a docstring or a doc comment."""
    if not context.language:
        return False
    if context.file.added[line].lstrip().startswith("* "):
        return not context.new.document.is_code(line, context.file.added[line].index("*"))
    definition = context.new.document.definition_at(line) if context.new.document.is_in_string(line) else None
    texts = definition.node.find(n.Literal) if definition else ()
    return any(text.line < line <= text.end_line and isinstance(text.parent, n.Block | None) for text in texts)


def _find_pairs(text: str, known: set[int]) -> Iterator[Secret]:
    for pair in _PAIR.finditer(text) if any(sign in text for sign in ("value", "define(", ".set")) else ():
        is_literal = _looks_generated(pair["value"]) and not re.search(r"[${}<]|(?i:example)", pair["value"])
        if is_literal and names_a_secret(pair["name"]) and pair.start("value") not in known:
            yield Secret(*pair.span("value"), f"the value of `{pair['name']}`", certain=False)


def _is_publishable(value: str) -> bool:
    """Whether the key itself says that it is public, by its prefix or, in a JSON Web Token, its anonymous role."""
    if claims := re.fullmatch(r"eyJ[\w-]+\.((?:[\w-]{4})+)[\w-]*\.[\w-]+", value, re.ASCII):
        return re.search(rb'"role": ?"anon"', urlsafe_b64decode(claims[1])) is not None
    return _PUBLISHABLE.match(value) is not None or value.startswith(_EMULATOR_KEYS)


def _is_for_clients(secret: Secret, line: str, path: str, *, in_config: bool) -> bool:
    """Whether its name or its place shows that the key is shipped to browsers or apps."""
    name = line[:200].partition("=")[0] if secret.certain else secret.kind
    if (secret.certain and "Google" not in secret.kind) or re.search(r"(?i)secret|pass|private|admin|Token$", name):
        return False
    is_key = "key" in secret.kind.lower() and in_config
    is_app_config = path.endswith(("google-services.json", "GoogleService-Info.plist"))
    return is_key or is_app_config or bool(_PUBLIC_NAME.search(name))


def _looks_real(secret: Secret, value: str, text: str, path: str) -> bool:
    """False of names, labels, patterns and paths, such as `PASSWORD = "user.password"` and `token = "=>"`."""
    if _FIELD_RULES.fullmatch(value):
        return False
    if "password in a URL" in secret.kind:
        return not _LOCAL_URL.match(text, secret.end)
    is_quoted = text[secret.start - 1] in "\"'`" or "`" not in secret.kind
    if not is_quoted and is_source(path) and suffix(path) not in ("sh", "bash"):
        return False
    if len(value) < 6 or not value.isascii() or re.search(r"[\s\\\[(]|://|^[./~$%]|\.\w{2,4}$|^0{16,}$", value):
        return False
    own_words, name_words = set(split_words(value)), set(split_words(secret.kind))
    # In Kubernetes and Helm, `existingSecret: orders-db` names a Secret.
    is_object_name = "secret" in name_words and re.fullmatch(r"[a-z]+\d*(?:[.-][a-z]*\d*)*", value)
    if is_object_name and _NAMES_ANOTHER & (name_words | own_words):
        return False
    if re.fullmatch(r"[A-Za-z_.:/-]+", value):
        return bool(name_words & {"password", "passwd", "secret"}) and not own_words & name_words and value.isalpha()
    if "token" in name_words or "pass" in name_words:
        return len(value) >= 12 and any(map(str.isdigit, value))
    return any(map(str.isalnum, value))


def _looks_generated(value: str) -> bool:
    """Long, and switching between letters and digits as words do not."""
    return len(value) >= 20 and len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4 and len(set(value)) >= 12


def _is_for_development(credential: _Credential) -> bool:
    is_simple = not credential.secret.certain and not _looks_generated(credential.value)
    is_deployed = re.search(r"(?i)prod|deploy", credential.path)
    return is_simple and not is_deployed and bool(_DEVELOPMENT_PATH.search(credential.path))


def _is_a_hash(credential: _Credential) -> bool:
    is_digest = "pass" in credential.secret.kind.lower() and re.fullmatch(r"[a-fA-F\d]{32,128}", credential.value)
    return bool(_HASH.match(credential.value) or (is_digest and _HOLDS_HASHES.search(credential.line)))


def _is_in_a_recorded_page(credential: _Credential) -> bool:
    is_page = len(credential.line) > _LONGEST_WRITTEN_LINE or "<script" in credential.line
    return credential.is_in_sample and "Google" in credential.secret.kind and is_page


_EXEMPTIONS: list[Exemption[_Credential]] = [
    Exemption(
        "publishable-key",
        "the key itself says that it is meant to be public",
        lambda credential: _is_publishable(credential.value),
        Example({"app.py": '+API_KEY = "phc_' + 'k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1"'}),
    ),
    Exemption(
        "sample-credential",
        "it is in a test, seed data, a sample, a comment or a document, and has the form of no provider's keys",
        lambda credential: credential.is_in_sample and not credential.secret.certain,
        Example({"docs/settings.py": '+DB_PASSWORD = "' + 'tulip-47-Harbour"'}),
    ),
    Exemption(
        "password-hash",
        "it is a password's hash, with which nobody can sign in",
        _is_a_hash,
        Example({"users.xml": '+<column name="password" value="' + '9f3c1a7e5b2d8046c9e1f7a3b5d20c84"/>'}),
    ),
    Exemption(
        "repeated-word",
        "it repeats a word where a real one is random",
        lambda credential: _REPEATS.search(credential.value),
        Example({"app.py": '+TOKEN = "gh' + "p_" + "token" * 7 + '"'}),
    ),
    Exemption(
        "test-key",
        "it is a private key among tests, which keep throwaway ones for TLS and signatures",
        lambda credential: credential.is_in_test and credential.secret.kind == "a private key",
        Example({"tests/tls.pem": f"+{_KEY_HEADER}\n+" + "k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1" * 2}),
    ),
    Exemption(
        "development-password",
        "it is a simple value in the set-up for development or CI",
        _is_for_development,
        Example({"compose.dev.yaml": "+DB_PASSWORD: " + "tulip-47-Harbour"}),
    ),
    Exemption(
        "recorded-page",
        "it is a Google key in a web page that was saved for a test, and such pages give theirs to every visitor",
        _is_in_a_recorded_page,
        Example({"fixtures/watch.html": '+<script>play("AI' + 'zaSyB7kQ2mVx9RtL4nWc8ZpD3hJf6YsE1uGaT")</script>'}),
    ),
    Exemption(
        "made-up-token",
        "it is in a test, a sample or a document, and spells a word or counts where a real one is random",
        lambda credential: credential.is_in_sample and _MADE_UP.search(credential.value),
        Example({"docs/ci.md": "+Set it to gh" + "p_abcdefghijklmnopqrstuvwxyz0123456789"}),
    ),
]

RULE = FileRule(
    name="hard-coded-secret",
    summary="A key, token or password is hard-coded.",
    reason="Everyone who can read the repository, now or later in its history, can use the credential.",
    advice="Read it from the environment or a secret store. If it was ever pushed, revoke it.",
    category="vulnerability",
    severity="critical",
    confidence=0.8,
    cwe=798,
    languages=(),
    reads_tests=True,
    exemptions=_EXEMPTIONS,
    check=check,
    bad=[
        Example({"settings.py": ' DEBUG = False\n+DB_PASSWORD = "' + 'tulip-47-Harbour"  <- minor'}),
        Example(
            {
                "Db.java": ' class Db {\n+    static final String API_KEY = "'
                + 'k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1";  <- critical\n }'
            }
        ),
    ],
    near_misses=[
        Example({"settings.py": ' import os\n+DB_PASSWORD = os.environ["DB_PASSWORD"]'}),
        Example({"Form.java": ' class Form {\n+    static final String PASSWORD = "user.password";\n }'}),
        Example(
            {
                "api.py": '+def connect():\n+    """Example:\n+    connect(token="'
                + 'k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1")\n+    """'
            }
        ),
        Example({"api.js": '+/**\n+ * connect({token: "' + 'k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1"})\n+ */'}),
        Example({"a.py": '-log_in("' + 'k7Qw2mZp9Lx4Vb8Rt3Ny6")', "b.py": '+TOKEN = "' + 'k7Qw2mZp9Lx4Vb8Rt3Ny6"'}),
        Example({"pem.py": f'+HEADER = "{_KEY_HEADER}"\n+def rejectsAnyTextThatDoesNotStartWithTheHeaderAbove(): ...'}),
        Example({"lang/de.json": '+{"password": "Kennwort"}', "store.toml": '+rpc_secret = "' + "0" * 32 + '"'}),
        Example({".env.test": "+CRON_SECRET=" + "k7Qw2mZp9Lx4Vb8Rt3Ny6Hd1"}),
        Example({"lexer.py": ' import re\n+END_TOKEN = "</block>"'}),
    ],
)
