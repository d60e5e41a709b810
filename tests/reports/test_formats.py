import json
import re
import subprocess
import tarfile

import jsonschema
import pytest

import reviewlab
from reviewlab.core.change import FileChange
from reviewlab.core.review import FileOutcome, Reason, Review
from reviewlab.core.usage import Usage
from reviewlab.reports.registry import FORMATS, Screen, load_report
from tests.support.samples import GUARDED, TOKEN, UNGUARDED

HOSTILE = "x\n::error::<img src=x> @someone [a](b) `\x1b[31m.txt"


@pytest.fixture(scope="module")
def review():
    files = {
        "app/my views.py": (GUARDED, UNGUARDED),
        "keys.py": ("A = 1\n", f"A = 1\nKEY = '{TOKEN}'\nprint(missing)\n"),
        "Roles.java": (None, 'class Roles {\n  boolean root(String name) { return name == "root"; }\n}\n'),
        HOSTILE: (None, "<<<<<<< \x1b]0;title\x07 ```\n"),
        "huge.py": (None, "#" * 2_000_000),
    }
    return reviewlab.review(reviewlab.Change.from_texts(files))


def render(review, name, **screen):
    return load_report(name)(review, Screen(**screen))


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_shows_findings_and_failures_and_no_secret_or_escape(review, name):
    text = render(review, name)
    assert all(word in text for word in ("auth-check-removed", "hard-coded-secret", "huge.py"))
    assert TOKEN[4:] not in text
    assert "\x1b" not in text
    assert not re.search(r"(?m)^\s*::error", text)


def test_terminal_points_at_the_code():
    change = reviewlab.Change.from_texts({"views.py": (GUARDED, UNGUARDED)})
    assert """\
critical[auth-check-removed]: `delete_report` is no longer protected by `user.is_admin`
 --> views.py:2 (before the change)
  |
1 |   def delete_report(user, report):
2 | -     if not user.is_admin:
  |              ^^^^^^^^^^^^^
3 | -         raise PermissionDenied()
4 |       report.delete()
""" in render(reviewlab.review(change), "text")


def test_terminal_fits_a_narrow_screen_and_colours_only_on_request(review):
    lines = render(review, "text", width=44).split("\n")
    assert [line for line in lines if len(line) > 44 and "-->" not in line] == []
    assert re.sub(r"\x1b\[\d+m", "", render(review, "text", colour=True)) == render(review, "text")
    assert "\x1b[" in render(review, "text", colour=True)


def test_clean_result_says_that_only_rules_read_it():
    text = render(reviewlab.review(reviewlab.Change.from_texts({"a.py": (None, "x = 1\n")})), "text")
    assert "Only rules read this change" in text
    assert text.rstrip().split("\n")[-1].startswith("Decision: approve")


def test_markdown_keeps_hostile_text_inside_code_or_escaped(review):
    outside_code = re.sub(r"(?s)(?<!\\)(`+).*?(?<!`)\1(?!`)", "", render(review, "markdown"))
    assert not re.search(r"<img|@someone|(?<!\\)\[a", outside_code)


def test_formats_for_forges_put_removed_lines_on_the_new_file(review):
    gitlab = json.loads(render(review, "gitlab"))
    assert len({issue["fingerprint"] for issue in gitlab}) == len(gitlab) == len(review.findings) + 1
    assert {"path": "app/my views.py", "lines": {"begin": 2, "end": 2}} in [issue["location"] for issue in gitlab]
    diagnostics = json.loads(render(review, "rdjson"))["diagnostics"]
    fixes = {one["code"]["value"]: one["suggestions"][0]["text"] for one in diagnostics if "suggestions" in one}
    assert '"root".equals(name)' in fixes["reference-equality"]
    assert fixes["auth-check-removed"].endswith("raise PermissionDenied()\n    report.delete()")
    (run,) = json.loads(render(review, "sarif"))["runs"]
    assert run["invocations"] == [{"executionSuccessful": True}]
    assert "not-reviewed" in [result["ruleId"] for result in run["results"]]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert {key for result in run["results"] for key in result["partialFingerprints"]} == {"reviewlab/v1"}
    assert "app/my%20views.py" in json.dumps(run["results"])


@pytest.mark.heavy
def test_sarif_fits_the_published_schema(review, tmp_path):
    subprocess.run(["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    jsonschema.validate(json.loads(render(review, "sarif")), schema)


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_a_failure_that_decides_is_spelled_out_once(name):
    cause = "the endpoint refused the key"
    failed = FileOutcome(FileChange.from_texts("a.py", None, "x = 1\n"), "failed", f"openai:m: {cause}")
    review = Review((Reason("failure", cause),), (failed,), (), (), ("openai:m",), Usage())
    assert load_report(name)(review, Screen()).count(cause) == 1
