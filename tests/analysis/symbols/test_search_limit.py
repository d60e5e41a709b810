from reviewlab.analysis.symbols.layout import MAX_SEARCHES, Layout
from reviewlab.core.project import TextTree


def test_searches_past_the_limit_are_unknown_and_earlier_ones_are_kept():
    layout = Layout(TextTree({"a.py": "name0 = name_last = 1\n"}), {})
    answers = [layout.search(f"name{number}", ("py",)) for number in range(MAX_SEARCHES)]
    assert None not in answers
    assert layout.search("name_last", ("py",)) is None
    assert layout.search("name0", ("py",)) == ["a.py"]
