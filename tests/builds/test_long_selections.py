import sys

import pytest

from reviewlab.builds import BUILD_SYSTEMS
from reviewlab.builds.system import TestRequest as Request
from reviewlab.sandbox.scratch import scratch_folder
from tests.support.sandboxes import outcomes, run_project, sandbox_or_skip


@pytest.mark.parametrize(("name", "program"), [("maven", "mvn"), ("gradle", "gradle")])
@pytest.mark.parametrize("classes", [2, 5000])
def test_too_many_classes_for_a_variable_are_all_run(name, program, classes):
    only = [f"org.example.shop.prices.Number{number}Test#works" for number in range(classes)]
    with scratch_folder() as scratch:
        launch = BUILD_SYSTEMS[name].prepare(Request(sandbox_or_skip(), scratch, [program, "test"], [], only))
    assert max(map(len, launch.env.values())) < 128 << 10
    assert any("Number1Test" in value for value in launch.env.values()) == (classes == 2)


@pytest.mark.heavy
def test_pytest_takes_twenty_thousand_ids():
    tests = "import pytest\n@pytest.mark.parametrize('n', range(20_001))\ndef test_n(n):\n    pass\n"
    only = [f"test_a.py::test_n[{number}]" for number in range(20_000)]
    run = run_project({"test_a.py": tests}, f"{sys.executable} -m pytest -q", only)
    assert outcomes(run) == dict.fromkeys(only, "passed")
