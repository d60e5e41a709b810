"""`--repo`: reviewers and agents see a case's whole tree, and nothing that gives the answer away."""

import json
from dataclasses import replace

import pytest

from reviewlab.core.case import Case, FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.review import ReviewEnvironment
from reviewlab.evals.cases.checkouts import find_checkouts, open_case
from reviewlab.evals.cases.files import read_cases, write_cases
from reviewlab.evals.cases.twins import TwinOptions, make_twins
from tests.evals.bench.bench_scene import bench, results
from tests.support.repo import Repo, run_reviewlab

QUOTA = """from shop.limits import find_limit


def fits(customer, used_so_far):
    limit_of_the_plan = find_limit(customer)
    used_so_far = int(used_so_far)
    return used_so_far < limit_of_the_plan
"""
LIMITS = "def find_limit(customer):\n    return customer.plan.größe\n"
SECRET = "hunter2-correct-horse"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A clone, and twins of its second commit, which copies a vendored file."""
    repo = Repo.create(tmp_path_factory.mktemp("clones") / "shop")
    (repo.root / "link.py").symlink_to("shop/quota.py")
    files = {"shop/limits.py": LIMITS, "vendor/quota.py": f"# Vendored.\n{QUOTA}", "logo.png": b"\0PNG"}
    many = {f"docs/many/page{n}.py": f"page = {n}\n" for n in range(250)}
    repo.commit(files | many | {".env": f"DB_PASSWORD={SECRET}\n"})
    repo.commit({"shop/quota.py": QUOTA}, "Add quotas")
    make_twins(TwinOptions(repo.root, cases := repo.root.parent / "twins.jsonl", pairs=1))
    repo.commit({"shop/limits.py": "LATER = 1\n", "later.py": "LATER = 2\n"})
    repo.write({"untracked.py": "LATER = 3\n"})
    return repo, cases


def look(environment, kind, **fields):
    return environment.step({"action_type": kind, **fields})


def test_an_agent_sees_the_tree_at_the_commit_and_twins_differ_by_the_bug_alone(shop):
    repo, cases = shop
    environment, seen = ReviewEnvironment(cases, repo=repo.root.parent), []
    for case in read_cases(cases):
        start = environment.reset(case.id)
        assert "shop/limits.py" in start.available_files and len(start.available_files) < 40
        paths = (
            "shop/limits.py",
            ".env",
            "logo.png",
            ".",
            "docs/many",
            "later.py",
            "vendor/quota.py",
            "link.py",
            "../x",
        )
        steps = [look(environment, "inspect_file", path=path) for path in paths]
        steps += [look(environment, "search", text=text) for text in ("PLAN.GRÖßE", "later", SECRET, "page =")]
        limits, env, logo, root, many, *refused, found, later, secret, pages = (
            s.observation.latest_event for s in steps
        )
        assert (limits.content, SECRET in env.content, "binary" in logo.title) == (LIMITS, False, True)
        assert root.content.split() == [".env", "docs/", "logo.png", "shop/"]
        assert (len(many.content.split()), len(pages.content.splitlines())) == (200, 30)
        assert [event.kind for event in refused] == ["error"] * 4
        assert (found.content.split(":")[:2], later.content, secret.content) == (["shop/limits.py", "2"], "", "")
        hits = look(environment, "search", text="used_so_far").observation.latest_event.content
        assert {hit.partition(":")[0] for hit in hits.splitlines()} == {"shop/quota.py"}
        seen.append([start.model_dump(exclude={"task_id"}), *(step.observation.latest_event for step in steps)])
    assert seen[0] == seen[1]


def test_a_name_that_is_not_utf_8_breaks_no_observation(repo):
    commit = repo.commit({"caf\udce9.py": "found = 1\n", "app.py": "x = 1\n"})
    environment = ReviewEnvironment([Case("c", {"app.py": FileTexts(None, "x = 2\n")}, commit=commit)], repo=repo.root)
    assert "app.py" in environment.reset("c").model_dump_json()
    assert "app.py" in look(environment, "inspect_file", path=".").observation.model_dump_json()
    assert "0 lines with" in look(environment, "search", text="found").observation.model_dump_json()


def test_the_trees_files_neither_earn_nor_cost(shop):
    repo, cases = shop
    environment = ReviewEnvironment(cases, repo=[repo.root])
    environment.reset(index=0)
    assert look(environment, "inspect_diff", path="shop/quota.py").reward > 0
    assert look(environment, "inspect_file", path="shop/limits.py").reward == 0
    assert look(environment, "search", text="find_limit", path="shop").observation.latest_event.title[:7] == "3 lines"


def test_prompts_have_evidence_from_the_tree_and_never_the_right_line(shop, tmp_path):
    repo, cases = shop
    written = bench("run", cases, "--repo", repo.root, "--write-prompts", tmp_path / "prompts", "--workers", 1)
    prompts = [(tmp_path / path).read_text() for path in written.stdout.splitlines()]
    [label] = (label for case in read_cases(cases) for label in case.labels)
    right = QUOTA.splitlines()[label.start_line - 1]
    assert sorted(right in prompt for prompt in prompts) == [False, True]
    assert all("customer.plan" in prompt and "LATER" not in prompt for prompt in prompts)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_what_mining_left_out_is_as_before_the_commit(repo, is_reversed):
    repo.commit({"app.py": "x = 1\n", "NEWS": "old\n", "notes.py": "y = 1\n", "old.py": LIMITS})
    told = {"NEWS": "the answer\n", "test_app.py": "# the answer\n", "notes.py": "y = 1  # the answer\n"}
    moved = {"old.py": None, "new/limits.py": LIMITS + "# answer\n", "new/__init__.py": ""}
    commit = repo.commit({"app.py": "x = 2  # the answer\n"} | told | moved, "Fix the answer")
    texts = FileTexts("x = 2\n", "x = 1\n") if is_reversed else FileTexts("x = 1\n", "x = 2\n")
    case = Case("c", {"app.py": texts}, basis="reversed-fix" if is_reversed else "presumed-clean", commit=commit)
    with open_case(case, find_checkouts([case], [repo.root])["c"]) as (_, project):
        for tree in (project.base, project.head):
            assert sorted(tree.blob_ids()) == ["NEWS", "app.py", "new/__init__.py", "new/limits.py", "notes.py"]
            assert not any("answer" in tree.read(path) for path in tree.blob_ids())
            assert tree.paths_with(["answer"], ["py"]) == []
        subjects = project.history and [one.subject for one in project.history.recent(9)]
        assert subjects == (None if is_reversed else ["Change"])


@pytest.mark.parametrize(
    ("basis", "expected"), [("bug-introducing", [None, "a\n", "new"]), ("reversed-fix", ["a\n", "a\n", "old"])]
)
def test_the_files_around_a_mined_case_fit_the_code_that_it_leaves(repo, basis, expected):
    paths = ("test_rewritten.py", "test_extended.py", "pyproject.toml")
    repo.commit({"app.py": "x = 1\n"} | dict(zip(paths, ("a\n", "a\n", "old"), strict=True)))
    commit = repo.commit({"app.py": "x = 2\n"} | dict(zip(paths, ("b\n", "a\nb\n", "new"), strict=True)))
    case = Case("c", {"app.py": FileTexts("x = 1\n", "x = 2\n")}, basis=basis, commit=commit)
    with open_case(case, find_checkouts([case], [repo.root])["c"]) as (_, project):
        assert list(map(project.head.read, paths)) == expected


def test_builtin_finds_a_broken_caller_only_with_the_tree_and_runs_do_not_mix(repo, tmp_path):
    repo.commit({"lib.py": (old := "def total(a):\n    return a\n"), "app.py": "from lib import total\n\ntotal(1)\n"})
    commit = repo.commit({"lib.py": (new := "def total(a, b):\n    return a + b\n")})
    write_cases(
        cases := tmp_path / "c.jsonl", [Case("c", {"lib.py": FileTexts(old, new)}, decision="reject", commit=commit)]
    )
    before = {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    without = results("run", cases, "-o", tmp_path / "a.run", "--workers", 1)
    seeing = results("run", cases, "-o", tmp_path / "b.run", "--workers", 2, "--repo", repo.root)
    assert [run["overall"]["decision_accuracy"]["value"] for run in (without, seeing)] == [0, 1]
    assert before == {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    with pytest.raises(ReviewlabError, match="another value of: repo"):
        bench("run", cases, "-o", tmp_path / "b.run")
    compared = run_reviewlab("bench", "compare", "a.run", "b.run", cwd=tmp_path)
    assert "builtin with --repo" in compared.stdout and "did not see the same code" in compared.stderr


def test_training_records_the_tree_and_resumes_only_with_it(shop, tmp_path):
    repo, cases = shop
    flags = ("--cases", cases, "--workers", 1, "--checkpoint", "q.json")
    assert run_reviewlab("env", "train", *flags, "--episodes", 2, "--repo", repo.root, cwd=tmp_path).returncode == 0
    assert "was trained with --repo" in run_reviewlab("env", "train", *flags, "--resume", cwd=tmp_path).stderr
    scores = run_reviewlab("env", "eval", *flags, "--repo", repo.root, "--format", "json", cwd=tmp_path)
    assert json.loads(scores.stdout)["repo"] is True


def test_a_wrong_clone_is_refused_before_any_work(shop, repo, tmp_path):
    clone, cases = shop
    repo.commit({"other.py": "x = 1\n"})
    clone.git("clone", "-q", "--depth=1", clone.root.as_uri(), tmp_path / "shallow")
    for wrong in (repo.root, tmp_path / "shallow"):
        with pytest.raises(ReviewlabError, match=r"lacks 1 of the cases' 1 commit, such as \w+ of shop"):
            bench("run", cases, "--repo", wrong, "-o", tmp_path / "x.run")
    assert not (tmp_path / "x.run").exists()
    with pytest.raises(ReviewlabError, match="names no commit"):
        ReviewEnvironment([replace(case, commit=None) for case in read_cases(cases)], repo=clone.root)
    with pytest.raises(ReviewlabError, match="come from no repository"):
        ReviewEnvironment(repo=clone.root)
    assert len(ReviewEnvironment(cases, repo=[repo.root, clone.root]).tasks) == 2
