"""What a test, call, decorator or middleware requires of the user, found by reading the code that it runs."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from reviewlab.analysis.access.permissions import (
    SESSION_LOGIN,
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    is_attached,
    is_owner_filter,
    list_as_written,
    names_a_check,
    to_phrase,
)
from reviewlab.analysis.access.refusals import acts_on_result, find_refusal, may_be_swallowed, may_refuse
from reviewlab.analysis.compare.checks import Check, find_checks, is_logging
from reviewlab.analysis.languages.access import access_of
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import Symbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_callee, list_returned
from reviewlab.core.patterns import Pattern

MAX_DEPTH = 4  # of calls
MAX_DEFINITIONS = 80  # that are opened to answer one question

_PRIVILEGE = (
    r"admin\w*|staff|super ?user|root|moderator|owner\w*|owns?|creator|author|tenant|perms?|permissions?|permitted"
    r"|roles?|authority|privileges?|scopes?|user (check )?(can|cannot|cant|may)|token can|granted"
    r"|gate (allows|denies|check|any|none)"
)
_CALLER = (
    r"(current|request|req|session|auth|for|logged in) user|viewer|principal|claims|logged in|signed in|anonymous"
    r"|auth|authentic\w+|authori[sz]\w+|jwt|token|api key|secret|signature|password|[cx]su?rf|nonce"
    rf"|{SESSION_LOGIN}"
)
_NAMES_A_PRIVILEGE = Pattern(rf"\b({_PRIVILEGE})\b")
_NAMES_THE_CALLER = Pattern(rf"\b({_PRIVILEGE}|{_CALLER})\b")
_MAY_NAME_THE_CALLER = Pattern(r"\b(user|uid|account|member|actor|caller|viewer|principal|claims|identity)\b")
_VERDICT = Pattern(r"\b(access\w*|allowed|can)\b")
_BAD_INPUT = Pattern(r"BadRequest|(Validation|Argument\w*)(Exception|Error)")
_DEPENDENCY = Pattern(r"(?:Depends|Security)\(\s*([\w.]+)")
_CSRF = Pattern(r"[cx]su?rf|anti ?forgery|verify nonce|check (admin|ajax) referer")
_FILLER = {
    "is", "has", "get", "id", "pk", "self", "cls", "request", "req", "r", "ctx", "c", "g", "u", "current", "user",
    "require", "requires", "required", "ensure", "check", "assert", "verify", "mixin", "middleware", "depends",
}  # fmt: skip
# The members through which frameworks ask a view, guard, filter or permission class about a request.
_HOOKS = (
    "dispatch", "prepare", "initial", "__call__", "has_permission", "has_object_permission", "test_func", "canActivate",
    "preHandle", "doFilter", "doFilterInternal", "permission_classes", "decorators", "method_decorators",
)  # fmt: skip

_HOOK_DECORATORS = ("AroundInvoke", "ModelAttribute")


class Requirement(NamedTuple):
    """One thing that the user must be or have. Two with the same `meaning` ask for the same.

    `is_read` is false where only a name says so. One that `raises` stops a caller that ignores the result.
    """

    kind: Literal["csrf", "login", "privilege", "other"]
    words: frozenset[str]
    node: n.Node
    file: FileSymbols
    is_read: bool = True
    raises: bool = True

    @property
    def meaning(self) -> tuple[str, frozenset[str]]:
        return self.kind, frozenset() if self.kind in ("csrf", "login") else self.words


def make_requirement(node: n.Node, file: FileSymbols, phrase: str = "", *, is_read: bool = False) -> Requirement:
    phrase = phrase or spell(node)
    words = frozenset(phrase.split()) - _FILLER
    if _CSRF.search(phrase):
        return Requirement("csrf", words, node, file, is_read)
    if _NAMES_A_PRIVILEGE.search(phrase):
        return Requirement("privilege", words, node, file, is_read)
    return Requirement("login" if not words or asks_only_for_a_login(phrase) else "other", words, node, file, is_read)


def spell(node: n.Node) -> str:
    """The words of an expression's names and strings, in order."""
    parts = list_as_written(node)
    names = (n.last_name(part) if isinstance(part, n.Name | n.Attribute) else _read_string(part) for part in parts)
    return to_phrase(" ".join(filter(None, names)))


