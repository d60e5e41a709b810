import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.project import TextTree
from reviewlab.engine.reviewers.model.lookups import CLAIMS_OR_LOOKUPS, fit_results
from reviewlab.llm.replies import parse_reply
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.retrieval.lookups import CodeBrowser, Lookup
from tests.engine.panel.scene import AFTER, BEFORE, NOTHING, claim, panel, reply

TOKEN = "ghp_" + "Zk3pQ8vLm2Xw9Rt5Yb7Nc4Hd6Fg1Js0AeUio"
PROJECT = BEFORE | {
    "billing/tax.py": f'KEY = "{TOKEN}"\n\n\nclass Tax:\n    def __init__(self):\n        self.rate = 7\n\n'
    "    def apply(self, amount):\n        return amount * self.rate\n",
    "billing/fee.py": "class Fee:\n    def apply(self, amount):\n        return amount + 41\n",
    "private/rates.py": "def apply():\n    return 'of the board'\n",
    ".env": "PLAIN=of the house\n",
    ".gitignore": "notes.py\n",
    "reviewlab.toml": 'exclude = ["private/"]\n',
}


def asking(*lookups, findings=()):
    return {"findings": list(findings), "lookups": list(lookups)}


def define(name):
    return {"kind": "definition", "query": name}


def results_in(call):
    return call.prompt[call.prompt.index("# Your look-up") :]


@pytest.fixture
def run(repo, server):
    repo.commit(PROJECT)
    repo.write(AFTER | {"notes.py": "def apply():\n    return 'of the diary'\n"})

    def review(*flags):
        result = repo.review(*panel("a"), *flags)
        return result["exit"], result

    return review


def test_a_finding_can_cite_what_was_looked_up(run, server):
    def conclude(call):
        number = results_in(call).partition("[E")[2].partition("]")[0]
        return reply(claim(body=f"It is zero for an empty cart [E{number}]."))

    server.script = [asking(define("Tax.apply")), conclude]
    code, review = run()
    first, second = server.calls
    assert second.prompt.startswith(first.prompt.partition("# Your task")[0])
    assert "amount * self.rate" in results_in(second)
    assert "amount + 41" not in second.prompt
    assert (code, review["findings"][0]["body"]) == (1, "It is zero for an empty cart (billing/tax.py:8).")
    assert run("--offline")[1]["findings"] == review["findings"]
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("lookup", "shown"),
    [
        (define("rate"), "self.rate = 7"),
        (define("tax.Tax()"), "class Tax:"),
        (define("nowhere"), "Nothing in the 6 files that can be searched."),
        ({"kind": "uses", "query": "average"}, "str(average(order.lines))"),
        ({"kind": "uses", "query": "amount", "path": "fee.py"}, "amount + 41"),
        ({"kind": "search", "query": "AMOUNT + 4"}, "amount + 41"),
        ({"kind": "search", "query": "where the footer is printed"}, "def footer"),
        ({"kind": "lines", "path": "./billing/tax.py", "start_line": 6, "end_line": 6}, "|        self.rate = 7\n##"),
        ({"kind": "lines", "path": "receipt.py", "start_line": 90}, "The file has 5 lines."),
        ({"kind": "lines", "path": "billing"}, "|billing/fee.py\n|billing/tax.py"),
    ],
)
def test_each_kind_is_answered(run, server, lookup, shown):
    server.script = [{"lookups": [lookup]}, NOTHING]
    assert run()[0] == 0
    assert shown in results_in(server.calls[1])


BROWSED = {
    "cart.py": "class Cart:\n    def __init__(self):\n        self.low, self.high = 1, 2\n\n    def total(self):\n"
    "        return unsubscribed(self)\n",
    "server.go": "package a\n\nfunc (s *Server) Close() error { return nil }\n\nfunc (f *File) Close() {}\n",
    "page.html": "{{ cart.total }}\n",
    "job.py": "def run():\n    from fast import json\n" + "    step()\n" * 9 + "    return json.parse()\n",
}


@pytest.mark.parametrize(
    ("lookup", "places"),
    [
        (Lookup("search", "subscribe"), [("cart.py", "match for `subscribe`, in `Cart.total`")]),
        (
            Lookup("search", "def total(self):\n  return"),
            [("cart.py", "match for `def total(self):`, in `Cart.total`")],
        ),
        (Lookup("definition", "Cart(1).total"), [("cart.py", "definition of `Cart.total`")]),
        (Lookup("definition", "Cart<T>.total(self) -> int"), [("cart.py", "definition of `Cart.total`")]),
        (Lookup("definition", "(*Server).Close"), [("server.go", "definition of `Server.Close`")]),
        (Lookup("definition", "func (f *File) Close()"), [("server.go", "definition of `File.Close`")]),
        (Lookup("definition", "low"), [("cart.py", "no definition found, but a mention of `low`, in `Cart.__init__`")]),
        (Lookup("uses", "total", "**/*.html"), [("page.html", "mention of `total`")]),
    ],
)
def test_what_is_there_is_not_said_to_be_missing(lookup, places):
    [result] = CodeBrowser(TextTree(BROWSED), lambda _: False).look_up([lookup], [])
    assert [(piece.path, piece.note) for piece in result.pieces] == places


