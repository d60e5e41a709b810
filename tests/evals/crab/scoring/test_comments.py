import pytest

from reviewlab.core.errors import ReviewlabError
from tests.evals.bench.bench_scene import finding
from tests.support.judges import MODEL, RIGHT, rule
from tests.support.model_server import Answer, ModelServer
from tests.support.triplets import ASKED, selection

SAID = {"path": "stats.py", "from_": None, "to": 6, "body": ASKED}


def test_bleu_is_crabs(triplets, score):
    triplets.add(comment={"body": "Please make this field final.", "paraphrases": ["Make this field final."]})
    bodies = {"pr1": "Make this field final.", "pr2": "Please make this field public."}
    triplets.copy()
    results = score({id_: SAID | {"body": body} for id_, body in bodies.items()})["results"]
    assert (results["pr1"]["bleu_scores"], results["pr1"]["max_bleu_score"]) == ([54.75, 100], 100)
    assert results["pr1"]["proposed_comment"] == SAID | {"body": bodies["pr1"]}
    assert results["pr2"]["bleu_scores"][0] == 53.73


def test_place_and_claim(triplets, score):
    triplets.add(comment={"from_": 5})
    expected = [
        ({"from_": 6, "to": 9}, True, 0, True),
        ({"from_": 4, "to": 2}, True, 1, True),
        ({"from_": 40, "to": None}, True, 34, False),
        ({"from_": float("nan"), "to": 6.0}, True, 0, True),
        ({"to": None}, True, "NA", False),
        ({"path": "mod/stats.py"}, False, "NA", False),
        ({"body": "An empty list makes mean raise ZeroDivisionError."}, True, 0, True),
        ({"body": "Please rename total to add_up."}, True, 0, False),
        ({"body": " "}, True, 0, False),
    ]
    for _ in expected[1:]:
        triplets.copy()
    results = score({f"pr{at}": SAID | row[0] for at, row in enumerate(expected, 1)})["results"]
    assert [(x["correct_file"], x["distance"], x["solved"]) for x in results.values()] == [x[1:] for x in expected]


def test_answers_beyond_max_cases_are_not_unknown(triplets, score):
    triplets.add()
    triplets.copy()
    card = score({"pr1": SAID, "pr2": SAID}, "--max-cases", 1)
    assert (list(card["results"]), card["unknown_ids"]) == (["pr1"], [])


def test_an_omitted_id_is_missed_and_an_unknown_one_skipped(triplets, score):
    triplets.add(comment={"body": "Why?"})
    triplets.copy()
    triplets.copy(selection=selection(False))
    card = score({"pr1": SAID | {"body": "Why?"}, "other": SAID})
    assert card["counts"] == {"tasks": 2, "solved": 1, "missed": 0, "omitted": 1, "unscored": 0}
    assert (card["shares"]["solved"]["value"], card["mean_bleu"], card["unknown_ids"]) == (0.5, 50, ["other"])
    assert score({})["shares"]["solved"]["value"] == 0
    run = triplets.run("bench", "score", "dataset.json", "answers.json", "-o", "results.json")
    assert (run.returncode, triplets.read("results.json")["counts"]["omitted"]) == (0, 2)
    assert "0 solved, 0 missed, 2 omitted" in run.stdout


@pytest.mark.parametrize(
    ("answers", "flags", "cause"),
    [
        ([], (), "is not a submission"),
        ({"pr1": "text"}, (), "id 'pr1': it is not an object"),
        ({"pr1": {"body": "x"}}, (), "the key 'path' is missing"),
        ({"pr1": SAID | {"to": True}}, (), "'to' must be a whole number"),
        ({"pr1": {"a.py": ""}}, ("-t", "comment"), "holds refinements, not comments"),
        ({"pr1": {"a.py": ""}}, (), "no folder dataset/archives"),
        ({}, ("-o", "dataset.json"), "would be overwritten"),
        (None, (), "either a submission or --with"),
    ],
)
def test_bad_input_names_its_cause(triplets, score, answers, flags, cause):
    triplets.write(
        "dataset.json",
        {
            "entries": [
                {
                    "metadata": {"id": "pr1", "repo": "a/b", "pr_number": 1, "is_covered": True},
                    "comments": [{"body": "x", "file": "a.py"}],
                }
            ]
        },
    )
    with pytest.raises(ReviewlabError, match=cause):
        score(answers, *flags)


def test_a_panel_makes_the_submission_without_seeing_the_answer(triplets, score, monkeypatch):
    triplets.add(pr_body="As asked, it now returns 0")
    triplets.add(reviewed={"stats.py": "refused = 1\n"}, comment={"to": 1})
    triplets.add(reviewed={"stats.py": "quiet = 1\n"}, comment={"to": 1})
    found = finding(path="stats.py", start_line=6, end_line=6, quote="return total(values) / len(values)")

    def model(call):
        return Answer(status=400) if "refused" in call.prompt else {"findings": [found] * ("def mean" in call.prompt)}

    with ModelServer(model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        card = score(None, "--with", "openai:m", "--save", "made.json")
    assert ([x["verdict"] for x in card["results"].values()], card["exit"]) == (["solved", "unscored", "omitted"], 3)
    assert score(triplets.read("made.json"))["results"]["pr1"] == card["results"]["pr1"]
    assert not [call for call in server.calls for hint in ("return 0", "returns 0", "NEWS") if hint in call.prompt]


def test_a_judge_is_shown_every_wording_at_once_and_its_failure_is_unscored(triplets, score, monkeypatch):
    triplets.add(comment={"paraphrases": ["Guard the division."]})
    triplets.copy()
    with ModelServer(rule) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        card = score({"pr1": SAID | {"body": RIGHT}, "pr2": SAID | {"body": "An unlucky one."}}, "--judge", MODEL)
    assert ([result["verdict"] for result in card["results"].values()], card["judge"]) == (
        ["solved", "unscored"],
        MODEL,
    )
    assert [ASKED in call.prompt and "Guard the" in call.prompt for call in server.calls if RIGHT in call.prompt] == [
        True
    ]
