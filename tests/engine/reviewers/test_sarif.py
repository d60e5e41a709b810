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
    assert [[finding["start_line"] for finding in review[key]] for key in ("findings", "withheld")] == [[2], [1]]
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
        (log(result("src/my app.py", 2, level="ERROR")), 1),
        (log(result("src/my app.py", 2, level="error", suppressions=[{"kind": "inSource"}])), 0),
        (log(invocations=[{"executionSuccessful": False}]), 3),
        (log(result("src/my app.py", 2, level="error", message={"text": ""})), 1),
        (log({"locations": 7}), 2),
        ('{"version": "2.1.0", "runs": []}', 3),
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


def place(uri, start, end=None, base=None, **region):
    artifact = {"uri": uri} | ({"uriBaseId": base} if base else {})
    region |= {"startLine": start, "endLine": end or start}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def review_with(repo, tmp_path, text):
    (tmp_path / "x.sarif").write_text(text)
    return repo.review("--with", f"sarif:{tmp_path / 'x.sarif'}")


def trivy(uri, *lines, root="file:///ci/job/", message="Artifact: Dockerfile\nType: dockerfile\nSeverity: HIGH"):
    rule = {"id": "r", "shortDescription": {"text": "Runs as root"}, "properties": {"security-severity": "9.8"}}
    locations = [place(uri, line, base="ROOTPATH", startColumn=1, endColumn=1) for line in lines]
    found = result(uri, 1, level="error", message={"text": message}, locations=locations)
    bases = {"ROOTPATH": {"uri": root}}
    return log(found, tool={"driver": {"name": "Trivy", "rules": [rule]}}, originalUriBaseIds=bases)


def test_ruff_blocks_on_faults_and_not_on_style(repo, tmp_path):
    def review(code):
        repo.write({"a.py": code})
        command = ["ruff", "check", "--isolated", "--no-cache", "--select=F,I,S,B", "--output-format=sarif"]
        found = review_with(repo, tmp_path, subprocess.run(command, cwd=repo.root, capture_output=True).stdout.decode())
        assert not any("{name}" in finding["body"] for finding in found["findings"])
        return found["decision"], {
            finding["rule"]: (finding["severity"], finding["category"]) for finding in found["findings"]
        }

    repo.commit({"a.py": ""})
    smells = dict.fromkeys(["I001", "F541", "S101"], ("minor", "code_smell"))
    assert review('import sys\nimport os\n\nassert os.sep + sys.prefix + f"a"\n') == ("approve", smells)
    assert review("eval(y)\n") == ("reject", {"F821": ("major", "bug"), "S307": ("major", "vulnerability")})
    assert review("def (:\n") == ("reject", {"invalid-syntax": ("major", "bug")})


def test_trivy_with_no_line_means_the_whole_file_and_is_titled_by_its_rule(repo, tmp_path):
    repo.commit({"Dockerfile": "FROM debian:12\nRUN true\nUSER app\n"})
    repo.write({"Dockerfile": "FROM debian:12\nRUN true\n"})
    review = review_with(repo, tmp_path, trivy("Dockerfile", 1))
    assert (review["decision"], review["findings"][0]["title"]) == ("reject", "Runs as root")


@pytest.mark.parametrize(
    ("uri", "root", "paths"),
    [
        ("src/app.py", "file:///ci/job/svc/", ["svc/src/app.py"]),
        ("src/app.py", "file:///C:/job/svc", ["svc/src/app.py"]),
        ("app.py", "file:///ci/job/svc/src/app.py/", ["svc/src/app.py"]),
        ("src/app.py", "file:///ci/job/", []),
    ],
)
def test_a_path_starts_from_its_base_and_any_location_counts(repo, tmp_path, uri, root, paths):
    repo.commit(dict.fromkeys(["app.py", "src/app.py", "svc/src/app.py"], "a = 1\nb = 2\n"))
    repo.write({"svc/src/app.py": "a = 1\nb = 2\nc = 3\n"})
    findings = review_with(repo, tmp_path, trivy(uri, 2, 3, root=root))["findings"]
    assert [(finding["path"], finding["start_line"]) for finding in findings] == [(path, 3) for path in paths]


