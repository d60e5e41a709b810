"""A project's own rules, from the command line."""

import json
import subprocess
import sys

import pytest

from tests.support.samples import TOKEN, rules

PATH = ".reviewlab/rules/no-print.yml"
RULE = "id: no-print\nlanguage: python\nseverity: error\nmessage: Log $A\nrule: {pattern: print($A)}\nfix: repr($A)\n"
PRINTS = "print(1)\n"


@pytest.fixture
def feature(repo):
    repo.commit({PATH: RULE, "old.py": PRINTS})
    repo.git("switch", "-c", "feature")
    return repo


def test_every_kind_of_review_applies_the_rules(feature):
    feature.write({"a.py": "print(2)\n", "old.py": "X = 1\n" + PRINTS})
    feature.git("add", "-A")
    reviews = [
        feature.review(),
        feature.review("--staged"),
        feature.review("--diff", "-", stdin=feature.git_bytes("diff", "HEAD")),
    ]
    feature.commit()
    for review in (*reviews, feature.review("--commit", "HEAD")):
        assert [(one["path"], one["title"], one["severity"]) for one in review["findings"]] == [
            ("a.py", "Log 2", "major")
        ]


@pytest.mark.parametrize("edit", [None, RULE.replace("error", "off"), "rule: ["])
def test_change_to_a_rule_hides_nothing_and_escalates(feature, edit):
    feature.commit({PATH: edit, "a.py": "print(2)\n"})
    review = feature.review()
    assert (rules(review)[-1], review["exit"]) == ("no-print", 3)
    assert (f"{PATH}:2: " in review["reasons"][0]) == (edit == "rule: [")
    assert feature.review("--accept", "policy")["exit"] == 1


def test_new_rule_counts_uncommitted_and_then_once_merged(repo):
    repo.commit({"b.py": ""})
    repo.git("switch", "-c", "feature")
    repo.write({PATH: RULE, "a.py": PRINTS})
    assert repo.review()["exit"] == 1
    repo.commit()
    assert (rules(repo.review()), repo.review()["exit"]) == ([], 3)


def test_policy_switches_a_rule_by_folder_and_config_keeps_it(repo, tmp_path):
    repo.commit({PATH: RULE, "tools/reviewlab.toml": "[rules]\nno-print = 'off'"})
    repo.write({"tools/a.py": PRINTS, "a.py": "print(2)\n"})
    assert [finding["path"] for finding in repo.review()["findings"]] == ["a.py"]
    (tmp_path / "own.toml").write_text("[rules]\nno-print = 'minor'")
    assert [one["severity"] for one in repo.review("--config", tmp_path / "own.toml")["findings"]] == ["minor"] * 2


def test_rule_may_share_its_id_with_a_builtin_one(repo):
    repo.commit({PATH: RULE.replace("no-print", "mutable-default")})
    repo.write({"a.py": "def show(items=[]):\n    items.append(1)\n    print(items)\n"})
    assert [finding["severity"] for finding in repo.review()["findings"]] == ["major", "minor"]


def test_move_into_the_files_of_a_rule_adds_its_matches(repo):
    repo.commit({PATH: RULE + "files: [src/**]\n", "old.py": PRINTS})
    repo.commit({"old.py": None, "src/old.py": PRINTS})
    assert rules(repo.review("--commit", "HEAD")) == ["no-print"]


def test_broken_rule_stops_every_review_but_that_of_its_repair(repo):
    repo.commit({PATH: RULE.replace("pattern", "kind")})
    repo.git("switch", "-c", "feature")
    repo.commit({"a.py": PRINTS})
    for command in (["review"], ["rules"], ["rules", "--test"]):
        run = repo.run(*command)
        assert (run.returncode, f"{PATH}:5: " in run.stderr) == (2, True)
    repo.commit({PATH: RULE})
    assert (rules(repo.review()), repo.review()["exit"]) == (["no-print"], 3)


def test_repair_of_one_rule_does_not_switch_off_another(repo):
    repo.commit({PATH: RULE, ".reviewlab/rules/b.yml": "rule: [", "reviewlab.toml": "[rules]\nb = 'off'"})
    repo.commit({PATH: None, ".reviewlab/rules/b.yml": None, "reviewlab.toml": None, "a.py": PRINTS})
    assert rules(repo.review("--commit", "HEAD")) == ["no-print"]


