"""Proofs with the real `go test` and `cargo test`."""

import shutil

import pytest

from tests.engine.prove.projects import prove, verdicts
from tests.support.pools import use_rust

pytestmark = pytest.mark.heavy
GO = """package stats

func Double(value int) int {
	return value * 2
}

func Mean(total, count int) int {
	if count == 0 {
		return 0
	}
	return total / count
}
"""
GO_TESTS = """package stats

import (
	"strconv"
	"testing"
)

func TestMean(t *testing.T) {
	t.Run("empty", func(t *testing.T) { Mean(0, 0) })
	t.Run("full", func(t *testing.T) { Mean(4, 2) })
}

func TestDouble(t *testing.T) { strconv.Itoa(Double(2)) }
"""
RUST = """pub fn double(value: i32) -> i32 { value * 2 }

pub fn mean(total: i32, count: i32) -> i32 {
    if count == 0 { return 0; }
    total / count
}

#[cfg(test)]
mod tests {
    #[test] fn empty() { assert_eq!(super::mean(0, 0), 0); }
    #[test] fn doubles() { assert_eq!(super::double(2), 4); }
}
"""


def without(text, *words):
    return "".join(line for line in text.splitlines(True) if not any(word in line for word in words))


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_panic_is_placed_in_go_and_a_test_that_no_longer_compiles_is_cut_out(repo):
    repo.commit({"go.mod": "module m\n\ngo 1.19\n", "stats/stats.go": GO, "stats/stats_test.go": GO_TESTS})
    code = GO.replace("count == 0", "count == -1").replace("func Double(value int) int {\n\treturn value * 2\n}\n", "")
    repo.write({"stats/stats.go": code, "stats/stats_test.go": without(GO_TESTS, "strconv", "empty")})
    proven = prove(repo, command="go test ./...")
    assert verdicts(proven) == [("major", "proven", "TestMean[empty]"), ("minor", "behaviour_changed", "TestDouble")]
    assert proven.findings[0].quote == "if count == -1 {"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (without(RUST, "count == 0", "fn empty"), [("major", "proven", "empty")]),
        (RUST.replace("* 2", "* 3").replace("4)", "6)"), [("minor", "behaviour_changed", "doubles")]),
        (RUST.replace("double(", "twice("), []),
        (without(RUST, "double"), [("minor", "behaviour_changed", "doubles")]),
        (RUST.replace("mod tests {", "mod tests {\n    #[test] fn new() { panic!() }"), [("major", "proven", "new")]),
    ],
    ids=["deleted", "updated", "renamed function", "removed function", "new"],
)
def test_the_tests_inside_a_rust_file_are_the_bases(repo, monkeypatch, code, expected):
    use_rust(monkeypatch)
    repo.commit({"Cargo.toml": '[package]\nname = "stats"\nversion = "0.1.0"\n', "src/lib.rs": RUST})
    repo.write({"src/lib.rs": code})
    assert verdicts(prove(repo, command="cargo test --lib")) == expected
