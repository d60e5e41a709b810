import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lexing import SyntaxFault, tokenize
from tests.analysis.syntax.samples import VALID

JAVA = "class A {\n  int count(Object @Nullable ... words) { return 0; }\n  void f() {\n    %s\n  }\n}\n"
GO = "package a\nvar size = new(8)\nfunc f() {\n\t%s\n}\n"
SCRIPT = "export type * from './a';\n\nfunction f() {\n  %s\n}\n"


def parse(path, text):
    return Document(language_of(path), text)


@pytest.mark.parametrize(("path", "text"), VALID)
def test_valid_code_has_no_fault_and_what_follows_it_is_read(path, text):
    document = parse(path, text)
    assert document.fault is None
    [last] = [definition for definition in document.outline if definition.name == "last"]
    statement = last.node.body.statements[-1]
    assert statement.key == "Exit 'return'(Call False(Name 'check'(),Name 'value'()))"
    assert text.split("\n")[statement.line - 1].strip() == statement.text


@pytest.mark.parametrize(
    ("path", "template", "statement", "message"),
    [
        ("A.java", JAVA, "a.trim(.size();", "`(` is unmatched"),
        ("A.java", JAVA, "a.size());", "`)` closes nothing"),
        ("A.java", JAVA, 'log("done);', "a string is unterminated"),
        ("A.java", JAVA, "/* later", "a comment is unterminated"),
        ("A.java", JAVA, "int size = 1", "`;` is missing"),
        ("A.java", JAVA, "open()\n    close();", "`;` is missing"),
        ("A.java", JAVA, "int a = b // why\n    return;", "`;` is missing"),
        ("A.java", JAVA, "int size = ;", "`;` cannot follow `=`"),
        ("A.java", JAVA, "log(a, );", "`)` cannot follow `,`"),
        ("A.java", JAVA, 'log("a" name);', "a value cannot follow a value"),
        ("A.java", JAVA, "if (a && ) { b(); }", "`)` cannot follow `&&`"),
        ("A.java", JAVA, "a(); else { b(); }", "`else` cannot follow `;`"),
        ("a.go", GO, "a := b[1", "`[` is unmatched"),
        ("a.go", GO, "a := `text", "a string is unterminated"),
        ("a.go", GO, "log(a,, b)", "`,` cannot follow `,`"),
        ("a.go", GO, 'log("a", b "c", d)', "`,` is missing"),
        ("a.ts", SCRIPT, "log(`a ${b}, /[(]/);", "a string is unterminated"),
        ("a.ts", SCRIPT, "log({ a: 1\n    b: 2 });", "`,` is missing"),
        ("a.ts", SCRIPT, "const a = b + ;", "`;` cannot follow `+`"),
        ("a.tsx", SCRIPT, "return <p>it's <b>bold</p>;", "`<b>` is unmatched"),
    ],
)
def test_a_mistake_below_a_gap_in_the_grammar_is_found(path, template, statement, message):
    document = parse(path, template % statement)
    assert (document.find_line(document.fault.offset), document.fault.message) == (4, message)


def test_a_repair_keeps_the_original_text_and_the_code_inside_unknown_syntax():
    document = parse("a.go", "package a\nfunc f() *int {\n\treturn new(load(1))\n}\n")
    assert [call.name for call in document.outline[-1].node.find(n.Call)] == ["new", "load"]
    assert (document.error_line, document.gaps) == (3, [])


def test_tokens_that_were_left_out_are_a_gap():
    assert parse("A.java", JAVA % "").gaps == [(range(2, 3), False)]


def test_many_gaps_in_one_file_are_all_repaired():
    text = "package a\n" + "".join(f"func f{at}() *int {{\n\treturn new({at})\n}}\n" for at in range(30))
    document = parse("a.go", text)
    assert (len(document.outline), document.gaps) == (31, [])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([sample for sample in VALID if sample[0] != "a.py" and "\\u" not in sample[1]]), st.data())
def test_losing_any_bracket_upsets_the_pairing(sample, data):
    path, text = sample
    language = language_of(path)
    brackets = [
        token for token in tokenize(language.lexicon, text.encode()) if token.kind == "sign" and token.text in "()[]"
    ]
    lost = data.draw(st.sampled_from(brackets))
    with pytest.raises(SyntaxFault):
        tokenize(language.lexicon, f"{text[: lost.start]} {text[lost.end :]}".encode())


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(VALID), st.integers(0, 200), st.integers(0, 6), st.text("<>/*(){}\"'`$\\;,=\n\r aé", max_size=4))
def test_damaged_code_lowers_to_nodes_that_quote_their_own_lines(sample, start, length, inserted):
    path, text = sample
    text = text[:start] + inserted + text[start + length :]
    lines = text.split("\n")
    for definition in parse(path, text).outline:
        for node in definition.node.walk():
            assert node.text.partition("\n")[0] in lines[node.line - 1]
