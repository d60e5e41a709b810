import json
import subprocess
import sys
from pathlib import Path

import pytest

import reviewlab
from reviewlab import cli
from tests.support.repo import run_reviewlab
from tests.support.samples import CONFLICT

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reveiw"], "Did you mean 'review'"),
        (["review", "--stagd"], "error: No such option '--stagd'"),
        (["bench", "rn"], "See `reviewlab bench --help`"),
        (["review", "--staged", "--commit", "HEAD"], "only one"),
        (["review", "--base", ""], "is empty"),
        (["review", "--commit", "nope"], "'nope' is not a commit"),
        (["review", "--base=--output=x"], "not a commit"),
        (["review", "--diff", "missing.diff"], "cannot read the diff"),
        (["review", "--with", "bultin"], "Did you mean 'builtin'"),
        (["review", "--accept", "polcy"], "Did you mean 'policy'"),
        (["review", "--config", "missing.toml"], "cannot read missing.toml"),
        (["review", "typo.py"], "no file or folder 'typo.py'"),
        (["review", "../elsewhere"], "is outside"),
        (["review", "-o", "absent/report.json"], "no folder absent"),
        (["bot", "--fail-no", "major"], "--fail-on"),
        (["dismiss", "abc", "--reason", "x"], "Copy the whole fingerprint"),
        (["rules", "gaurd-removed"], "Did you mean 'guard-removed'"),
    ],
    ids=str,
)
def test_bad_usage_names_its_cause(repo, arguments, message):
    repo.commit({"a.txt": "1\n"})
    run = repo.run(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_outside_a_repository_a_diff_is_asked_for_and_debug_adds_a_traceback(tmp_path):
    assert "--diff FILE" in run_reviewlab("review", cwd=tmp_path).stderr
    assert "Traceback" in run_reviewlab("review", "--debug", cwd=tmp_path).stderr


@pytest.mark.parametrize(("arguments", "stream"), [(">&-", "output"), ("--diff - <&-", "input")])
def test_a_closed_stream_is_bad_usage(repo, arguments, stream):
    repo.write({"a.txt": "1\n"})
    command = ["sh", "-c", f'"$0" -m reviewlab review {arguments}', sys.executable]
    run = subprocess.run(command, capture_output=True, text=True, cwd=repo.root)
    assert (run.returncode, f"standard {stream} is closed" in run.stderr) == (2, True)


def test_a_bug_has_an_exit_code_of_its_own(tmp_path):
    script = "import reviewlab.cli as c, reviewlab.cli.reviewing.rules as r; r.screen = None; c.main()"
    run = subprocess.run([sys.executable, "-c", script, "rules"], capture_output=True, text=True, cwd=tmp_path)
    assert (run.returncode, "--debug" in run.stderr, "Traceback" in run.stderr) == (4, True, False)


@pytest.mark.parametrize(
    ("variables", "has_colour"),
    [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)],
)
def test_colour_follows_the_environment(repo, variables, has_colour):
    repo.write({"ü.txt": CONFLICT})
    run = repo.run("review", env=variables | {"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, "\x1b[" in run.stdout) == (1, has_colour)


def test_keyless_review_imports_nothing_that_it_does_not_use(repo):
    repo.write({"a.py": "x = 1\n"})
    imported = {
        line.split("|")[-1].strip().partition(".")[0]
        for line in repo.run("review", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split("\n")
    }
    assert "tree_sitter_python" in imported
    assert imported.isdisjoint({"httpx2", "jinja2", "sqlite3", "socket", "pathspec", "tree_sitter_java"})
    assert imported.isdisjoint({"difflib", "gzip"})


def test_doctor_passes_and_fails_on_a_mistyped_key(repo, tmp_path):
    repo.commit({"reviewlab.toml": 'exclude = ["vendor/"]'})
    healthy = repo.run("doctor")
    assert healthy.returncode == 0, healthy.stdout
    assert all(f" {subject}: " in healthy.stdout for subject in ("git", "settings", "parsers", "sandbox", "claude"))
    (tmp_path / "own.toml").write_text(repo.run("doctor", "--defaults").stdout.replace("fail-on", "failon"))
    broken = repo.run("doctor", "--config", tmp_path / "own.toml")
    assert (broken.returncode, "Did you mean 'fail-on'" in broken.stdout) == (2, True)


def test_rules_are_listed_and_explained(tmp_path):
    assert "caller-left-behind" in run_reviewlab("rules", cwd=tmp_path).stdout
    assert "Not reported:" in run_reviewlab("rules", "guard-removed", cwd=tmp_path).stdout


def test_rules_as_json(tmp_path):
    def described(*name):
        return json.loads(run_reviewlab("rules", *name, "--format", "json", cwd=tmp_path).stdout)["rules"]

    [rule] = described("auth-check-removed")
    assert (rule["family"], rule["severity"], rule["cwe"]) == ("Access control", "critical", 862)
    assert rule in described()


def test_a_report_written_to_a_file_has_no_colour_and_the_decision_is_told(repo, tmp_path):
    repo.write({"ü.txt": CONFLICT})
    run = repo.run("review", "-o", tmp_path / "report.txt", env={"FORCE_COLOR": "1"})
    assert (run.returncode, run.stdout, "Decision: reject" in run.stderr) == (1, "", True)
    assert "--> ü.txt:" in (tmp_path / "report.txt").read_text(encoding="utf-8")


def test_fix_and_dismiss_answer_in_json(repo):
    repo.write({"a.py": "import requests\n\nrequests.get('https://example.com', verify=False)\n"})
    about = {"fingerprint": repo.review()["findings"][0]["fingerprint"], "rule": "tls-verification-disabled"}
    for flags in ([], ["--apply"]):
        answer = json.loads(repo.run("fix", "--format", "json", *flags).stdout)
        assert answer["fixes"] == [about | {"path": "a.py", "line": 3, "applied": bool(flags)}]
        assert ("verify=True" in (repo.root / "a.py").read_text(), "verify=True" in answer["patch"]) == (
            bool(flags),
            True,
        )
    answer = json.loads(repo.run("dismiss", about["fingerprint"], "--reason", "Local.", "--format", "json").stdout)
    assert answer == about | {"path": "a.py", "file": f".reviewlab/dismissed/{about['fingerprint']}.json"}


def test_the_setting_that_a_missing_test_command_names_is_a_real_one(repo, tmp_path):
    repo.commit({"a.py": "x = 1\n"})
    repo.write({"a.py": "x = 2\n"})
    key = repo.run("review", "--prove").stderr.partition(" or set ")[2].split()[0]
    (tmp_path / "own.toml").write_text(f'{key} = "true"')
    assert repo.review("--config", tmp_path / "own.toml")["decision"] == "approve"


def test_rules_page_is_current(tmp_path):
    generated = run_reviewlab("rules", "--format", "markdown", cwd=tmp_path).stdout
    assert (ROOT / "docs/rules.md").read_text() == generated, "run: scripts/run rules --format markdown >docs/rules.md"


def test_every_command_has_help(tmp_path):
    listing = run_reviewlab("--help", cwd=tmp_path).stdout
    assert all(f"\n  {name} " in listing for name in cli.COMMANDS)
    assert run_reviewlab("--version", cwd=tmp_path).stdout == f"reviewlab {reviewlab.__version__}\n"
