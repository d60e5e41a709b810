"""Whatever happened to a branch, it gives the right triplet or a named reason. Nothing is built here."""

import tarfile

import pytest

from reviewlab.evals.crab.dataset import read_dataset
from reviewlab.evals.crab.mining.listing import Criteria
from reviewlab.evals.crab.mining.miner import MiningOptions, mine
from reviewlab.evals.crab.patches import apply_patch, reviewed_files
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from tests.support.github import Reply, payloads, refusal

A = "src/A.java"


def text(**changed):
    return "".join(f"{changed.get(f'n{number}', f'line {number}')}\n" for number in range(1, 21))


@pytest.fixture
def shop(github):
    return github.create("acme/shop", {A: text(), "other": "old\n"}, private=True)


@pytest.fixture
def pull(shop):
    """Reviewed, and not yet revised."""
    pull = shop.open_pull({A: text(n3="submitted")})
    pull.comment(A, 3, "Mend this")
    return pull


@pytest.fixture
def mined(github, tmp_path):
    def run(**criteria):
        options = MiningOptions(
            tmp_path / "out.json", tmp_path / "clones", tmp_path / "tars", criteria=Criteria(**criteria)
        )
        with GitHub(GitHubAccess(github.api_url, github.token), sleep=lambda _: None) as client:
            run.summary = mine(client, ["acme/shop"], options)
        return read_dataset(options.output).entries

    return run


def archived(tmp_path, state):
    with tarfile.open(tmp_path / f"tars/acme_shop_1_{state}.tar.gz") as tar:
        return {each.name: each.linkname or tar.extractfile(each).read() for each in tar}


def revise(pull):
    pull.push({A: text(n3="revised")})


HISTORIES = {
    "a new commit": revise,
    "an amended commit": lambda pull: pull.amend({A: text(n3="revised")}),
    "then a rebase": lambda pull: (revise(pull), pull.rebase()),
    "then a merge of the target": lambda pull: (revise(pull), pull.merge_main()),
}


@pytest.mark.parametrize(
    ("history", "method"),
    [
        (x, y)
        for x in HISTORIES
        for y in ("merge", "squash", "rebase")
        if (x, y) != ("then a merge of the target", "rebase")
    ],
)
def test_upstream_work_stays_out(shop, pull, mined, tmp_path, history, method):
    reviewed = pull.head
    shop.commit({A: text(n15="upstream"), "other": "new\n"})
    HISTORIES[history](pull)
    shop.commit({"later": "still\n"})
    merge = pull.merge(method)

    [entry] = mined()
    assert (entry.metadata.successful, entry.metadata.merge_commit_sha) == (True, merge)
    assert (entry.facts.reviewed_commit, entry.comments[0].from_, entry.comments[0].to) == (reviewed, None, 3)
    assert list(entry.files) == list(entry.diffs_before) == list(entry.diffs_after) == [A]
    assert (entry.files[A].content_before_pr, reviewed_files(entry)[A].after) == (text(), text(n3="submitted"))
    assert (
        apply_patch(text(n3="submitted"), entry.diffs_after[A]) == entry.files[A].content_after_pr == text(n3="revised")
    )
    assert archived(tmp_path, "base") == {A: text().encode(), "other": b"old\n"}
    assert archived(tmp_path, "merged")[A] == text(n3="revised", n15="upstream").encode()


def test_a_fast_forward(shop, pull, mined):
    revise(pull)
    shop.git("merge", "--ff-only", pull.head)
    pull.state, pull.merge_commit = "closed", pull.head
    assert reviewed_files(mined()[0])[A].before == text()


def lose_the_commit(shop, pull):
    pull.amend({A: text(n3="revised")})
    shop.collect_garbage()


def move_comment(**place):
    return lambda shop, pull: (vars(pull.comments[0]).update(place), revise(pull))


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (lose_the_commit, "The reviewed commit is gone (force-pushed away)"),
        (lambda shop, pull: (shop.commit({"other": "new\n"}), pull.rebase()), "Nothing but upstream work came after"),
        (lambda shop, pull: (shop.commit({A: text(n3="theirs")}), pull.rebase()), "The revision can't be told apart"),
        (move_comment(line=None), "There are no line reference for the comment"),
        (move_comment(line=99), "There are no line reference for the comment"),
        (move_comment(path="other"), "Commented file is not part of the original PR"),
    ],
)
def test_a_named_reason(shop, pull, mined, event, reason):
    event(shop, pull)
    pull.merge("squash")
    [entry] = mined()
    assert (entry.metadata.successful, entry.comments) == (False, [])
    assert entry.metadata.reason_for_failure.startswith(reason)


