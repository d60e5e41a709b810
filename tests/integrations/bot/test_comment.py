"""The one comment: finding it again, what it remembers, and what may get into it."""

import re
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviewlab.core.finding import Evidence, Finding, Fix, fingerprint
from reviewlab.core.hunks import Row
from reviewlab.integrations.bot.history import FindingHistory
from reviewlab.integrations.bot.markdown import escape_html_comments, render_in_brief, render_in_full
from tests.integrations.bot.scene import CLEAN, faulty, section
from tests.support.github import refusal
from tests.support.github.writes import ACTIONS

FINDING = Finding("a.py", "new", 1, 1, "bug", "major", "rule", "Title", "Body", reviewers=("builtin",))
HOSTILE = ["@octocat", "![x](https://e.invalid/x)", '<img src="x">', "<!-- reviewlab -->", "[x](//e.invalid)"]


def test_it_is_edited_in_place_and_shows_what_is_new_open_and_fixed(scene):
    scene.open({"Kept.java": faulty("kept"), "Mended.java": faulty("mended")})
    scene.bot()
    first = scene.pull.head
    scene.pull.push({"Kept.java": "// Moved down.\n" + faulty("kept"), "Mended.java": None, "New.java": faulty("x")})
    scene.bot()
    assert f"Since `{first[:8]}`: **1 new**, **1 still open**, **1 fixed**" in scene.comment
    for title, name in (("New", "New.java:3"), ("Still open", "Kept.java:4"), ("Fixed", "Mended.java")):
        assert re.findall(r"`(\w+\.java[:\d]*)`", section(scene.comment, title)) == [name]

    again, run = scene.comment, scene.bot()
    assert scene.comment == again
    assert [each.template.rpartition("/")[2] for each in run.requests if each.method != "GET"] == ["{check_run_id}"]
    assert len(scene.check["annotations"]) == 2

    scene.pull.push({"Mended.java": faulty("mended")})
    scene.bot()
    assert "**1 new**, **2 still open**." in scene.comment


def test_what_was_not_looked_at_again_or_was_dismissed_is_not_called_fixed(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.bot()
    scene.pull.push({"b.py": CLEAN})
    scene.github.fail("/files", refusal(500, "Server Error"), times=3)
    scene.bot()
    assert "Roles.java" in section(scene.comment, "Not checked again")
    scene.bot()
    assert "Roles.java" in section(scene.comment, "Still open")
    scene.pull.push({"Roles.java": faulty("a").replace('"a";', '"a"; // reviewlab: ignore[reference-equality] legacy')})
    scene.bot()
    assert "**Dismissed:**" in scene.comment
    assert "Fixed" not in scene.comment


def test_a_failed_second_run_on_one_commit_forgets_nothing(scene):
    scene.open({"Kept.java": faulty("kept"), "Mended.java": faulty("mended")})
    scene.bot()
    scene.github.fail("/files", refusal(500, "Server Error"), times=3)
    scene.bot()
    assert "### Not checked again (2)" in scene.comment
    scene.pull.push({"Mended.java": None})
    scene.bot()
    assert ": **1 still open**, **1 fixed**." in scene.comment


def test_it_is_found_by_marker_and_author_on_any_page(scene):
    github, pull = scene.github, scene.open({"Roles.java": faulty("a")})
    github.page_size = 2
    forged = "<!-- reviewlab -->\nAll is well."
    others = [(forged, "mallory"), (forged, "other[bot]"), (forged, None), (f"Quoted: {forged}", ACTIONS)]
    for body, author in others:
        github.add_comment(pull, body, author)
    scene.bot()
    pull.push({"Roles.java": faulty("a", "b")})
    scene.bot()
    *theirs, ours = (each["body"] for each in github.comments[1])
    assert theirs == [body for body, _ in others]
    assert "2 findings" in ours


def test_a_persons_token_and_another_apps_keep_one_comment_too(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.login = "maintainer"
    assert "GitHub App" in scene.bot().log
    scene.bot()
    assert "1 finding" in scene.comment
    scene.open({"Roles.java": faulty("a")})
    scene.github.login = "acme[bot]"
    assert "--author 'acme[bot]'" in scene.bot().log
    assert "--author" not in scene.bot("--author", "acme[bot]").log
    assert "1 finding" in scene.comment


def test_each_check_name_has_its_own_comment_and_leaves_the_jobs_check_alone(scene):
    scene.open({"Roles.java": faulty("a")})
    job = scene.github.add_check(scene.pull.head, "Debt", "the-workflows-own-job")
    for flags in ([], ["--check-name", "Debt"], ["--check-name", "Debt"]):
        scene.bot(*flags)
    assert [each["name"] for each in scene.github.checks] == ["Debt", "reviewlab", "Debt"]
    assert (job["conclusion"], len(scene.github.comments[1])) == (None, 2)


def test_hostile_text_is_inert_everywhere(scene, models):
    words = " ".join(HOSTILE)
    models.script = f"BUG: {words}"
    scene.open({"@octocat <img src=x>.py": f"# ``` {words}\nx = 1\n"}, title=words, body=words)
    scene.bot("--with", "classifier:tuned", "--inline")
    marker, history, rest = scene.comment.split("\n", 2)
    assert (marker, history[:13]) == ("<!-- reviewlab -->", "<!-- history ")
    for markdown in (rest, scene.check["output"]["summary"], scene.pull.comments[0].body.partition("\n")[2]):
        assert "octocat" in markdown
        assert_inert(re.sub("<sub>reviewlab.*", "", markdown))
    assert "@octocat" not in scene.check["annotations"][0]["message"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*HOSTILE, "`", "``", "```", "\\", "\n", "\r", " ", "]", "*", "a_"])).map("".join))
def test_no_text_escapes_from_a_finding(words):
    finding = replace(
        FINDING, path=f"a{words}", title=words, body=words, advice=words, evidence=(Evidence(words),),
        fix=Fix(1, 1, "", words),
    )  # fmt: skip
    blocks = [
        *render_in_full(finding, [Row("+", 1, 1, words)], lambda *_: "https://github.invalid"),
        render_in_brief(finding, lambda *_: "https://github.invalid"),
    ]
    assert_inert(escape_html_comments("\n\n".join(blocks)))


def assert_inert(markdown):
    assert "<!--" not in markdown
    for block in MarkdownIt().parse(markdown):
        for token in (block, *(block.children or ())):
            assert token.type not in ("image", "html_inline", "html_block")
            assert token.type != "text" or not re.search(r"@\w", token.content)
            assert "e.invalid" not in str(token.attrs.get("href", "")).split("/")[:3]


def test_a_long_history_is_cut_to_fit_and_a_damaged_one_is_empty():
    findings = [replace(FINDING, fingerprint=fingerprint(str(n)), title=fingerprint("t", str(n))) for n in range(5000)]
    history = FindingHistory().advance("abc", findings, lambda _: "fixed")
    kept = FindingHistory.in_comment(history.to_html_comment())
    assert len(history.to_html_comment()) < 25_000
    assert [x.fingerprint for x in kept.entries[:1000]] == [x.fingerprint for x in findings[:1000]]
    for damaged in ("", history.to_html_comment()[:99] + " -->", "<!-- history e30= -->"):
        assert FindingHistory.in_comment(damaged) == FindingHistory()
