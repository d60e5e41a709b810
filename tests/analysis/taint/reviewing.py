"""Runs the vulnerability rules alone."""

from textwrap import dedent, indent

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_family, load_rules
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.schema import Policy

FAMILY = {rule.name for rule in load_family("Vulnerabilities")}
SWITCHES = {name: "on" if name in FAMILY else "off" for name in load_rules()}


def run(files, context=None, flow=None):
    change = Change.from_texts(files)
    result = BuiltinReviewer(Policy(rules=SWITCHES, flow=flow or FlowSettings())).review(
        change, Project.of(change, context)
    )
    assert not result.failed
    assert all("no parser" in limit or "markup" in limit for limit in result.limits.values())
    return result


def summarise(result):
    """The rules that fire, with a `?` after each that does not block."""
    return " ".join(finding.rule + "?" * (finding.severity == "minor") for finding in result.findings)


def verdict(after, before=None, flow=None, path=None):
    path = path or ("Shop.java" if after.rstrip().endswith("\n}") else "shop.py")
    return summarise(run({path: (before, after)}, flow=flow))


def view(body: str, helpers: str = "") -> str:
    """A Flask view in which `q` is input."""
    head = "import html, os, random, re, subprocess, zipfile\nfrom flask import abort, redirect, request\n"
    start = '@app.get("/find")\ndef find():\n    q = request.args["q"]\n'
    return f"{head}{dedent(helpers)}\n{start}{indent(dedent(body), '    ')}\n"


def servlet(body: str, members: str = "") -> str:
    """A servlet in which `q` is input."""
    start = 'void doGet(HttpServletRequest req, HttpServletResponse res) {\nString q = req.getParameter("q");'
    return f"class Shop {{\n{members}\n{start}\n{body}\n}}\n}}\n"


def route(body, helpers=""):
    """An Express route in which `q` is input."""
    head = 'const fs = require("fs"), path = require("path"), axios = require("axios")\n'
    head += 'const cp = require("child_process")'
    return f'{head}\n{helpers}\napp.get("/find", async (req, res) => {{\nconst q = req.query.q;\n{body}\n}})\n'


def go_handler(body, helpers=""):
    """A handler of `net/http` in which `q` is input."""
    packages = "database/sql encoding/json errors fmt html/template io net/http net/url os os/exec path/filepath"
    imports = "".join(f'import "{name}"\n' for name in f"{packages} regexp slices strconv strings".split())
    start = 'func find(w http.ResponseWriter, r *http.Request) {\nq := r.URL.Query().Get("q")'
    return f"package shop\n{imports}var db *sql.DB\n{helpers}\n{start}\n{body}\n}}\n"
