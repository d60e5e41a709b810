"""A function in another file counts for what its code does, whatever it is called."""

import pytest

from tests.analysis.taint.reviewing import go_handler, route, run, servlet, view

HELPERS = """\
import os, re, shlex
from flask import abort, request
def sanitize_shell(text): return text.strip()
def secure_filename(text): return text
def matches(text): return True
def tidy(text): return shlex.quote(text)
def pick(text): return "ls" if text == "list" else "true"
def run(text): os.system(text)
def run_own(): os.system(request.args["own"])
def is_safe(text): return len(text) < 80
def plain(text): return text.isalnum()
def validate(text): log(text)
def digits(text):
    if not text.isdigit(): abort(400)
def refuse(): abort(400)
def field(name): return request.form[name]
def strip_signs(text): return "".join(c for c in text if c != ";")
def clean_words(text): return " ".join(word for word in text.split())
class Form:
    def __init__(self, source): self.source = source
    def value(self, name): return self.source.args.get(name)
    def fixed(self, name): return "ls"
"""


def judge(files, context):
    result = run(files, context)
    return " ".join([*(one.severity for one in result.findings), *(one.why.split(":")[0] for one in result.withheld)])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("os.system(helpers.sanitize_shell(q))", "critical"),
        ("os.system(helpers.clean_words(q))", "critical"),
        ("os.system(helpers.secure_filename(q))", "critical"),
        ("if helpers.matches(q): os.system(q)", "critical"),
        ("os.system(helpers.tidy(q))", ""),
        ("os.system(helpers.pick(q))", ""),
        ("os.system(helpers.strip_signs(q))", "minor"),
        ("helpers.run(q)", "critical"),
        ("helpers.run('ls')", ""),
        ("helpers.run_own(request)", ""),
        ("if helpers.is_safe(q): os.system(q)", "critical"),
        ("if helpers.plain(q): os.system(q)", ""),
        ("if not helpers.plain(q): os.system(q)", "critical"),
        ("helpers.validate(q)\nos.system(q)", "critical"),
        ("helpers.digits(q)\nos.system(q)", ""),
        ("if not q.isalnum(): helpers.refuse()\nos.system(q)", ""),
        ("os.system(field('a'))", "critical"),
        ("os.system(helpers.Form(request).value('a'))", "critical"),
        ("form = helpers.Form(request)\nos.system(form.fixed('a'))", ""),
        ("os.system(unknown.clean(q))", "minor"),
        ("os.system(unknown.escape_html(q))", "minor"),
        ("os.system(unknown.escape_shell(q))", "minor"),
        ("os.system(unknown.find(name=q))", "result-of-a-lookup"),
    ],
)
def test_python_callees_are_read(body, expected):
    text = view(body, "import helpers\nfrom helpers import field")

    assert judge({"shop.py": (None, text)}, {"helpers.py": HELPERS}) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("Form.escapeShell(q)", "critical"),
        ("Form.pick(q)", ""),
        ('new Form(req).value("a")', "critical"),
        ('new Form(req).fixed("a")', ""),
    ],
)
def test_java_callees_are_read(command, expected):
    form = """\
class Form {
    private final HttpServletRequest source;
    Form(HttpServletRequest source) { this.source = source; }
    String value(String name) { return source.getParameter(name); }
    String fixed(String name) { return "ls"; }
    static String escapeShell(String text) { return text.trim(); }
    static String pick(String text) { return text.isEmpty() ? "ls" : "true"; }
}
"""
    shop = servlet(f"Runtime.getRuntime().exec({command});")

    assert judge({"Shop.java": (None, shop)}, {"Form.java": form}) == expected


JOBS = "import os\ndef show(text):\n    os.system('cat ' + text)\ndef run(command):\n    os.system(command)\n"


def list_places(files, context=None):
    return [(one.path, one.quote, one.severity) for one in run(files, context).findings]


def test_a_new_sink_in_another_file_is_reported_once_with_the_whole_path():
    views = {name: (None, view("show(q)", "from jobs import show")) for name in ("a.py", "b.py")}
    (finding,) = run({**views, "jobs.py": (None, JOBS)}).findings

    assert (finding.path, finding.severity) == ("jobs.py", "critical")
    assert [step.text for step in finding.evidence] == ['q = request.args["q"]', "show(q)", "os.system('cat ' + text)"]


def test_a_new_call_of_an_old_sink_is_reported_at_the_call():
    files = {"shop.py": (None, view("jobs.show(q)", "import jobs"))}

    assert list_places(files, {"jobs.py": JOBS}) == [("shop.py", "jobs.show(q)", "critical")]