def _read_string(node: n.Node) -> str:
    return node.value if isinstance(node, n.Literal) and isinstance(node.value, str) else ""


def find_name(use: n.Node) -> n.Node:
    """What is applied: `f` in `f`, `f(a)(b)` and `f.bind(this)`."""
    while isinstance(use, n.Call):
        use = use.receiver if use.name == "bind" and use.receiver else use.callee
    return use


def list_bodies(symbol: Symbol) -> list[tuple[n.Node, FileSymbols]]:
    """The code that a function, or a variable that holds one, stands for."""
    if isinstance(symbol, FunctionSymbol):
        return [(function, symbol.file) for function in symbol.nodes if function.body.statements or function.decorators]
    return [(symbol.value, symbol.file)] if isinstance(symbol, Variable) and symbol.value else []


class RequirementReader:
    """Reads requirements, each definition once. It opens no more definitions than it has `fuel` for."""

    def __init__(self) -> None:
        self.fuel = MAX_DEFINITIONS
        self._read: dict[tuple[Symbol, int], list[Requirement]] = {}
        self._assignments: dict[n.Function, dict[str, list[n.Assign]]] = {}

    def refuel(self) -> "RequirementReader":
        """Makes it ready for one more question."""
        self.fuel = MAX_DEFINITIONS
        return self

    def read_test(self, check: Check, file: FileSymbols, depth: int = MAX_DEPTH) -> list[Requirement]:
        """What a test asks of the user, directly or through its variables and predicates. Empty if nothing."""
        own, is_access = spell(check.node), decides_access(check)
        is_verdict = _VERDICT.search(own) and not isinstance(check.node, n.Attribute)
        may_be_about_the_user = check.kind != "bounds" and (is_verdict or _MAY_NAME_THE_CALLER.search(own))
        if _NAMES_THE_CALLER.search(own) or (is_access and may_be_about_the_user):
            is_login = not frozenset(own.split()) - _FILLER
            if is_access or (is_login and check.kind in ("null", "empty")) or _compares_users(check, own):
                return [make_requirement(check.node, file, own, is_read=True)]
        if is_access and _compares_with_the_request(check.node):
            return [make_requirement(check.node, file, own, is_read=True)]
        origins = [check.node, *self.list_origins(check.node)]
        calls = (call for origin in origins for call in origin.find(n.Call) if depth)
        results = [*origins[1:], *(value for call in calls for value in _list_results(call, file))]
        phrases = (spell(value) for value in results if is_access or _is_boolean(value))
        found = next(filter(_NAMES_THE_CALLER.search, phrases), "")
        return [make_requirement(check.node, file, found, is_read=True)] if found else []

    def read_use(
        self, use: n.Node, file: FileSymbols, depth: int = MAX_DEPTH, *, is_applied: bool = False
    ) -> list[Requirement]:
        """What calling or applying something requires. Its name counts only if its code may bear the name out."""
        name = find_name(use)
        if not isinstance(name, n.Name | n.Attribute):
            return [make_requirement(use, file)] if enforces_access(use) else []
        if phrase := access_of(file.document.language).read_check(use):
            return [make_requirement(use, file, to_phrase(phrase), is_read=True)]
        if depth and isinstance(use, n.Call) and (included := file.find_included(use)):
            return self._read_script(included, depth - 1)
        symbol = file.resolve(name).follow() or (file.resolve_name(name.id) if isinstance(name, n.Name) else None)
        found = self.read_symbol(symbol, depth - 1) if symbol and depth else []
        spelt = symbol.name if symbol and symbol.external_name else n.last_name(name)
        if enforces_access(name) or names_a_check(spelt, is_applied=is_applied):
            functions = symbol.nodes if isinstance(symbol, FunctionSymbol) else []
            if not found and (not functions or any(map(may_refuse, functions))):
                strings = (_read_string(part) for part in use.walk())
                found = [make_requirement(use, file, to_phrase(" ".join([spelt, *strings])))]
        return (
            found if is_applied or acts_on_result(use) else [requirement for requirement in found if requirement.raises]
        )

    def read_applied(self, expression: n.Node, file: FileSymbols, depth: int = MAX_DEPTH) -> list[Requirement]:
        """What a decorator, a dependency or a route's argument requires, with all that it is given."""
        if isinstance(expression, n.Function):
            return self.read_function(expression, file, depth)
        is_use = isinstance(expression, n.Name | n.Attribute | n.Call | n.Literal)
        found = self.read_use(expression, file, depth, is_applied=True) if is_use else []
        if isinstance(expression, n.Call):
            parts = [*expression.args, *expression.keywords]
            parts += [expression.receiver] if isinstance(expression.receiver, n.Call) else []
        else:
            parts = [] if is_use else expression.children
        found += (requirement for part in parts for requirement in self.read_applied(part, file, depth))
        return [requirement._replace(raises=True) for requirement in found]

    def read_signature(
        self, function: n.Function, file: FileSymbols, depth: int = MAX_DEPTH
    ) -> Iterator[tuple[n.Node, Requirement]]:
        """What a function's decorators and injected parameters require, each with the node that imposes it."""
        applied = [*function.decorators]
        for parameter in function.parameters:
            applied += [*parameter.decorators, *([parameter.default] if isinstance(parameter.default, n.Call) else [])]
            if file.semantics.decorators_wrap and parameter.type:
                yield from ((parameter, one) for one in self._read_annotation(parameter, file, depth))
        yield from ((node, requirement) for node in applied for requirement in self.read_applied(node, file, depth))

    def read_statements(
        self, nodes: Iterable[n.Node], checks: Iterable[Check], file: FileSymbols, depth: int = MAX_DEPTH
    ) -> Iterator[tuple[n.Node, Requirement]]:
        """The requirements of these tests, and of the calls among these nodes, each with the node that imposes it."""
        for check in checks:
            if (raises := find_refusal(check)) is not None:
                yield from ((check.holder, one._replace(raises=raises)) for one in self.read_test(check, file, depth))
        for node in nodes:
            if is_owner_filter(node):
                yield node, make_requirement(node, file, "owner", is_read=True)
            elif isinstance(node, n.Call) and not is_logging(node) and not may_be_swallowed(node):
                yield from ((node, requirement) for requirement in self.read_use(node, file, depth))
            elif isinstance(node, n.Name | n.Attribute) and not is_callee(node) and is_attached(node):
                yield from ((node, requirement) for requirement in self.read_applied(node, file, depth))

    def read_function(self, function: n.Function, file: FileSymbols, depth: int = MAX_DEPTH) -> list[Requirement]:
        inside = self.read_statements(function.body.walk(), find_checks(function.body), file, depth)
        return [requirement for _, requirement in (*self.read_signature(function, file, depth), *inside)]

    def read_symbol(self, symbol: Symbol, depth: int = MAX_DEPTH) -> list[Requirement]:
        if (symbol, depth) not in self._read and self.fuel > 0 and isinstance(symbol, Declared):
            self.fuel -= 1
            self._read[symbol, depth] = []  # in case it is recursive
            found = self._read_class(symbol, depth) if isinstance(symbol, ClassSymbol) else []
            for body, file in list_bodies(symbol):
                found += self.read_applied(body, file, depth)
            self._read[symbol, depth] = list({(one.meaning, one.raises): one for one in found}.values())
        return self._read.get((symbol, depth), [])

    def _read_script(self, file: FileSymbols, depth: int) -> list[Requirement]:
        """What running a file's top-level statements requires."""
        self.fuel -= 1
        code = [one.node for one in file.document.list_definitions("statement") if self.fuel > 0 and not one.owner]
        found = (pair for one in code for pair in self.read_statements(one.walk(), find_checks(one), file, depth))
        return [requirement for _, requirement in found if requirement.raises]

    def _read_class(self, cls: ClassSymbol, depth: int) -> list[Requirement]:
        found = []
        for ancestor in cls.hierarchy:
            if isinstance(ancestor, ClassSymbol):
                for decorator in ancestor.node.decorators if ancestor.node else ():
                    found += self.read_applied(decorator, ancestor.file, depth)
                for hook in _list_hooks(ancestor):
                    found += [*self.read_symbol(hook, depth), *_read_verdicts(hook)]
                if (node := ancestor.node) and not all(isinstance(base, ClassSymbol) for base in ancestor.bases):
                    names = filter(names_a_check, (base.rpartition(".")[2] for base in node.bases))
                    found += (make_requirement(node, ancestor.file, to_phrase(name)) for name in names)
                    if phrase := access_of(ancestor.file.document.language).read_check(node):
                        found.append(make_requirement(node, ancestor.file, to_phrase(phrase), is_read=True))
        return [requirement._replace(raises=True) for requirement in found]

    def _read_annotation(self, parameter: n.Parameter, file: FileSymbols, depth: int) -> list[Requirement]:
        """A dependency that is written in a type, as in `Annotated[User, Depends(f)]`, or in an alias of one."""
        written, owner = parameter.type, file
        if written.isidentifier() and isinstance(alias := file.resolve_name(written), Variable) and alias.value:
            written, owner = alias.value.text, alias.file
        if not (dependency := _DEPENDENCY.search(written)):
            return []
        found = self.read_symbol(owner.resolve_name(dependency[1]), depth - 1) if depth else []
        is_named = names_a_check(dependency[1].rpartition(".")[2])
        return found or [make_requirement(parameter, file, to_phrase(dependency[1]))] * is_named

    def list_origins(self, test: n.Node) -> list[n.Node]:
        """The values last assigned to the variables that a test reads whole."""
        names = (name for name in test.find(n.Name) if not isinstance(name.parent, n.Attribute | n.Call))
        assignments = self._index_assignments(test)
        earlier = ([one for one in assignments.get(name.id, ()) if one.offset < test.offset] for name in names)
        return [value for assigns in earlier if assigns and (value := assigns[-1].value)]

    def _index_assignments(self, at: n.Node) -> dict[str, list[n.Assign]]:
        if not (function := at.enclosing(n.Function)):
            return {}
        if function not in self._assignments:
            pairs = [(name.id, assign) for assign in function.find(n.Assign) for name in assign.target.find(n.Name)]
            by_name = group_by(pairs, lambda pair: pair[0])
            self._assignments[function] = {name: [pair[1] for pair in own] for name, own in by_name.items()}
        return self._assignments[function]


