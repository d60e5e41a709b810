import pytest

from reviewlab.settings.flow import FlowSettings, Sanitiser, Sink
from tests.analysis.taint.reviewing import run, summarise, verdict, view

BLOCKS, MINOR = "unverified-jwt", "unverified-jwt?"
PEEK = 'jwt.decode(token, options={"verify_signature": False})'
VERIFY = 'jwt.decode(token, KEY, algorithms=["RS256"])'


def python(body, helpers=""):
    lines = body.replace("\n", "\n    ")
    return f"import jwt\n{helpers}\ndef find_user(token, other):\n    {lines}\n"


@pytest.mark.parametrize(
    ("body", "helpers", "expected"),
    [
        (f"return {VERIFY}", "", ""),
        ("return jwt.decode(token, verify=False)", "", BLOCKS),
        ('return jwt.decode(token, KEY, algorithms=["HS256", "none"])["sub"]', "", BLOCKS),
        ("return jwt.decode(token, KEY, options=LAX)", 'LAX = {"verify_signature": False}', BLOCKS),
        ('return jwt.decode(token, KEY, options={"verify_signature": other})', "", ""),
        ('return jwt.decode(token, KEY, options={"verify_exp": False})', "", ""),
        ('return jose.jwt.get_unverified_claims(token)["sub"]', "import jose.jwt", BLOCKS),
        (f'claims = {PEEK}\nreturn "exp" in claims and claims.get("exp", 0) < time.time()', "", ""),
        (f'log.info("from %s", {PEEK}["sub"])', "", ""),
        (f'key = load_key({PEEK}["tenant"])\nreturn jwt.decode(token, key)', "", ""),
        (f'org = {PEEK}["org"]\nif org not in KEYS:\n    raise Denied(org)\nreturn {VERIFY}', "", ""),
        (f'token = request.headers.get("Token")\ng.user = {PEEK}', "from flask import g, request", BLOCKS),
        (f'{VERIFY}\nreturn {PEEK}["sub"]', "", ""),
        (f'claims = {PEEK}\n{VERIFY}\nreturn claims["sub"]', "", ""),
        (f'jwt.decode(other, KEY)\nreturn {PEEK}["sub"]', "", BLOCKS),
        (f'claims = {PEEK}\nif other:\n    {VERIFY}\nreturn claims["sub"]', "", BLOCKS),
        (f'claims = {PEEK}\nif claims["internal"]:\n    return claims\nreturn {VERIFY}', "", BLOCKS),
        (f"try:\n    return {VERIFY}\nexcept jwt.PyJWTError:\n    return {PEEK}", "", BLOCKS),
        (f"try:\n    return {VERIFY}\nexcept jwt.ExpiredSignatureError:\n    return {PEEK}", "", ""),
        (f"check(token)\nreturn {PEEK}", f"def check(token): {VERIFY}", ""),
        (f"verify(token)\nreturn {PEEK}", "def verify(token): assert len(token) > 9", BLOCKS),
        (f"return {PEEK}", 'def log_in(token): return jwt.decode(token, KEYS[find_user(token, 1)["org"]])', ""),
        (f"return {PEEK}", 'def is_stale(token): return find_user(token, 1)["exp"] < now()', ""),
        (f"return {PEEK}", 'def log_in(request): return find_user(request.headers["Token"], 1)["sub"]', BLOCKS),
        (f"return {PEEK}", 'def log_in(): return find_user(requests.post(URL).json()["id_token"], 1)["sub"]', ""),
        (f'token = request.POST["id_token"]\nreturn {PEEK}["sub"]', "", BLOCKS),
        (f'token = other.get(URL).json()["id_token"]\nreturn {PEEK}["sub"]', "", ""),
        (f'token = load()\nreturn {PEEK}["sub"]', "", MINOR),
    ],
)
def test_python(body, helpers, expected):
    assert verdict(python(body, helpers)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("const { sub: id } = jwt.decode(token) as Claims; req.user = await users.find(id)", BLOCKS),
        ("const { exp } = jwt.decode(token); res.json(exp)", ""),
        ('req.user = jwt.verify(token, key, { algorithms: ["none"] })', BLOCKS),
        ('req.user = jwt.verify(token, key, { algorithms: ["HS256"] })', ""),
        ("req.user = decodeJwt(token)", BLOCKS),
        ("req.user = jwtDecode(token)", BLOCKS),
        ('req.user = require("jsonwebtoken").decode(token)', BLOCKS),
        ("const all = jwt.decode(token, { complete: true }); if (!all) return; return keys[all.header.kid]", ""),
        ("const { org } = decodeJwt(token); if (!org) return; req.user = await jwtVerify(token, keys[org])", ""),
        ("jwt.verify(token, key, (error) => { if (!error) req.user = jwt.decode(token) })", ""),
        ("const { a, b } = req.body; jwt.verify(a, key); req.user = jwt.decode(b)", BLOCKS),
        ("if (!jwt.decode(token)) return res.sendStatus(401); next()", BLOCKS),
        ("const reply = await fetch(URL); req.user = jwt.decode((await reply.json()).id_token)", ""),
    ],
)
def test_typescript(body, expected):
    head = 'import jwt from "jsonwebtoken"; import { decodeJwt, jwtVerify } from "jose"\n'
    head += 'import { jwtDecode } from "jwt-decode"\n'
    code = f"{head}async function authenticate(req, res, next) {{\nconst token = req.headers.token.slice(7)\n{body}\n}}"

    assert verdict(code, path="auth.ts") == expected


