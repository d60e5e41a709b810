"""Workflows, Dockerfiles, migrations and manifests. The changes are in `tests/data/config`."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab import Change
from reviewlab.analysis.dockerfiles.downloads import find_downloads
from reviewlab.analysis.dockerfiles.stages import read_stages
from reviewlab.analysis.migrations.rails import read_rails
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.analysis.workflows import zizmor
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_family, load_rules
from reviewlab.settings.schema import Policy
from tests.support.changes import list_changes

NAMES = {rule.name for rule in load_family("Workflows, images, migrations and packages")}
REVIEWER = BuiltinReviewer(Policy(rules={name: "on" if name in NAMES else "off" for name in load_rules()}))
CHANGES = list(list_changes("config"))
WORKFLOW = ".github/workflows/greet.yml"
INJECTION = (
    "on: issues\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n"
    '      - run: echo "é ${{ github.event.issue.title }}"\n'
)


def review(texts):
    """Reviews the texts as the whole of a project."""
    change = Change.from_texts(texts)
    project = Project.of(change, {path: old for path, (old, new) in texts.items() if old == new})
    base, head = (
        SimpleNamespace(read=tree.read, blob_ids=tree.blob_ids, paths_with=tree.paths_with)
        for tree in (project.base, project.head)
    )
    return REVIEWER.review(change, Project(base, head, head))


@pytest.mark.parametrize(("texts", "expected"), CHANGES)
def test_change_is_judged_as_expected(texts, expected):
    result = review(texts)

    assert not result.failed
    found = [f"{one.rule}: {one.title}" for one in result.findings] + [one.why for one in result.withheld]
    assert (" ".join(one.severity for one in result.findings) or "quiet") == expected, found


@pytest.mark.parametrize(("texts", "expected"), CHANGES[::12])
def test_files_saved_on_windows_are_judged_alike(texts, expected):
    saved = {path: tuple(one and one.rstrip().replace("\n", "\r\n") for one in pair) for path, pair in texts.items()}
    places = [[(one.path, one.start_line, one.title) for one in review(files).findings] for files in (texts, saved)]
    assert places[0] == places[1]


def test_an_escape_cannot_hide_a_context():
    text = INJECTION.replace('echo "é ${{ github', '"echo ${{ git\\x68ub')
    result = review({WORKFLOW: (None, text)})
    assert result.findings or result.failed


def test_an_unusual_space_cannot_hide_a_context():
    assert review({WORKFLOW: (None, INJECTION.replace("{{ ", "{{\N{NO-BREAK SPACE}"))}).findings


def test_a_lone_carriage_return_cannot_hide_a_statement():
    assert "carriage return" in review({"migrations/1.sql": (None, "-- a\rDROP TABLE b;\n")}).failed["migrations/1.sql"]


def test_a_workflow_that_zizmor_refuses_fails_alone():
    other = ".github/workflows/odd.yml"
    result = review({WORKFLOW: (None, INJECTION), other: (None, INJECTION.replace("runs-on", "runs-at"))})

    assert [(one.path, one.start_line) for one in result.findings] == [(WORKFLOW, 6)]
    assert list(result.failed) == [other] and "runs-at" in result.failed[other]


@pytest.mark.parametrize("script", [None, "exit 0", "kill -9 $$"])
def test_a_broken_zizmor_is_a_failure(script, tmp_path, monkeypatch):
    program = tmp_path / "zizmor"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    monkeypatch.setattr(zizmor, "find_program", lambda: str(program))
    assert "zizmor could not" in review({WORKFLOW: (None, INJECTION)}).failed[WORKFLOW]


def test_zizmor_is_offline_and_has_no_token(tmp_path, monkeypatch):
    program = tmp_path / "zizmor"
    program.write_text(f'#!/bin/sh\n{{ export -p; echo "$@"; }} >{tmp_path}/seen\nexec {zizmor.find_program()} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(zizmor, "find_program", lambda: str(program))
    monkeypatch.setenv("GH_TOKEN", "made-up")

    assert review({WORKFLOW: (None, INJECTION)}).findings
    seen = (tmp_path / "seen").read_text()
    assert "--offline" in seen and "made-up" not in seen


def test_a_file_that_becomes_a_workflow_is_new(repo):
    repo.commit({"drafts/greet.yml": INJECTION})
    repo.commit({"drafts/greet.yml": None, WORKFLOW: INJECTION})
    answer = repo.review("--commit", "HEAD")
    assert (answer["exit"], [one["rule"] for one in answer["findings"]]) == (1, ["workflow-injection"])


def test_each_file_says_what_it_was_read_for(repo):
    repo.commit({"README.md": "Shop\n"})
    sql = "CREATE TABLE orders (id int);\n"
    repo.commit({"migrations/1.sql": sql, "report.sql": sql, "db/migrate/1.rb": "x = 1\n", "Dockerfile": "FROM a\n"})
    files = {one["new_path"]: json.dumps(one) for one in repo.review("--commit", "HEAD")["files"]}

    assert re.search(r'"reviewed".*dropped data', files["migrations/1.sql"])
    assert re.search(r'"reviewed".*unverified downloads', files["Dockerfile"])
    assert re.search(r'"skipped".*dropped data', files["db/migrate/1.rb"])
    assert re.search(r'"skipped".*no built-in rule reads SQL', files["report.sql"])


def test_other_commits_pay_nothing(repo, tmp_path):
    trace = (
        "import sys\nfrom reviewlab.cli import main\n"
        "sys.addaudithook(lambda event, args: event == 'subprocess.Popen' and print('ran', args[1], file=sys.stderr))\n"
        "main()"
    )
    files = {"app.py": "import httpx\n", "app.js": 'import "zod";\n', "shop/models.py": "A = 1\n", "ci.yml": "a: 1\n"}
    repo.commit({**files, WORKFLOW: INJECTION, "Dockerfile": "FROM a\n", "requirements.txt": "flask\n"})
    repo.commit({path: text + ("b: 2\n" if path == "ci.yml" else "B = 2\n") for path, text in files.items()})

    def run(switch):
        (config := tmp_path / "rules.toml").write_text("[rules]\n" + "".join(f'{one} = "{switch}"\n' for one in NAMES))
        command = [sys.executable, "-X", "importtime", "-c", trace, "review", "--commit", "HEAD", "--config", config]
        variables = os.environ | {"REVIEWLAB_HOME": str(tmp_path / switch)}
        said = subprocess.run(command, cwd=repo.root, env=variables, capture_output=True, text=True, check=True).stderr
        assert not re.findall(r"reviewlab\.analysis\.(workflows|dockerfiles|migrations|\S*packages|shell)", said)
        return sorted(re.sub(r"reviewlab-\w+|/(on|off)/", "", line) for line in re.findall(r"(?m)^ran .*", said))

    assert run("on") == run("off") != []


def join(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=30).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    join("FROM a\n", "RUN ", "ADD ", "ENV ", "curl ", "https://a.b/c ", "-o ", "|", "sh ", "-c ", "$(", ")", "`", '"',
         "'", "\\\n", "\n", "<<E", "E", "[", "]", "mv ", ">", "#", "é")
)  # fmt: skip
def test_any_dockerfile_is_read_with_lines_that_it_has(text):
    for download in find_downloads(read_stages(f"FROM a\nRUN {text}")):
        assert "curl" in (line := f"FROM a\nRUN {text}".split("\n")[download.line - 1]) or "https" in text, line


@settings(derandomize=True, max_examples=200, deadline=None)
@given(join("ALTER TABLE t ", "DROP ", "TABLE ", "ADD ", "c ", ",", "(", ")", ";", "\n", "NOT NULL ", '"', "[", "."))
def test_sql_in_comments_strings_and_down_parts_does_nothing(text):
    assert all(1 <= one.line <= text.count("\n") + 1 for one in [*read_sql(text), *read_rails(text)])
    for hidden in (f"/* {text} */", f"COMMENT ON t IS '{text}';", f"-- +goose Down\n{text}"):
        assert not list(read_sql(hidden))
