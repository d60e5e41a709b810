"""The rule `missing-interpolation`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import formats_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_user, is_callee, is_key, is_statement
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, limit_suspects, quote, replace_node

_FILLS = ("format", "format_map", "replace", "replaceAll", "substitute", "safe_substitute", "render")
_TEMPLATE_MAKER = Pattern(r"(Template|Formatter|MessageFormat)(\.from\w+)?$|\.from_?[tT]emplate$")
_SEARCHES = (
    "replace",
    "replaceAll",
    "split",
    "count",
    "find",
    "index",
    "indexOf",
    "includes",
    "sub",
    "startswith",
    "endswith",
    "removeprefix",
    "removesuffix",
    "partition",
)


class _Candidate(NamedTuple):
    """`value` is the whole expression that the string is part of, and `roots` are the names that its fields read."""

    value: n.Node
    roots: set[str]
    function: n.Function
    version: ParsedFile


def _find_strings(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    literals = (literal for literal in function.find(n.Literal) if "{" in str(literal.value))
    strings: list[n.Literal | n.Template] = [*literals, *function.find(n.Template)]
    find_inert = formats_of(version.document.language).find_inert_strings
    found = ((string, inert) for string in strings for inert in find_inert(string))
    for string, inert in limit_suspects(found):
        roots = {re.split(r"\W", field)[0] for field in inert.fields}
        candidate = _Candidate(_find_whole_value(string), roots, function, version)
        if is_statement(candidate.value):
            continue
        local = {root for root in roots if _is_local(root, string, version)}
        if not _reads_variables(candidate, local):
            continue
        part = n.Literal(inert.source, None)
        line = part.line + part.text.partition("{" + inert.fields[0])[0].count("\n")
        title = f"{quote('{' + inert.fields[0] + '}')} is not filled in: this string does not interpolate it"
        fix = replace_node(version, part, inert.repaired) if inert.repaired and roots == local else None
        exemption = find_exemption(_EXEMPTIONS, candidate)
        yield Hit(version.path, version.side, line, line, title, string.key, fix=fix, exemption=exemption)


def _find_whole_value(node: n.Node) -> n.Node:
    while (holder := node.parent) and (
        isinstance(holder, n.Conditional)
        or (isinstance(holder, n.Operation) and holder.op in ("+", "or"))
        or (isinstance(holder, n.Call) and holder.name in ("_", "gettext", "dedent"))
        or (isinstance(holder, n.Attribute) and holder.name in ("strip", "lstrip", "rstrip", "trim"))
        or is_callee(node)
    ):
        node = holder
    return node


def _is_local(name: str, at: n.Node, version: ParsedFile) -> bool:
    from reviewlab.analysis.symbols.declarations import Variable

    symbol = version.symbols.resolve_name(name, at)
    is_variable = isinstance(symbol, Variable) and (symbol.is_local or f"${{{name}" in at.text)
    return is_variable or (name == "this" and bool(at.enclosing(n.Function)))


def _reads_variables(candidate: _Candidate, local: set[str]) -> bool:
    """Whether the fields are meant as code. A message that is shown at once cannot be a template, so it needs less."""
    value, roots, _, version = candidate
    if roots == local:
        return True
    call = value.parent
    is_shown = (
        isinstance(call, n.Call) and len(call.args) == 1 and (is_logging(call) or isinstance(call.parent, n.Jump))
    )
    if not is_shown and not isinstance(value, n.Template):
        return False
    return bool(local) or all(
        version.symbols.resolve_name(root, value) if root.isupper() else _is_nearly_local(root, candidate)
        for root in roots
    )


def _is_nearly_local(name: str, candidate: _Candidate) -> bool:
    """Whether it is a built-in that is called, or is named after a variable, as `user_id` is after `user`."""
    if name in candidate.version.document.language.semantics.builtins:
        return f"{{{name}(" in candidate.value.text
    return any(_is_local(word, candidate.value, candidate.version) for word in split_words(name))


def _list_uses(candidate: _Candidate) -> list[n.Node]:
    """The value itself, and each mention of the variable that it is stored in."""
    holder = candidate.value.parent
    name = n.dotted(holder.target) if isinstance(holder, n.Assign) else ""
    mentions = (node for node in candidate.function.find(n.Node) if name and n.dotted(node) == name)
    return [candidate.value, *map(_find_whole_value, mentions)]


def _is_filled_later(candidate: _Candidate) -> bool:
    if any(isinstance(use.parent, n.Attribute) and use.parent.name in _FILLS for use in _list_uses(candidate)):
        return True
    if isinstance(call := candidate.value.parent, n.Call) and call.name == "format" and call.receiver:
        return not isinstance(call.receiver, n.Literal)  # an object that formats itself
    # Somewhere in the file, a template is filled with these very names.
    text = candidate.version.document.text
    fills = r"format\((?:[^()]|\([^()]*\))*?\b{0}=|replace\w*\(\s*\S{{1,4}}\{{{0}\\?\}}"
    return not is_logging(candidate.value.parent or candidate.value) and all(
        re.search(fills.format(root), text) for root in candidate.roots
    )


def _is_passed_with_values(candidate: _Candidate) -> bool:
    for use in _list_uses(candidate):
        call = find_user(use)
        others = [arg for arg in call.children[1:] if arg not in (use, use.parent)] if isinstance(call, n.Call) else []
        words = {word for arg in others for word in re.findall(r"\w+|\*\*", arg.text)}
        if candidate.roots <= words - {"self", "this"} or words & {"**", "locals", "vars"}:
            return True
    return False


def _is_given_as_template(candidate: _Candidate) -> bool:
    for use in _list_uses(candidate):
        keyword = use.parent if isinstance(use.parent, n.Keyword) else None
        if isinstance(call := (keyword or use).parent, n.Call):
            if keyword and keyword.name in ("template", "template_str", "fmt", "format"):
                return True
            if _TEMPLATE_MAKER.search(n.dotted(call.callee)):
                return True
    return False


def _is_searched_for(candidate: _Candidate) -> bool:
    holder = candidate.value.parent
    if isinstance(holder, n.Call):
        return holder.name in _SEARCHES and holder.args[0] is candidate.value
    is_lookup = is_key(candidate.value) or isinstance(holder, n.Index)
    return is_lookup or (isinstance(holder, n.Operation) and holder.op in ("in", "not in", "==", "!="))


def _is_route(candidate: _Candidate) -> bool:
    holder = candidate.value.parent
    is_path = isinstance(candidate.value, n.Literal) and re.fullmatch(r"([A-Z]+ )?/[^\s$]*", str(candidate.value.value))
    is_request = isinstance(holder, n.Call) and len(holder.args) == 1 and not is_statement(holder)
    is_kept = isinstance(holder, n.Jump) or (isinstance(holder, n.Assign) and isinstance(holder.target, n.Name))
    return bool(is_path) and not is_kept and not (is_request and not _is_decorator(holder))


def _is_decorator(node: n.Node | None) -> bool:
    return bool(node and isinstance(node.parent, n.Function))


_EXEMPTIONS: list[Exemption[_Candidate]] = [
    Exemption(
        "filled-later",
        "the string is a template, and other code fills it in",
        _is_filled_later,
        new_file(
            "mail.py", "def greet(name):", '    text = "Dear {name}"', "    return text.format(name=name.title())"
        ),
    ),
    Exemption(
        "passed-with-values",
        "the call also gets the values, so it may fill them in",
        _is_passed_with_values,
        new_file("mail.py", "def send(name):", '    log.info("Writing to {name}", name=name)'),
    ),
    Exemption(
        "given-as-template",
        "the string is handed to a template class, which fills it in",
        _is_given_as_template,
        new_file("mail.py", "def prepare(name):", '    return LetterTemplate(text="Dear {name}")'),
    ),
    Exemption(
        "searched-for",
        "the placeholder itself is what the code looks for",
        _is_searched_for,
        new_file("mail.py", "def is_personal(text, name):", '    return name and "{name}" in text'),
    ),
    Exemption(
        "route-pattern",
        "the string is a path with parameters, as routers and metrics write them",
        _is_route,
        new_file("app.py", "def mount(app, shop):", '    app.add_route("/shops/{shop}", show)'),
    ),
]

RULE = FileRule(
    name="missing-interpolation",
    summary="A string has a placeholder for a variable, but no `f` prefix, backticks or `$` to fill it in.",
    reason="The braces and the variable's name come out as they are, in place of its value.",
    advice="Make it an f-string or a template literal, and check that each name in it exists.",
    confidence=0.85,
    languages=("Python", "JavaScript", "TypeScript"),
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_strings),
    bad=[
        new_file("mail.py", "def greet(user):", '    return "Dear {user.name}"  <- minor'),
        new_file(
            "mail.py", "def greet(name, day):", '    return (f"Dear {name}, "', '        "see you {day}")  <- minor'
        ),
        new_file("mail.py", "def send(user):", '    logger.info("Writing to {user_name}")  <- minor'),
        new_file("mail.js", "function greet(name) {", "  return 'Dear ${name}'  <- minor", "}"),
        new_file("shop.js", "function close(shop) {", "  send('/shops/${shop}', 'DELETE')  <- minor", "}"),
        new_file("shop.py", "def link(shop):", '    return "/shops/{shop}"  <- minor'),
        new_file("mail.ts", "function greet(name, day) {", "  return `Dear ${name}, see you {day}`  <- minor", "}"),
    ],
    near_misses=[
        new_file("mail.py", "def collect(fields, name):", '    fields["{name}"] = name'),
        new_file("mail.py", 'GREETING = "Dear {name}"', "def greet(name):", '    """Fills in {name}."""'),
        new_file("mail.py", "def explain():", '    print("Write {name} where the name goes")'),
        new_file("app.py", '@app.get("/shops/{shop}")', "def show(shop):", "    return shop"),
        new_file("mail.js", "function script(name) {", "  return 'echo ${HOME}' + name", "}"),
    ],
)
