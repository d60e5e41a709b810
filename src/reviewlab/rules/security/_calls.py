"""Which library function a call invokes, and with which constants. This is far cheaper than taint analysis."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site, list_origins
from reviewlab.analysis.symbols.callers import find_callers
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.rule import FileContext, Hit, limit_suspects


def find_new_calls(context: FileContext, sign: str, check: Callable[[n.Call, ParsedFile], Hit | None]) -> Iterator[Hit]:
    """The new hits of `check` on the calls in code that matches `sign`. An edit elsewhere in the file may cause one."""

    def check_calls(version: ParsedFile) -> list[Hit]:
        suspects = (one for one in version.document.outline if one.kind != "class" and re.search(sign, one.text))
        return [hit for one in suspects for call in one.node.find(n.Call) if (hit := check(call, version))]

    if not (now := check_calls(context.new)):
        return
    known = Counter((hit.identity, bool(hit.exemption)) for hit in check_calls(context.old))
    for hit in sorted(now, key=lambda hit: context.adds_any(range(hit.line, hit.end_line + 1))):
        known[key := (hit.identity, bool(hit.exemption))] -= 1
        if known[key] < 0 and not context.has_moved_here(range(hit.line, hit.end_line + 1)):
            yield hit


def name_callee(site: Site) -> str:
    """The dotted name of a library's function that is called, without calls or a version. Empty for the project's."""
    file, node = site
    if isinstance(node, n.Call) and n.dotted(node.callee) == "require" and node.args:
        return node.args[0].text.strip("'\"").removeprefix("node:")
    symbol = file.callee(node) if isinstance(node, n.Call) else file.resolve(node)
    if symbol.external_name and not symbol.external_name.startswith("require()"):
        return re.sub(r"\(\)|/v\d+\b", "", symbol.external_name)
    if isinstance(node, n.Call):
        return "" if symbol and not symbol.external_name else name_callee(Site(file, node.callee))
    if isinstance(node, n.Attribute) and not symbol.qualified_name.removeprefix(symbol.external_name):
        return f"{name_callee(Site(file, node.owner))}.{node.name}"
    # The symbol layer cannot tell what a wildcard import gives, so a variable stands for the call that made it.
    made = (one for one in list_origins(site, lambda _: None) if isinstance(one.node, n.Call))
    return next((name_callee(one) for one in made if one.node.end_offset <= node.offset), n.last_name(node))


def list_constants(site: Site, depth: int = 3) -> list[object]:
    """The constants that an expression may be, also by way of the calls in its own file."""
    found: list[object] = []
    for origin in list_origins(site) if depth else ():
        file, node = origin
        if isinstance(node, n.Literal):
            found.append(node.value)
        elif isinstance(node, n.Operation) and node.op == "+":
            parts = [list_constants(Site(file, operand), depth - 1) for operand in node.operands]
            found += ["".join(str(part[0]) for part in parts)] if all(parts) else []
        elif isinstance(node, n.Parameter) and isinstance(function := node.parent, n.Function) and function.name:
            for call, target in limit_suspects(find_callers(file, function, file)):
                if argument := target.bind(call).by_parameter.get(node.name, node.default):
                    found += list_constants(Site(file, argument), depth - 1)
    return found


def list_algorithms(version: ParsedFile, call: n.Call) -> list[str]:
    """The names that a call's first argument may be."""
    constants = list_constants(Site(version.symbols, call.args[0])) if call.args else []
    return sorted(constant for constant in constants if isinstance(constant, str))


def find_option(site: Site, name: str) -> Site | None:
    """What a call passes under a name: as a keyword, or in a dictionary or object among its arguments."""
    file, holder = site
    options = [child for child in holder.children if not (isinstance(holder, n.Call) and child is holder.callee)]
    for option in options:
        value = option.value if isinstance(option, n.Keyword | n.KeyValue) else option
        if name_option(option) == name:
            return Site(file, value)
        for origin in list_origins(Site(file, value), lambda _: None) if isinstance(holder, n.Call) else ():
            is_map = isinstance(origin.node, n.Collection) or n.last_name(origin.node) == "dict"
            if is_map and origin.node.end_offset != holder.end_offset and (found := find_option(origin, name)):
                return found
    return None


def name_option(node: n.Node) -> str:
    """The name that a keyword, an entry of an object or an assignment gives a value to."""
    match node:
        case n.Keyword(name=name) | n.Assign(target=n.Attribute(name=name)):
            return name
        case n.KeyValue(name=key) | n.Assign(target=n.Index(index=key)):
            return key.text.strip("'\"")
    return node.text if node.grammar_type == "shorthand_property_identifier" else ""
