"""view, search, edit, run and test."""

import re
from random import Random

import pytest

from reviewlab.envs.debug.repository import episode, tools
from reviewlab.envs.debug.repository.browsing import MAX_OUTPUT, _list_folder
from reviewlab.envs.debug.repository.editing import _replace
from reviewlab.envs.debug.repository.selection import normalize_names, widen_choice
from reviewlab.envs.environment import BadActionError
from tests.support.repository_tasks import FIX, PATH, RIGHT, WRONG
from tests.support.samples import TOKEN


def test_following_the_advice_of_view_shows_every_line_once(act):
    first = act("view", path="./shop/long.py")
    assert "step_149 (597)" in first.output
    for path, size in (("shop/long.py", 600), ("shop/wide.txt", 40)):
        seen, numbers = act("view", path=path), []
        while True:
            numbers += map(int, re.findall(r"(?m)^(\d+)\|", seen.output))
            assert len(seen.output) < MAX_OUTPUT + 3000
            if not (more := re.search(r"line=(\d+)", seen.feedback)):
                break
            seen = act("view", path=path, line=int(more[1]))
        assert numbers == list(range(1, size + 1))
    assert act("view", path=PATH, line=5, end_line=5).output == f"5|    return {WRONG} - discount"


def test_a_folder_is_listed_as_deep_as_fits(act):
    assert act("view", path="tests/").output == "tests/test_cart.py"
    files = ["README.md", *(f"src/app/part{number}.py" for number in range(500))]
    assert _list_folder(".", files).text == "README.md\nsrc/app/ (500 files)"
    assert _list_folder("src/app", files[1:]).text.endswith("To see the other 350, run ls.")


def test_search_puts_code_first_and_says_where_the_rest_are(act):
    assert act("search", text="TOTAL(").output.split("\n") == [
        f"{PATH}:4: def total(prices, discount=0):",
        "tests/test_cart.py:4: def test_total():",
        "tests/test_cart.py:5: assert total([1, 2]) == 3",
    ]
    many = act("search", text="def ", path="shop")
    assert many.feedback.startswith("152 lines")
    assert "The rest are in shop/long.py (102)" in many.output
    assert act("search", text="needle").output.count("needle") == 40
    assert act("search", text="tot.l").feedback.startswith("No line")


def test_secrets_are_masked_and_cannot_be_searched_for(act):
    seen = [act("view", path=".env"), act("view", path="shop/keys.py"), act("run", command="cat shop/keys.py")]
    seen.append(act("edit", path="shop/keys.py", old_text="key =", new_text="api_key ="))
    assert all("[masked]" in each.output for each in seen)
    assert not re.search(f"hunter2|{TOKEN}", repr(seen))
    assert act("search", text="hunter").feedback.startswith("No line")


@pytest.mark.parametrize(
    ("action_type", "fields", "error"),
    [
        ("view", {"path": "cart.py"}, f"Did you mean {PATH}"),
        ("view", {"path": "shop/../../tasks.jsonl"}, "not a path inside"),
        ("view", {"path": "/shop"}, "not a path inside"),
        ("view", {"path": ".git/config"}, "not a path inside"),
        ("view", {"path": "shop/logo.png"}, "binary"),
        ("view", {"path": PATH, "line": 10}, "only 9 lines"),
        ("view", {"path": PATH, "line": 3, "end_line": 2}, "before line"),
        ("view", {"path": PATH, "command": "ls"}, "view takes no command"),
        ("search", {}, "search needs text"),
        ("search", {"text": "x", "path": "shops"}, "no file or folder"),
        ("edit", {}, "needs the path"),
        ("edit", {"path": PATH, "old_text": WRONG}, "incomplete"),
        ("edit", {"path": PATH, "old_text": "prices)", "new_text": "prices)"}, "the same"),
        ("edit", {"path": PATH, "old_text": "discount", "new_text": ""}, "more than once, at lines 4, 5"),
        ("edit", {"path": PATH, "old_text": "9|    return len(prices)", "new_text": ""}, "line numbers"),
        ("edit", {"path": PATH, "old_text": "return len(price)", "new_text": ""}, "nearest is line 9"),
        ("edit", {"path": PATH, "old_text": "def count(prices):\nreturn len(prices)", "new_text": ""}, "white space"),
        ("edit", FIX | {"code": "x"}, "one edit"),
        ("edit", {"path": "../out.py", "code": "x"}, "not a path inside"),
        ("edit", {"path": f"{PATH}/inner.py", "code": "x"}, "behind a file"),
        ("edit", {"path": "shop", "delete": True}, "is a folder"),
        ("edit", {"path": "shop/legacy.py", "code": "name = '€'"}, "latin-1|iso-8859-1"),
        ("edit", {"path": "new.py", "code": "\ud800"}, "code|character"),
        ("submit", {"patch": "no diff"}, "diff|patch"),
        ("fix", {"code": "x = 1"}, "needs the path"),
        ("run", {"command": "echo \0"}, "NUL"),
        ("test", {"tests": ["--pdb"]}, "names of tests"),
        ("test", {"tests": ["test_total"]}, "no test file"),
    ],
)
def test_a_refused_action_says_why_and_changes_nothing(act, action_type, fields, error):
    seen = act(action_type, **fields)
    assert re.search(error, seen.error)
    assert (seen.diff, seen.attempts_left, seen.steps_left) == ("", 5, episode.MAX_STEPS - 1)


