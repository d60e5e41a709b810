"""A change cannot configure its own review, and the user can."""

import pytest

from tests.support.samples import CONFLICT, GUARDED, TOKEN, UNGUARDED, coverage, rules

HIDING = [
    {"reviewlab.toml": 'exclude = ["views.py"]'},
    {"reviewlab.toml": '[rules]\nauth-check-removed = "off"'},
    {"pyproject.toml": '[tool.reviewlab]\nexclude = ["*"]'},
]


@pytest.fixture
def feature(repo):
    repo.commit({"views.py": GUARDED, "pyproject.toml": '[project]\nname = "app"\n'})
    repo.git("switch", "-c", "feature")
    return repo


@pytest.mark.parametrize("policy", HIDING, ids=str)
def test_committed_policy_hides_nothing_and_escalates(feature, policy):
    feature.commit({"views.py": UNGUARDED, **policy})
    diff = feature.git_bytes("show")
    for arguments in ([], ["--commit", "HEAD"], ["--diff", "-"]):
        review = feature.review(*arguments, stdin=diff)
        assert (rules(review), review["exit"]) == (["auth-check-removed"], 3)
    assert feature.review("--accept", "policy")["exit"] == 1


@pytest.mark.parametrize("policy", HIDING, ids=str)
def test_uncommitted_policy_counts_in_the_working_tree_only(feature, policy):
    feature.write({"views.py": UNGUARDED, **policy})
    assert (rules(feature.review()), feature.review()["exit"]) == ([], 0)
    feature.git("add", "-A")
    staged = feature.review("--staged")
    assert (rules(staged), staged["exit"]) == (["auth-check-removed"], 3)


def test_uncommitted_edit_does_not_bring_in_the_committed_ones(feature):
    feature.commit({"views.py": UNGUARDED, "reviewlab.toml": 'exclude = ["views.py"]'})
    feature.write({"reviewlab.toml": 'exclude = ["views.py"]\nfail-on = "minor"'})
    assert rules(feature.review()) == ["auth-check-removed"]


def test_other_edits_to_pyproject_are_no_policy_change(feature):
    feature.commit({"pyproject.toml": '[project]\nname = "app"\ndependencies = ["reviewlab"]\n'})
    assert feature.review()["decision"] == "approve"


def test_base_policy_and_config(repo, tmp_path):
    repo.commit({"reviewlab.toml": 'exclude = ["vendor/"]\nescalate = ["deploy/"]\nfail-on = "critical"'})
    repo.write({"vendor/a.txt": CONFLICT, "b.txt": CONFLICT})
    assert (coverage(repo.review())["vendor/a.txt"], repo.review()["exit"]) == ("skipped", 0)
    assert repo.review("--fail-on", "major")["exit"] == 1
    repo.write({"deploy/run.sh": "true\n"})
    assert (repo.review()["exit"], repo.review("--accept", "policy,sensitive")["exit"]) == (3, 0)
    (tmp_path / "own.toml").write_text('[rules]\nconflict-marker = "minor"')
    review = repo.review("--config", tmp_path / "own.toml")
    assert ([finding["severity"] for finding in review["findings"]], review["exit"]) == (["minor", "minor"], 0)


def test_moving_a_file_across_an_exclusion_hides_nothing(repo):
    filler = "".join(f"LIMIT_{n} = {n}\n" for n in range(9))
    repo.commit(
        {"reviewlab.toml": 'exclude = ["vendor/"]', "vendor/k.py": f"K = '{TOKEN}'\n", "v.py": filler + GUARDED}
    )
    repo.commit({"vendor/k.py": None, "k.py": f"K = '{TOKEN}'\n", "v.py": None, "vendor/v.py": filler + UNGUARDED})
    assert sorted(rules(repo.review("--commit", "HEAD"))) == ["auth-check-removed", "hard-coded-secret"]


