import pytest

from tests.analysis.taint.reviewing import run, verdict, view

SHELL = "command-injection"


@pytest.mark.parametrize(
    ("body", "arrives"),
    [
        ("x = q.strip().lower()[1:]", True),
        ("x = q\nx = 'ls'", False),
        ("x = 'ls' if 6 * 7 > 40 else q", False),
        ("x = 'ls' if 6 * 7 > limit else q", True),
        ("x = q or 'ls'", True),
        ("x = 'ls'\nmatch 'rw'[1]:\n    case 'r': x = q\n    case 'w' | 'a': pass\n    case _: x = q", False),
        ("x = 'ls'\nmatch 'rw'[0]:\n    case 'w': pass\n    case _: x = q", True),
        ("x = y = 'ls'\nfor _ in range(3):\n    x = y\n    y = q", True),
        ("x, i = 'ls', 0\nwhile more():\n    if i == 5:\n        x = q\n    i += 1", True),
        ("x = q\nwhile True:\n    x = 'ls'\n    break", False),
        ("try:\n    x = q\n    risky()\n    x = 'ls'\nexcept OSError:\n    pass", True),
        ("parts = ['a', q, 'b']\nparts.pop(0)\nx = parts[0]", True),
        ("parts = ['a', q, 'b']\nparts.pop(0)\nx = parts[1]", False),
        ("parts = ['a', q]\nparts.reverse()\nx = parts[0]", True),
        ("x, y = 'ls', q", False),
        ("x = ' '.join(word for word in q.split())", True),
        ("m = {'a': q, 'b': 'ls'}\nx = m['b']", False),
        ("m = {'b': 'ls'}\nm[key] = q\nx = m['b']", True),
        ("x = {'list': 'ls'}.get(q, 'true')", False),
        ("x = {'list': 'ls'}.get(q, q)", True),
        ("c = Store()\nc.set('s', 'a', q)\nc.set('s', 'b', 'ls')\nx = c.get('s', 'a')", True),
        ("out = io.StringIO()\nout.write(q)\nx = out.getvalue()", True),
        ("x = 'kill %d' % q", False),
        ("x = f'kill {int(q)}'", False),
        ("x = 'kill ' + str(request.args.get('pid', type=int))", False),
        ("x = html.escape(q)", True),
        ("x = re.sub(r'[^a-z]', '', q)", False),
        ("x = 'cat %(name)s' % {'name': q, 'other': 1}", True),
        ("x = 'cat %(other)s' % {'name': q, 'other': 1}", False),
        ("x = 'cat %s %d%%' % ('a', q)", False),
        ("x = 'cat %-9r'\nx %= (q,)", True),
        ("x = 'cat {1}'.format(q, 'a')", False),
        ("x = string.Template('cat $name').substitute(name=q)", True),
        ("m = {k: v for k, v in request.form.items() if k in NAMES}\nx = ' '.join(f'{k}=?' for k in m)", False),
        ("m = {k: v for k, v in request.form.items() if k in NAMES}\nx = ' '.join(m.values())", True),
        ("m = {k: v for k, v in request.form.items() if v}\nx = ' '.join(m)", True),
        ("x = ' '.join(map(str, map(int, q.split())))", False),
        ("x = Job.objects.get(name=q).command", False),
    ],
)
def test_input_is_followed_to_where_it_really_goes(body, arrives):
    assert verdict(view(f"{body}\nos.system(x)")) == (SHELL if arrives else "")


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("if q.lower() not in ALLOWED: abort(400)", ""),
        ("if q not in ALLOWED: log(q)", SHELL),
        ("if q in BANNED: abort(400)", SHELL),
        ("if not q or not q.isalnum(): return 'no'", ""),
        ("if strict and not q.isalnum(): return 'no'", SHELL),
        ("if re.fullmatch(r'\\w+', q) is None: raise ValueError", ""),
        ("if not re.fullmatch(r'a.*', q): raise ValueError", SHELL),
        ("if not re.match(r'\\w+', q): raise ValueError", ""),
        ("if re.search(r'[^a-z]', q): abort(400)", ""),
        ("if '..' in q: abort(400)", SHELL),
        ("if not q.startswith('ls'): abort(400)", SHELL),
        ("try:\n    int(q)\nexcept ValueError:\n    abort(400)", ""),
        ("if not is_valid(q): abort(400)", ""),
        ("validate_name(q)", f"{SHELL}?"),
        ("q = rewrite(q)", f"{SHELL}?"),
    ],
)
def test_a_guard_counts_only_where_it_stops_bad_input(guard, expected):
    assert verdict(view(f"{guard}\nos.system('cat ' + q)")) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if '..' in q: abort(400)\nopen('/data/' + q)", ""),
        ("open('/data/' + q.replace('../', ''))", "path-traversal"),
        ("p = os.path.join(ROOT, q)\nif p.startswith(ROOT): open(p)", "path-traversal"),
        ("p = os.path.join(ROOT, q)\nif os.path.realpath(p).startswith(ROOT): open(p)", ""),
        ("f = request.files['f']\nf.save(os.path.join(ROOT, f.filename))", "path-traversal"),
        ("f = request.files['f']\nf.save(os.path.join(ROOT, secure_filename(f.filename)))", ""),
        ("return render_template('find.html', q=q, page=request.args['page'])", ""),
        ("r = flask.make_response(q)\nr.mimetype = 'text/plain'", ""),
        ("text = Markup(q).unescape()", ""),
        ("if url_has_allowed_host_and_scheme(q, HOSTS): return redirect(q)", ""),
        ("return redirect(urlparse(q).path)", ""),
        ("if not q or not url_has_allowed_host_and_scheme(q, HOSTS): q = '/'\nreturn redirect(q)", ""),
        ("db.items.delete_one(str(q))", ""),
        ("for name in zipfile.ZipFile(UPLOAD).namelist(): open(ROOT + name).read()", ""),
        ("open('/data/a.' + q.split('.')[-1])", ""),
        ("return redirect(home_url() + q)", ""),
        ("return redirect(q + '/done')", "open-redirect"),
        ("os.path.exists(q)", "path-traversal?"),
        ("if os.path.exists(q): open(q)", "path-traversal"),
        ("if urlparse(q).netloc: abort(400)\nreturn redirect(q)", ""),
        ("if q.startswith('/'): return redirect(q)", "open-redirect"),
        ("return redirect('https://example.org' + q)", "open-redirect"),
        ("return redirect('https://example.org/?q=' + q)", ""),
        ("command = ['grep']\nif q: command.append(q)\nsubprocess.run(command)", ""),
        ("subprocess.run(['bash', '-c', q])", SHELL),
        ("subprocess.run([q, '--version'])", SHELL),
        ("session.execute(select(Item).filter_by(name=q))", ""),
        ("runner.execute(q)", ""),
        ("connection.cursor().execute(q)", "sql-injection"),
        ("sql = 'SELECT * FROM t WHERE a = ? AND b = ' + '?' * len(q)\ndb.execute(sql, q)", ""),
        ("return q", "cross-site-scripting"),
        ("return request.get_json()", ""),
        ("return request.args", ""),
        ("return search(q)", ""),
        ("r = flask.jsonify(a=1)\nr.headers['X-Query'] = q\nreturn r", ""),
        ("return request.url", "cross-site-scripting"),
        ("return redirect(request.url)", ""),
        ("return request.path", ""),
        ("urllib.request.urlopen(urllib.request.Request(q))", "request-forgery"),
        ("urllib.request.urlopen(f'https://{HOST}/find/{q}')", ""),
        ("if ipaddress.ip_address(socket.gethostbyname(urlparse(q).hostname)).is_global: urlopen(q)", ""),
        ("return 'ok', 200, {'X-Query': q}", ""),
        ("return 'Found ' + q, 200, {'Content-Type': 'text/plain'}", ""),
        ("if request.args['a'] in ALLOWED: os.system(request.args['a'])", ""),
        ("if request.args['a'] in ALLOWED: os.system(request.args['b'])", SHELL),
        ("os.system(Unknown(request).value('a'))", ""),
        ("os.system(current_user(request).shell)", ""),
    ],
)
def test_each_sink_has_its_own_conditions(body, expected):
    assert verdict(view(body)) == expected