def test_deleting_a_rule_that_a_folder_names_is_said_and_can_be_mended(repo):
    repo.commit({PATH: RULE, "s/reviewlab.toml": "[rules]\nno-print = 'off'"})
    repo.commit({PATH: None})
    assert "s/reviewlab.toml" in repo.review("--commit", "HEAD")["reasons"][0]
    repo.commit({"s/reviewlab.toml": None})
    assert repo.review("--commit", "HEAD")["exit"] == 3


def test_move_does_not_escape_a_rule_that_its_folder_switched_on(repo):
    rest = "".join(f"LIMIT_{number} = {number}\n" for number in range(30))
    repo.commit({PATH: RULE.replace("error", "off"), "s/reviewlab.toml": "[rules]\nno-print = 'minor'", "s/a.py": rest})
    repo.commit({"s/a.py": None, "a.py": rest + PRINTS})
    assert rules(repo.review("--commit", "HEAD")) == ["no-print"]


def test_link_in_place_of_a_file_removes_its_matches(repo):
    repo.commit({PATH: RULE + "metadata: {when: removed}\n", "a.py": PRINTS, "b.py": ""})
    repo.write({"a.py": None})
    (repo.root / "a.py").symlink_to("b.py")
    assert rules(repo.review()) == ["no-print"]


def test_link_in_place_of_the_folder_is_an_error(repo):
    repo.write({"common/no-print.yml": RULE, ".reviewlab/keep": ""})
    (repo.root / ".reviewlab/rules").symlink_to("../common")
    repo.commit()
    assert "not links" in repo.run("review").stderr


def test_hunks_alone_fail_the_file(feature):
    diff = b"--- a/gone.py\n+++ b/gone.py\n@@ -7 +7 @@\n-X = 1\n+X = 2\n"
    assert feature.review("--diff", "-", stdin=diff)["files"][0]["coverage"] == "failed"


def review_after(repo, setup):
    """All that a review prints, in a Python that has first run `setup`."""
    command = [sys.executable, "-X", "importtime", "-c", f"import sys; {setup}; from reviewlab.cli import main; main()"]
    return subprocess.run([*command, "review"], cwd=repo.root, capture_output=True, text=True)


def test_review_escalates_without_the_library(feature):
    feature.write({"README.md": "Hello\n"})
    run = review_after(feature, "sys.modules['ast_grep_py'] = None")
    assert (run.returncode, "[rules]" in run.stdout) == (3, True)


def test_project_without_rules_imports_nothing_for_them(repo):
    repo.commit({"a.py": ""})
    repo.write({"a.py": PRINTS})
    imported = review_after(repo, "pass").stderr
    assert [name in imported for name in ("rules.scan", "rules.custom", "ast_grep")] == [True, False, False]


def test_secret_in_a_match_is_masked(feature):
    feature.write({"a.py": f'print("{TOKEN}")\n'})
    review = feature.review()
    assert "no-print" in rules(review) and TOKEN[8:] not in json.dumps(review)


def test_finding_can_be_dismissed_and_fixed(feature):
    feature.write({"a.py": b"X = print(2)\r\nprint(3)  # reviewlab: ignore[no-print] the command's output\r\n"})
    assert len(feature.review()["findings"]) == 1
    assert feature.run("fix", "--apply").returncode == 0
    assert (feature.root / "a.py").read_bytes().startswith(b"X = repr(2)\r\nprint(3)")


def test_listing_and_testing(feature):
    assert "no-print" in feature.run("rules").stdout and f"{PATH}:1" in feature.run("rules", "no-print").stdout
    assert json.loads(feature.run("rules", "--format", "json").stdout)["rules"][-1]["name"] == "no-print"
    feature.write(
        {".reviewlab/rule-tests/a.yml": "id: no-print\nvalid:\n  - print(1)\ninvalid:\n  - print(2)\n  - f()\n"}
    )
    run = feature.run("rules", "--test")
    assert run.returncode == 1
    assert [line.split()[0] for line in run.stdout.splitlines()[1:3]] == [
        f".reviewlab/rule-tests/a.yml:{n}:" for n in (3, 6)
    ]


def test_rules_that_git_ignores_are_pointed_out(repo):
    repo.write({".gitignore": ".reviewlab/\n", PATH: RULE})
    assert "git ignores" in repo.run("rules", "--test").stderr
