"""The real `go test`. The runs share one build cache, as those of a review do."""

import shutil
from pathlib import Path

import pytest

from reviewlab.builds import CodeKind, RunStatus
from tests.support.pools import run_in_pool
from tests.support.sandboxes import outcomes

pytestmark = [pytest.mark.heavy, pytest.mark.skipif(not shutil.which("go"), reason="needs Go")]
MODULE = "module example.com/m\n\ngo 1.19\n"
CALC = """package calc

func Div(a, b int) int {
	if b < 0 {
		// not tested
		return 0
	}
	return a / b
}
"""
HEAD = 'package calc\n\nimport "testing"\n\n'
TESTS = f"""{HEAD}func TestOk(t *testing.T) {{ Div(1, 1) }}
func TestCases(t *testing.T) {{
	t.Run("good one", func(t *testing.T) {{}})
	t.Run("bad", func(t *testing.T) {{ t.Errorf("got %d", 3) }})
}}
func TestSkip(t *testing.T) {{ t.Skip() }}
"""
PROJECT = {
    "go.mod": MODULE,
    "calc/calc.go": CALC,
    "calc/calc_test.go": TESTS,
    "root_test.go": HEAD + "func TestRoot(t *testing.T) {}\n",
}
OUTCOMES = {
    "calc/calc_test.go::TestOk": "passed",
    "calc/calc_test.go::TestCases": "failed",
    "calc/calc_test.go::TestCases[good_one]": "passed",
    "calc/calc_test.go::TestCases[bad]": "failed",
    "calc/calc_test.go::TestSkip": "skipped",
    "root_test.go::TestRoot": "passed",
}


@pytest.mark.parametrize(
    "command", ["go test ./...", "go test -v -failfast ./... -args", "make test", "go test $(go list ./...)"]
)
def test_each_test_and_subtest_reports(command):
    run = run_in_pool({**PROJECT, "Makefile": "test:\n\tgo test -coverprofile c.out ./...\n"}, command)
    assert (run.status, outcomes(run)) == (RunStatus.COMPLETED, OUTCOMES), run.output_tail
    assert run.results["calc/calc_test.go::TestCases"].output == "calc/calc_test.go:8: got 3\n"


@pytest.mark.parametrize("command", ["go -C api test ./...", "cd api && go test ./..."])
def test_a_module_in_a_folder_with_vendored_code(command):
    vendored = {
        "go.mod": f"{MODULE}require example.com/dep v1.0.0\n",
        "vendor/modules.txt": "# example.com/dep v1.0.0\n## explicit\nexample.com/dep\n",
        "vendor/example.com/dep/dep.go": "package dep\n",
        "use.go": 'package calc\nimport _ "example.com/dep"\n',
    }
    files = {f"api/{path}": text for path, text in (PROJECT | vendored).items()}
    assert outcomes(run_in_pool(files, command)) == {f"api/{id_}": outcome for id_, outcome in OUTCOMES.items()}


def test_only_the_chosen_packages_are_built():
    files = {**PROJECT, "broken/a.go": "package broken\nvar x = y\n", "broken/a_test.go": "package broken\n"}
    whole = run_in_pool(files, "go test ./...")
    assert (whole.status, whole.failed_to_compile, outcomes(whole)) == (RunStatus.PARTIAL, CodeKind.MAIN, OUTCOMES)
    assert [(error.path, error.line, error.message) for error in whole.load_errors] == [
        ("broken/a.go", 2, "undefined: y")
    ]
    chosen = run_in_pool(files, "go test ./...", ["calc/calc_test.go::TestCases[good_one]", "root_test.go"])
    assert chosen.status is RunStatus.COMPLETED
    assert set(chosen.results) == {"calc/calc_test.go::TestCases[good_one]", "root_test.go::TestRoot"}


def test_a_run_can_stop_at_the_first_failure():
    assert "calc/calc_test.go::TestSkip" not in run_in_pool(PROJECT, "go test ./...", stop_early=True).results


def test_tests_after_a_panic_an_exit_or_a_timeout_still_run():
    tests = """package calc
import ("os"; "testing"; "time")
func TestWaits(t *testing.T) { t.Parallel() }
func TestPanic(t *testing.T) { t.Run("zero", func(t *testing.T) { Div(1, 0) }) }
func TestExit(t *testing.T) { os.Exit(3) }
func TestHang(t *testing.T) { time.Sleep(time.Hour) }
func TestLeftOut(t *testing.T) {}
func TestLast(t *testing.T) {}
"""
    run = run_in_pool({**PROJECT, "calc/calc_test.go": tests}, "go test -timeout 3s -skip LeftOut ./calc")
    failed = dict.fromkeys(["TestPanic", "TestPanic[zero]", "TestExit", "TestHang"], "failed")
    by_name = {id_.partition("::")[2]: outcome for id_, outcome in outcomes(run).items()}
    assert by_name == {"TestWaits": "passed", "TestLast": "passed", **failed}
    panic = run.results["calc/calc_test.go::TestPanic[zero]"]
    assert "divide by zero" in panic.message
    assert "\tcalc/calc.go:8" in panic.output
    assert "testing.go" not in panic.output


def test_a_panic_at_startup_fails_every_test_of_the_package():
    run = run_in_pool({**PROJECT, "calc/init.go": "package calc\nvar x = Div(1, 0)\n"}, "go test ./calc")
    assert set(outcomes(run).values()) == {"error"}
    assert "calc/init.go:2" in run.results["calc/calc_test.go::TestOk"].output


def test_coverage_counts_the_tests_of_other_packages():
    user = 'package calc\nimport ("testing"; c "example.com/m/calc")\nfunc TestUse(t *testing.T) { c.Div(1, 1) }\n'
    files = {"go.mod": MODULE, "calc/calc.go": CALC, "root_test.go": user}
    coverage = run_in_pool(files, "go test ./...", cover=["calc/calc.go"]).coverage["calc/calc.go"]
    assert ({4, 8} <= coverage.ran, coverage.missed) == (True, {6})


def test_modules_are_read_only_and_their_clones_are_hidden(tmp_path, monkeypatch):
    for name in ("cache/vcs/config", "cache/download/list", "example.com/dep/a.go"):
        Path(tmp_path, name).parent.mkdir(parents=True)
        Path(tmp_path, name).write_text(f"{name}\n")
    monkeypatch.setenv("GOMODCACHE", str(tmp_path))
    run = run_in_pool(PROJECT, "cd $GOMODCACHE; cat cache/*/* example.com/dep/*; rm example.com/dep/a.go")
    assert run.output_tail.split("\n")[:2] == ["cache/download/list", "example.com/dep/a.go"]
    assert Path(tmp_path, "example.com/dep/a.go").exists()
