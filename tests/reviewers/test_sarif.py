import json
import subprocess

import pytest

from tests.support.samples import rules


def log(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": results, **run}]})


def result(uri, line, **more):
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}
    return {"ruleId": "r", "message": {"text": "Wrong"}, "locations": [place], **more}


@pytest.fixture
def changed(repo):
    repo.commit({"src/my app.py": "import os\n", "other.py": "import re\n", "lib/src/my app.py": "x = 1\n"})
    repo.write({"src/my app.py": "import os\nimport sys\n"})
    return repo


def test_real_analyser_is_kept_where_the_change_touches(changed, tmp_path):
    command = ["ruff", "check", "--isolated", "--no-cache", "--select=F401", "--output-format=sarif"]
    (tmp_path / "ruff.sarif").write_bytes(subprocess.run(command, cwd=changed.root, capture_output=True).stdout)
    review = changed.review("--with", f"builtin,sarif:{tmp_path / 'ruff.sarif'}")
    assert [[each["start_line"] for each in review[key]] for key in ("findings", "withheld")] == [[2], [1]]
    assert "1 result outside" in review["notes"][0]


@pytest.mark.parametrize(
    ("uri", "found"),
    [
        ("./src/my%20app.py", 1),
        ("file:///ci/job/src/my%20app.py", 1),
        ("src\\my app.py", 1),
        ("my app.py", 1),
        ("/ci/lib/src/my app.py", 0),
    ],
)
def test_paths_as_analysers_write_them(changed, tmp_path, uri, found):
    (tmp_path / "x.sarif").write_text(log(result(uri, 2)), encoding="utf-8-sig")
    assert len(rules(changed.review("--with", f"sarif:{tmp_path / 'x.sarif'}"))) == found


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (log(result("src/my app.py", 2)), 0),
        (log(result("src/my app.py", 2, level="error")), 1),
        (log(result("src/my app.py", 2, level="error", suppressions=[{"kind": "inSource"}])), 0),
        (log(invocations=[{"executionSuccessful": False}]), 3),
        (log(result("src/my app.py", 2, level="error", message={"text": ""})), 1),
        (log({"locations": 7}), 2),
        ("[]", 2),
        ("{", 2),
    ],
)
def test_exit_code_follows_the_log(changed, tmp_path, text, code):
    (tmp_path / "x.sarif").write_text(text)
    assert changed.run("review", "--with", f"sarif:{tmp_path / 'x.sarif'}").returncode == code


def test_result_with_no_line_is_about_the_file_and_an_endless_one_is_refused(changed, tmp_path):
    panel = ("--with", f"sarif:{tmp_path / 'x.sarif'}")
    (tmp_path / "x.sarif").write_text(log(result("src/my app.py", None)))
    assert len(changed.review(*panel)["findings"]) == 1
    (tmp_path / "x.sarif").write_text(log(result("src/my app.py", float("inf"))))
    assert "not valid SARIF" in changed.run("review", *panel).stderr
