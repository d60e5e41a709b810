import logging
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.envs.review.tasks import ReviewTasks
from reviewlab.evals.bench.selection import CaseSelection
from reviewlab.evals.cases.files import read_cases, write_cases
from reviewlab.evals.cases.splitting import find_splits, write_with_splits


def code(name, lines=8):
    return "".join(f"value_{number} = compute({name!r}, {number})\n" for number in range(lines))


def edit(id_, *paths, repo="shop", **more):
    files = {path: FileTexts(code(f"{repo}/{path}"), code(f"{repo}/{path}") + code(id_, 1)) for path in paths}
    return Case(id_, files, repo, **more)


def history(repo="shop", files=10):
    return [edit(f"{repo}{n}", f"m{n % files}.py", repo=repo) for n in range(4 * files)]


def sides(cases, get):
    splits = find_splits(cases).by_id
    return [{item for case in cases if splits[case.id] == name for item in get(case)} for name in ("train", "test")]


@pytest.mark.parametrize("seed", range(20))
def test_no_file_is_on_both_sides_whatever_joins_them(seed):
    random, paths = Random(seed), [f"m{n}.py" for n in range(25)]
    cases = [edit(f"c{n}", *random.sample(paths, random.choice([1, 1, 1, 2]))) for n in range(100)]
    cases += [edit("everything", *paths), replace(edit("shows", paths[0]), context={paths[1]: code("other")})]
    train, test = sides(cases, lambda case: [*case.files, *case.context])
    sizes = Counter(find_splits(cases).by_id.values())
    assert train.isdisjoint(test)
    assert 0.15 < sizes["test"] / (sizes["test"] + sizes["train"]) < 0.25
    assert sizes["mixed"] < 20
    assert find_splits(random.sample(cases, len(cases))).by_id == find_splits(cases).by_id


def test_renames_cherry_picks_and_copied_fixes_never_cross():
    cases = history()
    for case in list(cases):
        [(path, texts)] = case.files.items()
        cases.append(Case(f"renamed-{case.id}", {f"new/{path}": texts}, "shop"))
    train, test = sides(cases, lambda case: [path.removeprefix("new/") for path in case.files])
    assert (len(train), len(test)) == (8, 2)

    stored = [edit("a", "a.py", split="train"), edit("b", "b.py", split="test")]
    assert find_splits(stored).leaks == []
    picked = [
        replace(one, files={f"{one.id}.py": FileTexts(t := code(one.id, 20), t + code("x", 4))}) for one in stored
    ]
    assert find_splits(picked).leaks == ["b"]
    label = Label("b.py", fix=(Edit("b.py", 1, 1, code("shop/a.py", 1)),))
    assert find_splits([stored[0], replace(stored[1], labels=(label,))]).leaks == ["b"]


def test_joined_files_are_split_by_repository_everywhere(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    joined = tmp_path / "all.jsonl"
    for repo in "abcde":
        write_with_splits(path := tmp_path / f"{repo}.jsonl", history(repo))
        assert Counter(case.split for case in read_cases(path)) == {"train": 32, "test": 8}
        assert not find_splits(read_cases(path)).is_redrawn
        with joined.open("a") as file:
            file.write(path.read_text())
    test = ReviewTasks(joined).in_split("test")
    assert (len(test), len({task.case.repo for task in test})) == (40, 1)
    assert set(CaseSelection(joined, split="test").select_ids()) == {task.id for task in test}
    assert "drawn again" in caplog.text


def test_joined_files_gain_the_test_split_that_none_could_have_but_a_train_split_alone_stands():
    def join(files):
        return [replace(case, split="train", generated_split="train") for r in "ab" for case in history(r, files)]

    assert [set(find_splits(join(files)).by_id.values()) for files in (1, 5)] == [{"train", "test"}, {"train"}]


def test_a_fork_is_the_same_repository():
    fork = [replace(case, id=f"fork-{case.id}", repo="fork") for case in history()]
    assert sides([*history(), *fork, *history("till")], lambda case: [case.repo]) == [{"shop", "fork"}, {"till"}]


def test_a_users_splits_stand_with_a_warning_and_the_rest_follow_their_code(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    cases = [edit("a", "x.py", split="train"), edit("b", "x.py", split="test", generated_split="train")]
    cases += [
        edit("c", "y.py", split="test"),
        edit("d", "y.py"),
        edit("e", "y.py", "x.py"),
        edit("f", "z.py", split="dev"),
    ]
    write_cases(path := tmp_path / "cases.jsonl", cases)
    splits = {task.id: task.split for task in ReviewTasks(path)}
    assert splits == {"a": "train", "b": "test", "c": "test", "d": "test", "e": "mixed", "f": "dev"}
    assert "shares code with 1 test case (b)" in caplog.text


def test_a_common_name_alone_joins_no_hand_written_cases():
    cases = [Case(f"c{n}", {"main.py": FileTexts(None, code(n))}) for n in range(10)]
    assert Counter(find_splits(cases).by_id.values()) == {"train": 8, "test": 2}


def test_one_file_leaves_no_test_split():
    splits = find_splits(history(files=1))
    assert (set(splits.by_id.values()), "too much code" in splits.describe()) == ({"train"}, True)
