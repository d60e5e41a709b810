import subprocess
import sys

import pytest

from reviewlab.evals.tasks.hiding import choose_hidden, hide_tests

LISTS = {
    "lines": '"a, b", [\n    ([1], "é x"),  # first\n    ([2], ""),\n    # secret\n    ([-3], "secret"),  # secret\n]',
    "one_line": '("a", "b"), [(1, None), (-2.5, True), (3, "secret")]',
    "tuple": '"a", ("é", "secret")',
    "brackets": '"a", [("x"\n "y"), ("secret")]',
    "params": '"a,b", [pytest.param(1, 2, id="one"), pytest.param(int, {}), pytest.param("secret", 2, id="z")]',
    "constant": '"a", CASES',
}
HEAD = "import pytest\nCASES = [\n    {},\n    {'secret'},\n]\n"


def define(name, arguments):
    return f"@pytest.mark.parametrize({arguments})\ndef test_{name}(a{', b' * ('b' in arguments[:10])}):\n    pass\n"


def collect(folder, text):
    (folder / "test_a.py").write_text(text, encoding="utf-8")
    argv = [sys.executable, "-B", "-m", "pytest", "--co", "-q"]
    run = subprocess.run(argv, cwd=folder, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True, check=True)
    return [line for line in run.stdout.decode().splitlines() if "::" in line]


def test_later_cases_are_cut_and_the_others_keep_their_ids(tmp_path):
    text = HEAD + "".join(define(*each) for each in LISTS.items())
    ids, read = collect(tmp_path, text), {"test_a.py": text}.get
    hidden = [id_ for name in LISTS for id_ in choose_hidden([id_ for id_ in ids if f"_{name}[" in id_], read)]
    visible = [id_ for id_ in ids if id_ not in hidden]
    left = hide_tests(hidden, read, visible=visible)["test_a.py"]
    assert len(hidden) == len(LISTS)
    assert "secret" not in left
    assert collect(tmp_path, left) == visible


@pytest.mark.parametrize(
    "arguments", ['"a", range(1, 3)', '"a", [2, 1], ids=["1", "2"]', '"a", [f(), g()]', '"a", [*more, 1, 2]']
)
def test_cases_that_cannot_be_told_apart_are_not_hidden(arguments):
    ids = ["test_a.py::test_it[1]", "test_a.py::test_it[2]"]
    assert choose_hidden(ids, {"test_a.py": define("it", arguments)}.get) == ()
