import json

import pytest

from reviewlab.core.case import FileTexts, Label, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import read_tasks
from reviewlab.evals.cases.importers.aacr import import_aacr
from reviewlab.evals.cases.importers.martian import import_martian
from reviewlab.evals.cases.importers.sources import ImportSummary, find_clone
from tests.support.repo import Repo

PULL = "https://github.com/acme/shop/pull/"
PROPOSED = {"cart.py": FileTexts("total = 0\n", "total = 0\ntax = 2\n")}


@pytest.fixture
def shop(tmp_path):
    """Pull request 7 changes one file, and the main branch has moved on since."""
    repo = Repo.create(tmp_path / "clones" / "acme+shop")
    repo.commit({"cart.py": "total = 0\n"})
    repo.git("checkout", "-q", "-b", "tax")
    repo.git("update-ref", "refs/pull/7/head", repo.commit({"cart.py": "total = 0\ntax = 2\n"}))
    repo.git("checkout", "-q", "main")
    repo.commit({"later.py": "x = 1\n"})
    return repo


def saved(tmp_path, rows):
    (path := tmp_path / "rows.json").write_text(json.dumps(rows))
    return path


def comment(**more):
    place = {"path": "cart.py", "side": "right", "from_line": 2, "to_line": 2}
    return {"is_ai_comment": False, "note": "The tax is fixed.", "category": "Code Defect"} | place | more


def pull(url, *comments, **more):
    return {"githubPrUrl": url, "source_commit": "main", "target_commit": "tax", "comments": comments} | more


def test_aacr_accounts_for_every_row(shop, tmp_path):
    rows = [
        pull(f"{PULL}7", comment(), comment(path="later.py"), comment(to_line=3)),
        pull(f"{PULL}7", comment()),
        pull(f"{PULL}8", comment(), target_commit="0" * 40),
        pull("https://github.com/acme/till/pull/1", comment()),
        {"comments": []},
    ]
    [case] = import_aacr(saved(tmp_path, rows), shop.root.parent, summary := ImportSummary())
    assert (case.files, case.basis, case.repo) == (PROPOSED, "human", "acme/shop")
    assert case.labels == (Label("cart.py", "new", 2, 2, "bug", text="The tax is fixed.", basis="human"),)
    assert summary.kept == {"pull request": 1, "comment": 1}
    causes = ["not among", "not a range", "repeats", "not in the clone", "no clone of acme/till", "is missing"]
    assert all(cause in reason for cause, (_, reason) in zip(causes, summary.omitted, strict=True))


@pytest.mark.parametrize(("human_only", "basis", "labels"), [(False, "model-labelled", 2), (True, "human", 1)])
def test_aacr_says_when_a_model_wrote_a_label(shop, tmp_path, human_only, basis, labels):
    source = saved(tmp_path, [pull(f"{PULL}7", comment(), comment(is_ai_comment=True))])
    [case] = import_aacr(source, shop.root.parent, ImportSummary(), human_only=human_only)
    assert (case.basis, [label.basis for label in case.labels]) == (basis, ["human", "model-labelled"][:labels])


@pytest.mark.parametrize("is_merged", [False, True])
def test_martian_finds_what_a_pull_request_proposed(shop, tmp_path, is_merged):
    if is_merged:
        shop.git("merge", "-q", "--no-edit", "tax")
        shop.commit({"cart.py": "total = 1\n"})
    row = {"pr_title": "Add tax", "url": f"{PULL}7", "comments": [{"comment": "Fixed rate.", "severity": "High "}]}
    [case] = import_martian(saved(tmp_path, [row]), shop.root.parent, ImportSummary())
    assert (case.title, case.files, case.labels) == (
        "Add tax",
        PROPOSED,
        (Label(severity="major", text="Fixed rate."),),
    )


def test_a_pull_request_has_the_date_of_its_first_commit(shop, tmp_path):
    shop.git("checkout", "-q", "tax")
    shop.git("commit", "-q", "--amend", "--no-edit", "--date=2001-02-03T12:00:00Z")
    shop.git("update-ref", "refs/pull/7/head", shop.commit({"cart.py": "total = 0\ntax = 3\n"}))
    shop.git("checkout", "-q", "main")
    [one] = import_aacr(saved(tmp_path, [pull(f"{PULL}7", comment())]), shop.root.parent, ImportSummary())
    row = {"url": f"{PULL}7", "comments": [{"comment": "Fixed rate."}]}
    [other] = import_martian(saved(tmp_path, [row]), shop.root.parent, ImportSummary())
    assert one.date == other.date == "2001-02-03"


def test_martian_follows_a_copy_to_its_commit_or_does_without_code(shop, tmp_path):
    original = f"https://github.com/acme/shop/commit/{shop.git('rev-parse', 'tax')}"
    row = {"url": "https://github.com/copy/cat/pull/1", "original_url": original, "comments": [{"comment": "Rate."}]}
    source = saved(tmp_path, [row])
    found = [
        case.files for clones in (shop.root.parent, None) for case in import_martian(source, clones, ImportSummary())
    ]
    assert found == [PROPOSED, {}]


@pytest.mark.parametrize("layout", ["acme+shop/repo", "Acme/Shop", "shop.git"])
def test_finds_a_clone_in_each_layout_and_not_the_repository_around_it(repo, layout):
    repo.git("init", "-q", "--bare", layout)
    (repo.root / "till").mkdir()
    assert find_clone(repo.root, "acme/shop").root.samefile(repo.root / layout)
    with pytest.raises(ReviewlabError, match="no clone"):
        find_clone(repo.root, "acme/till")


def test_quixbugs_from_a_bare_clone(repo, tmp_path):
    code = "def evens(limit):\n    yield from range({}, limit, 2)\n"
    skipping = "def test(given):\n    if given == [99]:\n        pytest.skip('slow')\n"
    repo.commit(
        {
            "python_programs/evens.py": code.format(1) + '\n"""\nThe even numbers.\n"""\n',
            "correct_python_programs/evens.py": code.format(0) + '\n"""another way"""\n',
            "json_testcases/evens.json": "[[3], [0, 2]]\n[[99], []]\nnonsense\n",
            "python_testcases/test_evens.py": skipping,
            "python_programs/graph.py": "def graph(node): pass\n",
        }
    )
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    run = repo.run("cases", "import", "quixbugs", tmp_path / "bare", "-o", tmp_path / "tasks.jsonl")
    [task] = read_tasks(tmp_path / "tasks.jsonl")
    assert (task.description, task.tests) == ("The even numbers.", (TaskTest([3], [0, 2]),))
    for source, result in ((task.solution, [0, 2]), (task.buggy_code, [1])):
        exec(source, names := {})
        assert (names[task.entry_point](3), '"""' in source) == (result, False)
    assert (run.stderr.count("Left out"), "James Koppel" in run.stderr) == (3, True)


def test_an_empty_import_replaces_nothing(repo, tmp_path):
    repo.write({"cases.jsonl": (earlier := '{"schema": 1, "id": "aacr-1", "files": {}}\n')})
    source = saved(tmp_path, [pull(f"{PULL}7", comment())])
    run = repo.run("cases", "import", "aacr", source, "--clones", ".", "-o", "cases.jsonl")
    assert (run.returncode, (repo.root / "cases.jsonl").read_text()) == (2, earlier)
    assert "no clone of acme/shop" in run.stderr
