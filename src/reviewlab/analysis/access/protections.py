"""The access checks between a request and some code: in its function, and on its class, router or callers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reviewlab.analysis.access.permissions import find_route
from reviewlab.analysis.access.requirements import MAX_DEPTH, Requirement, RequirementReader, make_requirement
from reviewlab.analysis.cfg.flow import analyse_flow
from reviewlab.analysis.compare.checks import find_checks
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.languages.access import access_of
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.callers import find_mentioning
from reviewlab.analysis.symbols.declarations import FunctionSymbol, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, list_functions_around
from reviewlab.core.paths import is_test
from reviewlab.core.patterns import Pattern

_MAX_FILES = 12  # that name a function whose callers are read
_CALLER_LEVELS = 2
_INSTALLERS = r"[uU]se|With|Group|add_middleware|before_request|addHook|addInterceptor|addFilter\w*|useGlobalGuards"
_SETTINGS = r"dependencies|decorators|MIDDLEWARE|REST_FRAMEWORK"
_INSTALLS = Pattern(rf"({_INSTALLERS}|\w*Interceptors?)$")
_IS_A_SETTING = Pattern(rf"({_SETTINGS})$")
_HOOK = Pattern(r"before_(app_)?request|middleware")
_MAY_INSTALL = Pattern(rf"\.({_INSTALLERS})\(|Interceptors?\(|\b({_SETTINGS}) *=|@.*(before_|middleware)|Matchers\(")
_ENTRY_POINT = Pattern(r"(?i)(route|get|post|put|patch|delete|path|\w+mapping)$")


class Protection(NamedTuple):
    """A requirement, and the node of `file` that applies it."""

    use: n.Node
    file: FileSymbols
    requirement: Requirement


def find_in_function(
    reader: RequirementReader,
    function: n.Function,
    file: FileSymbols,
    code: n.Node | None,
    *,
    on_every_path: bool,
    depth: int = MAX_DEPTH,
) -> list[Protection]:
    """What a function requires before `code` runs, or anywhere in it if that is None."""
    if isinstance(code, n.Call) and code.args and find_route(code.args[-1]) is code:
        return _find_on_route(reader, code, file)
    inner = list_functions_around(code) if code else []
    applied = (pair for outer in inner or [function] for pair in reader.read_signature(outer, file, depth))
    found = [Protection(use, file, requirement) for use, requirement in applied]
    nodes = [node for node in function.body.walk() if not code or node.offset < code.end_offset]
    checks = [check for check in find_checks(function.body) if not code or check.node.offset < code.end_offset]
    for use, requirement in reader.read_statements(nodes, checks, file, depth):
        if not code or runs_before(use, code, function, file, on_every_path=on_every_path):
            found.append(Protection(use, file, requirement))
    for check in checks:
        if code and isinstance(check.holder, n.If) and check.holder.then in code.ancestors():
            found += (
                Protection(check.holder, file, requirement) for requirement in reader.read_test(check, file, depth)
            )
    if code and (route := _find_route_around(code)):
        found += _find_on_route(reader, route, file, code)
    return found


def _find_on_route(
    reader: RequirementReader, route: n.Call, file: FileSymbols, code: n.Node | None = None
) -> list[Protection]:
    """What a route's middleware and handler require, less the argument that holds `code`."""
    parts = [*route.args, *route.keywords, *([route.receiver] if isinstance(route.receiver, n.Call) else [])]
    others = (part for part in parts if not (code and part.offset <= code.offset < part.end_offset))
    return [Protection(part, file, requirement) for part in others for requirement in reader.read_applied(part, file)]


def runs_before(use: n.Node, code: n.Node, function: n.Function, file: FileSymbols, *, on_every_path: bool) -> bool:
    if code.offset <= use.offset < code.end_offset:
        return True
    scope = use.enclosing(n.Function)
    if scope is not function and scope not in set(code.ancestors()):
        return False
    if not on_every_path:
        return use.offset < code.offset
    # A test late in a chain of refusals is reached unless an earlier one has refused.
    while not isinstance(use.parent, n.Block | None):
        use = use.parent
    return analyse_flow(function, file.document.language).dominates(use, code)


def _find_route_around(code: n.Node) -> n.Call | None:
    return next(filter(None, map(find_route, list_functions_around(code))), None)


def find_on_class(reader: RequirementReader, at: n.Node, file: FileSymbols) -> list[Requirement]:
    """What the class around a node requires, through its decorators, bases and hooks."""
    cls = file.enclosing_class(at)
    return reader.read_symbol(cls) if cls else []


def find_on_application(at: n.Node, file: FileSymbols) -> list[Requirement]:
    """What the framework is told to ask for on every route."""
    return [make_requirement(at, file, phrase) for phrase in access_of(file.document.language).list_global(file)]


def find_on_routers(
    reader: RequirementReader, comparison: FileComparison, route: n.Call | None
) -> Iterator[Protection]:
    """What the changed files install for a whole router or application, unless that certainly leaves `route` out."""
    own = comparison.new.symbols
    for file, node, applied in comparison.shared(_list_installed):
        if not (file is own and route and _leaves_out(node, route, file)):
            yield from (Protection(applied, file, one) for one in reader.read_applied(applied, file))


def _list_installed(comparison: FileComparison) -> list[tuple[FileSymbols, n.Node, n.Node]]:
    own = comparison.new.symbols
    paths = sorted(own.project.layout.changed - {own.path, *comparison.change_index.tests})
    return [(file, *pair) for file in (own, *open_installers(own, paths)) for pair in find_installed(file)]


