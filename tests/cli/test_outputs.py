"""What commands write: no file but their own is replaced, never in part, and no text is a command to a CI runner."""

import json
import os
import re
import resource
import subprocess
import sys

import pytest

from reviewlab.cli import reviewlab
from reviewlab.core.errors import ReviewlabError
from reviewlab.reports.registry import FORMATS
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.spreadsheets import read_rows, write_rows

FAULTY = "import requests\n\n\ndef fetch(url):\n    return requests.get(url, verify=False, timeout=3)\n"
MINE = '{"id": "mine", "files": {}}\n'


@pytest.fixture
def run(repo, monkeypatch):
    repo.commit({"README": "x\n"})
    repo.write({"app.py": FAULTY})
    monkeypatch.chdir(repo.root)
    return lambda *words: reviewlab.main(list(map(str, words)), standalone_mode=False)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("out", "review -o {}"),
        ("out", "trace export -o {}"),
        ("out", "mine history -o {}"),
        ("out", "cases twins -o {}"),
        ("out", "cases import quixbugs . -o {}"),
        ("out", "cases import martian . --without-code -o {}"),
        ("out", "cases import aacr . --clones . -o {}"),
        ("out", "env eval --agent heuristic --trajectories {}"),
        ("out", "env train --checkpoint {}"),
        ("out.png", "env train --plot {}"),
        ("q-curve.png", "env train --checkpoint {.parent}/q.json"),
        ("openenv.yaml", "env package --manifest-only {.parent}"),
        ("out", "bench score dataset.json answers.json -o {}"),
        ("report.md", "bench run --report {.parent}"),
        ("quality-cost.png", "bench ablate --report {.parent}"),
    ],
)
def test_no_command_replaces_a_file_that_is_not_its_own(run, tmp_path, name, command):
    (file := tmp_path / name).write_text(MINE)
    with pytest.raises(ReviewlabError, match="replace"):
        run(*command.format(file).split())
    assert file.read_text() == MINE


@pytest.mark.parametrize(
    "command",
    [
        *(f"review --format {form} -o {{}}/out" for form in FORMATS),
        *(f"trace export --format {form} -o {{}}/out" for form in ("jsonl", "otlp", "text")),
        "env play --agent heuristic --trajectories {}/out.jsonl.gz",
        *(f"env train --episodes 2 --workers 1 --plot {{}}/out.{form}" for form in ("png", "svg", "pdf")),
        "env package --manifest-only {}",
        "bench run --max-cases 2 --workers 1 --report {}",
    ],
)
def test_a_command_runs_again_over_its_own_output(run, tmp_path, command):
    run("review")
    first, second = (run(*command.format(tmp_path).split()) for _ in range(2))
    assert first == second


def test_an_output_that_was_added_to_or_is_another_commands_is_kept(run, tmp_path):
    run("review", "--format", "markdown", "-o", report := tmp_path / "report.md")
    with pytest.raises(ReviewlabError):
        check_output(report, "bench --report")
    report.write_text(report.read_text() + "My notes\n")
    with pytest.raises(ReviewlabError):
        check_output(report, "review")


def test_cases_are_made_again_unless_they_were_corrected(run, repo, tmp_path):
    repo.commit({"app.py": "def pick(a, b):\n    if a > b and b:\n        return a + 1\n    return a\n"})
    for _ in range(2):
        run("cases", "twins", "-o", cases := tmp_path / "cases.jsonl")
    cases.write_text(corrected := cases.read_text().replace('"category": "bug"', '"category": "code_smell"'))
    with pytest.raises(ReviewlabError, match="was edited"):
        run("cases", "twins", "-o", cases)
    assert cases.read_text() == corrected


def test_an_output_keeps_its_links_and_mode(run, tmp_path):
    (file := tmp_path / "file").touch(0o640)
    (link := tmp_path / "link").symlink_to(file)
    run("review", "-o", link)
    os.link(file, twin := tmp_path / "twin")
    run("review", "--format", "gitlab", "-o", link)
    assert (link.is_symlink(), file.stat().st_mode & 0o777, len(json.loads(twin.read_text()))) == (True, 0o640, 1)


def test_a_redirected_stdout_is_added_to(run, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("ab") as file:
        subprocess.run([sys.executable, "-m", "reviewlab", "review", "-o", "/dev/stdout"], stdout=file)
    assert log.read_text().startswith("earlier\nReviewing")


def test_a_write_that_fails_leaves_the_old_report(run, tmp_path):
    (folder := tmp_path / "out").mkdir()
    run("review", "-o", report := folder / "report")
    old = report.read_bytes()
    ended = subprocess.run(
        [sys.executable, "-B", "-m", "reviewlab", "review", "--format", "html", "-o", report],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
    )
    assert (ended.returncode, report.read_bytes(), list(folder.iterdir())) == (2, old, [report])
    assert str(report).encode() in ended.stderr


@pytest.mark.parametrize("flags", [(), ("--format", "markdown"), ("--format", "json"), ("-o", "/dev/stdout")])
def test_under_ci_no_text_is_a_workflow_command(repo, flags):
    repo.commit({"README": "x\n"})
    path = "##vso[task.complete]a.py"
    repo.write({path: FAULTY.replace("\n    return", "\n    '''##[error]x\n::error::y'''\n    return")})
    run = repo.run("review", *flags, env={"TF_BUILD": "True"})
    assert "task.complete" in run.stdout and not re.search(r"(?m)^\s*::|##(vso)?\[", run.stdout + run.stderr)
    assert "json" not in flags or json.loads(run.stdout)["findings"][0]["path"] == path


def test_under_ci_no_error_is_a_workflow_command(repo):
    run = repo.run("review", "--diff", "a\n::error::b ##[error]c", env={"GITHUB_ACTIONS": "true"})
    assert "error]c" in run.stderr and not re.search(r"(?m)^\s*::|##\[", run.stderr)


def test_no_cell_is_a_formula_and_each_reads_back(tmp_path):
    values = ["=1+1", "+A1", "-2+3", "@SUM(1)", "'=kept", "'plain", "-5", "a;=1", "x"]
    (file := tmp_path / "table.csv").write_bytes(write_rows([["name", "=head"], *(["a", x] for x in values)]))
    assert not re.search(r'(?m)(^|,)"?[-=+@](?!5)', file.read_text())
    assert [row["=head"] for row in read_rows(file, ["name"])] == values
