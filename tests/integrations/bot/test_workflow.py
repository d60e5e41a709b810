"""Which events start the installed workflows' jobs, and which of those cancel or wait for another."""

import re

import pytest
import yaml

from tests.integrations.bot.scene import ACCEPT
from tests.support.github.writes import TEMPLATES

BOT = yaml.safe_load((TEMPLATES / "review.yml").read_text())["jobs"]["bot"]
RELAY = yaml.safe_load((TEMPLATES / "review-forks.yml").read_text())["jobs"]["relay"]


def evaluate(expression, name, event):
    """As much of the expression language as the workflows use. Its `&&` and `||` are Python's `and` and `or`."""

    def look_up(found):
        value = {"event_name": name, "event": event, "repository": "acme/shop", "sha": "abc"}
        for key in found[1].split("."):
            value = (value or {}).get(key)
        return repr(value)

    code = " ".join(expression.split()).replace("&&", "and").replace("||", "or")
    return eval(re.sub(r"github\.([\w.]+)", look_up, code), {"contains": lambda text, part: part in (text or "")})


def pull(action, source="acme/shop", **more):
    return {"action": action, "pull_request": {"number": 7, "head": {"repo": {"full_name": source}}}, **more}


def comment(body, is_on_pull=True, **more):
    issue = {"number": 7} | ({"pull_request": {"url": "x"}} if is_on_pull else {})
    return {"action": "created", "issue": issue, "comment": {"body": body}, **more}


@pytest.mark.parametrize(
    ("name", "event", "job"),
    [
        ("pull_request", pull("opened"), BOT),
        ("pull_request", pull("synchronize"), BOT),
        ("pull_request", pull("edited", changes={"base": {"ref": {"from": "old"}}}), BOT),
        ("pull_request", pull("edited", changes={"title": {"from": "old"}}), None),
        ("pull_request", pull("synchronize", "fork/shop"), RELAY),
        ("pull_request_review", pull("submitted", review={"state": "approved"}), BOT),
        ("pull_request_review", pull("dismissed", "fork/shop", review={"state": "dismissed"}), RELAY),
        ("pull_request_review", pull("submitted", review={"state": "commented"}), None),
        ("issue_comment", comment(ACCEPT), BOT),
        ("issue_comment", comment("No.", changes={"body": {"from": ACCEPT}}), BOT),
        ("issue_comment", comment("Thanks."), None),
        ("issue_comment", comment(ACCEPT, is_on_pull=False), None),
        ("workflow_run", {"workflow_run": {"conclusion": "success", "display_title": "7"}}, BOT),
        ("workflow_run", {"workflow_run": {"conclusion": "skipped", "display_title": "7"}}, None),
        ("merge_group", {"action": "checks_requested"}, BOT),
    ],
)
def test_each_event_starts_one_job_at_most_and_only_a_push_cancels(name, event, job):
    def fill(text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], name, event)), text)

    jobs = [BOT, RELAY] if name.startswith("pull_request") else [BOT]
    assert [each for each in jobs if evaluate(each["if"], name, event)] == [job] * bool(job)
    if job is BOT:
        assert fill(BOT["concurrency"]["group"]) == ("reviewlab-abc" if name == "merge_group" else "reviewlab-7")
        assert fill(BOT["concurrency"]["cancel-in-progress"]) == str(event.get("action") == "synchronize")
