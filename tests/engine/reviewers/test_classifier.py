import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reviewlab
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.reviewers.classifier.prompts import SUGGESTION, VERDICT, list_hunks
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.evals.cases.bundled import JAVA_HUNKS
from reviewlab.evals.cases.files import read_cases
from reviewlab.llm.replies import parse_reply
from tests.support.model_server import ModelServer
from tests.support.repo import run_reviewlab

FILLER = "".join(f"int v{n};\n" for n in range(9))


@pytest.fixture
def server(monkeypatch):
    with ModelServer("clean") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        yield server


def review(before, after, panel="classifier:tuned"):
    return reviewlab.review(reviewlab.Change.from_texts({"A.java": (before, after)}), reviewers=panel)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("BUG", ("bug", "")),
        ("**Code Smell**.", ("code_smell", "")),
        ("Label: CODE_SMELL\nSuggestion: Name it.", ("code_smell", "Name it.")),
        ("vulnerability - A. B? C. D.\n```java\nx();\n```", ("vulnerability", "A. B? C.")),
        ('```json\n{"Label": "bug", "suggestion": "Use `a. b`."}\n```', ("bug", "Use `a. b`.")),
        ("<think>A bug?</think>\nClean.", (None, "")),
        ("NO_ISSUE", (None, "")),
        ("Clean up this handler, which leaks.", None),
        ("None of this can be read.", None),
        ("Bug-free", None),
        ("Not a bug", None),
        ('{"findings": []}', None),
    ],
)
def test_a_label_is_read_only_where_it_is_plain(reply, verdict):
    assert parse_reply(reply, VERDICT).items == ([verdict] if verdict else [])


@given(st.text('{}":`. \nbugé'))
def test_any_reply_is_an_answer_or_a_problem(reply):
    for shape in (VERDICT, SUGGESTION):
        parsed = parse_reply(reply, shape)
        assert len(parsed.items) + len(parsed.problems) == 1


def test_each_hunk_gets_one_call_and_at_most_one_label(server):
    server.script = lambda call: (
        "BUG. Keep it." if "-gone" in call.prompt else "smell" if "+odd" in call.prompt else "clean"
    )
    result = review(f"gone\n{FILLER}x\n{FILLER}", f'{FILLER}x\nodd\n{FILLER}String password = "Zt7-9Qx-41vLmw";\n')
    assert [(finding.side, finding.start_line, finding.category, finding.severity) for finding in result.findings] == [
        ("old", 1, "bug", "major"),
        ("new", 11, "code_smell", "minor"),
    ]
    assert (result.findings[0].body, result.decision, result.usage.calls) == ("Keep it.", "reject", 3)
    assert not any("Zt7" in call.prompt or call.schema for call in server.calls)


def test_a_long_hunk_is_read_in_full_and_gets_its_most_severe_label(server):
    server.script = lambda call: "vulnerability" if "v2999;" in call.prompt else "bug"
    [finding] = review(None, "".join(f"int v{n};\n" for n in range(3000))).findings
    assert (finding.category, finding.severity, finding.end_line) == ("vulnerability", "critical", 3000)
    assert sum(call.prompt.count("\n+int") for call in server.calls) == 3000


def test_a_reply_with_no_label_is_asked_for_again_and_then_escalates(server):
    server.script = "Hard to say."
    result = review(None, FILLER, "builtin,classifier:tuned")
    assert (result.decision, result.files[0].coverage, len(server.calls)) == ("escalate", "failed", 2)
    with pytest.raises(ReviewlabError, match="classifier:MODEL"):
        review(None, FILLER, "classifier")


def test_severities_are_policy_and_the_other_commands_know_it(server, repo):
    server.script = "code_smell"
    repo.commit({"reviewlab.toml": '[classifier]\ncode-smell = "major"\n'})
    repo.write({"A.java": FILLER})
    assert "classifier:tuned: 1 call" in repo.run("review", "--with", "classifier:tuned", "--estimate").stdout
    assert repo.review("--with", "classifier:tuned")["findings"][0]["severity"] == "major"
    assert "answered in" in repo.run("doctor", "--smoke", "--with", "classifier:tuned").stdout


def test_bench_scores_it_on_the_bundled_hunks(server, tmp_path):
    truth = {}
    for case in read_cases(JAVA_HUNKS):
        [file] = case.for_reviewers()[0].files
        [hunk] = list_hunks(Listing(file))
        truth[hunk.prompt] = case.labels[0].category if case.labels else "clean"
        assert (case.basis, case.language) == ("model-labelled", "java")
    assert Counter(truth.values()) == {"bug": 16, "vulnerability": 16, "code_smell": 16, "clean": 48}
    server.script = lambda call: truth.get(call.prompt, "clean").replace("code_smell", "bug")
    run = run_reviewlab(
        "bench", "run", "java-hunks", "--with=classifier:tuned", "--workers=1", "--format=json", cwd=tmp_path
    )
    assert run.returncode == 0, run.stderr
    confusion = json.loads(run.stdout)["overall"]["confusion"]["category"]
    assert {(cell["label"], cell["finding"]): cell["count"] for cell in confusion} == {
        ("bug", "bug"): 16,
        ("vulnerability", "vulnerability"): 16,
        ("code_smell", "bug"): 16,
    }