def _compares_users(check: Check, phrase: str) -> bool:
    """Whether a test that is not known by its refusal asks who the user is, or about a privilege of theirs."""
    is_test_of_a_value = check.kind in ("other", "presence") or (check.kind == "empty" and " " in phrase)
    branch = check.holder.then.text if isinstance(check.holder, n.If) and isinstance(check.node, n.Operation) else ""
    rejects_input = _BAD_INPUT.search(branch) and not _NAMES_A_PRIVILEGE.search(phrase)
    return is_test_of_a_value and not rejects_input and _MAY_NAME_THE_CALLER.search(phrase) is not None


def _compares_with_the_request(test: n.Node) -> bool:
    """Whether a record is compared with what a middleware put on the request, or with an id that the caller gives."""
    operands = test.operands if isinstance(test, n.Operation) and test.op in ("==", "!=") else []
    names = [n.dotted(operand) for operand in operands]
    is_of_ids = len(names) == 2 and all(to_phrase(name).endswith(" id") for name in names)
    return is_of_ids or (all(names) and any(name.startswith(("request.", "req.")) for name in names))


def _is_boolean(value: n.Node) -> bool:
    is_comparison = isinstance(value, n.Operation) and value.op in ("==", "!=", "in", "and", "or")
    return is_comparison or to_phrase(n.last_name(value)).startswith(("is ", "has ", "can "))


def _list_hooks(cls: ClassSymbol) -> Iterator[Symbol]:
    hooks = (*_HOOKS, *access_of(cls.file.document.language).hooks)
    for name, member in cls.own_members().items():
        decorators = member.node.decorators if isinstance(member, FunctionSymbol) and member.node else []
        if name in hooks or any(n.last_name(decorator) in _HOOK_DECORATORS for decorator in decorators):
            yield member


def _list_results(call: n.Call, file: FileSymbols) -> list[n.Node]:
    bodies = (body for body, _ in list_bodies(file.callee(call)))
    return [value for body in bodies for value in list_returned(body)]


def _read_verdicts(hook: Symbol) -> Iterator[Requirement]:
    """What a hook such as `has_permission` asks by the truth value that it returns."""
    for body, file in list_bodies(hook):
        for jump in body.find(n.Jump):
            if jump.value and _is_boolean(jump.value) and _NAMES_THE_CALLER.search(spell(jump.value)):
                yield make_requirement(jump.value, file, is_read=True)