@pytest.mark.parametrize(
    ("helpers", "body", "expected"),
    [
        ("def run(text): os.system(text)", "run(text=q)", SHELL),
        ("def run(x): os.system(x)\ndef retry(action, x): action(x)", "retry(run, q)", SHELL),
        ("def pick(a, b): return b", "os.system(pick(q, 'ls'))", ""),
        ("def add(parts, x): parts.append(x)", "p = []\nadd(p, q)\nos.system(' '.join(p))", SHELL),
        ("def need(x):\n    if not x.isdigit(): abort(400)", "need(q)\nos.system(q)", ""),
        ("def again(x): return again(x) if more() else x", "os.system(again(q))", SHELL),
        ("class Job:\n  def __init__(self, c): self.c = c\n  def go(self): os.system(self.c)", "Job(q).go()", SHELL),
        ("def open(name): return None", "open(q)", ""),
        ("from os import system as call", "call(q)", SHELL),
    ],
)
def test_helpers_in_the_file_are_followed(helpers, body, expected):
    assert verdict(view(body, helpers)) == expected


@pytest.mark.parametrize(
    ("package", "handler", "expected"),
    [
        ("flask", "@app.route('/<x>')\ndef f(x): os.system(x)", SHELL),
        ("flask", "@app.route('/<int:x>')\ndef f(x): os.system(f'kill {x}')", ""),
        ("flask", "@app.route('/<x>')\ndef f(x): open(x)", ""),
        ("flask", "@app.route('/<path:x>')\ndef f(x): open(x)", "path-traversal"),
        ("flask", "def make(app):\n  @app.route('/<x>')\n  def f(x): os.system(x)", SHELL),
        ("fastapi", "@app.get('/')\nasync def f(x: str | None = None): os.system(x)", SHELL),
        ("fastapi", "@app.get('/')\ndef f(x: int): os.system(f'kill {x}')", ""),
        ("fastapi", "@app.get('/')\ndef f(x: str = Depends(tool)): os.system(x)", ""),
        ("fastapi", "class Job:\n  name: str\n@app.post('/')\ndef f(job: Job): os.system(job.name)", SHELL),
        ("fastapi", "class Job:\n  pid: int\n@app.post('/')\ndef f(job: Job): os.system(job.pid)", ""),
        ("fastapi", "@app.post('/')\ndef f(job: Job): os.system(job.name)", f"{SHELL}?"),
        ("fastapi", "@app.get('/')\ndef f(x: str): return f'<b>{x}</b>'", ""),
        ("fastapi", "@app.get('/', response_class=HTMLResponse)\ndef f(x: str): return x", "cross-site-scripting"),
        ("django", "def f(request): os.system(request.headers['X'])", SHELL),
        ("django", "class V:\n  def get(self, *a): os.system(self.request.GET['x'])", SHELL),
        ("django", "def f(request, x): os.system(x)\nurls = [path('a/<str:x>/', f)]", SHELL),
        ("django", "def f(request, x): os.system(x)\nurls = [path('a/<int:x>/', f)]", ""),
        ("django", "def f(request, x): os.system(x)", ""),
        ("aiohttp.web", "async def f(request): os.system((await request.post())['x'])", SHELL),
        ("tornado.web", "class H(tornado.web.RequestHandler):\n  def get(self): os.system(self.request.body)", SHELL),
        (
            "http.server",
            "class H(http.server.BaseHTTPRequestHandler):\n  def do_GET(self): os.system(self.path)",
            SHELL,
        ),
        ("graphene", "class Query:\n  def resolve_job(root, info, name): os.system(name)", SHELL),
        ("django", "def f(request): return HttpResponse(request.GET['x'], content_type='text/plain')", ""),
        ("crawler", "def f(request): os.system(request.headers['X'])", ""),
    ],
)
def test_each_framework_has_its_own_inputs(package, handler, expected):
    assert verdict(f"import os\nimport {package}\n{handler}\n") == expected


def test_the_evidence_leads_from_source_to_sink():
    (hit,) = run(
        {"shop.py": (None, view("line = 'cat ' + q\nrun(line)", "def run(text):\n    os.system(text)"))}
    ).findings

    assert [step.text for step in hit.evidence] == [
        'q = request.args["q"]',
        "line = 'cat ' + q",
        "run(line)",
        "os.system(text)",
    ]
    assert hit.start_line == hit.evidence[-1].start_line
