"""Which matches count as added or removed, and their fixes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.change import Change, FileChange
from reviewlab.core.project import Project
from reviewlab.engine.policy.custom_rules import compile_rules
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.custom import workers
from reviewlab.rules.custom.matching import match_text
from reviewlab.rules.custom.pairing import Located, find_unpaired
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy

BOTH = """\
{id: added, language: python, rule: {pattern: audit($$$A)}}
---
{id: removed, language: python, rule: {pattern: audit($$$A)}, metadata: {when: removed}}
"""
ONLY_OWN = Policy(rules=dict.fromkeys(load_rules(), "off"))
PAY = "def pay(x):\n    audit(x)\n    return x\n"
BARE = "def pay(x):\n    return x\n"
OTHER = "def other(x):\n    return x\n"


def review(rules, texts):
    change = Change.from_texts(texts)
    return BuiltinReviewer(ONLY_OWN, compile_rules({"r.yml": rules})).review(change, Project.of(change))


def reported(rules, texts):
    return [(finding.rule, finding.path, finding.start_line) for finding in review(rules, texts).findings]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (BARE, PAY, [("added", 2)]),
        (PAY, BARE, [("removed", 2)]),
        (PAY, "def bill(sum_):\n    audit(sum_)\n    send(sum_)\n", [("added", 2), ("removed", 2)]),
        ("def a():\n    audit('paid')\n", "def b():\n    audit('seen')\n", [("added", 2), ("removed", 2)]),
        (PAY, None, [("removed", 2)]),
        (PAY, PAY.replace("    audit", "    # audit"), [("removed", 2)]),
        (PAY, "X = 1\n" + PAY, []),
        (PAY, PAY.replace("audit(x)", "audit(\n        x,  # why\n    )"), []),
        (PAY, PAY.replace("audit(x)", "if x:\n        audit(x)"), []),
        (PAY, PAY.replace("audit(x)", "audit(x, 1)"), [("added", 2)]),
        (PAY, PAY.replace("return", "audit(x)\n    return"), [("added", 3)]),
        (PAY + OTHER * 3, OTHER * 3 + PAY.replace("pay", "settle"), []),
        (PAY, "def settle(y):\n    audit(y)\n    return y\n", [("added", 2)]),
        (PAY, "def pay(x):\n    note(x)\n    return x\n\n\ndef note(x):\n    audit(x)\n", []),
        ("def pay(x):\n    note(x)\n    return x\n\n\ndef note(x):\n    audit(x)\n", PAY, []),
        (PAY + OTHER, BARE + PAY.replace("pay", "other"), [("added", 4), ("removed", 2)]),
        (PAY + "A = 1\n" * 9, BARE + "A = 1\n" * 9 + "def unused(x):\n    audit(x)\n", [("added", 13), ("removed", 2)]),
    ],
)
def test_one_file(before, after, expected):
    assert [(rule, line) for rule, _, line in reported(BOTH, {"a.py": (before, after)})] == expected


def test_function_that_moves_to_another_file_keeps_its_match():
    assert reported(BOTH, {"a.py": (PAY + OTHER, OTHER), "b.py": ("X = 1\n", "X = 1\n" + PAY)}) == []


def test_namesake_in_another_file_excuses_nothing():
    found = reported(BOTH, {"a.py": (PAY, BARE), "b.py": (None, PAY)})
    assert ("removed", "a.py", 2) in found


def test_context_can_add_a_match_and_an_edit_inside_one_does_not():
    lacking = "not: {has: {pattern: audit($$$), stopBy: end}}"
    rule = f"{{id: loose, language: python, rule: {{kind: function_definition, {lacking}}}}}"
    assert reported(rule, {"a.py": (PAY, BARE)}) == [("loose", "a.py", 1)]
    assert reported(rule, {"a.py": (BARE, BARE.replace("return x", "return x + 1"))}) == []


def test_embedded_code_is_read_in_its_file():
    rule = "{id: log, language: js, files: [ui/*.vue], rule: {pattern: console.log($$$)}}"
    page = "<template><p/></template>\n<script>\nconsole.log(1)\n</script>\n"
    assert reported(rule, {"ui/A.vue": (None, page), "B.vue": (None, page)}) == [("log", "ui/A.vue", 3)]


def test_language_without_builtin_rules_counts_as_read():
    result = review("{language: rust, rule: {pattern: $A.unwrap()}}", {"a.rs": (None, "fn f() { g().unwrap(); }\n")})
    assert (len(result.findings), result.unread, list(result.limits)) == (1, {}, ["a.rs"])


def test_line_that_does_not_parse_is_not_read():
    result = review("{language: hcl, rule: {kind: attribute}}", {"a.tf": (None, "a {{ = = @@\n")})
    assert "could not parse line 1" in result.unread["a.tf"]


def test_slow_rule_fails_its_file_alone(monkeypatch):
    monkeypatch.setattr(workers, "MAX_SECONDS", 0.3)
    slow = "{inside: {kind: module, stopBy: end, has: {pattern: absent($A), stopBy: end}}, kind: call}"
    result = review(
        f"{{language: py, rule: {slow}}}\n---\n{BOTH}", {"big.py": (None, "f(1)\n" * 20_000), "a.py": (BARE, PAY)}
    )
    assert (list(result.failed), [finding.path for finding in result.findings]) == (["big.py"], ["a.py"])


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 2), st.integers(0, 2)), unique_by=lambda row: row[0]))
def test_count_per_function_is_what_changed(functions):
    before, after = (
        "".join(f"def {row[0]}():\n" + "    audit()\n" * row[side] + f"    return '{row[0]}'\n" for row in functions)
        for side in (1, 2)
    )
    file, rules = FileChange.from_texts("a.py", before, after), compile_rules({"r.yml": BOTH})
    old, new = ([Located(file, one) for one in match_text(rules, text).by_rule["added"]] for text in (before, after))
    assert len(find_unpaired(old, new, "new")) == sum(max(new - old, 0) for _, old, new in functions)
    assert len(find_unpaired(old, new, "old")) == sum(max(old - new, 0) for _, old, new in functions)


@pytest.mark.parametrize(
    ("rule", "code", "fixed"),
    [
        ("rule: {pattern: f($$$A)}\nfix: g($$$A)", "x = 'é😀' + f(1,  2) + 3\r\n", "x = 'é😀' + g(1,  2) + 3"),
        (
            "rule: {pattern: f($A)}\nfix: |\n  try {\n    $A\n  } finally {}",
            "  f(a(\n    1))",
            "  try {\n    a(\n      1)\n  } finally {}",
        ),
        ("utils: {u: {regex: ','}}\nrule: {pattern: a}\nfix: {template: '', expandEnd: {matches: u}}", "[a,b]", "[b]"),
        ("rule: {pattern: var $A = $B}\nfix: let $A = $B", "var a = 1;", "let a = 1;"),
        ("rule: {pattern: f($A)}\ntransform: {N: 'convert($A, toCase=upperCase)'}\nfix: $N_1", "f(a)", "A_1"),
        (
            "rule: {kind: pair, regex: ^a}\nfix: {template: '', expandEnd: {regex: ','}}",
            "x = {a: 1, b: 2}",
            "x = { b: 2}",
        ),
        ("rule: {pattern: f($A)}\ntransform: {N: {rewrite: {source: $A, rewriters: [r]}}}\nfix: g($N)", "f(a)", None),
    ],
)
def test_fix(rule, code, fixed):
    [match] = match_text(compile_rules({"r.yml": f"language: js\n{rule}\n"}), code).by_rule["r"]
    assert (match.fix and match.fix.replacement) == fixed