def test_edits_create_change_and_delete_files(act, env, task):
    assert f"5|    return {RIGHT} - discount" in act("edit", **FIX, command="", tests=[]).output
    assert act("edit", path="shop/new/rates.py", code="RATE = 2\n").feedback.startswith("Created")
    assert act("edit", path="README.md", delete=True).changed_files == ["README.md", PATH, "shop/new/rates.py"]
    assert act("run", command="cat shop/new/rates.py README.md").output.startswith("RATE = 2\ncat: README.md: No such")
    assert act("edit", patch=task.bug_patch).changed_files == ["README.md", "shop/new/rates.py"]
    assert "+RATE = 2\n" in env.state().diff


def test_an_edit_keeps_how_the_file_was_saved(act, env):
    act("edit", path="shop/windows.py", old_text="one = 1\ntwo", new_text="one = 1\nzero = 0\ntwo")
    act("edit", path="shop/legacy.py", old_text="é'\nsize = 1", new_text="é'\nsize = 2")
    assert (env.workspace.root / "shop/windows.py").read_bytes() == b"\xef\xbb\xbfone = 1\r\nzero = 0\r\ntwo = 2\r\n"
    assert (env.workspace.root / "shop/legacy.py").read_bytes().endswith(b"caf\xe9'\nsize = 2\n")
    assert env.state().model_dump_json()


def test_a_replacement_is_made_exactly_when_the_text_occurs_once():
    rng = Random(0)
    for _ in range(2000):
        text, old, new = ("".join(rng.choices("ab.\n", k=size)) for size in (12, rng.randint(1, 4), 5))
        places = sum(text.startswith(old, start) for start in range(len(text)))
        ending = rng.choice(["\n", "\r\n"]) if "\n" in text else "\n"
        if places == 1:
            assert _replace("a", text.replace("\n", ending), old, new)[0] == text.replace(old, new).replace(
                "\n", ending
            )
        else:
            with pytest.raises(BadActionError, match="more than once" if places else "is not in"):
                _replace("a", text.replace("\n", ending), old, new)


def test_a_syntax_error_is_reported_until_it_is_repaired(act):
    assert (
        "syntax error at line 8"
        in act("edit", path=PATH, old_text="count(prices):", new_text="count(prices)").errors[0]
    )
    assert act("edit", **FIX).errors
    assert not act("edit", path=PATH, old_text="count(prices)", new_text="count(prices):").errors
    assert act("edit", path="shop/Cart.java", old_text="1; }", new_text="1;").errors
    assert act("edit", path="settings.json", code='{"a": ').errors
    assert not act("edit", path="shop/template.py", old_text="1", new_text="2").errors


def test_a_command_runs_in_the_workspace_and_its_changes_count(act):
    seen = act(
        "run", command="sed -i 's/\\[1:\\]//' shop/cart.py; python -c 'import shop; print(shop.__file__)'; exit 3"
    )
    assert (seen.output, seen.exit_code, seen.changed_files) == ("shop/__init__.py", 3, [PATH])


@pytest.mark.heavy
def test_tests_are_chosen_by_folder_file_class_or_function(act):
    sizes = {"./more/": 6, "more/test_kinds.py::TestGroup": 2, "more/test_kinds.py::test_sizes": 3}
    for name, size in (sizes | {"more/test_kinds.py::test_sizes[2]": 1}).items():
        assert f": {size} passed and 0 failed" in act("test", tests=[name]).feedback
    assert act("test", tests=["more/test_kinds.py::test_absent"]).feedback.startswith("No test ran")


def test_a_java_class_stands_for_its_file():
    files = ["src/test/java/shop/BigCartTest.java", "src/test/java/shop/CartTest.java"]
    names = normalize_names(["shop.CartTest", "CartTest", "shop.CartTest#sums"], files)
    assert widen_choice(names, files, ()) == [files[1], "shop.CartTest#sums"]


def test_a_command_that_wrecks_its_folder_does_not_stop_the_episode(act):
    act("run", command='cd; for file in $(find . -type f); do rm "$file"; mkdir "$file"; done')
    assert act("test").error
    assert act("edit", **FIX).changed_files == [PATH]


def test_a_commands_time_and_output_are_bounded(act, monkeypatch):
    long = act("run", command="seq 100000")
    assert len(long.output) < MAX_OUTPUT + 100
    assert re.fullmatch(r"(?s)1\n2\n.*characters are left out.*\n100000", long.output)
    monkeypatch.setattr(tools, "RUN_SECONDS", 0.2)
    stopped = act("run", command="sleep 100")
    assert (stopped.exit_code, "limit of time" in stopped.feedback) == (None, True)
