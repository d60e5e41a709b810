"""The real `cargo test`, and the test modules inside source files."""

import random

import pytest

from reviewlab.builds import CodeKind, RunStatus
from reviewlab.builds.rust.inline import find_test_modules, restore_test_modules
from tests.support.pools import run_in_pool, use_rust
from tests.support.sandboxes import outcomes

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
MATH = """/// ```
/// assert_eq!(my_calc::math::div(4, 2), 2);
/// ```
pub fn div(a: i32, b: i32) -> i32 {
    a / b
}

#[cfg(test)]
mod tests {
    #[test] fn a_zero() { super::div(1, 0); }
    #[test] #[should_panic] fn panics() { super::div(1, 0); }
    #[test] #[ignore = "slow"] fn slow() {}
}
"""
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["calc", "other"]\nresolver = "2"\n',
    "calc/Cargo.toml": PACKAGE.format("my-calc"),
    "calc/src/lib.rs": "pub mod math;\n",
    "calc/src/math.rs": MATH,
    "calc/tests/api.rs": '#[test] fn works() { println!("test fake ... ok"); }\n',
    "other/Cargo.toml": PACKAGE.format("other") + '[[test]]\nname = "own"\nharness = false\n',
    "other/src/main.rs": "fn main() {}\n#[test] fn works() {}\n",
    "other/tests/own.rs": "fn main() {}\n",
}
OUTCOMES = {
    "calc/src/math.rs::math::tests::a_zero": "failed",
    "calc/src/math.rs::math::tests::panics": "passed",
    "calc/src/math.rs::math::tests::slow": "skipped",
    "calc/src/math.rs::math::div[doc test 1]": "passed",
    "calc/tests/api.rs::works": "passed",
    "other/src/main.rs::works": "passed",
    "other/tests/own.rs::main": "passed",
}


@pytest.mark.heavy
class TestCargo:
    @pytest.fixture(autouse=True)
    def rust(self, monkeypatch):
        use_rust(monkeypatch)

    @pytest.mark.parametrize("command", ["cargo test", "cargo test -q --workspace -- --nocapture", "make test"])
    def test_every_target_reports_past_a_failure(self, command):
        run = run_in_pool({**WORKSPACE, "Makefile": "test:\n\tcd calc && cargo test --workspace\n"}, command)
        assert (run.status, outcomes(run)) == (RunStatus.COMPLETED, OUTCOMES), run.output_tail
        failure = run.results["calc/src/math.rs::math::tests::a_zero"]
        assert failure.output == "panicked at calc/src/math.rs:5:\nattempt to divide by zero"

    def test_tests_are_chosen_by_id_and_can_stop_early(self):
        run = run_in_pool(WORKSPACE, "cargo test", ["calc/tests/api.rs::works"])
        assert (outcomes(run), run.exit_code) == ({"calc/tests/api.rs::works": "passed"}, 0)
        assert "calc/tests/api.rs::works" not in run_in_pool(WORKSPACE, "cargo test", stop_early=True).results

    def test_a_compile_error_has_its_place(self):
        run = run_in_pool({**WORKSPACE, "calc/src/math.rs": MATH.replace("a / b", "a / c")}, "cargo test")
        assert (run.status, run.failed_to_compile) == (RunStatus.NO_REPORT, CodeKind.MAIN)
        assert [(error.path, error.line) for error in run.load_errors] == [("calc/src/math.rs", 5)]

    def test_tests_after_a_stack_overflow_still_run(self):
        tests = "#[test] fn a() { a() }\n#[test] fn b() {}\n"
        files = {"Cargo.toml": PACKAGE.format("deep"), "src/lib.rs": tests}
        run = run_in_pool(files, "cargo test --lib -- --test-threads 1")
        assert outcomes(run) == {"src/lib.rs::a": "failed", "src/lib.rs::b": "passed"}

    def test_no_token_is_visible(self, tmp_path, monkeypatch):
        (tmp_path / "registry/cache").mkdir(parents=True)
        (tmp_path / "registry/cache/crate").write_text("a crate\n")
        (tmp_path / "credentials.toml").write_text('token = "hidden"')
        config = '[registries.own]\nindex = "sparse+https://me:hidden@example.com/"\ntoken = "hidden"\n'
        (tmp_path / "config.toml").write_text(config)
        monkeypatch.setenv("CARGO_HOME", str(tmp_path))
        run = run_in_pool(WORKSPACE, f"cat ~/.cargo/registry/cache/* ~/.cargo/*.toml {tmp_path}/*.toml")
        assert run.output_tail.startswith('a crate\nregistries."own".index = "sparse+https://example.com/"')
        assert "hidden" not in run.output_tail


@pytest.mark.parametrize("seed", range(20))
def test_a_test_module_is_found_among_braces_that_are_not_code(seed):
    pieces = [
        '"}\\"{"',
        "'}'",
        "'\\''",
        'r#"}"{"#',
        "// }\n",
        "/* { */",
        "fn f<'a>(x: &'a str) {}",
        '"#[cfg(test)] mod x {"',
    ]
    before, inside, after = (" ".join(random.Random(seed + part).choices(pieces, k=6)) for part in range(3))
    module = f"#[cfg(test)]\nmod tests {{ {inside} }}"
    text = f"{before}\n{module}\n{after}"
    assert {name: text[place] for name, place in find_test_modules(text).items()} == {"tests": module}


def test_old_test_modules_are_put_back_and_the_code_keeps_its_lines():
    old, new = (
        f"#[cfg(test)]\nmod tests {{{tests}}}\nfn {name}() {{}}\n" for tests, name in (("a", "f"), ("\nb", "g"))
    )
    assert restore_test_modules(old, new) == "\n\n\nfn g() {}\n\n#[cfg(test)]\nmod tests {a}"
    assert restore_test_modules(old, old) == old
    assert restore_test_modules(old, "#[cfg(test)]\nmod tests;\n") == "#[cfg(test)]\nmod tests;\n"
