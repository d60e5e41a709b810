"""`reviewlab install github`, `gitlab` and `pre-commit`."""

import json
import shlex
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.cli.integrations import install, uninstall
from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install import source
from reviewlab.integrations.install.additions import GitLabJob, PreCommitRepo
from tests.integrations.install.test_installing import run, snapshot
from tests.support import manual
from tests.support.repo import Repo

COMMIT = "0123456789abcdef0123456789abcdef01234567"
URL = "https://git.example.com/tools/reviewlab.git"
SOURCE = ("--source", f"{URL}@{COMMIT}")
CI, HOOKS = ".gitlab-ci.yml", ".pre-commit-config.yaml"
FILES = {"gitlab": CI, "pre-commit": HOOKS}
STAGED = "# Ours\nstages: [lint, ship]\n\nlint:\n  stage: lint\n  script: !reference [.a, script]  # why\n# end\n"
BLACK = "repos:\n-   repo: local  # ours\n    hooks:\n    -   id: black\n\n# For the service\nci:\n    skip: [black]\n"
ON_REQUESTS = "rules: [{if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"'}]"


def load(repo, path):
    return list(yaml.load_all((repo.root / path).read_bytes(), yaml.BaseLoader))[-1]


@pytest.fixture
def installed_from(monkeypatch):
    def pretend(origin):
        record = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
        monkeypatch.setattr(source, "distribution", lambda name: record)

    return pretend


@pytest.mark.parametrize(
    ("target", "text"),
    [
        *((target, None) for target in ("github", "gitlab", "pre-commit")),
        *((target, text) for target in FILES for text in ("", "\n", "# Soon", "---\n# Soon\n")),
        ("gitlab", STAGED),
        ("gitlab", STAGED.replace("\n", "\r\n").rstrip().encode("utf-8-sig")),
        ("gitlab", STAGED.encode("utf-16")),
        ("gitlab", STAGED.replace("\n", "\r\n", 2).encode()),
        ("gitlab", "spec:\n  inputs: {a: {}}\n---\na:\n  script: |\n    one\n    # two\n...\n"),
        ("gitlab", "  a:\n    script: b\n\n\n"),
        ("pre-commit", BLACK),
        ("pre-commit", BLACK.replace("\n", "\r\n").encode()),
        ("pre-commit", "repos:\n  - repo: local\n    hooks: &h\n      - {id: a}\n  - repo: meta\n    hooks: *h"),
        ("pre-commit", "repos:\n  - repo: local\n    hooks:\n      - entry: |\n          a\n          # b\n"),
        ("pre-commit", "repos: []  # none yet\nfail_fast: true\n"),
        ("pre-commit", "repos:\n# none yet\n"),
        ("pre-commit", "fail_fast: true\n"),
        ("pre-commit", '{"repos": [{"repo": "meta", "hooks": []}]}'),
        ("pre-commit", '{"repos": []}'),
    ],
)
def test_twice_changes_nothing_and_uninstalling_restores_every_byte(repo, target, text):
    repo.write({} if text is None else {FILES[target]: text})
    before, data = snapshot(repo.root), {} if text is None else load_or_empty(repo, FILES[target])
    assert COMMIT in run(install, repo, target, *SOURCE, "--dry-run").stdout
    assert snapshot(repo.root) == before
    run(install, repo, target, "--source", f"{URL}@{'f' * 40}")
    run(install, repo, target, *SOURCE)
    installed = snapshot(repo.root)
    if target == "gitlab":
        assert {**load(repo, CI), "reviewlab": None} == {**data, "reviewlab": None}
    elif target == "pre-commit":
        entry = {"repo": URL, "rev": COMMIT, "hooks": [{"id": "reviewlab"}]}
        assert load(repo, HOOKS) == data | {"repos": [*data.get("repos", ()), entry]}
    assert "nothing to change" in run(install, repo, target, *SOURCE).stderr
    assert snapshot(repo.root) == installed
    run(uninstall, repo, target)
    assert snapshot(repo.root) == before


def load_or_empty(repo, path):
    return [None, *yaml.load_all((repo.root / path).read_bytes(), yaml.BaseLoader)][-1] or {}


_WORDS = st.text("ab-:# \n'", max_size=6)
_VALUES = st.recursive(_WORDS, lambda x: st.lists(x, max_size=2) | st.dictionaries(_WORDS, x, max_size=2), max_leaves=5)