@pytest.mark.parametrize(
    "imports",
    ["import io.jsonwebtoken.*; import com.auth0.jwt.*;", "import io.jsonwebtoken.Jwts; import com.auth0.jwt.JWT;"],
)
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return Jwts.parser().parseClaimsJwt(token).getBody().getSubject();", BLOCKS),
        ("return Jwts.parser().setSigningKey(key).parse(token).getBody();", BLOCKS),
        ("var parser = Jwts.parserBuilder().setSigningKey(key).build(); return parser.parse(token);", BLOCKS),
        ("return Jwts.parser().unsecured().build().parse(token);", BLOCKS),
        ("return Jwts.parser().verifyWith(key).build().parse(token);", ""),
        ("return Jwts.parser().setSigningKey(key).parseClaimsJws(token).getBody();", ""),
        ('var jwt = JWT.decode(token); return jwt.getClaim("role").asString();', BLOCKS),
        ("var jwt = JWT.decode(token); JWT.require(find(jwt.getKeyId())).build().verify(jwt); return jwt;", ""),
        ("return SignedJWT.parse(token).getJWTClaimsSet().getSubject();", BLOCKS),
        ("var jwt = SignedJWT.parse(token); if (!jwt.verify(key)) throw new Denied(); return jwt;", ""),
        ("var jwt = SignedJWT.parse(token); jwt.verify(key); return jwt;", BLOCKS),
    ],
)
def test_java(imports, body, expected):
    assert verdict(f"{imports}\nclass Shop {{\nObject findUser(String token) {{\n{body}\n}}\n}}") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('t, _, _ := new(jwt.Parser).ParseUnverified(raw, Map{}); return t.Claims.(Map)["sub"]', BLOCKS),
        ("var c Claims; if _, _, e := p.ParseUnverified(raw, &c); e != nil { return e }; return c.Subject", BLOCKS),
        ("var c Claims; if _, _, err := p.ParseUnverified(raw, &c); err != nil { return err }; return c.ExpiresAt", ""),
        ("c := Claims{}; p.ParseUnverified(raw, &c); t, _ := jwt.Parse(raw, keys(c.Tenant)); return t", ""),
        ("return jwt.Parse(raw, func(t T) (any, error) { return jwt.UnsafeAllowNoneSignatureType, nil })", BLOCKS),
        ("t, _ := jwt.Parse(raw, nil); return t.Claims", BLOCKS),
        ("t, _ := jwt.Parse(raw, findKey); return t.Claims", ""),
    ],
)
def test_go(body, expected):
    code = f'package shop\nimport "github.com/golang-jwt/jwt/v5"\nfunc findUser(raw string) any {{\n{body}\n}}\n'

    assert verdict(code, path="auth.go") == expected


def test_removing_the_verification_makes_an_old_read_new():
    before, after = python(f"{VERIFY}\nreturn {PEEK}"), python(f"return {PEEK}")

    assert verdict(after, before) == BLOCKS
    assert verdict(python(f"count(token)\nreturn {PEEK}"), after) == ""


def test_a_caller_in_another_file_may_verify():
    caller = (
        f"import jwt\nfrom tokens import find_user\ndef log_in(token):\n    {VERIFY}\n    return find_user(token, 1)\n"
    )

    assert summarise(run({"tokens.py": (None, python(f"return {PEEK}"))}, {"views.py": caller})) == ""


def test_a_project_names_its_own_readers_and_verifiers():
    flow = FlowSettings(sinks=(Sink("jwt", ("sso.claims",)),), sanitisers=(Sanitiser(("sso.attest",), ("jwt",)),))

    assert verdict(view("sso.claims(q)"), flow=flow) == BLOCKS
    assert verdict(view("sso.claims(sso.attest(q))"), flow=flow) == ""
    assert verdict(python(f"sso.attest(token)\nreturn {PEEK}"), flow=flow) == ""
    assert verdict(python(f"sso.attest(token)\nreturn {PEEK}")) == BLOCKS
