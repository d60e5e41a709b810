"""Runs the vulnerability rules alone over one file."""

from textwrap import dedent, indent

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.change import Change
from reviewlab.rules.registry import load_family
from reviewlab.rules.rule import FileContext, FileRule, Hit
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.schema import Policy


def hits(after: str, before: str | None = None, flow: FlowSettings | None = None) -> list[tuple[FileRule, Hit]]:
    path = "Shop.java" if after.rstrip().endswith("\n}") else "shop.py"
    change = Change.from_texts({path: (before, after)})
    context = FileContext(
        change.files[0], language_of(path), ChangeIndex(change.files), Policy(flow=flow or FlowSettings())
    )
    assert context.new.document.error_line is None
    return [(rule, hit) for rule in load_family("Vulnerabilities") for hit in rule.check(context) if not hit.exemption]


def verdict(after: str, before: str | None = None, flow: FlowSettings | None = None) -> str:
    """The rules that fire, with a `?` after each that does not block."""
    found = hits(after, before, flow)
    return " ".join(rule.name + "?" * ((hit.severity or rule.severity) == "minor") for rule, hit in found)


def view(body: str, helpers: str = "") -> str:
    """A Flask view in which `q` is input."""
    head = "import html, os, random, re, subprocess\nfrom flask import abort, redirect, request\n"
    start = '@app.get("/find")\ndef find():\n    q = request.args["q"]\n'
    return f"{head}{dedent(helpers)}\n{start}{indent(dedent(body), '    ')}\n"


def servlet(body: str, members: str = "") -> str:
    """A servlet in which `q` is input."""
    start = 'void doGet(HttpServletRequest req, HttpServletResponse res) {\nString q = req.getParameter("q");'
    return f"class Shop {{\n{members}\n{start}\n{body}\n}}\n}}\n"
