"""Inline discussions, and what text from a change can do in them."""

from reviewlab.core.change import FileChange
from reviewlab.core.hunks import Hunk
from reviewlab.forges.gitlab.access import GitLabAccess
from reviewlab.forges.gitlab.client import GitLab
from reviewlab.forges.gitlab.merge_requests import MergeRequestApi
from reviewlab.integrations.bot.forge import InlineComment
from reviewlab.integrations.bot.gitlab.discussions import Discussions
from tests.integrations.bot.scene import faulty
from tests.support.github import Reply
from tests.support.gitlab.markdown import apply_suggestion
from tests.support.samples import GUARDED, UNGUARDED

LINES = "".join(f"line {n}\n" for n in range(1, 30))


def post(stage, file, *places, sleep=None):
    with GitLab(GitLabAccess(stage.gitlab.api_url, stage.gitlab.token), sleep=sleep) as gitlab:
        threads = Discussions(MergeRequestApi(gitlab, stage.project.path, 1), stage.request.head, bool)
        threads.post([InlineComment(f"{side}{line}", file, side, line, line, "Look") for side, line in places], 30)
    return threads


def list_lines(stage):
    return [(note["position"].get("old_line"), note["position"].get("new_line")) for note in stage.threads]


def test_a_thread_is_posted_once_resolved_when_fixed_and_reopened_if_the_fault_returns(stage):
    request = stage.open({"Roles.java": faulty("a", "b")})
    request.push({"other.txt": "1\n"})
    stage.gitlab.fail("POST .*/discussions", Reply(None), carried_out=True)
    stage.gitlab.fail("POST .*/notes", Reply(502), carried_out=True)
    stage.bot("--inline")
    assert (list_lines(stage), "2 findings" in stage.note) == ([(None, 3), (None, 6)], True)
    assert ".equals(" in apply_suggestion(stage.threads[0], faulty("a", "b")).split("\n")[2]
    for names, resolved in (("b", [True, False]), ("ab", [False, False])):
        request.push({"Roles.java": faulty(*names)})
        stage.bot("--inline")
        assert [note["resolved"] for note in stage.threads] == resolved
    # With its history gone, the bot still knows its threads; and what a person resolved stays so.
    request.resolve(stage.gitlab.author, stage.threads[1])
    request.notes = stage.threads
    stage.bot("--inline")
    assert [note["resolved"] for note in stage.threads] == [False, True]


def test_a_suggestion_puts_back_a_removed_check(stage):
    stage.project.commit({"views.py": GUARDED})
    stage.open({"views.py": UNGUARDED})
    stage.bot("--inline")
    assert [apply_suggestion(note, UNGUARDED) for note in stage.threads] == [GUARDED]


def test_added_removed_and_unchanged_lines_of_a_renamed_file_wait_out_the_rate_limit(stage):
    new = LINES.replace("line 5\n", "five\nand a half\n")
    stage.project.commit({"old.txt": LINES})
    stage.open({"old.txt": None, "new.txt": new})
    file, waits = FileChange("old.txt", "new.txt", "renamed").with_texts(LINES, new), []
    stage.gitlab.limit_notes(3, 45)

    def sleep(seconds):
        waits.append(seconds)
        stage.gitlab.limit_notes(3, 45)

    stage.gitlab.fail("/versions", Reply(503))
    threads = post(
        stage, file, ("new", 6), ("old", 5), ("new", 7), ("old", 7), ("new", 25), sleep=lambda s: s and sleep(s)
    )
    assert (list_lines(stage), threads.refused, waits) == ([(None, 6), (5, None), (6, 7), (7, 8)], 1, [45])


def test_where_gitlab_aligns_the_diff_otherwise_its_numbers_are_used(stage):
    stage.project.commit({"a.txt": "x\n"})
    stage.open({"a.txt": "x\nx\n"})
    file = FileChange("a.txt", "a.txt", "modified", (Hunk(1, 1, ("+x", " x")),))
    assert (post(stage, file, ("new", 1)).refused, list_lines(stage)) == (0, [(1, 1)])


def test_text_from_a_change_or_a_model_runs_nothing_and_pings_no_one(stage, models):
    """The fake fails on leaving if it did."""
    words = "Ask @all, see !1 #2 &3 %4 ~bug ABC-5 0123abcd.\n\n```\n/merge\n```\n/approve"
    claim = {
        "path": "@all !1.py",
        "severity": "major",
        "category": "bug",
        "title": words,
        "body": words,
    }
    fixes = {2: "y = '''\n```\n/merge\n'''", 3: "// @all\n/* !1 */"}
    code = "x = 1\ny = 2 // x\nz = 3 // x\n'''\n/merge\n'''\n"
    stage.open({claim["path"]: code}, title=words, body=words)
    lines = code.split("\n")
    models.script = {
        "findings": [
            claim | {"start_line": n, "end_line": n, "quote": lines[n - 1], "replacement": fix}
            for n, fix in fixes.items()
        ]
    }
    for _ in range(2):
        stage.bot("--inline", "--with", "openai:m")
        stage.request.push({"other.txt": str(stage.request.head)})
    assert ("merge" in stage.note, len(stage.threads)) == (True, 2)
    assert ["suggestion:" in note["body"] for note in stage.threads] == [False, True]