@settings(max_examples=60)
@given(
    st.fixed_dictionaries(
        {"repos": st.lists(st.fixed_dictionaries({"repo": _VALUES}), max_size=2)}, optional={"z": _VALUES}
    ),
    st.sampled_from([False, None]),
    st.integers(2, 5),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_layout_is_restored(data, flow, width, newline):
    text = yaml.safe_dump(data | {"a": {"b": "c"}}, default_flow_style=flow, indent=width, line_break=newline)
    for addition in (PreCommitRepo(HOOKS, URL, "1" * 40), GitLabJob(CI, "reviewlab:\n  script: a\n")):
        file = SimpleNamespace(path=addition.path, text=text, was_empty={})
        addition.add(file)
        assert addition.presence(file) == "same"
        addition.remove(file)
        assert file.text == text


@pytest.mark.parametrize(
    ("target", "path", "theirs"),
    [
        ("github", ".github/workflows/review.yml", "name: Ours\n"),
        ("github", ".github/workflows/review.yml", "name: Our reviewlab\n"),
        ("gitlab", CI, "reviewlab:\n  script: ours\n"),
        ("pre-commit", HOOKS, "repos:\n- {repo: local, hooks: [{id: reviewlab}]}\n"),
    ],
)
def test_what_is_the_users_is_never_overwritten(repo, target, path, theirs):
    repo.write({path: theirs})
    assert ("Left as it is" in run(install, repo, target, *SOURCE).stderr) == ("reviewlab" in theirs)
    run(uninstall, repo, target)
    assert (repo.root / path).read_text() == theirs


@pytest.mark.parametrize(
    ("target", "later"), [("gitlab", "\n# Ours\nship:\n  script: b\n"), ("pre-commit", "# Ours\n-   repo: meta\n")]
)
def test_later_work_survives_uninstalling(repo, target, later):
    file, first = repo.root / FILES[target], "repos:\n-   repo: local\n"
    file.write_text(first)
    run(install, repo, target, *SOURCE)
    file.write_text(edited := file.read_text() + later)
    file.write_text(edited.replace(COMMIT, "v2"))
    assert "Left as it is" in run(install, repo, target, *SOURCE).stderr
    file.write_text(edited.replace("  hooks:", "  hooks:  # mine").replace("reviewlab:\n", "reviewlab:\n  # mine\n"))
    with pytest.raises(ReviewlabError, match="a comment of yours"):
        run(uninstall, repo, target)
    file.write_text(edited)
    run(uninstall, repo, target)
    assert file.read_text() == first + later


@pytest.mark.parametrize(
    ("files", "stage", "is_for_branches"),
    [
        ({}, "test", False),
        ({CI: STAGED}, "lint", True),
        ({CI: f"stages: [.pre, [build, test]]\na: {{{ON_REQUESTS}}}"}, "test", False),
        ({CI: "a: {only: [merge_requests]}"}, "test", False),
        ({CI: "a: {except: [merge_requests]}"}, "test", True),
        ({CI: "a: {rules: [{if: $CI_MERGE_REQUEST_IID, when: never}, {when: always}]}"}, "test", True),
        ({CI: "a: {rules: [{if: '$CI_PIPELINE_SOURCE != \"merge_request_event\"'}]}"}, "test", True),
        ({CI: "workflow: {rules: [{if: $CI_COMMIT_TAG, when: never}, {when: always}]}\na: {}"}, "test", False),
        ({CI: "workflow: {rules: [{if: $CI_MERGE_REQUEST_ID, when: never}, {when: always}]}"}, "test", True),
        (
            {CI: "include: /ci/**.yml", "ci/a.yml": f"include: {CI}\nstages: [check]\nworkflow: {{{ON_REQUESTS}}}"},
            "check",
            False,
        ),
        ({CI: "include: [{project: acme/ci, file: all.yml}]"}, ".post", True),
        ({CI: "include: {template: Workflows/MergeRequest-Pipelines.gitlab-ci.yml}\nstages: [a]"}, "a", False),
    ],
)
def test_the_job_joins_the_stages_and_pipelines_that_are_there(repo, files, stage, is_for_branches):
    repo.write(files)
    assert ("branch pipelines" in run(install, repo, "gitlab", *SOURCE).stderr) == is_for_branches
    job = load(repo, CI)["reviewlab"]
    assert (job["stage"], "merge_request_event" not in job["rules"][0]["if"]) == (stage, is_for_branches)
    assert "nothing to change" in run(install, repo, "gitlab", *SOURCE).stderr
    run(install, repo, "gitlab", *SOURCE, "--pipeline", "merge-request")
    assert "merge_request_event" in load(repo, CI)["reviewlab"]["rules"][0]["if"]


def test_the_jobs_commands_keep_their_quoting_and_use_its_token_only_at_home(repo):
    tests = "pytest -k 'a: b' # $HOME"
    run(
        install,
        repo,
        "gitlab",
        *SOURCE,
        "--test-command",
        tests,
        "--setup-command",
        "pip install .",
        "--fail-on",
        "never",
    )
    pip, sandbox, _, bot = load(repo, CI)["reviewlab"]["script"]
    assert shlex.split(pip)[-1] == f"reviewlab[rules] @ git+{URL}@{COMMIT}"
    assert ("bubblewrap" in sandbox, shlex.split(bot)[2:]) == (True, ["--inline", "--test-command", tests])
    repo.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    run(install, repo, "gitlab", *SOURCE)
    assert "//gitlab-ci-token:${CI_JOB_TOKEN}@git.example.com/" in load(repo, CI)["reviewlab"]["script"][0]


@pytest.mark.parametrize(
    ("url", "for_hooks"),
    [
        (URL, URL),
        (URL.replace("//", "//me:s3cret@"), URL),
        (URL.replace("//", "//s3cret@") + "?private_token=s3cret", URL),
        (
            "ssh://git:s3cret@git.example.com:2222/tools/reviewlab.git",
            "ssh://git@git.example.com:2222/tools/reviewlab.git",
        ),
        ("git@git.example.com:tools/reviewlab.git", "ssh://git@git.example.com/tools/reviewlab.git"),
    ],
)
def test_the_source_is_this_installations_and_has_no_credentials(repo, installed_from, url, for_hooks):
    installed_from({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}})
    for target in ("github", "gitlab", "pre-commit"):
        run(install, repo, target)
    assert load(repo, HOOKS)["repos"][0]["repo"] == for_hooks
    for path in (CI, ".github/workflows/review.yml"):
        assert f'"reviewlab[rules] @ git+{URL}@{COMMIT}"' in (repo.root / path).read_text()
    assert not any(word in str(snapshot(repo.root)) for word in ("s3cret", "FILL-IN"))


