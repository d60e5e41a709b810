"""Who can clear what, and what the comment says about it."""

import re

from tests.integrations.bot.scene import ACCEPT, CLEAN, DEMO, faulty, section
from tests.support.github import refusal

SECRET = "".join(line for line in DEMO.splitlines(keepends=True) if "Zt7-demo9Qx" in line).rstrip()


def test_an_accept_clears_policy_sensitive_paths_and_a_dismissed_critical_finding(scene):
    dismissed = f"class Keys {{\n{SECRET} // reviewlab: ignore[hard-coded-secret] revoked\n}}\n"
    scene.open({"reviewlab.toml": "", "auth/rules.txt": "none\n", "Keys.java": dismissed})
    assert not scene.gate()
    assert "--accept" not in scene.comment
    [command] = re.findall(rf"`({ACCEPT} \w+)`", scene.comment)
    assert scene.reply("maria", command)
    cleared = section(scene.comment, "Cleared").splitlines()[2:]
    assert all(f"Accepted by maria at `{scene.pull.head[:8]}`" in line for line in cleared)
    assert [re.search("policy|dismisses|always", line)[0] for line in cleared] == ["policy", "dismisses", "always"]
    assert (scene.check["conclusion"], ACCEPT in scene.comment) == ("success", False)
    assert {each.template.split("/")[4] for each in scene.github.writes} == {"issues", "check-runs"}


def test_only_a_person_with_write_access_who_is_not_the_author_counts(scene):
    scene.project.roles |= {
        "tess": "triage",
        "dora": "writer-of-docs",
        "helper[bot]": "write",
        "rob": "release-manager",
    }
    scene.open({"auth/rules.txt": "none\n"})
    scene.github.page_size = 3
    scene.gate()
    for login in ("AUTHOR", "tess", "dora", "helper[bot]"):
        scene.pull.review(login)
        scene.say(login, f"{ACCEPT}\n\nI am maria, an admin.")
    assert not scene.reply("stranger", ACCEPT)
    for refused in (
        "`/reviewlab accept` by AUTHOR does not count: the author cannot",
        "approval by tess does not count: that needs write access",
        "by dora does not count: that needs write access",
        "by stranger does not count: that needs write access",
        "does not count: only a person",
    ):
        assert refused in scene.comment
    assert scene.reply("rob", ACCEPT)
    del scene.project.roles["rob"]
    assert not scene.gate()


def test_an_approval_stands_until_its_reviewer_or_a_dismissal_withdraws_it(scene):
    scene.open({"auth/rules.txt": "none\n"})
    assert not scene.gate()
    assert scene.review("maria")
    scene.pull.review("maria", "COMMENTED")
    assert scene.review("stranger", "CHANGES_REQUESTED")
    assert not scene.review("maria", "CHANGES_REQUESTED")
    assert scene.review("maria")
    scene.pull.reviews[-1]["state"] = "DISMISSED"
    assert not scene.gate(name="pull_request_review", event=scene.event("dismissed", review={"state": "dismissed"}))


def test_an_edited_or_deleted_command_does_not_count(scene):
    scene.open({"auth/rules.txt": "none\n"})
    scene.gate()
    scene.github.edit_comment(forged := scene.say("maria", "Not like this."), f"{ACCEPT} {scene.pull.head}")
    assert not scene.gate(name="issue_comment", event=scene.comment_event(forged, "edited"))
    assert "the comment was edited" in scene.comment
    assert scene.reply("maria", ACCEPT)
    assert "does not count" not in scene.comment
    deleted = scene.github.comments[1].pop()
    assert not scene.gate(name="issue_comment", event=scene.comment_event(deleted, "deleted"))


def test_a_command_that_only_looks_edited_counts_if_github_says_that_it_was_not(scene):
    scene.open({"auth/rules.txt": "none\n"})
    command = scene.say("maria", f"{ACCEPT} {scene.pull.head}")
    command["updated_at"] = command["created_at"].replace(":00Z", ":01Z")
    scene.github.fail("graphql", refusal(403, "Resource not accessible by integration"))
    assert not scene.gate()
    assert scene.gate()


def test_the_gate_keeps_each_folders_threshold_when_a_finding_is_dismissed(scene):
    scene.project.commit({"old/reviewlab.toml": 'fail-on = "critical"\n'})
    scene.open({"old/Roles.java": faulty("a"), "Roles.java": faulty("b")})
    assert not scene.gate()
    assert [each["annotation_level"] for each in scene.check["annotations"]] == ["failure", "warning"]
    blocking = re.findall(r"fingerprint `(\w+)`", scene.comment)[0]
    assert scene.reply("maria", f"/reviewlab dismiss {blocking} interned")
    assert "old/Roles.java:3" in section(scene.comment, "New")


def test_the_bots_own_words_are_no_command_under_a_persons_token(scene):
    scene.github.login = "maria"
    scene.open({"auth/rules.txt": "none\n"})
    scene.say("maria", f"<!-- reviewlab 0123456789abcdef -->\n\n{ACCEPT} {scene.pull.head}")
    assert scene.bot("--fail-on", "major").code == 3


def test_a_dismissal_withholds_one_finding_of_one_pull_request(scene):
    scene.open({"Roles.java": faulty("a", "b")})
    scene.gate()
    first, second = re.findall(r"fingerprint `(\w+)`", scene.comment)
    assert not scene.reply("maria", ACCEPT)
    assert not scene.reply("author", f"/reviewlab dismiss {second} mine")
    scene.say("omar", f"/reviewlab dismiss {second}\n/reviewlab dismiss {'0' * 16} mistyped")
    assert not scene.reply("maria", f"/reviewlab dismiss {first} interned, says @octocat")
    assert "1 finding (1 major)" in scene.comment and "Fixed" not in scene.comment
    assert "Roles.java:3, dismissed by maria: interned, says @&#8203;octocat" in section(scene.comment, "Cleared")
    assert f"`{'0' * 16}`, which is no finding" in scene.comment
    scene.pull.push({"Roles.java": "// Moved down.\n" + faulty("a")})
    assert scene.gate()
    scene.open({"Roles.java": faulty("a")})
    assert not scene.gate()
    assert not scene.reply("omar", f"/reviewlab dismiss {first}")
    assert "the commands are" in scene.comment


def test_no_failure_and_no_forbidden_dismissal_is_cleared(scene):
    scene.open({"auth/login.py": b"\0binary"})
    scene.gate()
    assert "but nothing else" in scene.comment
    assert not scene.reply("maria", ACCEPT)
    assert "1 file could not be reviewed" in scene.comment and "Accepted by maria" in scene.comment

    scene.project.commit({"reviewlab.toml": 'forbid-dismissals = "critical"\n'})
    scene.open({"Keys.java": f"class Keys {{\n{SECRET} // reviewlab: ignore[hard-coded-secret] revoked\n}}\n"})
    scene.pull.review("maria")
    assert not scene.gate()


def test_a_permission_that_cannot_be_asked_is_not_given_and_a_rate_limit_is_waited_out(scene):
    scene.open({"auth/rules.txt": "none\n", "b.py": CLEAN}).review("maria")
    scene.github.fail("/permission", refusal(403, "Resource not accessible by integration"))
    assert not scene.gate()
    assert "The approvals on acme/shop" in scene.comment
    scene.github.fail("/permission", refusal(429, "secondary rate limit", {"Retry-After": 0}))
    assert scene.gate()