def test_which_pull_requests_are_taken(github, shop, mined):
    def make(*commenters, author="author", revised=True, merged=True):
        name = f"{len(shop.pulls)}.md"
        pull = shop.open_pull({name: "a\n"}, author=author)
        for commenter in commenters:
            pull.comment(name, 1, f"By {commenter}", author=commenter)
        if revised:
            pull.push({name: "b\n"})
        pull.merge() if merged else pull.close()

    make(None, author=None)
    make("reviewer", merged=False)
    make("reviewer", author="update[bot]")
    make()
    make("author", "reviewer")
    make("author")
    make("lint[bot]")
    make("reviewer", revised=False)
    github.page_size = 3
    assert [entry.metadata.pr_number for entry in mined()] == [1]
    assert len(mined.summary.reasons) == mined.summary.reasons.total() == 8
    assert len(github.requests) == 1 + 3 + 3
    taken = {entry.metadata.pr_number: entry.comments[0].body for entry in mined(max_comments=2, include_bots=True)}
    assert taken == {1: "By None", 3: "By reviewer", 5: "By reviewer", 7: "By lint[bot]"}


def test_files_of_every_kind(shop, mined, tmp_path):
    shop.commit({".gitattributes": "* -diff export-ignore\n", "gone": "x\n"})
    (shop.root / "link").symlink_to("other")
    submitted = {
        "src/B é.java": text(n3="moved"),
        "crlf": "\ufeffa\r\nb",
        "image": b"\x89PNG\0\1",
        "latin": b"caf\xe9\n",
    }
    pull = shop.open_pull(submitted | {A: None, "gone": None})
    pull.comment("src/B é.java", 3, "Keep the old line", side="LEFT", start_line=2)
    pull.push({"crlf": "\ufeffa\r\nc\r\n", "new": "later\n"})
    pull.merge()

    [entry] = mined()
    facts = entry.facts
    assert (facts.side, entry.comments[0].lines, facts.renamed, facts.deleted) == (
        "old",
        (2, 3),
        {"src/B é.java": A},
        ["gone"],
    )
    assert (entry.diffs_before["image"], "new" in entry.files, "new" in facts.reviewed_paths) == (None, True, False)
    assert apply_patch(reviewed_files(entry)["crlf"].after, entry.diffs_after["crlf"]) == "\ufeffa\r\nc\r\n"
    reviewed = archived(tmp_path, "reviewed")
    assert (reviewed["image"], reviewed["latin"], reviewed["link"]) == (b"\x89PNG\0\1", b"caf\xe9\n", "other")


def test_a_comment_from_before_github_gave_lines(github, pull, mined):
    revise(pull)
    pull.merge()
    hunk = "@@ -1,6 +1,6 @@\n line 1\n line 2\n-line 3\n+submitted"
    old = payloads.review_comment(pull.comments[0]) | {"original_line": None, "original_position": 4, "diff_hunk": hunk}
    github.fail("pulls/comments", refusal(502, "Too large to list"), times=9)
    github.fail("pulls/1/comments", Reply(200, [old]))
    assert mined()[0].comments[0].to == 3


@pytest.mark.parametrize("commit", [None, "--upload-pack=x"])
def test_an_odd_id_fails_only_its_own_pull_request(github, pull, mined, commit):
    revise(pull)
    pull.merge()
    odd = payloads.review_comment(pull.comments[0]) | {"original_commit_id": commit}
    github.fail("pulls/comments", Reply(200, [odd]))
    assert mined()[0].metadata.reason_for_failure.startswith("The reviewed commit is gone")


def test_only_what_may_pass_is_tried_again(github, pull, mined):
    revise(pull)
    pull.merge()
    github.fail("info/refs", Reply(503))
    assert mined()[0].metadata.reason_for_failure == "Couldn't clone the repository"
    assert mined()[0].metadata.successful
    github.fetches.clear()
    assert (mined()[0].metadata.successful, mined.summary.reused, github.fetches) == (True, 1, [])


def test_a_shallow_clone_is_deepened_and_otherwise_left_alone(shop, pull, mined, tmp_path):
    revise(pull)
    pull.merge("squash")
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), clone := tmp_path / "clones/acme/shop")
    (clone / "other").write_text("my own work\n")
    refs = shop.git("-C", clone, "for-each-ref")
    assert mined()[0].metadata.successful
    assert ((clone / "other").read_text(), shop.git("-C", clone, "for-each-ref")) == ("my own work\n", refs)
