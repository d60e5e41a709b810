import pytest

from tests.analysis.taint.reviewing import go_handler, route, run, servlet, verdict, view


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("user.password = hashlib.sha1(password).hexdigest()", "weak-hash"),
        ("reply = hashlib.md5(realm + password).hexdigest()", "weak-hash?"),
        ("return hashlib.new('MD5', secret)", "weak-hash?"),
        ("return hashlib.new('md5', secret, usedforsecurity=False)", ""),
        ("return hashlib.md5(body).hexdigest()", ""),
        ("return hmac.new(secret, body, hashlib.sha1)", ""),
        ("return AES.new(key, AES.MODE_ECB)", "weak-cipher?"),
        ("api_key = hashlib.sha256(str(random.random()).encode()).hexdigest()", "predictable-secret?"),
        ("user.set_password(str(random.randint(0, 10**8)))", "predictable-secret"),
        ("api_key = str(random.SystemRandom().random())", ""),
        ("session['variant'] = random.choice(['a', 'b'])", ""),
        ("time.sleep(session.delay * random.uniform(0.5, 1.5))", ""),
        ("jwt.decode(token, verify=False)", ""),
        ("context = ssl._create_unverified_context()", "tls-verification-disabled"),
        ("connect(cert_reqs=ssl.CERT_REQUIRED if verify else ssl.CERT_NONE)", ""),
        ("from ssl import _create_unverified_context", ""),
        ("return mark_safe('<b>%s</b>' % user.name)", "unescaped-output?"),
        ("return mark_safe('<b>%d</b>' % user.age)", ""),
        ("return Markup('<b>{}</b>'.format(user.name))", "unescaped-output?"),
        ("return Markup('<b>{}</b>').format(user.name)", ""),
        ("name = escape(user.name); return mark_safe('<b>' + name)", ""),
        ("return mark_safe(page)", ""),
        ("def bold(text): return mark_safe(f'<b>{text}</b>')\n    bold('Orders')", ""),
        ("def bold(text): return mark_safe(f'<b>{text}</b>')\n    bold(user.name)", "unescaped-output?"),
        ("user.password = hashlib.md5(password).hexdigest(); user.icon = gravatar(user)", "weak-hash"),
        ("response.set_cookie('auth', value)", "insecure-cookie?"),
        ("response.set_cookie('auth', value, **options)", ""),
    ],
)
def test_python(body, expected):
    assert verdict(f"import hashlib, random\nfrom Crypto.Cipher import AES\ndef f():\n    {body}\n") == expected


@pytest.mark.parametrize(
    ("members", "body", "expected"),
    [
        ("", 'KeyGenerator.getInstance("DES"); Cipher.getInstance("DES/CBC/NoPadding");', "weak-cipher"),
        ("", 'Cipher.getInstance("AES");', "weak-cipher?"),
        ('void make(String name) { Cipher.getInstance(name + "/CBC"); }', 'make("DES");', "weak-cipher"),
        ("Random source = new Random();", "long nonce = source.nextLong();", "predictable-secret?"),
        ("Random source = new SecureRandom();", "long nonce = source.nextLong();", ""),
        ("", 'Cookie c = new Cookie("auth", id); res.addCookie(c);', "insecure-cookie?"),
        ("", 'Cookie c = new Cookie("auth", id); c.setSecure(true); res.addCookie(c);', ""),
        ("", "res.addCookie(authCookie);", ""),
        ("public void checkServerTrusted(X509Certificate[] c, String t) {}", "", "tls-verification-disabled"),
    ],
)
def test_java(members, body, expected):
    assert verdict(servlet(body, members)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"', "tls-verification-disabled"),
        ("connect({ rejectUnauthorized: !settings.lax })", ""),
        ("connect(settings.allowSelfSigned && { rejectUnauthorized: false })", ""),
        ("if (!settings.insecure) return; connect({ rejectUnauthorized: false })", ""),
        ('const name = "sha1"; token = require("crypto").createHash(name).update(secret)', "weak-hash?"),
        ('require("crypto").createHash("md5").update(body)', ""),
        ('user.password = require("md5")(password)', "weak-hash"),
        ('require("crypto").createCipheriv("aes-128-ecb", key, null)', "weak-cipher?"),
        ('require("crypto").createCipheriv("aes-256-gcm", key, iv)', ""),
        ("CryptoJS.RC4.encrypt(text, key)", "weak-cipher"),
        ('res.cookie("token", id)', "insecure-cookie?"),
        ('res.cookie("token", id, options)', ""),
        ('res.cookie("token", "")', ""),
        ('res.cookie("token", id, { secure })', ""),
        ('ctx.cookies.set("token", id)', ""),
        ("app.use(session({ cookie: { secure: false } }))", "insecure-cookie?"),
        ("sanitizer.bypassSecurityTrustHtml(note.text)", "unescaped-output?"),
        ("const a = <p dangerouslySetInnerHTML={{ __html: purifier.sanitize(note.text) }} />", ""),
        ('const a = <p dangerouslySetInnerHTML={{ __html: JSON.stringify({ name: "Shop" }) }} />', ""),
        (
            "const a = <p dangerouslySetInnerHTML={{ __html: JSON.stringify({ name: shop.name }) }} />",
            "unescaped-output?",
        ),
    ],
)
def test_javascript(body, expected):
    assert verdict(route(body), path="shop.jsx") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("config.InsecureSkipVerify = true", "tls-verification-disabled"),
        ('switch mode { case "skip-verify": config.InsecureSkipVerify = true }', ""),
        ('c.SetCookie("session", id, 60, "/", "", false, true)', "insecure-cookie"),
        ('c.SetCookie("session", "", -1, "/", "", false, true)', ""),
        ('http.SetCookie(w, &http.Cookie{Name: "session", Value: id, Secure: r.TLS != nil})', ""),
        ('r.AddCookie(&http.Cookie{Name: "session", Value: id})', ""),
        ('show(template.HTML(fmt.Sprintf("<b>%d</b>", user.Age)))', ""),
    ],
)
def test_go(body, expected):
    assert verdict(go_handler(body), path="shop.go") == expected


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ("é = yaml.load(q, Loader=yaml.Loader)  # a", "é = yaml.safe_load(q)  # a"),
        ("yaml.unsafe_load_all(q)", "yaml.safe_load_all(q)"),
        ("requests.get(URL, stream=False, verify=False)", "requests.get(URL, stream=False, verify=True)"),
        ("r.set_cookie('a', 'b', httponly=False, secure=False)", "r.set_cookie('a', 'b', httponly=False, secure=True)"),
    ],
)
def test_a_fix_changes_only_the_fault_and_settles_it(line, fixed):
    (hit,) = run({"shop.py": (None, view(line))}).findings

    assert (hit.fix.original, hit.fix.replacement) == (f"    {line}", f"    {fixed}")
    assert verdict(view(fixed)) == ""
