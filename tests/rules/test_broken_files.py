import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.core.text import decode
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy
from tests.analysis.syntax.samples import VALID

CONFLICT = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"


def review(files, context=None):
    change = Change.from_texts(files)
    result = BuiltinReviewer(Policy()).review(change, Project.of(change, context))
    assert not result.failed
    return result


def find(path, before, after, context=None):
    return [
        (finding.rule, finding.severity, finding.start_line)
        for finding in review({path: (before, after)}, context).findings
    ]


def test_valid_code_is_never_broken():
    result = review({f"{at}/{path}": ("\n", text) for at, (path, text) in enumerate(VALID)})
    assert [finding.path for finding in result.findings if finding.rule == "syntax-broken"] == []


def test_a_lost_brace_is_reported_where_it_was():
    before = "class A {\n  void f() {\n    if (a) {\n      b();\n    }\n  }\n" + "  int c;\n" * 20 + "}\n"
    assert find("A.java", before, before.replace("    }\n", "")) == [("syntax-broken", "major", 5)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.toml", 'a = {\n  b = "\\e\\x41",\n}\nat = 07:32\n'),
        ("tsconfig.app.json", '{"a": [1,], /* b */}'),
        ("app/appsettings.json", '{"a": 1,}'),
        ("a.json", '{"a": "//", // why\n"b": 1}'),
        ("a.json", '{"a": 1}\n{"a": 2}\n'),
        ("a.json", '{"port": ${PORT}, "a": {{ a }}}'),
        ("renovate.json", "{extends: ['a']}"),
        ("a.yml", "a: !Ref b\nc: !!python/name:os.nothing\n---\n- &d 1\n- *d\n...\n"),
        ("a.yml", "a:\tb\nurls: [http://a/b?c=d]\n"),
        ("a.yml", "--- |\nText: at: the margin\n"),
        ("a.yml", "%YAML 1.2\n---\n: no key\n&a.b c: [d:, e]\n"),
        ("a.yml", "a:\n{% for b in c %}\n  - {{ b }}\n{% endfor %}\n"),
        ("a.yml", "image: {{ .Values.image }}:{{ .Values.tag }}\nb: <%= a ? b : c %>\n"),
        ("src/main/resources/application.yml", "version: @project.version@\nports: [${A:1}, ${B}]\n"),
        ("tests/fixtures/a.yml", "a: [\n"),
    ],
)
def test_data_that_its_readers_accept_passes(path, text):
    assert find(path, "{}" if path.endswith("json") else "# empty\n", text) == find(path, None, text) == []


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.toml", 'a = 1\nb = "c\n', 2),
        ("package.json", '{\n// why\n"a": 1}', 2),
        ("tsconfig.json", '{\n// why\n"a": 1\n"b": 2}', 4),
        ("a.json", '{"a": "b // c"}\n}', 2),
        ("a.yml", "a:\n\tb: 1\n", 2),
        ("a.yml", "a:\n    b: 1\n  c: 2\n", 3),
        ("a.yaml", 'a: 1\n---\nb: "c\nd: 2\n', 3),
        ("src/main/resources/application.yml", "a: ${B}\nc: d: e\n", 2),
        (".github/workflows/a.yml", "a: ${{ b }}\nc: [d\ne: f\n", 2),
        ("play.yml", '- name: "{{ a }}"\n  b: 1\n c: 2\n', 3),
    ],
)
def test_broken_data_blocks_unless_it_was_broken_before(path, text, line):
    assert find(path, "{}" if path.endswith("json") else "# empty\n", text) == [("syntax-broken", "major", line)]
    assert find(path, None, text) == [("syntax-broken", "major", line)]
    assert find(path, text, f"\n{text}") == []


@pytest.mark.parametrize(
    "context",
    [
        {"pyproject.toml": '[tool.ruff]\nbuiltins = ["host"]\n'},
        {"app/ruff.toml": '[lint.per-file-ignores]\n"jobs/*.py" = ["F821"]\n'},
        {"setup.cfg": "[flake8]\nbuiltins =\n  one,\n  host\n"},
        {".flake8": "[flake8]\nper-file-ignores =\n  a.py: E501\n  app/jobs/*: E402, F821\n"},
        {".pylintrc": "[VARIABLES]\nadditional-builtins=one,host\n"},
        {"pyproject.toml": '[tool.pylint.variables]\nadditional-builtins = ["host"]\n'},
        {"pyrightconfig.json": '{"defineConstant": {"host": true}}'},
        {"__builtins__.pyi": "def host() -> None: ...\n"},
        {"app/start.py": "import builtins\nbuiltins.host = print\n"},
        {"app/start.py": "import builtins\nsetattr(builtins, 'host', print)\n"},
        {"app/start.py": "__builtins__['host'] = print\n"},
    ],
)
def test_a_declared_builtin_is_defined(context):
    assert find("app/jobs/run.py", None, "host()\n") == [("undefined-name", "major", 1)]
    assert find("app/jobs/run.py", None, "host()\n", context) == []
    if "F821" not in str(context):
        assert find("app/jobs/run.py", None, "hots()\n", context) == [("undefined-name", "major", 1)]


