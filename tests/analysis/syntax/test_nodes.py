import pytest

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document


@pytest.mark.parametrize(
    ("path", "code", "key"),
    [
        (
            "a.py",
            "try:\n    x = a if b else {c: 1}\nfinally:\n    raise E(k=2)",
            "Try(Block(Assign '=' '' ()(Name 'x'(),Choice(Name 'b'(),Name 'a'(),"
            "Collection(Pair(Name 'c'(),Literal 1()))))),"
            "Block(Exit 'raise'(Call False(Name 'E'(),Keyword 'k'(Literal 2())))))",
        ),
        (
            "a.js",
            "switch (k) { case 1: new A(b?.c); break }",
            "Switch(Name 'k'(),Arm True(Literal 1(),"
            "Block(Call True(Name 'A'(),Attribute 'c' True(Name 'b'())),Exit 'break'())))",
        ),
    ],
)
def test_keys_are_those_that_stored_fingerprints_were_made_from(path, code, key):
    assert Document(language_of(path), code).outline[0].node.key == key
