"""What people keep from a review still counts after an upgrade: dismissals, settings, reports and the bot's comment."""

import json
import zlib
from base64 import b64encode
from pathlib import Path

import pytest

import reviewlab
from reviewlab.core.change import Change
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.integrations.bot.history import FindingHistory
from reviewlab.integrations.bot.record import Record
from reviewlab.settings import files
from tests.integrations.bot.conftest import scene  # noqa: F401
from tests.integrations.bot.scene import faulty, section

SAMPLES = Path(__file__).parents[1] / "data/formats"
DISMISSAL = next((SAMPLES / "dismissal-v1").glob("*.json"))
COMMENT = (SAMPLES / "bot-comment-v1/comment.md").read_text(encoding="utf-8")
FINDINGS = list(map(json.loads, (SAMPLES / "fingerprints-v1/findings.jsonl").read_text().splitlines()))


def with_dismissal(repo, **changes):
    repo.commit({"a.txt": "1\n"})
    text = json.dumps(json.loads(DISMISSAL.read_bytes()) | changes) if changes else DISMISSAL.read_bytes()
    repo.write({"Roles.java": faulty("kept", "guest"), f".reviewlab/dismissed/{DISMISSAL.name}": text})
    return repo


def holds(whole, part):
    """Whether JSON has every key and value that it had. It may gain keys, and text for people may change."""
    if isinstance(part, dict):
        prose = ("title", "body", "advice", "origin", "reasons", "why")
        return all(key in whole and (key in prose or holds(whole[key], value)) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_dismissal_still_holds_and_the_report_keeps_its_fields(repo):
    review = with_dismissal(repo).review("Roles.java")
    assert [(x["fingerprint"], x["why"]) for x in review["withheld"]] == [
        (DISMISSAL.stem, "dismissed: Role names are constants.")
    ]
    assert holds(review, json.loads((SAMPLES / "review-v1/review.json").read_bytes()))


@pytest.mark.parametrize(("version", "message"), [(2, "has format 2"), ("one", "has format 'one'")])
def test_a_dismissal_of_another_version_is_refused(repo, version, message):
    run = with_dismissal(repo, format=version).run("review")
    assert (run.returncode, message in run.stderr, DISMISSAL.name in run.stderr) == (2, True, True)


@pytest.mark.parametrize("stored", FINDINGS, ids=lambda stored: stored["rule"])
def test_a_stored_dismissal_of_any_rule_still_withholds_its_finding(stored, repo):
    """The sample holds changes, each with the fingerprint that a release gave to its finding."""
    before, after = ({path: texts[side] for path, texts in stored["files"].items() if texts[side]} for side in (0, 1))
    if "undoes" in stored:
        repo.commit(after)
    dismissal = {f".reviewlab/dismissed/{stored['fingerprint']}.json": '{"format": 1, "reason": "Intended."}'}
    settings = {"reviewlab.toml": f'[rules]\n{stored["rule"]} = "on"\n'}  # it may be off by default
    repo.commit(before | dismissal | settings, stored.get("undoes", "Start"))
    repo.write(after)
    with open_target(ChangeSelection(repo.root)) as target:
        withheld = run_review(target, ReviewOptions(["builtin"])).to_dict()["withheld"]
    assert (stored["rule"], stored["fingerprint"], "dismissed: Intended.") in [
        (finding["rule"], finding["fingerprint"], finding["why"]) for finding in withheld
    ]


def test_settings_open():
    settings = files.merge_settings(files.read_named_file(SAMPLES / "settings-v1/settings.toml"))
    assert (settings.exclude, settings.test_command) == (("vendor/", "*.min.js"), "pytest -q")
    assert settings.rules == {"function-too-long": "off", "guard-removed": "major"}
    assert (settings.flow.sinks[0].kind, settings.instructions[0].paths) == ("sql", ("billing/",))
    assert (settings.models.openai.context_tokens, settings.traces.keep_days) == (32000, 30)


def test_a_setting_of_a_later_release_is_refused_by_name(tmp_path):
    (path := tmp_path / "settings.toml").write_text("telepathy = true")
    with pytest.raises(reviewlab.ReviewlabError, match="unknown key 'telepathy'"):
        files.read_named_file(path)


def bot_after(scene, comment):  # noqa: F811
    scene.open({"Kept.java": faulty("kept")})
    scene.bot()
    scene.github.comments[scene.pull.number][0]["body"] = comment
    scene.bot()
    return scene.comment


def test_the_bot_goes_on_from_its_comment(scene):  # noqa: F811
    assert len(FindingHistory.in_comment(COMMENT).inlined) == 2
    comment = bot_after(scene, COMMENT)
    assert "Kept.java" in section(comment, "Still open")
    assert "Mended.java" in section(comment, "Fixed")


def test_the_bot_reads_what_it_kept_for_clearing():
    history = FindingHistory.in_comment((SAMPLES / "bot-comment-v2/comment.md").read_text(encoding="utf-8"))
    record = Record.decode((SAMPLES / "bot-record-v1/text.md").read_text(encoding="utf-8"))
    assert list(history.seen.values()) == list(record.seen.values()) == [history.head]
    review = record.restore(Change(()))
    assert [reason.kind for reason in review.rationale] == ["sensitive", "findings"]
    assert [finding.start_line for finding in review.findings] == [3, 6]


def test_the_bot_says_that_it_cannot_use_a_later_releases_memory(scene):  # noqa: F811
    memory = b64encode(zlib.compress(b'[3, {"anything": "else"}]')).decode()
    comment = bot_after(scene, f"<!-- reviewlab -->\n<!-- history {memory} -->\n")
    assert "history has format 3, and this reviewlab reads format 2" in comment
    assert "Kept.java" in section(comment, "New")
