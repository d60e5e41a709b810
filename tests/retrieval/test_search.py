from reviewlab.core.project import TextTree
from reviewlab.retrieval.search import search


def paths(files, query):
    return [hit.evidence.path for hit in search(TextTree(files), query)]


def test_a_word_is_found_in_its_other_forms():
    files = {"a.py": "parse(header)\n", "b.py": "parsley(heading)\n"}
    assert paths(files, "parsing headers") == ["a.py"]


def test_of_two_like_chunks_the_one_in_a_file_about_the_query_wins():
    shared = "def first():\n    retry()\n\n\n"
    files = {"a.py": shared + "def second():\n    other()\n", "b.py": shared + "def second():\n    backoff()\n"}
    assert paths(files, "retry backoff") == ["b.py", "b.py", "a.py"]


def test_words_of_the_path_count():
    files = {"a/util.py": "load(cookies, x1)\n", "cookies/util.py": "load(cookies, x2)\n"}
    assert paths(files, "load a cookie")[0] == "cookies/util.py"


def test_a_plain_word_is_no_file_hint():
    tree = TextTree({"link.py": "follow(link)\n"})
    assert "file hint" not in search(tree, "follow a link")[0].reasons
    assert "file hint" in search(tree, "follow in link.py")[0].reasons