@pytest.mark.parametrize("lookup", [Lookup("uses", "parse"), Lookup("lines", "", "job.py", 12, 12)])
def test_lines_come_with_the_import_that_their_function_makes(lookup):
    [result] = CodeBrowser(TextTree(BROWSED), lambda _: False).look_up([lookup], [])
    assert "job.py:2: from fast import json" in result.listing


def test_a_search_cannot_confirm_part_of_a_secret():
    browser = CodeBrowser(TextTree(PROJECT), lambda _: False)
    right, wrong = browser.look_up([Lookup("search", TOKEN[:9]), Lookup("search", "ghp_Zk3pZ")], [])
    assert right == wrong


def test_only_masked_files_of_the_project_can_be_read(run, server, repo):
    (repo.root.parent / "outside.py").write_text("'of the street'\n")
    paths = ("private/rates.py", ".env", "notes.py", "../outside.py", ".git/config", "billing/tax.py")
    reads = [{"kind": "lines", "path": path} for path in paths]
    server.script = [asking(*reads, define("apply"), {"kind": "search", "query": "of the"}), NOTHING]
    run("--effort", "deep")
    results = results_in(server.calls[1])
    assert results.count("No such file can be shown") == 5
    assert 'KEY = "[masked]"' in results
    assert not any(text in results for text in (TOKEN, "board", "house", "diary", "street"))


def test_a_commit_is_read_as_it_was(run, server, repo):
    commit = repo.commit(AFTER)
    repo.commit({"billing/fee.py": "class Fee:\n    later = True\n"})
    server.script = [asking(define("Fee")), NOTHING]
    run("--commit", commit)
    assert "amount + 41" in results_in(server.calls[1])


def test_a_model_that_never_stops_asking_approves_nothing(run, server):
    server.script = asking(*(define(f"name{number}") for number in range(9)))
    code, _ = run()
    assert ["lookups" in call.schema["properties"] for call in server.calls] == [True, True, False, False]
    assert server.calls[-1].prompt.count("# Your look-up") == 8
    assert code == 3


def test_a_finding_that_is_not_repeated_is_withheld(run, server):
    server.script = [asking(define("count_paid"), findings=[claim()]), NOTHING]
    code, review = run()
    assert claim()["title"] in server.calls[1].prompt
    assert (code, "withdrew it" in review["withheld"][0]["why"]) == (0, True)


def test_a_failed_round_keeps_the_findings_and_fails_the_files(run, server):
    server.script = [asking(define("count_paid"), findings=[claim(severity="minor")]), "I cannot."]
    code, review = run()
    assert (code, len(review["findings"]), review["files"][0]["coverage"]) == (3, 1, "failed")


def test_they_are_optional_except_where_the_provider_demands_every_property(run, server):
    run()
    assert (CLAIMS_OR_LOOKUPS.schema["required"], server.calls[0].schema["required"]) == (
        ["findings"],
        ["findings", "lookups"],
    )


def test_quick_offers_none(run, server):
    run("--effort", "quick")
    assert "lookups" not in server.calls[0].prompt + json.dumps(server.calls[0].schema)


@pytest.mark.parametrize(
    "text", ['{"lookups": []}', '{"lookups": ["total"]}', '{"findings": [], "lookups": [{"kind": "run"}]}']
)
def test_no_valid_request_is_no_answer(text):
    assert parse_reply(text, CLAIMS_OR_LOOKUPS).problems


LONG = {f"m{file}.py": "def total():\n" + "    total_so_far = total() + 1\n" * 300 for file in range(9)}
LOOKUPS = st.builds(
    Lookup,
    st.sampled_from(["definition", "uses", "lines", "search"]),
    st.sampled_from(["total", "so_far", "("]) | st.text(max_size=9),
    st.sampled_from(["", "m1.py"]) | st.text(max_size=4),
    st.integers(0, 400),
    st.none() | st.integers(0, 400),
)


@pytest.mark.filterwarnings("ignore:The recursion limit")  # the parser raises it
@given(st.lists(LOOKUPS, min_size=1, max_size=4, unique=True), st.integers(1500, 9000))
def test_results_fit_their_room_and_quote_the_lines_that_they_name(lookups, room):
    results = CodeBrowser(TextTree(LONG), lambda _: False).look_up(lookups, [])
    answers = fit_results(dict(zip(lookups, results, strict=True)), 1, room, 2000)
    assert sum(estimate_tokens(answered.text) for answered in answers) <= room
    for piece in (piece for answered in answers for piece in answered.pieces):
        assert piece.text.split("\n") == LONG[piece.path].split("\n")[piece.start_line - 1 : piece.end_line]