@pytest.mark.parametrize(("line", "decision"), [(2, "reject"), (1, "approve")])
def test_a_new_source_that_reaches_an_old_sink_is_reported_at_the_source(changed, tmp_path, line, decision):
    steps = [{"location": place("src/my app.py", line)}, {"location": place("other.py", 1)}]
    flows = [{"threadFlows": [{"locations": steps}]}]
    message = {"text": "This query depends on a [user-provided value](1), as handlers[0](1) shows."}
    review = review_with(changed, tmp_path, log(result("other.py", 1, level="error", codeFlows=flows, message=message)))
    assert review["decision"] == decision
    for finding in review["findings"]:
        assert (finding["path"], finding["evidence"][0]["path"]) == ("src/my app.py", "other.py")
        assert finding["title"] == "This query depends on a user-provided value, as handlers[0](1) shows."


def test_semgreps_placeholder_is_no_explanation(changed, tmp_path):
    driver = {"name": "Semgrep OSS", "rules": [{"id": "r", "shortDescription": {"text": "Semgrep Finding: r"}}]}
    [finding] = review_with(changed, tmp_path, log(result("src/my app.py", 2), tool={"driver": driver}))["findings"]
    assert (finding["title"], finding["body"]) == ("Wrong", "Wrong")


@pytest.mark.parametrize(
    ("level", "text", "where", "failed"),
    [
        ("error", "Failed to download configuration", None, ["b.py", "src/my app.py"]),
        ("error", "Invalid rule in rules.yml", None, ["b.py", "src/my app.py"]),
        ("error", "Unknown option", "rules.yml", ["b.py", "src/my app.py"]),
        ("warning", "Timeout when running r on b.py:\n ", None, ["b.py"]),
        ("warning", "Timeout when running r on src/my app.py:\n ", None, ["src/my app.py"]),
        ("warning", "Syntax error at line b.py:1:\n `x` was unexpected", None, []),
        ("error", "Fatal error at line other.py:1:", None, []),
        ("error", "Parsing error: Unexpected token", "file:///ci/job/other.py", []),
        ("error", "Parsing error: Unexpected token", "file:///ci/job/b.py", ["b.py"]),
    ],
)
def test_an_analysers_own_error_fails_the_files_that_it_is_about(changed, tmp_path, level, text, where, failed):
    """semgrep always claims success and names files in prose. ESLint fails the run, and gives a location."""
    changed.write({"rules.yml": "rules: []\n"})
    changed.git("add", "rules.yml")
    changed.git("commit", "-qm", "Add rules")
    changed.write({"b.py": "x = 1\n"})
    entry = {"level": level, "message": {"text": text}} | ({"locations": [place(where, 1)]} if where else {})
    kind = "toolConfigurationNotifications" if where else "toolExecutionNotifications"
    review = review_with(changed, tmp_path, log(invocations=[{"executionSuccessful": not where, kind: [entry]}]))
    assert sorted(file["new_path"] for file in review["files"] if file["coverage"] == "failed") == failed
    assert review["decision"] == ("escalate" if failed else None)


@pytest.mark.parametrize(("line", "is_added"), [(1, False), (2, True)])
def test_a_suppression_on_a_changed_line_is_pointed_out(changed, tmp_path, line, is_added):
    review = review_with(changed, tmp_path, log(result("src/my app.py", line, suppressions=[{"kind": "inSource"}])))
    assert [held["added_by_change"] for held in review["withheld"]] == [is_added]


@pytest.mark.parametrize(("line", "is_kept"), [(3, True), (2, False)])
def test_a_vulnerable_dependency_blocks_only_where_the_lock_file_changed(repo, tmp_path, line, is_kept):
    repo.commit({"package-lock.json": '{\n"a": "1",\n"b": "1"\n}\n'})
    repo.write({"package-lock.json": '{\n"a": "1",\n"b": "2"\n}\n'})
    review = review_with(repo, tmp_path, trivy("package-lock.json", line))
    assert (review["decision"] == "reject", len(review["withheld"])) == (is_kept, int(not is_kept))
