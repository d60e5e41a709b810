"""A policy file applies to the files under it, from the base revision."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reviewlab.settings.globs import Globs
from reviewlab.settings.nested import anchor_patterns
from tests.support.samples import GUARDED, UNGUARDED, coverage, rules

MINOR = "def add(item, basket=[]):\n    basket.append(item)\n    return basket\n"
OFF = '[rules]\nauth-check-removed = "off"\n'
IGNORED = UNGUARDED.replace("    report", "    # reviewlab: ignore[auth-check-removed] the gateway checks\n    report")


def review(repo, base, change, *arguments):
    repo.commit(base)
    repo.commit(change)
    return repo.review("--commit", "HEAD", *arguments)


def found(result):
    return sorted((finding["path"], finding["severity"]) for finding in result["findings"])


def test_nearest_file_wins_and_inherits_the_rest(repo):
    paths = ["a/views.py", "a/b/views.py", "a/b/c/views.py", "ab/views.py"]
    policies = {
        "reviewlab.toml": '[rules]\nauth-check-removed = "major"',
        "a/reviewlab.toml": OFF,
        "a/b/pyproject.toml": '[tool.reviewlab.rules]\nauth-check-removed = "minor"',
        "a/b/c/reviewlab.toml": '[rules]\nmutable-default = "off"',
    }
    result = review(repo, policies | dict.fromkeys(paths, GUARDED), dict.fromkeys(paths, UNGUARDED))
    assert found(result) == [("a/b/c/views.py", "minor"), ("a/b/views.py", "minor"), ("ab/views.py", "major")]


def test_threshold_goes_by_the_folder_unless_a_flag_sets_it(repo):
    lax = review(repo, {"strict/reviewlab.toml": 'fail-on = "minor"'}, {"lax/a.py": MINOR, "strict/b.py": "X = 1\n"})
    assert (rules(lax), lax["exit"]) == (["mutable-default"], 0)
    assert review(repo, {}, {"strict/a.py": MINOR})["exit"] == 1
    assert repo.review("--commit", "HEAD", "--fail-on", "major")["exit"] == 0


def test_rule_that_ruff_runs_is_switched_by_folder(repo):
    base = {"old/reviewlab.toml": '[rules]\nmutable-default = "off"'}
    assert found(review(repo, base, {"old/a.py": MINOR, "new/a.py": MINOR.replace("add", "put")})) == [
        ("new/a.py", "minor")
    ]


def test_patterns_are_relative_add_up_and_can_be_lifted(repo):
    base = {"reviewlab.toml": 'exclude = ["*_gen.py"]', "s/reviewlab.toml": 'exclude = ["/out/", "!own_gen.py"]'}
    paths = ["out/a.py", "s/out/a.py", "s/x/out/a.py", "s/a_gen.py", "s/own_gen.py"]
    result = review(repo, base, dict.fromkeys(paths, "X = 1\n"))
    assert {path for path, outcome in coverage(result).items() if outcome == "skipped"} == {"s/out/a.py", "s/a_gen.py"}


def test_escalation_and_coverage_go_by_the_folder(repo):
    base = {"s/reviewlab.toml": 'escalate = ["ledger/"]\nrequire-coverage = true'}
    assert review(repo, base, {"ledger/a.py": "X = 1\n", "a.rs": "fn main() {}\n"})["exit"] == 0
    assert review(repo, {}, {"s/ledger/a.py": "X = 1\n"})["exit"] == 3
    assert review(repo, {}, {"s/a.rs": "fn main() {}\n"})["exit"] == 3


@pytest.mark.parametrize("policy", [OFF, 'exclude = ["*"]'])
def test_file_that_the_change_adds_hides_nothing_and_escalates(repo, policy):
    result = review(repo, {"s/views.py": GUARDED}, {"s/views.py": UNGUARDED, "s/reviewlab.toml": policy})
    assert (rules(result), result["exit"]) == (["auth-check-removed"], 3)
    assert "s/reviewlab.toml" in result["reasons"][0]
    assert rules(repo.review("--diff", "-", stdin=repo.git_bytes("show"))) == ["auth-check-removed"]


def test_deleting_a_strict_file_does_not_relax_the_same_change(repo):
    base = {"s/reviewlab.toml": 'fail-on = "minor"\nexclude = ["*.toml"]'}
    assert review(repo, base, {"s/reviewlab.toml": None, "s/a.py": MINOR})["exit"] == 3
    assert repo.review("--commit", "HEAD", "--accept", "policy")["exit"] == 1


def test_uncommitted_file_counts_in_the_working_tree_only(repo):
    repo.commit({"s/views.py": GUARDED})
    repo.write({"s/views.py": UNGUARDED, "s/reviewlab.toml": OFF})
    assert (repo.review()["exit"], len(repo.review()["notes"])) == (0, 1)
    repo.git("add", "-A")
    assert rules(repo.review("--staged")) == ["auth-check-removed"]


def test_move_into_a_lax_folder_keeps_the_strict_policy(repo):
    rest = "".join(f"LIMIT_{number} = {number}\n" for number in range(30))
    base = {"lax/reviewlab.toml": OFF, "views.py": rest + GUARDED}
    assert rules(review(repo, base, {"views.py": None, "lax/views.py": rest + UNGUARDED})) == ["auth-check-removed"]


def test_excluded_folder_has_no_say(repo):
    base = {"reviewlab.toml": 'exclude = ["vendor/"]', "vendor/x/reviewlab.toml": "not toml"}
    change = {"vendor/x/a.py": MINOR, "vendor/y/reviewlab.toml": OFF, "a.py": "X = 1\n"}
    assert review(repo, base, change)["decision"] == "approve"


@pytest.mark.parametrize(("text", "cause"), [("fail-on = ", "not valid TOML"), ('test-command = "x"', "may not set")])
def test_broken_file_is_named(repo, text, cause):
    repo.commit({"s/reviewlab.toml": text})
    repo.write({"s/a.py": "X = 1\n"})
    for run in (repo.run("review"), repo.run("doctor", "s")):
        assert (run.returncode, "s/reviewlab.toml" in run.stderr, cause in run.stderr) == (2, True, True)


def test_files_excluded_below_are_not_evidence(repo):
    repo.commit(
        {
            "s/reviewlab.toml": 'exclude = ["private/"]',
            "s/private/a.py": "def tariff(): ...\n",
            "b.py": "def tariff(): ...\n",
        }
    )
    shown = repo.run("evidence", "tariff").stdout
    assert ("b.py" in shown, "private" in shown) == (True, False)


@given(st.lists(st.sampled_from(["a", "b", "*", "*.py", "**", "c.py"]), min_size=1, max_size=3), st.data())
def test_anchored_pattern_means_what_it_would_at_the_root(parts, data):
    pattern = data.draw(st.sampled_from(["", "/"])) + "/".join(parts) + data.draw(st.sampled_from(["", "/"]))
    assume(not pattern.endswith("**/"))  # pathspec itself reads this in two ways
    path = "/".join([*data.draw(st.lists(st.sampled_from(["a", "b"]), max_size=3)), "c.py"])
    anchored = Globs(anchor_patterns((pattern,), "s[1]"))
    assert (f"s[1]/{path}" in anchored, f"s1/{path}" in anchored) == (path in Globs([pattern]), False)


def test_doctor_names_the_source_of_each_value(repo):
    repo.commit({"reviewlab.toml": 'exclude = ["a"]\nfail-on = "critical"\n' + OFF, "s/x.py": ""})
    repo.commit({"s/reviewlab.toml": 'exclude = ["x.py"]\nfail-on = "minor"'})
    repo.git("switch", "-c", "feature")
    repo.commit({"s/reviewlab.toml": 'fail-on = "critical"'})
    shown = json.loads(repo.run("doctor", "s/x.py", "--format", "json").stdout)
    values = [(one["key"], one["value"], one["source"].split()[0]) for one in shown["values"] if "." in one["source"]]
    assert values == [
        ("exclude", ["a"], "reviewlab.toml"),
        ("exclude", ["x.py"], "s/reviewlab.toml"),
        ("fail-on", "minor", "s/reviewlab.toml"),
        ("rules.auth-check-removed", "off", "reviewlab.toml"),
    ]
    assert ["excluded" in shown["notes"][0], "merged" in shown["notes"][1]] == [True, True]


class TestForbiddenDismissals:
    def test_new_comment_does_not_count_from_that_severity_up(self, repo):
        base = {"s/reviewlab.toml": 'forbid-dismissals = "major"', "s/views.py": GUARDED, "views.py": GUARDED}
        minor = MINOR.replace("[]):", "[]):  # reviewlab: ignore[mutable-default] shared on purpose")
        change = {"s/views.py": IGNORED, "views.py": IGNORED, "s/a.py": minor}
        result = review(repo, base, change, "--accept", "policy")
        assert ([finding["path"] for finding in result["findings"]], result["exit"]) == (["s/views.py"], 1)
        assert "does not count" in result["notes"][0]

    def test_file_counts_only_once_a_person_has_let_it_onto_the_base(self, repo):
        repo.commit({"s/reviewlab.toml": 'forbid-dismissals = "major"', "s/views.py": GUARDED})
        repo.write({"s/views.py": UNGUARDED})
        run = repo.run("dismiss", repo.review()["findings"][0]["fingerprint"], "--reason", "the gateway checks")
        assert ("forbid-dismissals" in run.stderr, repo.review()["exit"]) == (True, 1)
        repo.commit({"s/views.py": GUARDED})
        assert "for a later change" in repo.review("--commit", "HEAD")["reasons"][0]
        repo.write({"s/views.py": UNGUARDED})
        assert repo.review()["exit"] == 0

    def test_comment_laid_in_advance_escalates(self, repo):
        planted = GUARDED.replace("    if", "    # reviewlab: ignore[auth-check-removed] later\n    if")
        assert review(repo, {"views.py": GUARDED}, {"views.py": planted})["exit"] == 0
        base = {"reviewlab.toml": 'forbid-dismissals = "critical"', "views.py": GUARDED}
        assert review(repo, base, {"views.py": planted})["exit"] == 3
