"""Finds the templates that a view, or another template, names."""

import posixpath
import re

from reviewlab.analysis.symbols.layout import Layout, join
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.templates.dialects import choose_dialect
from reviewlab.analysis.templates.markup import find_tags
from reviewlab.analysis.templates.outputs import match_statement
from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.paths import count_shared_folders


def find_templates(layout: Layout, name: str, near: str) -> list[str]:
    """The templates that the file `near` may mean by `name`, which may lack its suffix. The nearest is first."""
    name = join(posixpath.dirname(near), name) if name.startswith("../") else join("", name.lstrip("/"))
    paths = layout.shared(_index_templates).get(_get_stem(name), [])
    named = [path for path in paths if any(f"/{form}".endswith(f"/{name}") for form in (path, path.rpartition(".")[0]))]
    return sorted(named, key=lambda path: (-count_shared_folders(path, near), path.count("/"), path))


def list_included(path: str, text: str) -> list[str]:
    """The names of the templates that this one includes or extends, which share its context."""
    dialect = choose_dialect(path, text)
    bodies = (body for kind, body, _ in find_tags(text, dialect) if kind == "statement")
    statements = (statement for body in bodies for statement in match_statement(body, dialect))
    return list(dict.fromkeys(groups["value"] or "" for action, groups in statements if action == "include"))


def list_passed_parameters(layout: Layout, path: str) -> set[str]:
    """The request parameters that pages set for a JSP that they include, and that no client can ask for directly."""
    if "WEB-INF/" not in path or not (word := max(re.findall(r"\w+", _get_stem(path)), key=len, default="")):
        return set()
    name = re.escape(posixpath.basename(path))
    inclusion = rf"""(?s)<(c:import|jsp:include)\s[^<>]*?["'/]{name}["']\s*>(.{{0,2000}}?)</\1>"""
    texts = (layout.read(one) or "" for one in layout.search(word, ("jsp", "jspf", "jspx")) or ())
    bodies = (found[2] for text in texts for found in re.finditer(inclusion, text))
    return {name for body in bodies for name in re.findall(r""":param\s+name=["'](\w+)""", body)}


def _index_templates(layout: Layout) -> dict[str, list[str]]:
    return group_by((path for paths in layout.folders.values() for path in paths if is_template(path)), _get_stem)


def _get_stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
