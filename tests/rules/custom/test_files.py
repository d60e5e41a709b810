"""Reading rule files: each mistake is named with its line."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.policy.custom_rules import compile_rules
from reviewlab.rules.custom.definition import FileGlob
from reviewlab.rules.custom.languages import LANGUAGES
from reviewlab.rules.custom.matching import match_text

HEAD = "id: own\nlanguage: python\n"
RULE = HEAD + "rule:\n  pattern: f($A)\n"


def load(text):
    return compile_rules({"r.yml": text})


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (RULE + "message: a: b\n", 5, "not valid YAML"),
        (RULE + 'message: "open\nnote: x\n', 5, "not valid YAML"),
        (RULE + "note: \x07\n", 5, "not valid YAML"),
        ("- a\n", 1, "not a rule"),
        (HEAD, 1, "no `rule`"),
        (RULE.replace("python", "pyton"), 2, "Did you mean 'python'"),
        (RULE + "severity: fatal\n", 5, "cannot be 'fatal'"),
        (RULE + "serverity: error\n", 5, "Did you mean `severity`"),
        (RULE + "when: removed\n", 5, "under `metadata`"),
        (RULE + "metadata:\n  when: deleted\n", 6, "cannot be 'deleted'"),
        (RULE + "files: src/**\n", 5, "needs a list"),
        (RULE + "  pattern: g()\n", 5, "given twice"),
        (RULE + "  inside:\n    kind: module\n    stopby: end\n", 7, "Did you mean `stopBy`"),
        (RULE + "  any:\n    - kind: call\n    - kind: cal\n", 7, "Kind `cal` is invalid"),
        (RULE + "  has:\n    kind: call\n    field: nope\n", 7, "nope"),
        (RULE + "  not:\n    regex: (\n", 6, "unclosed group"),
        (RULE + "  matches: absent\n", 5, "`absent` is not defined"),
        (RULE + "  colour: red\n", 5, "unknown field `colour`"),
        (RULE + "constraints:\n  B: {regex: x}\n", 6, "`B`"),
        (RULE.replace("f($A)", "f(g($A)"), 4, "not balanced"),
        (RULE + "fix: g($B)\n", 5, r"uses \$B"),
        (RULE + "fix:\n  template: ''\n  expandEnd: {kind: nope}\n", 7, "nope"),
        (RULE + "valid:\n  - if x: f(1)\n", 6, "as a block"),
        (RULE + "---\n" + RULE, 6, "belongs to the rule at r.yml:1"),
        (RULE + "---\nid: onw\nvalid: [x]\n", 6, "Did you mean 'own'"),
        (RULE + "a: &a [*a]\n", 5, "too deeply"),
        (RULE + "files:\n  - src/\n", 6, "can match no file"),
        (RULE + "exclude: [tests]\n", 5, "Write `ignores`"),
        ("rules:\n  - id: a\n", 1, "not semgrep's"),
        (RULE + "fix: {template: x, expandEnd: foo}\n", 5, "needs a mapping"),
        (None, 1, "cannot be read"),
    ],
)
def test_mistake_is_named_with_its_line(text, line, cause):
    with pytest.raises(ReviewlabError, match=f"(?s)^r.yml:{line}: .*{cause}"):
        load(text)


def test_values_are_read_as_ast_grep_reads_them():
    text = "language: Py\nseverity: off\nlicence: MIT\nutils:\nrule: {kind: integer, regex: 404, nthChild: 1}\n---\n"
    [rule] = load(text)
    assert (rule.name, rule.is_on, len(match_text([rule], "f(404, 404)").by_rule["r"])) == ("r", False, 1)


def test_bracket_in_a_string_is_no_imbalance():
    assert load(RULE.replace("f($A)", 'f("(")'))


@pytest.mark.parametrize("language", LANGUAGES)
def test_library_has_every_language(language):
    [rule] = load(f"language: {language}\nrule: {{regex: word}}")
    assert match_text([rule], "word\n").by_rule["r"]


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/**/*.py", "src/a.py", True),
        ("./src/**", "src/a/b.py", True),
        ("src/**", "lib/src/a.py", False),
        ("**/tests/**", "tests/a.py", True),
        ("**/tests/**", "contests/a.py", False),
        ("*.{ts,js}", "a/b.js", True),
        ("a.py", "b/a.py", False),
    ],
)
def test_globs(pattern, path, expected):
    assert FileGlob(pattern).matches(path) == expected


_KEYS = st.sampled_from(
    [
        "rule",
        "pattern",
        "has",
        "any",
        "fix",
        "template",
        "files",
        "glob",
        "utils",
        "transform",
        "valid",
        "before",
        "metadata",
    ]
)
_VALUES = st.recursive(
    st.sampled_from(["f($A)", "call", "", None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@given(st.dictionaries(_KEYS, _VALUES, max_size=3))
def test_any_shape_loads_or_is_refused_with_a_line(values):
    try:
        rules = load(json.dumps({"language": "python", "rule": {"pattern": "f($A)"}} | values))
    except ReviewlabError as error:
        assert error.cause.startswith("r.yml:1: ")
    else:
        assert set(match_text(rules, "f(1)\n").by_rule) == {"r"}