def _may_install(code: str, file: FileSymbols) -> bool:
    return bool(_MAY_INSTALL.search(code) or access_of(file.document.language).installer_signs.search(code))


def open_installers(own: FileSymbols, paths: list[str]) -> list[FileSymbols]:
    """The first few of these files that may install middleware for `own`."""
    texts = ((path, own.project.layout.read(path) or "") for path in paths if not is_test(path))
    files = map(own.project.file, islice((path for path, text in texts if _may_install(text, own)), _MAX_FILES))
    return [file for file in files if file and file.document.language.family == own.document.language.family]


def find_installed(file: FileSymbols) -> Iterator[tuple[n.Node, n.Node]]:
    """Each call, setting or hook that applies something to many routes, with what it applies."""
    for definition in file.document.outline:
        if definition.kind != "class" and _may_install(definition.text, file):
            yield from _find_installed(definition.node)


def _find_installed(definition: n.Node) -> Iterator[tuple[n.Node, n.Node]]:
    for node in definition.walk():
        if isinstance(node, n.Call) and _INSTALLS.match(node.name):
            yield from ((node, argument) for argument in node.args)
        elif isinstance(node, n.Call) and n.last_name(node.receiver).endswith("Matchers"):
            yield node, node
        elif isinstance(node, n.Keyword) and _IS_A_SETTING.match(node.name):
            is_one_route = isinstance(node.parent, n.Call) and isinstance(node.parent.parent, n.Function)
            yield from [] if is_one_route else [(node, node.value)]
        elif isinstance(node, n.Assign) and node.value and _IS_A_SETTING.match(n.last_name(node.target)):
            yield node, node.value
        elif isinstance(node, n.Function) and any(_HOOK.match(n.last_name(one)) for one in node.decorators):
            yield node, node


def _leaves_out(installer: n.Node, route: n.Call, file: FileSymbols) -> bool:
    """Whether middleware is installed after the route, under another path, or on an unrelated router."""
    if isinstance(installer, n.Call) and installer.name in ("Group", "With"):
        return n.dotted(installer.receiver) == n.dotted(route.receiver) != ""
    if not (isinstance(installer, n.Call) and installer.name in ("use", "Use")):
        return False
    routers = {n.dotted(installer.receiver), n.dotted(route.receiver)}
    if isinstance(installer.receiver, n.Call):  # a group that is made for one route
        return installer not in route.walk()
    if len(routers) == 1:
        prefix, path = (call.args[0] if call.args else None for call in (installer, route))
        if isinstance(prefix, n.Literal) and isinstance(path, n.Literal):
            return not str(path.value).startswith(re.split(r"[*:]", str(prefix.value))[0].rstrip("/"))
        return installer.name == "use" and installer.offset > route.offset
    # A group's middleware does not apply to the router that the group is made from.
    makes_the_group = re.compile(rf"\b{re.escape(n.dotted(installer.receiver))} *:?=")
    lines = (set(re.findall(r"\w+", line)) for line in file.document.lines if not makes_the_group.search(line))
    return all(routers) and not any({router.rpartition(".")[2] for router in routers} <= words for words in lines)


def find_on_callers(
    reader: RequirementReader,
    comparison: FileComparison,
    function: n.Function,
    file: FileSymbols,
    levels: int = _CALLER_LEVELS,
) -> list[list[Protection]]:
    """What each way into a function requires. Empty if a request reaches it directly, or its uses are not known."""
    is_entry_point = any(_ENTRY_POINT.match(n.last_name(decorator)) for decorator in function.decorators)
    if is_entry_point or not levels or not isinstance(symbol := file.resolve(function), FunctionSymbol):
        return []
    ways = []
    for use, user in _find_uses(comparison, symbol):
        caller, route = use.enclosing(n.Function), find_route(use)
        if route:
            own = _find_on_route(reader, route, user)
        elif caller:
            outermost = list_functions_around(use)[-1]
            own = find_in_function(reader, outermost, user, use, on_every_path=True)
            own += (Protection(one.node, one.file, one) for one in find_on_class(reader, outermost, user))
            further = find_on_callers(reader, comparison, outermost, user, levels - 1)
            ways += [own + more for more in further]
            if further:
                continue
        else:
            wrappers = (outer for outer in use.ancestors() if isinstance(outer, n.Call))
            own = [Protection(wrapper, user, one) for wrapper in wrappers for one in reader.read_use(wrapper, user)]
        ways.append(own)
    return ways


def _find_uses(comparison: FileComparison, symbol: FunctionSymbol) -> Iterator[tuple[n.Node, FileSymbols]]:
    """The calls and routes that name a function. A method of an object of unknown type counts by its owner's name."""
    project = symbol.file.project
    found = project.layout.search(symbol.name, suffixes_like(symbol.path)) or []
    paths = [path for path in found if path not in comparison.change_index.tests and not is_test(path)]
    owner = symbol.owner.name if symbol.owner else symbol.path.rpartition("/")[2].partition(".")[0]
    if len(paths) > _MAX_FILES:
        paths = [path for path in paths if path == symbol.path or owner in (project.layout.read(path) or "")]
    for file in filter(None, map(project.file, paths if len(paths) <= _MAX_FILES else ())):
        for code in find_mentioning(file, symbol.name):
            for node in code.walk():
                is_named = isinstance(node, n.Name | n.Attribute) and n.last_name(node) == symbol.name
                if is_named and (is_callee(node) or node.enclosing(n.Call)):
                    meant = file.resolve(node).follow()
                    is_alike = isinstance(node, n.Attribute) and n.last_name(node.owner).lower() == owner.lower()
                    if meant == symbol or (is_alike and (not meant or isinstance(meant, Variable))):
                        yield node, file
