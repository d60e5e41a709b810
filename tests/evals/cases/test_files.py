import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.core.case import Case, DebugTask, FileTexts, Label, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import read_cases, read_tasks, write_cases, write_tasks
from reviewlab.runtime import jsonl

FILES = {"app.py": {"before": "a = 1\n", "after": "a = 2\nb = 'é'\n"}}
PLAIN = Case("one", {"app.py": FileTexts("a = 1\n", "a = 2\nb = 'é'\n")})
TASK = DebugTask("t", "f", "def f(x): 1\n", "def f(x): pass\n", (TaskTest([True], None),))


def line(**more):
    return json.dumps({"id": "one", "files": FILES} | more, ensure_ascii=False) + "\n"


def fixed(*edits):
    return line(labels=[{"text": "x", "fix": [{"path": "app.py", "start_line": 1, "end_line": 1} | e for e in edits]}])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("cases") / "cases.jsonl"


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_cases(path))


@pytest.mark.parametrize(
    "content",
    [
        line().strip(),
        "\n \n" + line() + "\n",
        line().replace("\n", "\r\n").encode("utf-8-sig"),
        line().encode("utf-16"),
        line().encode("utf-16-be"),
        gzip.compress(line().encode("utf-16"), mtime=0),
        line(title=None, labels=None, context=None, schema=None),
        line(repo_url="x", idx=3, metadata={"a": 1}, schema=1),
    ],
    ids=range(8),
)
def test_reads_a_case_however_it_was_saved(path, content):
    assert read(path, content) == [PLAIN]


def test_fills_in_what_is_plain(path):
    [case] = read(path, line(id=7, labels=[{"path": "app.py", "start_line": 2, "side": None}]))
    assert (case.id, case.labels) == ("7", (Label("app.py", "new", 2, 2),))


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ('{"id": "one", "fil', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"id": "a", "id": "b"}', "'id' is given twice"),
        ('{"id": "one"}', "'files' is missing"),
        (line(id="first"), "already used on line 1"),
        (line(id=" "), "'id' is empty"),
        (line(schema=3), "Upgrade"),
        (line(commit="--output=x"), "as `git rev-parse` prints it"),
        (line(commit="main"), "'commit' is 'main'"),
        (line(date="2024-02-30"), "YYYY-MM-DD"),
        (line(date="20240203"), "YYYY-MM-DD"),
        (line(killing_tests=["-p"]), "Give the id of a test"),
        (fixed({"path": "other.py"}), "no 'after' in 'files'"),
        (fixed({"start_line": 3, "end_line": 3}), "has 2 lines"),
        (fixed({"start_line": 0}), "Count from 1"),
        (fixed({"start_line": 2, "end_line": 1}), "changes nothing"),
        (fixed({"txt": "a = 3"}), "Did you mean 'text'?"),
        (fixed({"replacement": "a = 3"}), "unknown key 'labels[0].fix[0].replacement'"),
        (line(labels=[{"text": "x", "other_fixes": [[{"code": "a"}]]}]), "'labels[0].other_fixes[0][0].code'"),
        (line(labels=[{"path": "app.py", "statements": ["x"]}]), "no 'text'"),
        (fixed({"end_line": 2}, {"start_line": 2, "end_line": 2}), "twice"),
        (line(lables=[]), "'lables'. Did you mean 'labels'?"),
        (line(issueTitle=""), "Did you mean 'issue_title'?"),
        (line(decision="aprove"), "Did you mean 'approve'?"),
        (line(title=3), "'title' must be a string"),
        (line(pass_threshold=70), "from 0 to 1"),
        (line(files={"a.py": {"befor": "", "after": ""}}), "Did you mean 'before'?"),
        (line(files={"a.py": {}}), "neither 'before' nor 'after'"),
        (line(files={"../a.py": {"after": ""}}), "not a plain path"),
        (line(labels=[{"text": "x", "line": 1}]), "Did you mean 'start_line'?"),
        (line(labels=[{"category": "bug"}]), "neither a 'path' nor a 'text'"),
        (line(labels=[{"path": "ap.py"}]), "Did you mean 'app.py'?"),
        (line(labels=[{"path": "app.py", "start_line": 0}]), "Count from 1"),
        (line(labels=[{"path": "app.py", "start_line": True}]), "cannot be true or false"),
        (line(labels=[{"path": "app.py", "start_line": 9}]), "has 2 lines"),
        (line(files={"a": {"after": "x"}}, labels=[{"path": "a", "side": "old", "start_line": 1}]), "which has none"),
    ],
    ids=lambda value: value[:30],
)
def test_names_the_line_and_the_cause(path, bad, words):
    with pytest.raises(ReviewlabError) as raised:
        read(path, line(id="first") + "\n" + bad)
    assert f"{path}, line 3: " in str(raised.value)
    assert words in str(raised.value)


def test_refuses_damaged_missing_and_oversized_files(path, monkeypatch):
    with pytest.raises(ReviewlabError, match=r"line 1: column \d+ is not UTF-8"):
        read(path, line().encode("latin-1"))
    with pytest.raises(ReviewlabError, match="cut short"):
        read(path, gzip.compress(line().encode())[:-12])
    with pytest.raises(ReviewlabError, match="cannot read"):
        list(read_cases(path.with_name("absent")))
    monkeypatch.setattr(jsonl, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(ReviewlabError, match="longer than the limit"):
        read(path, line())


def test_gives_a_case_before_it_reads_the_next(path):
    path.write_text(line() + "broken\n", encoding="utf-8")
    assert next(read_cases(path)) == PLAIN


@pytest.mark.parametrize("second", [PLAIN, Case("two", PLAIN.files, labels=(Label("other.py"),))])
def test_a_failed_write_leaves_the_old_file_alone(tmp_path, second):
    (path := tmp_path / "cases.jsonl").write_text("old")
    with pytest.raises(ReviewlabError, match="cannot write"):
        write_cases(path, [PLAIN, second])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_tasks_come_back_from_a_gzipped_file(tmp_path):
    assert write_tasks(path := tmp_path / "tasks.jsonl.gz", [TASK]) == 1
    assert json.loads(gzip.decompress(path.read_bytes()))["schema"] == 1
    assert list(read_tasks(path)) == [TASK]


texts = st.text(st.characters() | st.sampled_from("\n\r\u2028\ufeff\udc80"), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "app.py", "old", "bug"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["path", "end_line", "after"]), inner),
    max_leaves=4,
)


@settings(max_examples=50)
@given(before=st.none() | texts, after=texts, title=texts, claim=texts)
def test_any_text_comes_back_unchanged(path, before, after, title, claim):
    case = Case("one", {"a b.py": FileTexts(before, after)}, title=title, labels=(Label("a b.py", text=claim),))
    write_cases(path, [case])
    assert list(read_cases(path)) == [case]


@given(st.dictionaries(st.sampled_from([*Case.__dataclass_fields__, "schema"]), values, max_size=2))
def test_any_values_are_refused_or_give_a_case_that_can_be_written(path, more):
    cases = []
    with suppress(ReviewlabError):
        cases = read(path, line(**more))
    write_cases(path, cases)
    assert list(read_cases(path)) == cases