def test_dismissal_survives_moved_lines_and_a_rebase(feature):
    feature.commit({"views.py": UNGUARDED})
    fingerprint = feature.review()["findings"][0]["fingerprint"]
    assert feature.run("dismiss", fingerprint[:6], "--reason", "the gateway checks this").returncode == 0
    assert feature.review()["exit"] == feature.review("--commit", "HEAD")["exit"] == 0
    feature.commit()
    feature.git("switch", "main")
    feature.commit({"views.py": "import os\n\n\ndef other():\n    return os.name\n\n\n" + GUARDED})
    feature.git("rebase", "main", "feature")
    review = feature.review()
    (held,) = review["withheld"]
    assert (review["findings"], held["fingerprint"], held["added_by_change"]) == ([], fingerprint, True)
    assert (review["exit"], feature.review("--accept", "policy")["exit"]) == (3, 0)
    assert "the gateway checks this" in " ".join(feature.run("review").stdout.split())


def test_comment_dismisses_only_the_rule_that_it_names(feature):
    for name, expected in (("guard-removed", ["auth-check-removed"]), ("auth-check-removed", [])):
        comment = f"    # reviewlab: ignore[{name}] the gateway checks this\n"
        feature.write({"views.py": UNGUARDED.replace("    report", f"{comment}    report")})
        assert rules(feature.review()) == expected
    assert feature.review()["exit"] == 0
    feature.git("add", "-A")
    staged = feature.review("--staged")
    assert (staged["exit"], feature.review("--staged", "--accept", "policy")["exit"]) == (3, 0)
    assert staged["reasons"][0].startswith("an uncommitted edit dismisses a critical finding in views.py")
    feature.commit()
    assert feature.review()["exit"] == 3


def test_noqa_is_a_listed_dismissal_and_a_whole_file_one_hides_nothing(feature):
    feature.commit({"a.py": "print(missing)  # noqa: F821\n", "b.py": "# ruff: noqa\n\nprint(missing)\n"})
    review = feature.review()
    assert [[finding["path"] for finding in review[key]] for key in ("findings", "withheld")] == [["b.py"], ["a.py"]]


def test_two_alike_findings_are_dismissed_one_by_one(feature):
    feature.write({"a.txt": CONFLICT * 2})
    first, second = (finding["fingerprint"] for finding in feature.review()["findings"])
    feature.run("dismiss", first, "--reason", "a sample")
    assert [finding["fingerprint"] for finding in feature.review()["findings"]] == [second]


def test_dismissal_of_format_1_is_honoured(feature):
    stored = '{"format": 1, "reason": "checked by the gateway", "rule": "auth-check-removed", "path": "views.py"}'
    feature.write({"views.py": UNGUARDED, ".reviewlab/dismissed/cc22a54d6b568962.json": stored})
    assert [held["why"] for held in feature.review()["withheld"]] == ["dismissed: checked by the gateway"]


def test_a_mistyped_rule_is_caught_before_it_reaches_the_base_and_named_once_it_has(repo):
    repo.commit({"a.txt": "1\n"})
    repo.commit({"reviewlab.toml": '[rules]\ngaurd-removed = "off"\n'})
    [reason] = repo.review("--commit", "HEAD")["reasons"]
    assert "breaks the review policy" in reason
    assert "Did you mean 'guard-removed'" in reason
    refusal = repo.run("review", "--staged").stderr
    assert "reviewlab.toml of the base revision: there is no rule" in refusal
    assert "--config" in refusal


@pytest.mark.parametrize(
    "text", ['[tool.reviewlb]\nfail-on = "minor"\n', 'fail-on = "minor"\n[tool.reviewlab]\nexclude = ["a"]\n']
)
def test_no_setting_is_passed_over_because_of_a_heading(repo, text):
    repo.commit({"a.txt": "1\n"})
    repo.write({"reviewlab.toml": text})
    for flags in ([], ["--config", "reviewlab.toml"]):
        assert "unknown key 'tool'" in repo.run("review", *flags).stderr