def test_gettext_installs_its_names():
    context = {"start.py": "import gettext\ngettext.install('app', names=['ngettext'])\n"}
    assert find("a.py", None, "print(_('a'), ngettext('a', 'b', 2))\n", context) == []


def test_a_change_cannot_declare_its_own_names():
    result = review({"ruff.toml": (None, 'builtins = ["host"]\n'), "a.py": (None, "host()\n")})
    assert [finding.rule for finding in result.findings] == ["undefined-name"]


def test_a_notebook_script_has_magics_and_its_hosts_names():
    text = "# %%\n%pip install a\nfiles = !ls\nif files:\n    !rm a\nawait spark.run(dbutils)\nsprak.stop()\n"
    assert find("a.py", None, f"{text}files?\nrest = (1\n  %files\n)\n") == [("undefined-name", "major", 7)]


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [
        ("a.py", 'HELP = """', '"""'),
        ("a.go", "package a\nconst help = `", "`"),
        ("a.ts", "export const help = `", "`;"),
        ("A.java", 'class A { String help = """', '"""; }'),
        ("a.sh", "# it's shown\ncat <<'END'", "END"),
        ("a.rb", "HELP = <<~TEXT", "TEXT"),
        ("a.rs", "const HELP: &'static str = r#\"", '"#;'),
        ("a.kt", 'val help = """', '"""'),
        ("a.toml", "help = '''", "'''"),
        ("a.md", "~~~diff", "~~~"),
        ("a.md", "````\n```", "````"),
        ("a.adoc", "----", "----"),
    ],
)
def test_conflict_markers_count_only_outside_strings(path, opening, closing):
    assert find(path, None, f"{opening}\n{CONFLICT}{closing}\n") == []
    line = opening.count("\n") + 3
    assert ("conflict-marker", "major", line) in find(path, None, f"{opening}\n{closing}\n{CONFLICT}")


@pytest.mark.parametrize(("encoding", "word"), [("shift_jis", "表"), ("big5", "功"), ("cp1251", "стол")])
def test_a_python_file_is_read_in_its_declared_encoding(encoding, word):
    text = f'# coding: {encoding}\nLABEL = "{word}"\nprint(LABLE)\n'
    assert decode(text.encode(encoding)) == text
    added = b"".join(b"+" + line for line in text.encode(encoding).splitlines(keepends=True))
    change = Change.from_diff(b"--- /dev/null\n+++ b/a.py\n@@ -0,0 +1,3 @@\n" + added)
    findings = BuiltinReviewer(Policy()).review(change, Project.of(change)).findings
    assert [(finding.rule, finding.start_line) for finding in findings] == [("undefined-name", 3)]


@pytest.mark.parametrize("encoding", ["cp037", "unicode_escape", "utf-16", "hex", "nothing"])
def test_a_declared_encoding_cannot_disguise_ascii(encoding):
    text = f"# coding: {encoding}\nrm -r \\x41 é\n"
    assert decode(text.encode("latin-1")) == text


def test_a_fault_beside_unknown_syntax_is_found():
    before = "class A {\n  int f(T t, String a) {\n    return 0;\n  }\n}\n"
    cases = 'switch (t) {\n case T.One(int b) when a == "b" -> 1;\n case T.Two _, T.Three _ -> a == "c" ? 2 : 3;\n }'
    found = find("A.java", before, before.replace("0", cases))
    assert found == [("reference-equality", "major", 4), ("reference-equality", "major", 5)]


def test_the_outcome_names_only_changed_lines_that_were_not_read():
    before = "export type * from './a';\nexport const b = 1;\n"
    result = review({
        "old.ts": (before, before.replace("1", "2")),
        "small.ts": ("\n", before),
        "large.ts": ("\n", "function f() {\n  " + "? " * 30 + "\n}\n"),
    })  # fmt: skip
    assert not result.findings
    assert {path: reason.split(",")[0] for path, reason in result.limits.items()} == {
        "small.ts": "the parser could not read all of line 1"
    }
    assert list(result.unread) == ["large.ts"]


def test_a_yaml_alias_needs_its_anchor():
    assert find("a.yml", "a: &b 1\nc: *b\n", "a: 1\nc: *b\n") == [("syntax-broken", "major", 2)]