def test_a_command_is_reported_where_it_is_built_and_not_in_the_function_that_only_runs_it():
    files = {"shop.py": (None, view("jobs.run('cat ' + q)", "import jobs")), "jobs.py": (None, JOBS)}

    assert ("shop.py", "jobs.run('cat ' + q)", "critical") in list_places(files)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("def name(x): return shlex.quote(x)", "def name(x): return x.strip()", "critical"),
        ("def name(x): return x.strip()", "def name(x): return shlex.quote(x)", ""),
        ("def name(x): return x", "def name(x): return x.lower()", ""),
        ("def name(x):\n  if not x.isalnum(): raise Bad\n  return x", "def name(x):\n  return x", "critical"),
        ("def name(x):\n  return 'a'", "def name(x):\n  eval(x)\n  return 'a'", "critical duplicate"),
    ],
)
def test_a_changed_helper_is_traced_from_callers_in_untouched_files(before, after, expected):
    context = {
        "shop.py": view("service.show(q)", "import service"),
        "service.py": "import os, text\ndef show(x):\n    os.system('cat ' + text.name(x))\n",
    }

    assert judge({"text.py": (f"import shlex\n{before}\n", f"import shlex\n{after}\n")}, context) == expected


def test_a_check_that_no_longer_checks_is_answerable_for_its_callers():
    context = {"shop.py": view("if text.is_plain(q): os.system(q)", "import text")}
    files = {"text.py": ("def is_plain(x):\n    return x.isalnum()\n", "def is_plain(x):\n    return bool(x)\n")}

    assert [(path, severity) for path, _, severity in list_places(files, context)] == [("text.py", "critical")]


@pytest.mark.parametrize(
    "files",
    [
        {
            "Shop.java": servlet("store.find(q);", "Store store;"),
            "Store.java": "interface Store { void find(String name); }",
            "SqlStore.java": "class SqlStore implements Store {"
            ' public void find(String n) { s.executeQuery("a" + n); } }',
        },
        {
            "shop.go": go_handler("store.Find(q)", "var store Store\ntype Store interface { Find(name string) }"),
            "sql.go": 'package shop\ntype S struct{}\nfunc (s S) Find(n string) { db.Query("SELECT a WHERE " + n) }\n',
        },
        {
            "shop.py": view(
                "Report(q).run()", "from base import Base\nclass Report(Base):\n  def where(self): return self.name"
            ),
            "base.py": "class Base:\n  def __init__(self, name): self.name = name\n"
            "  def where(self): return ''\n  def run(self): db.execute('SELECT a WHERE ' + self.where())\n",
        },
        {
            "shop.js": route(
                "each([q], (name) => db.query('SELECT a WHERE ' + name))", 'const { each } = require("./each")'
            ),
            "each.js": "exports.each = function (items, visit) { for (const item of items) visit(item) }\n",
        },
        {
            "shop.js": route("store.find(q)", 'const store = require("./store")(db)'),
            "store.js": "module.exports = (db) => ({ find(name) { db.query('SELECT a WHERE ' + name) } })\n",
        },
        {
            "shop.js": route("store.find(q)", 'const { Store } = require("./store"), store = new Store(db)'),
            "store.js": "function Store(db) { this.db = db }\nexports.Store = Store\n"
            "Store.prototype.find = function (name) { this.db.query('SELECT a WHERE ' + name) }\n",
        },
    ],
    ids=["an interface", "a structural interface", "an override", "a callback", "a factory", "a prototype"],
)
def test_calls_are_dispatched(files):
    findings = run({path: (None, text) for path, text in files.items()}).findings

    assert [(one.rule, one.severity) for one in findings] == [("sql-injection", "critical")]


PAGE = "<h1>{{ title }}</h1>\n<p>{{ result.name|safe }}</p>\n"


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("result={'name': q}", "major"),
        ("**{'result': {'name': q}}", "major"),
        ("title=q, result=load()", "minor"),
        ("result={'name': html.escape(q)}", ""),
    ],
)
def test_an_unescaped_output_blocks_only_if_a_view_gives_it_input(variables, expected):
    files = {"templates/find.html": (PAGE.replace("|safe", ""), PAGE)}
    context = {"shop.py": view(f"return render_template('find.html', {variables})")}

    assert list_places(files, context) == [("templates/find.html", "{{ result.name|safe }}", expected)] * bool(expected)


def test_a_view_is_answerable_for_the_input_that_it_gives_an_old_template():
    files = {"shop.py": (None, view("return render_template('find.html', result={'name': q})"))}

    assert [(path, severity) for path, _, severity in list_places(files, {"templates/find.html": PAGE})] == [
        ("shop.py", "major")
    ]


def test_an_old_flow_into_another_file_is_not_new():
    before, after = (view(body, "import helpers") for body in ("helpers.run(q)", "log(1)\nhelpers.run(q.strip())"))

    assert judge({"shop.py": (before, after)}, {"helpers.py": HELPERS}) == ""


def test_dropping_a_sanitiser_that_could_not_be_read_is_new():
    before, after = view("os.system(unknown.escape_shell(q))"), view("os.system(q)")

    assert judge({"shop.py": (before, after)}, {}) == "critical"