def test_a_checkout_gives_its_remote_and_head(repo, installed_from, tmp_path):
    checkout = Repo.create(tmp_path / "my tools")
    head = checkout.commit({"a": "1"})
    installed_from({"url": checkout.root.as_uri(), "dir_info": {"editable": True}})
    with pytest.raises(ReviewlabError, match=r"no remote.*--source"):
        run(install, repo, "pre-commit")
    assert source.find_source((tmp_path / "gone").as_uri()).revision == head
    checkout.git("remote", "add", "origin", URL.replace("//", "//me:s3cret@"))
    assert f"Push commit {head[:8]}" in run(install, repo, "pre-commit").stderr
    checkout.git("update-ref", "refs/remotes/origin/main", head)
    assert source.find_source(None) == source.Source(URL, head)


def test_a_tag_or_branch_is_pinned_to_its_commit(repo, installed_from):
    installed_from(None)
    tagged = repo.commit({"a": "1"})
    repo.git("tag", "-a", "v1", "-m", "One")
    head, url = repo.commit({"a": "2"}), repo.root.as_uri()
    assert [source.find_source(x).revision for x in (f"git+{url}@v1", f"{url}@main", str(repo.root))] == [
        tagged,
        head,
        head,
    ]
    with pytest.raises(ReviewlabError, match="no branch or tag 'v2'"):
        source.find_source(f"{url}@v2")
    assert "Check that it has v1" in source.find_source(f"{url}/gone@v1").warning


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({}, ["github"], "source is unknown"),
        ({}, ["gitlab", "--source", "reviewlab"], "not the URL"),
        ({}, ["gitlab", "--source", "https://me:s3/cret@example.com/reviewlab"], "not the URL"),
        ({}, ["github", "--source", "https://example.com/$(id)/a@main"], "not the URL"),
        ({}, ["pre-commit", "--source", "https://example.com/reviewlab-1-py3-none-any.whl"], "only from git"),
        ({}, ["pre-commit", *SOURCE, "--test-command", "pytest"], "not for pre-commit"),
        ({}, ["claude", *SOURCE], "not for claude"),
        ({CI: "a: b\n\tc: ["}, ["gitlab", *SOURCE], "not valid YAML, at line 2"),
        ({CI: b"a: b\rc: d\r"}, ["gitlab", *SOURCE], "lone carriage return"),
        ({CI: "- a"}, ["gitlab", *SOURCE], "not hold a mapping"),
        ({CI: "{a: {script: b}}"}, ["gitlab", *SOURCE], "block style"),
        ({HOOKS: "repos: none"}, ["pre-commit", *SOURCE], "not a list"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(repo, installed_from, files, arguments, cause):
    installed_from(None)
    repo.write(files)
    before = snapshot(repo.root)
    with pytest.raises(ReviewlabError, match=cause):
        run(install, repo, *arguments)
    assert snapshot(repo.root) == before


def test_the_manual_shows_the_job_as_it_is(repo):
    run(install, repo, "gitlab", *SOURCE)
    assert (repo.root / CI).read_text().replace(COMMIT, "v1") in manual.read("gitlab.md")
