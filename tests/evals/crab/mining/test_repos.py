import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.mining.repos import choose_repos, repo_name


@pytest.fixture
def chosen(tmp_path, monkeypatch):
    def read(text, sort_by=None, only=None, encoding="utf-8"):
        (path := tmp_path / "list.csv").write_text(text, encoding)
        return choose_repos(path, sort_by, only)

    read.logged = []
    monkeypatch.setattr("reviewlab.evals.crab.mining.repos.log", read.logged.append)
    return read


@pytest.mark.parametrize(
    "spelling",
    [
        " acme/shop.js/",
        "https://github.com/acme/shop.js.git",
        "www.github.com/acme/shop.js",
        "github.com/acme/shop.js/pull/7?w=1",
        "git@github.com:acme/shop.js.git",
        "ssh://git@github.com/acme/shop.js",
        "https://api.github.com/repos/acme/shop.js",
    ],
)
def test_any_address_names_the_repository(spelling):
    assert repo_name(spelling) == "acme/shop.js"


@pytest.mark.parametrize(
    "text", ["shop", "../shop", "acme/..", "-acme/shop", "a/b/c", "https://github.com/acme", "a/b c"]
)
def test_what_names_none(text):
    assert repo_name(text) is None


def test_a_sheet_reads_like_a_clean_list(chosen):
    text = "Our projects;\r\n;\r\nName;Stars\r\nhttps://github.com/a/small;900\r\nA/Small;1\r\na/big;1.200\r\nTotal;2.101\r\n"
    assert chosen(text, "stars", encoding="utf-8-sig") == ["a/big", "a/small"]
    assert "line 7: 'Total' is not owner/name" in chosen.logged[0]


@pytest.mark.parametrize(
    "cells", [("", "9", "10"), ("0,5", "1,25", "1,5"), ("2.5", "900", "1,200.5"), ("", "2023-12-01", "2024-01-01")]
)
def test_sorting_is_by_value(chosen, cells):
    text = "name;x\n" + "".join(f"a/{at};{cell}\n" for at, cell in enumerate(cells))
    assert chosen(text, "x") == ["a/2", "a/1", "a/0"]


def test_screened_out_repositories_are_taken_only_by_name(chosen):
    text = "name,good_repo_for_crab\na/good,True\na/bad,FALSE\na/open,\n"
    assert (chosen(text), chosen(text, only="A/BAD")) == (["a/good", "a/open"], ["a/bad"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("name\n", {}, "names no repository"),
        ("name\na/b\n", {"sort_by": "stars"}, "no column named 'stars'"),
        ("name,pushed\na/b,01/02/2024\n", {"sort_by": "pushed"}, "year first"),
        ("name\na/shop\n", {"only": "a/shpo"}, "Did you mean 'a/shop'"),
    ],
)
def test_mistakes_are_named(chosen, text, options, message):
    with pytest.raises(ReviewlabError, match=message):
        chosen(text, **options)
